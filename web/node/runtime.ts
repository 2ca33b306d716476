import { Worker } from "node:worker_threads";
import type { Runtime } from "../api/runtime.ts";
import { compiledModule, packageFile } from "./engine.ts";
import { cores, memoryBytes } from "./machine.ts";

export const nodeRuntime: Runtime = {
  loadModule: () => Promise.resolve().then(compiledModule),

  startWorker({ onMessage, onDeath }) {
    // The caller's own flags, such as --input-type, are not for this script.
    const worker = new Worker(packageFile("api-worker.js"), { execArgv: [] });
    worker.on("message", onMessage);
    worker.on("error", onDeath);
    worker.on("exit", (code) => onDeath(new Error(`The worker exited with status ${code}.`)));
    return {
      post: (request, transfer) => worker.postMessage(request, transfer),
      terminate: () => void worker.terminate(),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    };
  },

  // A thread cannot read a Blob synchronously, so its content is held once, in shared memory.
  async share(data) {
    const blob = data instanceof Blob ? data : new Blob([data as BlobPart]);
    const bytes = new Uint8Array(new SharedArrayBuffer(blob.size));
    let size = 0;
    for await (const chunk of blob.stream()) {
      bytes.set(chunk, size);
      size += chunk.length;
    }
    return { kind: "bytes", bytes, size };
  },

  cores,
  memoryBytes: () => memoryBytes() / 2,
};
