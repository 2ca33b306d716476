/** Pairs in the shapes that make careless code quadratic. Each operator launches one kernel. */
import { join } from "node:path";
import type { JobTruth } from "./job.ts";
import { writePieces } from "./write-file.ts";

/** Operators count from 0 in order of entry. Times are in microseconds. */
interface Operator {
  name: string;
  /** -1 for none. */
  parent: number;
  start: number;
  duration: number;
  stream: number;
}

const USUAL_NAME = "aten::add";
const SPACING = 10;
const OPERATORS_TO_A_STREAM = 200;

function inSequence(index: number): Operator {
  return { name: USUAL_NAME, parent: -1, start: index * SPACING, duration: 8, stream: 7 };
}

export const CORNERS = {
  "deep nesting": (index, count) => ({
    ...inSequence(index),
    parent: index - 1,
    duration: 2 * (count - index) * SPACING,
  }),
  "one parent": (index, count) =>
    index === 0
      ? { ...inSequence(0), duration: count * SPACING }
      : { ...inSequence(index), parent: 0 },
  "equal times": (index) => ({ ...inSequence(index), start: 0 }),
  "many streams": (index, count) => ({
    ...inSequence(index),
    stream: index % Math.ceil(count / OPERATORS_TO_A_STREAM),
  }),
  "distinct names": (index) => ({ ...inSequence(index), name: `custom::op${index}` }),
} satisfies Record<string, (index: number, count: number) => Operator>;

export type CornerName = keyof typeof CORNERS;

const PID = 4000;
const FIRST_TIME = 4_212_900_000_000;
const FIRST_NODE = 3;
const SYNCHRONISING_CALLS = ["cudaEventRecord", "cudaStreamWaitEvent", "cudaDeviceSynchronize"];

function hostNode(id: number, name: string, parent: number, recordFunction: number): string {
  const none = '{"values":[],"shapes":[],"types":[]}';
  const attrs = `[{"name":"rf_id","value":${recordFunction}},{"name":"tid","value":1}]`;
  return `{"id":${id},"name":"${name}","ctrl_deps":${parent},"inputs":${none},"outputs":${none},"attrs":${attrs}}`;
}

function hostRecords({ name, parent }: Operator, index: number): string {
  return hostNode(FIRST_NODE + index, name, FIRST_NODE + parent, index + 1);
}

function deviceRecords({ name, start, duration, stream }: Operator, index: number): string {
  const slice = (
    cat: string,
    title: string,
    offset: number,
    length: number,
    args: string,
  ): string =>
    `{"ph":"X","cat":"${cat}","name":"${title}",` +
    (cat === "kernel" ? `"pid":0,"tid":${stream},` : `"pid":${PID},"tid":${PID},`) +
    `"ts":${FIRST_TIME + start + offset},"dur":${length},"args":{${args}}}`;
  const [launch, other] = [2 * index + 1, 2 * index + 2].map((id) => `"correlation":${id}`);
  return [
    slice(
      "cpu_op",
      name,
      0,
      duration,
      `"External id":${index + 1},"Record function id":${index + 1}`,
    ),
    slice("cuda_runtime", "cudaLaunchKernel", 1, 1, `${launch}`),
    slice("kernel", `kernel of ${name}`, 3, 50, `"device":0,"stream":${stream},${launch}`),
    slice(
      "cuda_runtime",
      SYNCHRONISING_CALLS[index % SYNCHRONISING_CALLS.length] ?? "",
      4,
      1,
      `${other}`,
    ),
  ].join(",\n");
}

export async function generateCorner(
  folder: string,
  corner: CornerName,
  count: number,
): Promise<JobTruth> {
  function* file(opening: string, records: typeof hostRecords, closing: string): Generator<string> {
    let piece = opening;
    for (let index = 0; index < count; index++) {
      piece += (index > 0 ? ",\n" : "") + records(CORNERS[corner](index, count), index);
      if (piece.length < 2 ** 20) continue;
      yield piece;
      piece = "";
    }
    yield piece + closing;
  }
  const roots = ["process", "thread"].map((kind, index) =>
    hostNode(index + 1, `[pytorch|profiler|execution_trace|${kind}]`, 1, 0),
  );
  const header = `{"schema":"1.1.1-chakra.0.0.4","pid":${PID},"start_ts":1,"nodes":[${roots.join()},`;
  const pair = { host: "host/rank-0.json", device: "device/rank-0.json" };
  const [hostBytes, deviceBytes] = await Promise.all([
    writePieces(join(folder, pair.host), file(header, hostRecords, '],"finish_ts":2}')),
    writePieces(join(folder, pair.device), file('{"traceEvents":[', deviceRecords, "]}")),
  ]);
  return {
    bytes: hostBytes + deviceBytes,
    pairs: [pair],
    straggler: null,
    steps: 0,
    link: {
      method: "record_function_id",
      host_ops: count,
      host_ops_timed: count,
      device_ops: count,
      device_ops_linked: count,
    },
  };
}
