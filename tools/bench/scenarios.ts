/** What is compared with what, and the targets. */
import type { Browser } from "./browser.ts";
import type { Commands } from "./commands.ts";
import {
  type Comparison,
  type Contender,
  extraTimeTarget,
  memoryTarget,
  speedTarget,
  stallTarget,
  type Target,
  timeTarget,
} from "./comparison.ts";
import { type CornerName, CORNERS } from "./generator/corners.ts";
import { REAL_TRACES, type RealName } from "./generator/tiled.ts";
import type { WorkloadName } from "./generator/workloads.ts";
import type { Input, Inputs, Job } from "./inputs.ts";
import type { BuildName } from "./process.ts";

export interface Context {
  inputs: Inputs;
  commands: Commands;
  browser: Browser;
  builds: readonly BuildName[];
  workloads: readonly WorkloadName[];
  peer: string | undefined;
}

interface Scenario {
  summary: string;
  comparisons: (context: Context) => AsyncGenerator<Comparison>;
}

const size = ({ truth }: Input<{ bytes: number }>): string => `${Math.round(truth.bytes / 1e6)} MB`;

/** For each build, two contenders and the target that sets the first against the second. */
function perBuild(
  title: string,
  builds: readonly BuildName[],
  pair: (build: BuildName) => [Contender, Contender],
  target: (first: Contender, second: Contender) => Target,
): Comparison {
  const pairs = builds.map(pair);
  return { title, contenders: pairs.flat(), targets: pairs.map((each) => target(...each)) };
}

async function* headline({ inputs, commands, builds }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(200);
  const parse = commands.jsonParse(job);
  const ours = builds.map((build) => commands.analyze(build, job));
  const targets = ours.map((contender) => speedTarget(contender, parse, 1));
  yield { title: `Read, link and summarise ${size(job)}`, contenders: [...ours, parse], targets };
}

async function* real({ inputs, commands, builds }: Context): AsyncGenerator<Comparison> {
  for (const name of Object.keys(REAL_TRACES) as RealName[]) {
    const job = await inputs.real(name, 100);
    const parse = commands.jsonParse(job);
    const ours = builds.map((build) => commands.analyze(build, job));
    const targets = ours.map((contender) => speedTarget(contender, parse, 1));
    yield { title: `${name}: ${size(job)}`, contenders: [...ours, parse], targets };
  }
}

async function* realPeer({ inputs, commands, peer }: Context): AsyncGenerator<Comparison> {
  if (peer === undefined) return;
  const job = await inputs.real("DLRM, A100", 0);
  const [ours, other] = [commands.analyze("native", job), commands.peer(peer, job)];
  const title = `A real Kineto trace of ${size(job)}`;
  yield { title, contenders: [ours, other], targets: [speedTarget(ours, other, 50)] };
}

async function* startup({ inputs, commands }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.crowd(1);
  const [ours, empty] = [commands.analyze("WebAssembly", job), commands.emptyScript(job)];
  const targets = [extraTimeTarget(ours, empty, 0.07)];
  yield {
    title: "The npm command on a tiny trace",
    contenders: [ours, empty],
    targets,
    rounds: 15,
  };
}

async function* pairCores({ inputs, commands }: Context): AsyncGenerator<Comparison> {
  const jobs = {
    "One pair": await inputs.job(200),
    "One gzipped pair": await inputs.job(200, { gzip: true }),
    "One real gzipped trace": await inputs.real("Qwen, H100", 200, true),
  };
  for (const [name, job] of Object.entries(jobs)) {
    const two = commands.analyze("native", job, "2 cores", 2);
    const one = commands.analyze("native", job, "1 core");
    const targets = [speedTarget(two, one, 1.5)];
    yield { title: `${name}, natively: ${size(job)}`, contenders: [two, one], targets };
  }
}

async function* ranks({ inputs, commands, builds }: Context): AsyncGenerator<Comparison> {
  for (const count of [4096, 16384]) {
    const job = await inputs.crowd(count);
    const contenders = builds.map((build) => commands.analyze(build, job));
    const targets = contenders.map((ours) => memoryTarget(ours, 1e9));
    yield {
      title: `${job.truth.pairs.length} ranks, ${size(job)}`,
      contenders,
      targets,
      rounds: 1,
    };
  }
}

async function* analyze(context: Context): AsyncGenerator<Comparison> {
  const { inputs, commands, builds, workloads } = context;
  for (const workload of workloads) {
    const job = await inputs.job(100, { workload });
    const [parse, bare] = [commands.jsonParse(job), commands.barePass(job)];
    const contenders = [parse, bare];
    const targets = [];
    for (const build of builds) {
      const ours = commands.analyze(build, job);
      contenders.push(ours);
      targets.push(speedTarget(ours, parse, build === "native" ? 8 : 2.2));
      if (build === "native") targets.push(speedTarget(ours, bare, 0.5));
    }
    yield { title: `analyze: ${workload}, ${size(job)}`, contenders, targets };
  }
}

async function* link({ inputs, commands, builds, peer }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(100);
  const other = peer === undefined ? undefined : commands.peer(peer, job);
  const contenders = other ? [other] : [];
  const targets = [];
  for (const build of builds) {
    const ours = commands.link(build, job);
    contenders.push(ours);
    if (other) targets.push(speedTarget(ours, other, build === "native" ? 150 : 60));
  }
  yield { title: `link, with the JSON written: ${size(job)}`, contenders, targets };
}

/** `analyze` on a harder input than the usual pair may take at most `factor` times as long. */
function harderInput(
  label: string,
  factor: number,
  generate: (inputs: Inputs) => ReturnType<Inputs["job"]>,
): Scenario["comparisons"] {
  return async function* ({ inputs, commands, builds }) {
    const [usual, harder] = [await inputs.job(100), await generate(inputs)];
    yield perBuild(
      `${label}: ${size(harder)}, against the usual ${size(usual)}`,
      builds,
      (build) => [
        commands.analyze(build, harder, `${build}, ${label}`),
        commands.analyze(build, usual, `${build}, usual`),
      ],
      (first, second) => timeTarget(first, second, factor),
    );
  };
}

async function* memory({
  inputs,
  commands,
  builds,
  workloads,
}: Context): AsyncGenerator<Comparison> {
  for (const workload of workloads) {
    const job = await inputs.job(1000, { workload });
    const contenders = builds.flatMap((build) => [
      commands.link(build, job),
      commands.analyzeAndExport(build, job, "et"),
      commands.analyzeAndExport(build, job, "perfetto"),
    ]);
    const targets = contenders.map((ours) => memoryTarget(ours, job.truth.bytes / 4));
    yield {
      title: `Memory with export: ${workload}, ${size(job)}`,
      contenders,
      targets,
      rounds: 1,
    };
  }
}

/** Quadratic work would take a hundred times as long. Sorting and cache misses may double ten. */
async function* corners({ inputs, commands, builds }: Context): AsyncGenerator<Comparison> {
  for (const name of Object.keys(CORNERS) as CornerName[]) {
    const [large, small] = [await inputs.corner(name, 1e6), await inputs.corner(name, 1e5)];
    const pairs = builds.flatMap((build) =>
      ["json", "et", "perfetto"].map((format) => {
        const on = (job: Job): Contender =>
          commands.analyzeAndExport(build, job, format, `${build}, ${format}, ${size(job)}`);
        return [on(large), on(small)] as const;
      }),
    );
    const targets = pairs.map(([first, second]) => timeTarget(first, second, 20));
    yield {
      title: `Ten times the operators: ${name}`,
      contenders: pairs.flat(),
      targets,
      rounds: 1,
    };
  }
}

async function* cores({ inputs, commands, builds }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(100, { ranks: 8 });
  const contenders = [];
  const targets = [];
  for (const build of builds) {
    const two = commands.analyze(build, job, `${build}, 2 cores`, 2);
    const one = commands.analyze(build, job, `${build}, 1 core`);
    contenders.push(two, one);
    // WebAssembly has its target in the page.
    if (build === "native") targets.push(speedTarget(two, one, 1.7));
  }
  yield { title: `8 ranks, ${size(job)}`, contenders, targets };
}

async function* log({ inputs, commands }: Context): AsyncGenerator<Comparison> {
  const input = await inputs.log(1000);
  const [ours, grep] = [commands.analyzeLog("native", input), commands.grep(input)];
  const targets = [speedTarget(ours, grep, 1 / 3), memoryTarget(ours, 100e6)];
  yield { title: `A NeMo log of ${size(input)}`, contenders: [ours, grep], targets };
}

async function* logLine({ inputs, commands }: Context): AsyncGenerator<Comparison> {
  const on = async (megabytes: number): Promise<Contender> => {
    const input = await inputs.log(megabytes, true);
    return commands.analyzeLog("native", input, size(input));
  };
  const [long, short] = [await on(50), await on(5)];
  const targets = [timeTarget(long, short, 12)];
  yield { title: "One line of NeMo's save messages", contenders: [long, short], targets };
}

async function* merge({ inputs, commands }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(1, { ranks: 1024 });
  const ours = commands.merge("native", job);
  const title = `Merging the shards of 1,024 ranks, ${size(job)}`;
  yield { title, contenders: [ours], targets: [memoryTarget(ours, 1e9)] };
}

async function* page({ inputs, browser }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(100);
  const [two, one] = [browser.page("2 cores", job, { cores: 2 }), browser.page("1 core", job)];
  const parse = browser.jsonParse(job);
  const targets = [speedTarget(two, parse, 3), speedTarget(two, one, 1.5)];
  yield { title: `In Chromium: ${size(job)}`, contenders: [two, one, parse], targets };
}

async function* pageFiles({ inputs, browser }: Context): AsyncGenerator<Comparison> {
  const small = await inputs.job(0.7, { ranks: 1024 });
  const large = await inputs.job(small.truth.bytes / 4e6, { ranks: 4 });
  const many = browser.page("2,048 files", small, { cores: 2 });
  const few = browser.page("8 files", large, { cores: 2 });
  const targets = [timeTarget(many, few, 2)];
  yield { title: `In Chromium: ${size(small)}`, contenders: [many, few], targets, rounds: 1 };
}

async function* pageCores({ inputs, browser }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(100, { ranks: 8 });
  const [two, one] = [browser.page("2 cores", job, { cores: 2 }), browser.page("1 core", job)];
  const targets = [speedTarget(two, one, 1.7)];
  yield { title: `In Chromium: 8 ranks, ${size(job)}`, contenders: [two, one], targets };
}

async function* pageHuge({ inputs, browser }: Context): AsyncGenerator<Comparison> {
  const job = await inputs.job(5000);
  const ours = browser.page("drop to download", job, { cores: 2, download: true });
  const targets = [memoryTarget(ours, 2e9), stallTarget(ours, 0.25)];
  yield { title: `In Chromium: ${size(job)}`, contenders: [ours], targets, rounds: 1 };
}

export const SCENARIOS: Record<string, Scenario> = {
  real: {
    summary: "real traces of ../shared, tiled to 100 MB, beside JSON.parse",
    comparisons: real,
  },
  "real-peer": { summary: "a real trace as it is, beside --peer", comparisons: realPeer },
  headline: {
    summary: "a generated 200 MB pair, beside JSON.parse (the default)",
    comparisons: headline,
  },
  startup: { summary: "the npm command's fixed cost", comparisons: startup },
  analyze: {
    summary: "each kind of job, beside JSON.parse and bare simdjson",
    comparisons: analyze,
  },
  link: { summary: "linking and writing the JSON, beside --peer", comparisons: link },
  gzip: {
    summary: "gzip input against plain",
    comparisons: harderInput("gzip", 2, (inputs) => inputs.job(100, { gzip: true })),
  },
  alignment: {
    summary: "alignment against matching by id",
    comparisons: harderInput("alignment", 1.5, (inputs) => inputs.job(100, { workload: "old" })),
  },
  scaling: {
    summary: "ten times the input",
    comparisons: harderInput("tenfold", 12, (inputs) => inputs.job(1000)),
  },
  corners: {
    summary: "a million operators in shapes that invite quadratic work",
    comparisons: corners,
  },
  memory: { summary: "peak memory on a 1 GB pair, with each export", comparisons: memory },
  cores: { summary: "8 ranks on two cores against one", comparisons: cores },
  "pair-cores": { summary: "one rank on two cores against one", comparisons: pairCores },
  ranks: { summary: "16,384 small ranks that list their world group", comparisons: ranks },
  log: { summary: "a 1 GB log, beside grep", comparisons: log },
  "log-line": { summary: "a log of saves in one line, and ten times that", comparisons: logLine },
  merge: { summary: "merging the shards of 1,024 ranks", comparisons: merge },
  page: { summary: "Chromium from drop to report, beside JSON.parse there", comparisons: page },
  "page-cores": { summary: "8 ranks in Chromium, two cores against one", comparisons: pageCores },
  "page-files": { summary: "2,048 small files in Chromium, against 8", comparisons: pageFiles },
  "page-5gb": { summary: "a 5 GB pair linked and downloaded in Chromium", comparisons: pageHuge },
};
