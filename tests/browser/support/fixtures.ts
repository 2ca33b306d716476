// Every test that uses a page fails on a request to any origin but those that it serves itself, on
// a request with a body, on an uncaught error, and on a breach of the Content-Security-Policy.
import { test as base, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMAND, ROOT, SITE } from "./paths.ts";
import { serve, type Server } from "./server.ts";

export { expect };

interface Fixtures {
  /** Starts a server that lasts for the test, and that pages may reach. */
  host: (folders: Record<string, string>) => Promise<Server>;
  site: Server;
  allowedOrigins: Set<string>;
  /** What the page did wrong. It must be empty when the test ends. */
  breaches: string[];
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  allowedOrigins: ({}, use) => use(new Set()),
  // eslint-disable-next-line no-empty-pattern
  breaches: ({}, use) => use([]),

  host: async ({ allowedOrigins }, use) => {
    const servers: Server[] = [];
    await use(async (folders) => {
      const server = await serve(folders);
      servers.push(server);
      allowedOrigins.add(server.origin);
      return server;
    });
    for (const server of servers) server.close();
  },

  site: async ({ host }, use) => use(await host({ "/": SITE })),

  context: async ({ context, allowedOrigins, breaches }, use) => {
    const isForeign = (url: URL) =>
      /^(http|ws)s?:$/.test(url.protocol) && !allowedOrigins.has(url.origin);
    await context.route(isForeign, (route) => route.abort());
    context.on("request", (request) => {
      if (isForeign(new URL(request.url())) || request.method() !== "GET") {
        breaches.push(`${request.method()} ${request.url()}`);
      }
    });
    context.on("weberror", (error) => breaches.push(String(error.error().stack)));
    context.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) breaches.push(message.text());
    });
    await use(context);
    expect(breaches).toEqual([]);
  },
});

/** Skips the test if something is missing, except in CI, which must have it all. */
export function need(found: string | undefined, what: string): string {
  if (!found && process.env.CI) throw new Error(`${what} is missing`);
  test.skip(!found, `${what} is missing`);
  return found ?? "";
}

/** Real traces and logs, which are kept beside the project. */
export function shared(path: string): string {
  return need([join(ROOT, "../shared", path)].find(existsSync), `../shared/${path}`);
}

export function scratchFile(name: string, content: string | Uint8Array): string {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Runs the native command, and gives its standard output. */
export function traceweld(...args: string[]): string {
  return execFileSync(COMMAND, args, { encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
}
