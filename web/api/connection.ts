import type { Calls, Payload, Request, Response, Result } from "./protocol.ts";
import type { Runtime, WorkerHandle } from "./runtime.ts";

interface Pending {
  resolve: (value: unknown) => void;
  reject: (reason: unknown) => void;
}

const spares = new WeakMap<WebAssembly.Module, Connection[]>();

/** Starts workers for `connect` to hand out, until so many are waiting. */
export function keepSpareWorkers(
  runtime: Runtime,
  module: WebAssembly.Module,
  count: number,
): void {
  const waiting = spares.get(module) ?? [];
  spares.set(module, waiting);
  while (waiting.length < count) waiting.push(new Connection(runtime, module));
}

export function connect(runtime: Runtime, module: WebAssembly.Module): Connection {
  return spares.get(module)?.shift() ?? new Connection(runtime, module);
}

/** One worker, whose requests are promises. Once it has ended, every call rejects. */
export class Connection {
  onRead: ((input: number, bytes: number) => void) | undefined;
  readonly #worker: WorkerHandle;
  readonly #pending = new Map<number, Pending>();
  #nextId = 0;
  #end: Error | undefined;

  constructor(runtime: Runtime, module: WebAssembly.Module) {
    this.#worker = runtime.startWorker({
      onMessage: (response) => this.#receive(response),
      onDeath: (error) => this.close(error),
    });
    this.call("start", module).catch((error: Error) => this.close(error));
  }

  call<Name extends keyof Calls>(
    name: Name,
    payload: Payload<Name>,
    transfer: ArrayBuffer[] = [],
  ): Promise<Result<Name>> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#end) throw this.#end;
      const id = this.#nextId++;
      this.#worker.post({ id, name, payload } as Request, transfer);
      this.#pending.set(id, { resolve, reject });
      this.#worker.setBusy?.(true);
    }) as Promise<Result<Name>>;
  }

  close(reason = new Error("The job was closed.")): void {
    this.#end ??= reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(this.#end);
    this.#pending.clear();
  }

  #receive(response: Response): void {
    if (response.kind === "read") {
      if (!this.#end) this.onRead?.(response.input, response.bytes);
      return;
    }
    const pending = this.#pending.get(response.id);
    this.#pending.delete(response.id);
    if (this.#pending.size === 0) this.#worker.setBusy?.(false);
    if (response.kind === "result") pending?.resolve(response.value);
    else pending?.reject(new Error(response.message));
  }
}
