/** Runs and measures commands. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sample } from "./comparison.ts";

export const BUILD = join(import.meta.dirname, "../../build");

export type Command = readonly string[];

export const BUILDS = {
  native: [join(BUILD, "native/traceweld")],
  WebAssembly: [process.execPath, join(BUILD, "../dist/traceweld.js")],
} satisfies Record<string, Command>;

export type BuildName = keyof typeof BUILDS;

/** The cores that this process may use; none where a command cannot be pinned to them. */
export function pinnableCores(): number[] {
  if (spawnSync("taskset", ["--version"]).status !== 0) return [];
  const list = /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync("/proc/self/status", "utf8"));
  return (list?.[1]?.split(",") ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}

/** What to put before a command to hold it to `count` of the cores. */
export function pinning(cores: readonly number[], count: number): Command {
  return cores.length === 0 ? [] : ["taskset", "-c", cores.slice(-count).join(",")];
}

/** Throws, with the end of the command's standard error, unless it succeeds. */
export function measure(command: Command, cwd?: string): Sample & { stdout: string } {
  const result = spawnSync(join(BUILD, "native/measure"), command, {
    cwd,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  if (result.error) throw result.error;
  if (result.status !== 0) {
    const cause = result.stderr.slice(-2000);
    throw new Error(`${command.join(" ")} ended with status ${result.status}\n${cause}`);
  }
  const [seconds = NaN, peakBytes] = (result.output[3] ?? "").split(" ").map(Number);
  return { seconds, peakBytes, stdout: result.stdout };
}
