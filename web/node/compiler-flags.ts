import { builtin } from "./builtins.ts";

/** V8 complains of a flag that it does not know, so a later version gets none. */
const LAST_TRIED_V8 = 14;

/**
 * V8 expects a program to run for long, and would spend more on checking and optimising than a job
 * gains. Flags hold for the whole process, so this is for the command alone, before it compiles.
 */
export function tuneCompiler(): void {
  if (parseInt(process.versions.v8) > LAST_TRIED_V8) return;
  // None may change the form of the code: Node 26 crashes if --no-wasm-inlining comes this late.
  builtin("node:v8").setFlagsFromString("--wasm-lazy-validation --wasm-tiering-budget=60000000");
}
