/** Writes a rank's host execution trace in the layout of PyTorch's observer. */
import { memoize } from "./memoize.ts";
import type { Operator } from "./operators.ts";
import { Random } from "./random.ts";
import { BACKWARD_THREAD, GROUP_NODE, MAIN_THREAD, playSteps, THREAD_NODE } from "./timeline.ts";
import { string, TENSOR_IDS, type Value } from "./values.ts";
import { processId, type Rank } from "./workloads.ts";

interface Node {
  operator: Operator;
  id: number;
  parent: number;
  thread: number;
  recordFunctionId: number;
  sequence: number;
}

const ROOT_NODE = 1;
/** The allocator reuses addresses, and with them tensor ids. */
const LIVE_TENSORS = 4000;

function list(values: readonly Value[] | undefined, field: keyof Value): string {
  const texts = (values ?? []).map((value) => value[field]);
  return field === "hostType" ? JSON.stringify(texts) : `[${texts.join(",")}]`;
}

function valuesText(side: "input" | "output", values: Operator["inputs"], old: boolean): string {
  const [text, shapes, types] = [
    list(values, "text"),
    list(values, "shape"),
    list(values, "hostType"),
  ];
  return old
    ? `      "${side}s": ${text}, "${side}_shapes": ${shapes}, "${side}_types": ${types}`
    : `      "${side}s": {"values": ${text}, "shapes": ${shapes}, "types": ${types}, "strides": ${list(values, "strides")}}`;
}

function attr(name: string, value: string | number): string {
  const type = typeof value === "string" ? "string" : "uint64";
  return `{"name": "${name}", "type": "${type}", "value": ${JSON.stringify(value)}}`;
}

function collectiveAttrs(elements: number, worldSize: number): string {
  const attrs = {
    collective_name: "allreduce",
    dtype: "Float",
    in_msg_nelems: elements,
    out_msg_nelems: elements,
    in_split_size: "[]",
    out_split_size: "[]",
    global_rank_start: 0,
    global_rank_stride: 1,
    pg_name: "0",
    pg_desc: "default_pg",
    pg_size: worldSize,
  };
  return Object.entries(attrs)
    .map(([name, value]) => `, \n  ${attr(name, value)}`)
    .join("");
}

function nodeWriter({ workload: { old }, seed, worldSize }: Rank): (node: Node) => string {
  const random = new Random(seed);
  const valuePieces = memoize(({ inputs, outputs }: Operator) =>
    `${valuesText("input", inputs, old)},\n${valuesText("output", outputs, old)}`.split(TENSOR_IDS),
  );
  const lastAttrs = memoize(
    ({ schema = "", reduced }: Operator) =>
      [attr("op_schema", schema), attr("kernel_backend", ""), attr("kernel_file", "")].join(",") +
      (reduced ? collectiveAttrs(reduced, worldSize) : ""),
  );
  return ({ operator, id, parent, thread, recordFunctionId, sequence }) => {
    const values = valuePieces(operator).reduce((text, piece) => {
      const tensorId = random.between(5, LIVE_TENSORS);
      return `${text}${tensorId},${tensorId + 1}${piece}`;
    });
    const backward = operator.flow === "backward";
    const scope = operator.annotation ? 7 : Number(backward);
    const forwardThread = backward ? MAIN_THREAD : 0;
    return old
      ? `
    {
      "name": "${operator.name}", "id": ${id}, "rf_id": ${recordFunctionId}, "parent": ${parent}, "fw_parent": 0, "seq_id": ${sequence}, "scope": ${scope}, "tid": ${thread}, "fw_tid": ${forwardThread}, "op_schema": "${operator.schema ?? ""}",
${values}
    }`
      : `
    {
      "id": ${id}, "name": "${operator.name}", "ctrl_deps": ${parent},
${values},
      "attrs": [{"name": "rf_id", "type": "uint64", "value": ${recordFunctionId}},{"name": "fw_parent", "type": "uint64", "value": 0},{"name": "seq_id", "type": "int64", "value": ${sequence}},{"name": "scope", "type": "uint64", "value": ${scope}},{"name": "tid", "type": "uint64", "value": ${thread}},{"name": "fw_tid", "type": "uint64", "value": ${forwardThread}},${lastAttrs(operator)}]
    }`;
  };
}

function structureNode(rank: Rank, kind: "process" | "thread", id: number, thread: number): Node {
  const name = `[pytorch|profiler|execution_${rank.workload.old ? "graph" : "trace"}|${kind}]`;
  const operator = { name, annotation: true };
  return { operator, id, parent: ROOT_NODE, thread, recordFunctionId: 0, sequence: -1 };
}

/** Whether the trace lists its process groups, in a node that has no Kineto event. */
export function hasGroupNode({ workload, worldSize }: Rank): boolean {
  return !workload.old && worldSize > 1;
}

function groupNode({ worldSize }: Rank): Node {
  const groups = `[{"pg_name": "0", "pg_desc": "default_pg", "backend_config": "cuda:nccl", "ranks": [], "group_size": ${worldSize}, "group_count": 1}]`;
  return {
    operator: { name: "## process_group:init ##", annotation: true, inputs: [string(groups)] },
    id: GROUP_NODE,
    parent: THREAD_NODE[MAIN_THREAD],
    thread: MAIN_THREAD,
    recordFunctionId: 1,
    sequence: -1,
  };
}

export function* hostTrace(rank: Rank): Generator<string> {
  const write = nodeWriter(rank);
  const startMs = 6418683372;
  const [schema, time] = rank.workload.old
    ? ["1.0.1", "2023-09-07 23:10:01"]
    : ["1.1.1-chakra.0.0.4", "2024-08-19 11:27:00"];
  yield `{\n  "schema": "${schema}", "pid": ${processId(rank)}, "time": "${time}", "start_ts": ${startMs},\n  "nodes": [`;
  for (const thread of [MAIN_THREAD, BACKWARD_THREAD] as const) {
    yield write(structureNode(rank, "thread", THREAD_NODE[thread], thread)) + ",";
  }
  if (hasGroupNode(rank)) yield write(groupNode(rank)) + ",";

  let end = 0;
  for (const step of playSteps(rank)) {
    let text = "";
    for (const { operator, id, parent, thread, recordFunctionId, sequence } of step.exited) {
      const parentId = parent?.id ?? THREAD_NODE[thread];
      text += write({ operator, id, parent: parentId, thread, recordFunctionId, sequence }) + ",";
    }
    end = step.end;
    yield text;
  }
  yield write(structureNode(rank, "process", ROOT_NODE, 0));
  yield `\n  ],\n  "finish_ts": ${startMs + Math.ceil(end / 1e6)}\n}`;
}
