// Lets the module's synchronous reads wait for a promise, in browsers that have WebAssembly's
// JavaScript Promise Integration.
import type { Suspension } from "../worker/serve.ts";

interface PromiseIntegration {
  Suspending?: new (wait: () => Promise<void>) => object;
  promising?: Suspension["makeAwaitable"];
}

const { Suspending, promising } = WebAssembly as PromiseIntegration;
let awaited = Promise.resolve();

export const suspension: Suspension | undefined = Suspending &&
  promising && { awaitBytes: new Suspending(() => awaited), makeAwaitable: promising };

/** Sets what the module waits for when a reader next answers null. It must not reject. */
export function waitFor(promise: Promise<void>): void {
  awaited = promise;
}
