import { totalmem } from "node:os";

export { availableParallelism as cores } from "node:os";

/** Under Slurm or in a container, less than the computer has. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
