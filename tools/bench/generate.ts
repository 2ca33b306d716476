/** The generator as a command, for profiling and for trying the page on a large job. */
import { parseArgs } from "node:util";
import { generateJob } from "./generator/job.ts";
import { generateLog } from "./generator/nemo-log.ts";
import { isWorkloadName } from "./generator/workloads.ts";
import { positiveInteger, positiveNumber, runCommand } from "./options.ts";

const USAGE = `Usage: node tools/bench/generate.ts FOLDER [options]

Writes a made-up job to FOLDER, and prints as JSON what a correct reading of it is.

  --kind KIND   operators (default), kernels, python, old or log
  --mb N        megabytes of each rank's pair, or of the log, before compression (default 100)
  --ranks N     with more than one, a rank is made a straggler (default 1)
  --seed N      (default 1)
  --gzip`;

await runCommand(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      kind: { type: "string", default: "operators" },
      mb: { type: "string", default: "100" },
      ranks: { type: "string", default: "1" },
      seed: { type: "string", default: "1" },
      gzip: { type: "boolean", default: false },
    },
  });
  const [folder, ...extra] = positionals;
  const { kind, gzip } = values;
  if (!folder || extra.length > 0 || !(kind === "log" || isWorkloadName(kind))) {
    throw new Error(USAGE);
  }
  const megabytes = positiveNumber("mb", values.mb);
  const seed = positiveInteger("seed", values.seed);
  const ranks = positiveInteger("ranks", values.ranks);
  const truth =
    kind === "log"
      ? await generateLog(folder, { megabytes, seed, gzip })
      : await generateJob(folder, { workload: kind, megabytes, ranks, seed, gzip });
  console.log(JSON.stringify(truth, null, 2));
});
