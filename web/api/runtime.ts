import type { Request, Response, Source } from "./protocol.ts";
import type { NamedData } from "./types.ts";

export interface WorkerHandle {
  post(request: Request, transfer: ArrayBuffer[]): void;
  terminate(): void;
  /** Whether the worker should keep a Node process alive. */
  setBusy?(busy: boolean): void;
}

export interface WorkerEvents {
  onMessage: (response: Response) => void;
  onDeath: (error: Error) => void;
}

/** What differs between a browser and Node. */
export interface Runtime {
  loadModule(): Promise<WebAssembly.Module>;
  startWorker(events: WorkerEvents): WorkerHandle;
  /** In a form that workers can read synchronously, and that is cheap to send to many. */
  share(data: NamedData["data"]): Promise<Source & { size: number }>;
  cores(): number;
  /** For all workers together. */
  memoryBytes(): number;
}
