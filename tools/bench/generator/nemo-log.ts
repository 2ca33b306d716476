/** A made-up NeMo 2 console log: a line a step, validation, and asynchronous saves. */
import { join } from "node:path";
import { Random } from "./random.ts";
import { writePieces } from "./write-file.ts";

export interface LogOptions {
  megabytes: number;
  seed: number;
  gzip: boolean;
  /** Little else but saves, with no line break between them. */
  oneLine?: boolean;
}

export interface LogTruth {
  bytes: number;
  file: string;
  saves: number;
  /** The sum of the stated save durations. */
  statedMilliseconds: number;
}

const STEPS_PER_SAVE = 2000;
const STEPS_PER_WRITE = 5;
const BATCH = 512;

function info(unixMs: number, message: string): string {
  const clock = new Date(unixMs).toISOString().slice(0, 19).replace("T", " ");
  return `[NeMo I ${clock} nemo_logging:393] ${message}\n`;
}

function* logText({ megabytes, seed, oneLine }: LogOptions, truth: LogTruth): Generator<string> {
  const random = new Random(seed);
  let now = Date.UTC(2025, 8, 16, 20, 7, 54);
  let step = 0;

  const train = (): string => {
    const milliseconds = random.between(400, 500);
    now += milliseconds;
    const line = `Training epoch 0, iteration ${step}/99999999 | lr: 0.000${random.between(1000, 9999)} | global_batch_size: ${BATCH} | global_step: ${step} | reduced_train_loss: 2.${random.between(100, 999)} | train_step_timing in s: 0.${milliseconds} | consumed_samples: ${(step + 1) * BATCH}\n`;
    step++;
    return line;
  };

  const save = (): string => {
    const iteration = step - 1;
    const path = `/results/gpt/checkpoints/epoch=0-step=${iteration}-consumed_samples=${step * BATCH}.0.ckpt`;
    const stated = random.between(800, 2500);
    truth.saves++;
    truth.statedMilliseconds += stated;
    const times = `Start time: ${(now / 1000).toFixed(3)}s : Save duration: ${(stated / 1000).toFixed(3)}s`;
    let text = info(
      (now += stated),
      `Global Checkpoint Save : Rank: 0 : Iteration: ${iteration} : ${times}`,
    );
    text += info((now += 3000), `Scheduled async checkpoint save for ${path}`);
    for (let poll = 1; poll < STEPS_PER_WRITE; poll++) {
      text += train() + info(now, "Async finalization time took 0.001 s");
    }
    text += train();
    text += info(
      now,
      `Successfully saved checkpoint from iteration ${String(iteration).padStart(7)} to ${path}`,
    );
    text += info(
      now,
      `Async checkpoint save for step ${iteration + 1} (${path}) finalized successfully.`,
    );
    return text + info(now, "Async finalization time took 0.047 s");
  };

  for (let bytes = 0; bytes < megabytes * 1e6;) {
    let text = bytes === 0 ? info(now, "Experiments will be logged at /results/gpt") : "";
    do text += train();
    while (!oneLine && step % STEPS_PER_SAVE !== 0);
    const batches = oneLine ? 0 : 32;
    for (let batch = 1; batch <= batches; batch++) text += `Validation: iteration ${batch}/32\n`;
    text += save();
    bytes += text.length;
    yield oneLine ? text.replaceAll("\n", " ") : text;
  }
}

export async function generateLog(folder: string, options: LogOptions): Promise<LogTruth> {
  const file = options.gzip ? "train.log.gz" : "train.log";
  const truth = { bytes: 0, file, saves: 0, statedMilliseconds: 0 };
  truth.bytes = await writePieces(join(folder, file), logText(options, truth));
  return truth;
}
