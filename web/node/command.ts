import { startEngine } from "../api/worker/engine.ts";
import { builtin } from "./builtins.ts";
import { CommandThreads } from "./command-threads.ts";
import { tuneCompiler } from "./compiler-flags.ts";
import { compiledModule, packageFile, type NodeEngine, type Platform } from "./engine.ts";
import { files, partials } from "./files.ts";
import { cores, memoryBytes } from "./machine.ts";

const { fstatSync, readFileSync, rmSync } = builtin("node:fs");

/**
 * A signal's listener would wait for the event loop, which the command never frees, but a script
 * can be broken off. That does not end a blocked system call, so it is kept to the writing of files.
 */
function removingPartialsOnInterrupt(write: () => void, threads: CommandThreads): void {
  try {
    Object.assign(globalThis, { traceweldWrite: write });
    builtin("node:vm").runInThisContext("traceweldWrite()", { breakOnSigint: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
    threads.stop();
    for (const path of partials.paths) rmSync(Buffer.from(path, "latin1"), { force: true });
    // Dying of the signal tells a shell to stop its script too.
    process.kill(process.pid, "SIGINT");
    // It may arrive on another thread, or first break off an enclosing call of this function.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
    process.exit(130);
  }
}

/** Runs the core's command, with these words before the process's own, and exits. */
export async function runCommand(...leadingWords: string[]): Promise<never> {
  tuneCompiler();
  const engine = await startEngine<NodeEngine>(compiledModule());
  const threads = new CommandThreads();
  const platform: Platform = {
    files: {
      ...files,
      interruptibly: (callback) =>
        removingPartialsOnInterrupt(() => engine.callBack(callback), threads),
    },
    cores: cores(),
    memoryBytes: memoryBytes(),
    errorIsTerminal: fstatSync(2).isCharacterDevice() && builtin("node:tty").isatty(2),
    viewerPage: () => readFileSync(packageFile("viewer.html")),
    startWork: (id, request) => threads.start(id, request),
    awaitWork: () => threads.awaitAny(),
  };
  const words = [...leadingWords, ...process.argv.slice(2)];
  const status = engine.runCommand(platform, words);
  // Everything was written synchronously, so nothing is left to flush.
  process.exit(status);
}
