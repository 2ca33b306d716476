// The WebAssembly module, as wasm/ binds it. A failure comes back as an Error, not thrown.
import createEngine from "../../../build/wasm/traceweld.cjs";
import type { Bytes, ExportChoice, ExportPlan, Task } from "../protocol.ts";
import type { JobOptions } from "../types.ts";

export interface ReadFailure {
  changed: boolean;
  reason: string;
}

export interface Reader {
  size: number;
  /** Fills the buffer; gives fewer bytes only at the end of the file. */
  read(offset: number, buffer: Uint8Array): number | ReadFailure;
  close(): void;
}

export interface Coordinator {
  addInput(name: string, size: number, named: boolean): void;
  addUnreadable(name: string, reason: string): void;
  setOptions(options: JobOptions): Error | undefined;
  takeTasks(): Task[] | Error;
  complete(task: number, result: Bytes): void;
  fail(task: number, outOfMemory: boolean, reason: string): void;
  cancel(task: number): void;
  report(): Bytes | Error;
  planExport(choice: ExportChoice): ExportPlan | Error;
  csvArchive(): Bytes[] | Error;
}

export interface Runner {
  run(request: Bytes): Bytes | Error;
  openExport(request: Bytes): Error | undefined;
  nextExportPiece(): Bytes | null | Error;
  exportReport(): Bytes;
}

export interface Engine {
  HEAPU8: Uint8Array;
  Coordinator: new () => Coordinator;
  Runner: new (openInput: (input: number) => Reader | ReadFailure) => Runner;
}

export function startEngine<Bound extends Engine>(module: WebAssembly.Module): Promise<Bound> {
  return createEngine({
    instantiateWasm: (imports, receive) => {
      receive(new WebAssembly.Instance(module, imports), module);
      return {};
    },
  }) as Promise<Bound>;
}

export function orThrow<Value>(result: Value | Error): Value {
  if (result instanceof Error) throw result;
  return result;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
