// The package's entry under Node.
import { analyzeWith, createJobWith } from "../api/job.ts";
import type { AnalyzeOptions, InputFile, Job, JobOptions, PoolOptions } from "../api/types.ts";
import { nodeRuntime } from "./runtime.ts";

export type * from "../api/report/index.ts";
export type * from "../api/types.ts";

/** Links and analyses the files in worker threads. Give large files by path: a Blob is held whole. */
export function analyze(files: Iterable<InputFile>, options: AnalyzeOptions = {}): Promise<Job> {
  return analyzeWith(nodeRuntime, files, options);
}

/** A job without files, which outlives a cancelled `add`. */
export function createJob(options: JobOptions & PoolOptions = {}): Promise<Job> {
  return createJobWith(nodeRuntime, options);
}

/** Compiles the WebAssembly now rather than with the first job. */
export async function preload(): Promise<void> {
  await nodeRuntime.loadModule();
}
