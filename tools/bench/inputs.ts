/** Generated inputs, each made once and kept in a folder. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CornerName, generateCorner } from "./generator/corners.ts";
import { generateCrowd } from "./generator/crowd.ts";
import { generateJob, type JobOptions, type JobTruth } from "./generator/job.ts";
import { generateLog, type LogTruth } from "./generator/nemo-log.ts";
import { generateTiled, type RealName } from "./generator/tiled.ts";

export interface Input<Truth> {
  folder: string;
  truth: Truth;
}

export type Job = Input<JobTruth>;

/** Each rank's host trace, then its Kineto trace. */
export function filesOf({ folder, truth }: Job): string[] {
  return truth.pairs.flatMap(({ host, device }) =>
    [host, device].flatMap((name) => (name ? join(folder, name) : [])),
  );
}

function generatorSource(): string {
  const folder = join(import.meta.dirname, "generator");
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
}

export class Inputs {
  private readonly root: string;
  private readonly seed: number;
  private readonly scale: number;

  /** `scale` multiplies every size. */
  constructor(root: string, seed: number, scale: number) {
    this.root = root;
    this.seed = seed;
    this.scale = scale;
  }

  job(megabytes: number, rest: Partial<JobOptions> = {}): Promise<Job> {
    const defaults = { workload: "operators", ranks: 1, gzip: false, seed: this.seed } as const;
    const options = { ...defaults, ...rest, megabytes: megabytes * this.scale };
    const name = `${options.workload}-${options.ranks}x${options.megabytes}MB`;
    return this.kept(name, options, (folder) => generateJob(folder, options));
  }

  corner(name: CornerName, operators: number): Promise<Job> {
    const count = Math.ceil(operators * this.scale);
    return this.kept(`${name.replace(" ", "-")}-${count}`, {}, (folder) =>
      generateCorner(folder, name, count),
    );
  }

  real(trace: RealName, megabytes: number, gzip = false): Promise<Job> {
    const size = megabytes * this.scale;
    return this.kept(`${trace.replace(/\W+/g, "-")}-${size}MB`, { gzip }, (folder) =>
      generateTiled(folder, trace, size, gzip),
    );
  }

  crowd(ranks: number): Promise<Job> {
    const count = Math.ceil(ranks * this.scale);
    return this.kept(`crowd-${count}`, {}, (folder) =>
      Promise.resolve(generateCrowd(folder, count)),
    );
  }

  log(megabytes: number, oneLine = false): Promise<Input<LogTruth>> {
    const options = { megabytes: megabytes * this.scale, seed: this.seed, gzip: false, oneLine };
    return this.kept(`log-${options.megabytes}MB`, options, (folder) =>
      generateLog(folder, options),
    );
  }

  private async kept<Truth>(
    name: string,
    options: object,
    generate: (folder: string) => Promise<Truth>,
  ): Promise<Input<Truth>> {
    const hash = createHash("sha256").update(generatorSource() + JSON.stringify(options));
    const folder = join(this.root, `${name}-${hash.digest("hex").slice(0, 8)}`);
    // Written last, so that it also says that the folder is whole.
    const truthFile = `${folder}.truth.json`;
    if (!existsSync(truthFile)) {
      console.error(`Generating ${name}`);
      writeFileSync(truthFile, JSON.stringify(await generate(folder)));
    }
    return { folder, truth: JSON.parse(readFileSync(truthFile, "utf8")) as Truth };
  }
}
