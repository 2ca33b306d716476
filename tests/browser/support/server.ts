// The least that a static host does: no CORS, no compression, no header but the type.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export interface Server {
  origin: string;
  /** The paths that were asked for. */
  requests: string[];
  close(): void;
}

/** Serves each folder under its prefix, such as "/" or "/tools/traceweld/". */
export async function serve(folders: Record<string, string>): Promise<Server> {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname);
    requests.push(path);
    const file = Object.entries(folders)
      .filter(([prefix]) => path.startsWith(prefix))
      .map(([prefix, folder]) =>
        join(folder, path.replace(/\/$/, "/index.html").slice(prefix.length)),
      )
      .find((candidate) => statSync(candidate, { throwIfNoEntry: false })?.isFile());
    if (!file) return response.writeHead(404).end();
    response.setHeader("Content-Type", TYPES[extname(file)] ?? "application/octet-stream");
    createReadStream(file).pipe(response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
