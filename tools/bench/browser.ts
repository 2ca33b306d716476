/** The contenders that run in Chromium, each time in a new one. */
import { type BrowserContext, chromium, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { preview } from "vite";
import { checkJobReport, checkLinkedTrace, type Report } from "./checks.ts";
import type { Contender, Sample } from "./comparison.ts";
import { filesOf, type Job } from "./inputs.ts";
import { BUILD, pinning } from "./process.ts";

const TIMEOUT_MS = 20 * 60_000;
/** A new Chromium has work of its own, which would share the one core with what is timed. */
const SETTLING_MS = 4000;
const MEMORY_SAMPLING_MS = 200;

/** What the page's main thread notes while it works. */
interface Watch {
  start: number;
  longestStall: number;
  done: Promise<{ end: number; report: Report }>;
}

function chromiumPath(): string {
  const search = "command -v chromium || command -v chromium-browser || true";
  const onPath = execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
  return process.env.CHROMIUM_PATH ?? (onPath || chromium.executablePath());
}

/** Runs in the page, on its file input. */
function watchPage(input: Element): Watch {
  const done: Watch["done"] = new Promise((resolve) => {
    document.addEventListener("traceweld-report", (event) => {
      resolve({ end: performance.now(), report: event.detail });
    });
  });
  const watch = { start: NaN, longestStall: 0, done };
  input.addEventListener("input", () => {
    let last = (watch.start = performance.now());
    setInterval(() => {
      watch.longestStall = Math.max(watch.longestStall, performance.now() - last);
      last = performance.now();
    }, 20);
  });
  return watch;
}

/** Runs in the page, on its file input. */
async function parseFiles(input: HTMLInputElement): Promise<number> {
  let milliseconds = 0;
  for (const file of input.files ?? []) {
    const text = await file.text();
    const start = performance.now();
    JSON.parse(text);
    milliseconds += performance.now() - start;
  }
  return milliseconds / 1000;
}

/**
 * Follows the high-water mark of the tab's process, which holds its workers too; only Linux tells
 * it. Chromium resets the mark now and then, so it is read often. The result ends the watch.
 */
async function watchPeakBytes(context: BrowserContext): Promise<() => number | undefined> {
  const session = await context.browser()?.newBrowserCDPSession();
  if (!session || process.platform !== "linux") return () => undefined;
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const statusFiles = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => `/proc/${id}/status`);
  let peak = 0;
  const sample = (): void => {
    for (const file of statusFiles.filter(existsSync)) {
      const kilobytes = /VmHWM:\s*(\d+)/.exec(readFileSync(file, "utf8"))?.[1];
      peak = Math.max(peak, 1024 * Number(kilobytes ?? 0));
    }
  };
  const timer = setInterval(sample, MEMORY_SAMPLING_MS).unref();
  return () => {
    clearInterval(timer);
    sample();
    return peak;
  };
}

/** Returns the file, whole. */
async function downloadLinkedTrace(page: Page): Promise<string> {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download linked trace" }).first().click();
  return (await started).path();
}

export class Browser {
  private readonly scratch: string;
  private readonly cores: readonly number[];

  constructor(scratch: string, cores: readonly number[]) {
    this.scratch = scratch;
    this.cores = cores;
  }

  jsonParse(job: Job): Contender {
    return this.contender("JSON.parse in Chromium", job, 1, async (page) => {
      await page.setContent('<input type="file" multiple>');
      await page.waitForTimeout(SETTLING_MS);
      const peakBytes = await watchPeakBytes(page.context());
      await page.locator("input").setInputFiles(filesOf(job));
      return { seconds: await page.locator("input").evaluate(parseFiles), peakBytes: peakBytes() };
    });
  }

  /** From the drop to the report, or with `download` to the linked trace on disk. */
  page(label: string, job: Job, { cores = 1, download = false } = {}): Contender {
    return this.contender(label, job, cores, async (page, site) => {
      await page.goto(site, { waitUntil: "networkidle" });
      await page.waitForTimeout(SETTLING_MS);
      const peakBytes = await watchPeakBytes(page.context());
      const input = page.locator("input[type=file]").first();
      const watch = await input.evaluateHandle(watchPage);
      await input.setInputFiles(filesOf(job));
      const { end, report } = await watch.evaluate(({ done }) => done);
      checkJobReport(report, job.truth);

      const linked = download ? await downloadLinkedTrace(page) : undefined;
      const { start, now, longestStall } = await watch.evaluate(({ start, longestStall }) => ({
        start,
        longestStall,
        now: performance.now(),
      }));
      const seconds = ((linked ? now : end) - start) / 1000;
      const sample = { seconds, stallSeconds: longestStall / 1000, peakBytes: peakBytes() };
      if (linked) await checkLinkedTrace(linked, job.truth);
      return sample;
    });
  }

  private async launch(folder: string, cores: number): Promise<BrowserContext> {
    const executablePath = join(folder, "chromium.sh");
    const script = `#!/bin/sh\nexec ${pinning(this.cores, cores).join(" ")} "$CHROMIUM" "$@"\n`;
    writeFileSync(executablePath, script, { mode: 0o755 });
    // A profile on disk, as users have: a private window keeps its file system in memory.
    return chromium.launchPersistentContext(join(folder, "profile"), {
      executablePath,
      env: { ...process.env, CHROMIUM: chromiumPath() },
      downloadsPath: join(folder, "downloads"),
      args: ["--disable-gpu", "--disable-quic"],
    });
  }

  private contender(
    label: string,
    job: Job,
    cores: number,
    work: (page: Page, site: string) => Promise<Sample>,
  ): Contender {
    const run = async (): Promise<Sample> => {
      const folder = mkdtempSync(join(this.scratch, "browser-"));
      const server = await preview({
        configFile: false,
        logLevel: "error",
        build: { outDir: join(BUILD, "site") },
        preview: { host: "127.0.0.1", port: 0 },
      });
      let context: BrowserContext | undefined;
      // Closing the browser fails whatever still waits on a page that never answers.
      const timeout = setTimeout(() => void context?.close(), TIMEOUT_MS);
      try {
        context = await this.launch(folder, cores);
        context.setDefaultTimeout(TIMEOUT_MS);
        const page = context.pages()[0] ?? (await context.newPage());
        return await work(page, server.resolvedUrls?.local[0] ?? "");
      } finally {
        clearTimeout(timeout);
        await context?.close();
        await server.close();
        rmSync(folder, { recursive: true, maxRetries: 3 });
      }
    };
    return { label, inputBytes: job.truth.bytes, run };
  }
}
