/** Spells single Kineto events as libkineto's JSON writer does, spacing included. */
import { memoize } from "./memoize.ts";
import type { DeviceWork, Operator } from "./operators.ts";
import { type Call, MAIN_THREAD, type RuntimeCall, type Span, type Thread } from "./timeline.ts";
import type { Value } from "./values.ts";
import { processId, type Rank } from "./workloads.ts";

export const COMPUTE_STREAM = 7;
export const COLLECTIVE_STREAM = 22;

const FRACTIONS = Array.from({ length: 1000 }, (_, ns) => `.${String(ns).padStart(3, "0")}`);
const CALLBACK_IDS: Record<string, number | undefined> = {
  cudaLaunchKernel: 211,
  cudaMemcpyAsync: 41,
  cudaMemsetAsync: 51,
  cudaStreamSynchronize: 131,
  cuLaunchKernelEx: 652,
};

function shapeArguments({ inputs }: Operator, old: boolean): string {
  if (!inputs) return "";
  const quoted = (field: keyof Value): string => inputs.map((v) => `"${v[field]}"`).join(", ");
  const sizes = (field: keyof Value): string =>
    inputs
      .map((v) => (v.kinetoType === "float" ? v[field].replaceAll(",", ", ") : "[]"))
      .join(", ");
  const [dims, types] = [
    `"Input Dims": [${sizes("shape")}]`,
    `"Input type": [${quoted("kinetoType")}]`,
  ];
  return old
    ? `, ${dims}, ${types}`
    : `, "Concrete Inputs": [${quoted("concrete")}], ${types}, "Input Strides": [${sizes("strides")}], ${dims}`;
}

/** Kineto cuts a list of more than 30 ranks. */
function groupRanks(worldSize: number): string {
  const first = Array.from({ length: worldSize > 30 ? 29 : worldSize }, (_, rank) => rank);
  return `[${[...first, ...(worldSize > 30 ? ["...", worldSize - 1] : [])].join(", ")}]`;
}

export class EventWriter {
  readonly pid: number;
  readonly device: number;
  private readonly rank: Rank;
  private readonly old: boolean;
  /** Between the groups of an event's arguments: newer writers strip the newline. */
  private readonly gap: string;
  private eventIndex = 0;

  private readonly fixedArguments = memoize(
    (operator: Operator) =>
      (this.rank.workload.shapes ? shapeArguments(operator, this.old) : "") +
      (operator.reduced ? this.collectiveArguments(operator.reduced) : ""),
  );

  constructor(rank: Rank) {
    this.rank = rank;
    this.pid = processId(rank);
    this.device = rank.rank % 8;
    this.old = rank.workload.old;
    this.gap = this.old ? ",\n      " : ",      ";
  }

  threadId(thread: Thread): number {
    return thread === MAIN_THREAD ? this.pid : this.pid + 20000;
  }

  /** Printing small integers is far faster than printing doubles, hence the split. */
  timestamp(ns: number): string {
    const microseconds = 1e8 + Math.floor(ns / 1000);
    const hundredsOfSeconds = Math.floor(microseconds / 1e8);
    const low = `${1e8 + (microseconds % 1e8)}`.slice(1);
    return this.old
      ? `${16941281 + hundredsOfSeconds}${low}`
      : `${42128 + hundredsOfSeconds}${low}${FRACTIONS[ns % 1000] ?? ""}`;
  }

  duration({ start, end }: Span): string {
    if (this.old) return `${Math.floor(end / 1000) - Math.floor(start / 1000)}`;
    return `${Math.floor((end - start) / 1000)}${FRACTIONS[(end - start) % 1000] ?? ""}`;
  }

  operator(call: Call): string {
    const { operator, sequence } = call;
    const forwardThread = operator.flow === "backward" ? MAIN_THREAD : 0;
    const autograd =
      sequence < 0 ? "" : `, "Sequence number": ${sequence}, "Fwd thread id": ${forwardThread}`;
    const rest = autograd + this.fixedArguments(operator);
    const index = `"Ev Idx": ${this.eventIndex++}`;
    const args = this.old
      ? `"External id": ${call.externalId},${index}${rest}`
      : `"External id": ${call.externalId},"Record function id": ${call.recordFunctionId}${rest}, ${index}`;
    const category = operator.annotation ? "user_annotation" : "cpu_op";
    const tid = this.threadId(call.thread);
    const slice = this.slice(category, operator.name, this.pid, tid, call, args);
    if (!operator.flow) return slice;
    const phase = operator.flow === "forward" ? "s" : "f";
    return slice + this.flow(phase, "fwdbwd", sequence, this.pid, tid, call.start);
  }

  pythonFrame(name: string, span: Span, id: number, parentId: number | null): string {
    const args = `"Python parent id": ${parentId ?? "null"}, "Python id": ${id}, "Ev Idx": ${this.eventIndex++}`;
    return this.slice("python_function", name, this.pid, this.pid, span, args);
  }

  /** A runtime call, after the device event that it launched, each with its end of the flow. */
  runtimeCall(call: RuntimeCall): string {
    const { name, correlation, device } = call;
    const external = `"External id": ${this.old ? correlation : call.owner.externalId}${this.gap}`;
    const args = `${external}"cbid": ${CALLBACK_IDS[name] ?? 147}, "correlation": ${correlation}`;
    const category = name.startsWith("cuda") ? "cuda_runtime" : "cuda_driver";
    const tid = this.threadId(call.owner.thread);
    const hostSide =
      this.slice(category, name, this.pid, tid, call, args) +
      this.flow(device ? "s" : "f", "ac2g", correlation, this.pid, tid, call.start);
    if (!device) return hostSide;

    const { work } = device;
    const stream = work.collective ? COLLECTIVE_STREAM : COMPUTE_STREAM;
    const queued = work.category === "kernel" ? '"queued": 0, ' : "";
    const deviceArgs = `${external}${queued}"device": ${this.device}, "context": 1${this.gap}"stream": ${stream}, "correlation": ${correlation}${this.gap}${this.workArguments(work, device)}`;
    return (
      this.slice(work.category, work.name, this.device, stream, device, deviceArgs) +
      this.flow("f", "ac2g", correlation, this.device, stream, device.start) +
      hostSide
    );
  }

  private workArguments(work: DeviceWork, { start, end }: Span): string {
    if (work.category === "kernel") return this.kernelArguments(work);
    const bytes = 4 * work.elements;
    return `"bytes": ${bytes}, "memory bandwidth (GB/s)": ${bytes / (end - start)}`;
  }

  private readonly kernelArguments = memoize(({ elements, collective }: DeviceWork) => {
    const blocks = Math.ceil(elements / 512);
    const launch = [
      `"registers per thread": ${collective ? 96 : 32}`,
      `"shared memory": ${collective ? 48336 : 0}`,
      `"blocks per SM": ${(blocks / 108).toFixed(6)}`,
      `"warps per SM": ${(blocks / 27).toFixed(6)}`,
      `"grid": [${blocks}, 1, 1]`,
      `"block": [128, 1, 1]`,
      `"est. achieved occupancy %": ${Math.min(100, Math.floor(blocks / 17))}`,
    ];
    return launch.join(this.gap) + (collective ? this.collectiveArguments(elements) : "");
  });

  private collectiveArguments(elements: number): string {
    if (this.old) return "";
    const { worldSize } = this.rank;
    return `, "Collective name": "allreduce", "In msg nelems": ${elements}, "Out msg nelems": ${elements}, "Group size": ${worldSize}, "dtype": "Float", "In split size": "[]", "Out split size": "[]", "Process Group Name": "0", "Process Group Description": "default_pg", "Process Group Ranks": "${groupRanks(worldSize)}"`;
  }

  private slice(
    cat: string,
    name: string,
    pid: number,
    tid: number,
    span: Span,
    args: string,
  ): string {
    return `
  {
    "ph": "X", "cat": "${cat}", "name": "${name}", "pid": ${pid}, "tid": ${tid},
    "ts": ${this.timestamp(span.start)}, "dur": ${this.duration(span)},
    "args": {
      ${args}
    }
  },`;
  }

  private flow(
    ph: "s" | "f",
    cat: string,
    id: number,
    pid: number,
    tid: number,
    ns: number,
  ): string {
    return `
  {
    "ph": "${ph}", "id": ${id}, "pid": ${pid}, "tid": ${tid}, "ts": ${this.timestamp(ns)},
    "cat": "${cat}", "name": "${cat}"${ph === "f" ? ', "bp": "e"' : ""}
  },`;
  }
}
