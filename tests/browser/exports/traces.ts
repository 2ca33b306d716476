import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { shared } from "../support/fixtures.ts";
import { filesIn } from "../support/paths.ts";

export const sharedPath = (relative: string) => shared(`traces/${relative}`);

export interface KinetoEvent {
  ph: string;
  cat?: string;
  name: string;
  ts: number;
  dur: number;
  args?: { correlation?: number; "Device Type"?: number; "Total Allocated"?: number };
}

export interface KinetoFile {
  rank: number;
  bytes: number;
  events: KinetoEvent[];
}

/** The Kineto traces at a path, read without TraceWeld. */
export function readKinetoFiles(path: string): KinetoFile[] {
  return (statSync(path).isDirectory() ? filesIn(path) : [path]).flatMap((file) => {
    const text = gunzipSync(readFileSync(file));
    if (!text.includes('"traceEvents"')) return [];
    const trace = JSON.parse(text.toString()) as {
      distributedInfo?: { rank: number };
      traceEvents: KinetoEvent[];
    };
    const rank = trace.distributedInfo?.rank ?? 0;
    return [{ rank, bytes: text.length, events: trace.traceEvents }];
  });
}

export const isDeviceWork = (event: KinetoEvent) =>
  ["kernel", "gpu_memcpy", "gpu_memset"].includes(event.cat ?? "");

/** The device events whose launch call is in the file. */
export function launchedWork(events: KinetoEvent[]): KinetoEvent[] {
  const calls = events.filter(({ cat }) => cat === "cuda_runtime" || cat === "cuda_driver");
  const correlations = new Set(calls.map((call) => call.args?.correlation));
  return events.filter((event) => isDeviceWork(event) && correlations.has(event.args?.correlation));
}
