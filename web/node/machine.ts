import { builtin } from "./builtins.ts";

const { availableParallelism, totalmem } = builtin("node:os");

export const cores = availableParallelism;

/** Under Slurm or in a container, less than the computer has. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
