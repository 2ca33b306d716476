import { builtin } from "./builtins.ts";

/** V8 complains of a flag that it does not know, so a later version gets none. */
const LAST_TRIED_V8 = 14;

/** None may change the form of the code: Node 26 crashes if --no-wasm-inlining comes this late. */
const FLAGS = [
  // V8 expects a program to run for long, and would spend more on it than a job gains.
  "--wasm-lazy-validation --wasm-tiering-budget=60000000",
  // Node can hang at its exit while a thread compiles JavaScript (nodejs/node#54918).
  "--no-sparkplug --no-maglev --no-turbofan",
];

/** Flags hold for the whole process, so this is for the command alone, before it compiles. */
export function tuneCompiler(): void {
  if (parseInt(process.versions.v8) > LAST_TRIED_V8) return;
  builtin("node:v8").setFlagsFromString(FLAGS.join(" "));
}
