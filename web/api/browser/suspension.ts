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

/** A reader returns this, and is asked again once the promise, which must not reject, is kept. */
export function askAgainAfter(promise: Promise<void>): null {
  awaited = promise;
  return null;
}
