/** Writes a rank's Kineto trace in libkineto's order: thread by thread, frames, then the device. */
import { COLLECTIVE_STREAM, COMPUTE_STREAM, EventWriter } from "./kineto-events.ts";
import { Random } from "./random.ts";
import { BACKWARD_THREAD, MAIN_THREAD, playSteps, type Span } from "./timeline.ts";
import type { Rank } from "./workloads.ts";

const FRAME_NAMES = [
  "torch/nn/modules/module.py(1549): _wrapped_call_impl",
  "torch/nn/modules/module.py(1555): _call_impl",
  "torch/nn/modules/module.py(1716): __getattr__",
  "torch/nn/functional.py(2561): layer_norm",
  "torch/autograd/function.py(558): apply",
  "torch/utils/checkpoint.py(265): forward",
  "torch/distributed/distributed_c10d.py(1002): _get_default_group",
  "megatron/core/tensor_parallel/layers.py(823): forward",
  "megatron/core/parallel_state.py(714): get_tensor_model_parallel_group",
  "typing.py(392): inner",
  "<built-in function isinstance>",
  "<built-in function len>",
  "<built-in method _get_tracing_state of PyCapsule object at 0x7f3c5a1b2e50>",
  "<built-in method size of Tensor object at 0x7f3b18c4d6d0>",
];
const FRAME_DEPTH = 4;

function header({ rank, worldSize, workload }: Rank, device: number): string {
  const ranks = Array.from({ length: worldSize }, (_, member) => member).join(", ");
  const groups = workload.old
    ? ""
    : `, "pg_count": 1, "pg_config": [{"pg_name": "0", "pg_desc": "default_pg", "backend_config": "cuda:nccl", "pg_size": ${worldSize}, "ranks": [${ranks}]}], "nccl_version": "2.22.3"`;
  return `
{
  "schemaVersion": 1,
  "deviceProperties": [
    {
      "id": ${device}, "name": "NVIDIA A100-SXM4-80GB", "totalGlobalMem": 85051572224,
      "computeMajor": 8, "computeMinor": 0,
      "maxThreadsPerBlock": 1024, "maxThreadsPerMultiprocessor": 2048,
      "regsPerBlock": 65536, "warpSize": 32,
      "sharedMemPerBlock": 49152, "numSms": 108
    , "regsPerMultiprocessor": 65536, "sharedMemPerBlockOptin": 166912, "sharedMemPerMultiprocessor": 167936
    }
  ],
  "distributedInfo": {"backend": "nccl", "rank": ${rank}, "world_size": ${worldSize}${groups}},
  "traceEvents": [`;
}

function footer({ rank, workload }: Rank, writer: EventWriter, end: number): string {
  const { pid, device } = writer;
  const ts = writer.timestamp(0);
  const label = (kind: string, owner: number, tid: number, name: string): string => `
  {
    "name": "${kind}_name", "ph": "M", "ts": ${ts}, "pid": ${owner}, "tid": ${tid},
    "args": {
      "name": "${name}"
    }
  },`;
  const backward = writer.threadId(BACKWARD_THREAD);
  const labels = [
    label("process", pid, 0, "python"),
    label("process", device, 0, "python"),
    label("thread", device, COMPUTE_STREAM, `stream ${COMPUTE_STREAM} `),
    label("thread", device, COLLECTIVE_STREAM, `stream ${COLLECTIVE_STREAM} `),
    label("thread", pid, pid, `thread ${pid} (python)`),
    label("thread", pid, backward, `thread ${backward} (pt_autograd_0)`),
  ];
  const base = ',\n  "displayTimeUnit": "ms",\n  "baseTimeNanoseconds": 1719853884000000000';
  return `${labels.join("")}
  {
    "ph": "X", "cat": "Trace", "ts": ${ts}, "dur": ${writer.duration({ start: 0, end })},
    "pid": "Spans", "tid": "PyTorch Profiler",
    "name": "PyTorch Profiler (0)",
    "args": {
      "Op count": 0
    }
  },
  {
    "name": "Record Window End", "ph": "i", "s": "g",
    "pid": "", "tid": "", "ts": ${writer.timestamp(end)}
  }
  ],
  "traceName": "generated/device/rank-${rank}.json"${workload.old ? "" : base}
}`;
}

/** Short nested frames that fill the main thread's gaps between outermost operators. */
function* pythonFrames(rank: Rank, writer: EventWriter): Generator<string> {
  const random = new Random(rank.seed);
  const stacks = rank.workload.frames / FRAME_DEPTH;
  let id = 0;
  const fill = (gap: Span, parentId: number): string => {
    const width = Math.floor((gap.end - gap.start) / stacks);
    let text = "";
    for (let stack = 0; stack < stacks; stack++) {
      const start = gap.start + stack * width;
      for (let depth = 1; depth <= FRAME_DEPTH; depth++) {
        const span = { start: start + depth, end: start + width - depth };
        const parent = depth === 1 ? parentId : id;
        text += writer.pythonFrame(random.pick(FRAME_NAMES), span, ++id, parent);
      }
    }
    return text;
  };
  for (const { entered } of playSteps(rank)) {
    const [step] = entered;
    if (!step) continue;
    const stepFrame = ++id;
    yield writer.pythonFrame("megatron/training/training.py(731): train_step", step, id, null);
    let start = step.start;
    for (const call of entered.filter(({ parent }) => parent === step)) {
      yield fill({ start, end: call.start }, stepFrame);
      start = call.end;
    }
  }
}

export function* kinetoTrace(rank: Rank): Generator<string> {
  const writer = new EventWriter(rank);
  yield header(rank, writer.device);
  for (const thread of [BACKWARD_THREAD, MAIN_THREAD]) {
    for (const { entered } of playSteps(rank)) {
      let text = "";
      for (const call of entered) if (call.thread === thread) text += writer.operator(call);
      yield text;
    }
  }
  if (rank.workload.frames > 0) yield* pythonFrames(rank, writer);
  let end = 0;
  for (const step of playSteps(rank)) {
    let text = "";
    for (const call of step.runtimeCalls) text += writer.runtimeCall(call);
    end = step.end;
    yield text;
  }
  yield footer(rank, writer, end);
}
