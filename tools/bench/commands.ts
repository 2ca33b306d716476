/** The contenders that are commands: ours, and the baselines. */
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkJobReport, checkLinkedTrace, checkLogReport, type Report } from "./checks.ts";
import type { Contender, Sample } from "./comparison.ts";
import type { LogTruth } from "./generator/nemo-log.ts";
import { filesOf, type Input, type Job } from "./inputs.ts";
import { BUILD, type BuildName, BUILDS, type Command, measure, pinning } from "./process.ts";

const REPORT = "report.json";
const SHARDS = 8;
const MAX_REPORT_BYTES = 20e6;

function readReport(folder: string): Report {
  return JSON.parse(readFileSync(join(folder, REPORT), "utf8")) as Report;
}

export class Commands {
  private readonly scratch: string;
  private readonly cores: readonly number[];

  constructor(scratch: string, cores: readonly number[]) {
    this.scratch = scratch;
    this.cores = cores;
  }

  analyze(build: BuildName, job: Job, label = `${build} analyze`, jobs = 1): Contender {
    return this.contender(label, job, (folder) => {
      const options = ["--jobs", `${jobs}`, "--report", REPORT];
      const sample = this.run([...BUILDS[build], "analyze", job.folder, ...options], folder, jobs);
      checkJobReport(readReport(folder), job.truth);
      return sample;
    });
  }

  link(build: BuildName, job: Job): Contender {
    return this.contender(`${build} link`, job, async (folder) => {
      const options = ["-o", "linked.json", "--report", REPORT];
      const sample = this.run([...BUILDS[build], "link", ...filesOf(job), ...options], folder);
      checkJobReport(readReport(folder), job.truth);
      await checkLinkedTrace(join(folder, "linked.json"), job.truth);
      return sample;
    });
  }

  analyzeAndExport(
    build: BuildName,
    job: Job,
    format: string,
    label = `${build} analyze --export, ${format}`,
  ): Contender {
    return this.contender(label, job, (folder) => {
      const options = ["--jobs", "1", "--report", REPORT, "--export", "out", "--format", format];
      const sample = this.run([...BUILDS[build], "analyze", job.folder, ...options], folder);
      checkJobReport(readReport(folder), job.truth);
      assert.notDeepEqual(readdirSync(join(folder, "out")), [], "nothing was exported");
      return sample;
    });
  }

  analyzeLog(build: BuildName, log: Input<LogTruth>, label = `${build} analyze`): Contender {
    return this.contender(label, log, (folder) => {
      const sample = this.run(
        [...BUILDS[build], "analyze", log.folder, "--report", REPORT],
        folder,
      );
      checkLogReport(readReport(folder), log.truth);
      return sample;
    });
  }

  /** The shards are made once, untimed. */
  merge(build: BuildName, job: Job): Contender {
    const shardFolder = mkdtempSync(join(this.scratch, "shards-"));
    const shards = Array.from({ length: SHARDS }, (_, index) => {
      const shard = join(shardFolder, `${index}.shard`);
      measure([
        ...BUILDS[build],
        "analyze",
        job.folder,
        "--shard",
        `${index}/${SHARDS}`,
        "-o",
        shard,
      ]);
      return shard;
    });
    return this.contender(`${build} merge`, job, (folder) => {
      const sample = this.run([...BUILDS[build], "merge", ...shards, "--report", REPORT], folder);
      checkJobReport(readReport(folder), job.truth);
      assert.ok(statSync(join(folder, REPORT)).size < MAX_REPORT_BYTES, "the report is too large");
      return sample;
    });
  }

  jsonParse(job: Job): Contender {
    return this.contender("JSON.parse", job, (folder) => {
      const script = join(import.meta.dirname, "json-parse.js");
      const { peakBytes, stdout } = this.run([process.execPath, script, ...filesOf(job)], folder);
      return { seconds: Number(stdout), peakBytes };
    });
  }

  /** What Node needs for nothing. */
  emptyScript(job: Job): Contender {
    return this.contender("an empty Node script", job, (folder) => {
      writeFileSync(join(folder, "empty.mjs"), "");
      return this.run([process.execPath, "empty.mjs"], folder);
    });
  }

  barePass(job: Job): Contender {
    return this.contender("bare simdjson", job, (folder) => {
      const sample = this.run([join(BUILD, "native/bare_pass"), ...filesOf(job)], folder);
      assert.equal(sample.stdout, `${job.truth.link.host_ops} ${job.truth.link.device_ops}`);
      return sample;
    });
  }

  grep(log: Input<LogTruth>): Contender {
    // In other locales grep folds case far more slowly.
    const command = ["env", "LC_ALL=C", "grep", "-c", "-i", "checkpoint"];
    return this.contender("grep -c -i checkpoint", log, (folder) =>
      this.run([...command, join(log.folder, log.truth.file)], folder),
    );
  }

  /** `template` is a shell command, in which {host}, {device} and {output} stand for paths. */
  peer(template: string, job: Job): Contender {
    const script = template
      .replaceAll("{host}", '"$1"')
      .replaceAll("{device}", '"$2"')
      .replaceAll("{output}", '"$3"');
    const contender = this.contender("peer", job, (folder) => {
      const output = join(folder, "linked.json");
      const [device = "", host = ""] = filesOf(job).reverse();
      // It starts where the benchmark did, so that its relative paths hold.
      const sample = this.run(["sh", "-c", script, "peer", host, device, output], undefined);
      assert.ok(statSync(output, { throwIfNoEntry: false })?.size, "the peer wrote no {output}");
      return sample;
    });
    return { ...contender, once: true };
  }

  private run(command: Command, folder: string | undefined, cores = 1): ReturnType<typeof measure> {
    return measure([...pinning(this.cores, cores), ...command], folder);
  }

  /** Each run has an empty folder, so that it can never pass on an earlier run's output. */
  private contender(
    label: string,
    input: Input<{ bytes: number }>,
    work: (folder: string) => Sample | Promise<Sample>,
  ): Contender {
    const run = async (): Promise<Sample> => {
      const folder = mkdtempSync(join(this.scratch, "run-"));
      try {
        return await work(folder);
      } finally {
        rmSync(folder, { recursive: true });
      }
    };
    return { label, inputBytes: input.truth.bytes, run };
  }
}
