import workerScript from "../../../build/worker/browser.js?raw";
import { keepSpareWorkers } from "../connection.ts";
import type { Response } from "../protocol.ts";
import type { Runtime } from "../runtime.ts";

/** The address of traceweld.wasm, or a function that gives its bytes. */
export type WasmSource = string | URL | (() => Promise<BufferSource>);

const MOST_WORKERS = 16;
/** The coordinator, and one for each file of a pair. */
const FIRST_WORKERS = 3;

let wasmSource: WasmSource | undefined;
let compiled: Promise<WebAssembly.Module> | undefined;
let workerUrl: string | undefined;

/** Says where the WebAssembly is, if not beside this script. Call it before the first job. */
export function setWasmSource(source: WasmSource): void {
  wasmSource = source;
}

/** For the package's entry. Bundlers follow the address that it gives. */
export function setDefaultWasmSource(source: WasmSource): void {
  wasmSource ??= source;
}

async function loadBytes(source: WasmSource | undefined): Promise<BufferSource> {
  if (source === undefined) throw new Error("Call setWasmSource first.");
  if (typeof source === "function") return source();
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${String(source)} could not be loaded: ${response.status}.`);
  return response.arrayBuffer();
}

function loadModule(): Promise<WebAssembly.Module> {
  compiled ??= loadBytes(wasmSource)
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error: unknown) => {
      compiled = undefined; // The next job tries again.
      throw error;
    });
  return compiled;
}

/** Loads the WebAssembly and starts the first job's workers now. No request is made after it. */
export async function preload(): Promise<void> {
  keepSpareWorkers(browserRuntime, await loadModule(), FIRST_WORKERS);
}

export const browserRuntime: Runtime = {
  loadModule,

  // Only a classic worker from a blob starts from a script on another origin and from file://.
  startWorker({ onMessage, onDeath }) {
    workerUrl ??= URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
    const worker = new Worker(workerUrl);
    worker.onmessage = (event: MessageEvent<Response>) => onMessage(event.data);
    worker.onmessageerror = () => onDeath(new Error("A worker's answer could not be received."));
    worker.onerror = (event) => {
      const hint = "A worker could not start. The page's policy must allow worker-src blob:.";
      onDeath(new Error(event.message || hint));
    };
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      terminate: () => worker.terminate(),
    };
  },

  share(data) {
    const blob = data instanceof Blob ? data : new Blob([data as BlobPart]);
    return Promise.resolve({ kind: "blob", blob, size: blob.size });
  },

  cores: () => Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS),

  memoryBytes() {
    // Only Chromium tells; the rest of the computer needs its half.
    const { deviceMemory: gibibytes = 8 } = navigator as { deviceMemory?: number };
    return (gibibytes / 2) * 2 ** 30;
  },
};
