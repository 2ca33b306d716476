import { startEngine } from "../api/worker/engine.ts";
import { builtin } from "./builtins.ts";
import { CommandThreads } from "./command-threads.ts";
import { compiledModule, packageFile, type NodeEngine } from "./engine.ts";
import { files } from "./files.ts";
import { cores, memoryBytes } from "./machine.ts";

const { fstatSync, readFileSync } = builtin("node:fs");

/** Runs the core's command, with these words before the process's own, and exits. */
export async function runCommand(...leadingWords: string[]): Promise<never> {
  const engine = await startEngine<NodeEngine>(compiledModule());
  const threads = new CommandThreads();
  const status = engine.runCommand(
    {
      files,
      cores: cores(),
      memoryBytes: memoryBytes(),
      errorIsTerminal: fstatSync(2).isCharacterDevice() && builtin("node:tty").isatty(2),
      viewerPage: () => readFileSync(packageFile("viewer.html")),
      startWork: (id, request) => threads.start(id, request),
      awaitWork: () => threads.awaitAny(),
    },
    [...leadingWords, ...process.argv.slice(2)],
  );
  // Everything was written synchronously, so nothing is left to flush.
  process.exit(status);
}
