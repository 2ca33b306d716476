// Everything that passes between the calling thread and its workers. One worker coordinates a job;
// the others run its tasks and exports. Files travel by handle, results as bytes.
import type { ExportInfo, ExportOptions, JobFile, JobOptions } from "./types.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** How a worker reaches an input. */
export type Source =
  | { kind: "blob"; blob: Blob }
  | { kind: "bytes"; bytes: Uint8Array; isForOneTask?: boolean }
  | { kind: "path"; path: Uint8Array; size: number; modified: string };

/** By the inputs' numbers. */
export type Sources = Map<number, Source>;

export interface Input {
  name: string;
  size: number;
  /** Given itself, not found in a folder. */
  named: boolean;
  folder: string;
}

export interface ListedInput extends Input {
  source: Source;
}

/** Those that a job has, by their numbers. */
export type Inputs = ReadonlyMap<number, ListedInput>;

export interface Listing {
  files: ListedInput[];
  unreadable: { name: string; reason: string }[];
}

export interface Task {
  id: number;
  isScan: boolean;
  isWorthSplitting: boolean;
  request: Bytes;
  inputs: number[];
  readBytes: number;
  memoryBytes: number;
}

export interface Work {
  request: Bytes;
  sources: Sources;
}

export interface Done {
  result: Bytes;
  heapBytes: number;
}

export type TaskOutcome =
  | { kind: "done"; result: Bytes }
  | { kind: "failed"; outOfMemory: boolean; reason: string }
  | { kind: "cancelled" };

export type ExportChoice = Omit<ExportOptions, "onWarnings">;

export interface ExportPlan extends ExportInfo {
  request: Bytes;
  inputs: number[];
}

export type ExportPiece = { kind: "bytes"; bytes: Bytes } | { kind: "end"; report: Bytes };

export interface SideToCompare {
  name: string;
  /** As JSON or as HTML. */
  report: string;
  run?: number | null;
  window?: number | null;
}

export interface CompareRequest {
  base: SideToCompare;
  new: SideToCompare;
  limitShare: number | null;
  redact: boolean;
}

export type ComparisonBytes = Record<"json" | "summary" | "csvArchive" | "key", Bytes>;

/** Each request, with its payload and its result. `start` comes first. */
export interface Calls {
  start: (module: WebAssembly.Module) => void;

  listPaths: (paths: string[]) => Listing;
  addInputs: (inputs: { files: Input[]; unreadable: Listing["unreadable"] }) => number[];
  removeFiles: (ids: string[]) => void;
  /** What happens until `endChange` can be undone. */
  beginChange: (nothing: null) => void;
  endChange: (end: { keep: boolean }) => void;
  holdings: (nothing: null) => { files: JobFile[]; inputs: number[] };
  unpackingTask: (id: string) => Task;
  setOptions: (options: JobOptions) => void;
  takeTasks: (nothing: null) => Task[];
  endTask: (end: { task: number; outcome: TaskOutcome }) => void;
  report: (nothing: null) => Bytes;
  reportToCompare: (nothing: null) => Bytes;
  planExport: (choice: ExportChoice) => ExportPlan;
  aliases: (nothing: null) => { name: string; shown: string }[] | null;
  csvArchive: (nothing: null) => Bytes[];

  runTask: (task: Work & { host?: Bytes }) => Done;
  /** Two workers can split a pair. The second then runs the task, with the first one's result. */
  readHost: (task: Work) => Done;
  readDevice: (task: Work) => void;
  openExport: (work: Work) => void;
  nextExportPiece: (nothing: null) => ExportPiece;
  /** Its worker is not used again, as a failure leaves memory behind. */
  compare: (request: CompareRequest) => ComparisonBytes;
}

export type Payload<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Result<Name extends keyof Calls> = ReturnType<Calls[Name]>;

export type Request = {
  [Name in keyof Calls]: { id: number; name: Name; payload: Payload<Name> };
}[keyof Calls];

export type Response =
  | { kind: "result"; id: number; value: unknown }
  | { kind: "error"; id: number; message: string }
  /** Bytes read since the last such message. */
  | { kind: "read"; input: number; bytes: number };
