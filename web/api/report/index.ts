// The report, as the commands, the API and the page give it. Times with `_us` are microseconds,
// with `_s` seconds. What is not known is null, never 0.
import type { CheckpointSections } from "./checkpoints";
import type { CrossRankTiming, RankTiming } from "./timing";
import type { TrainingLoopSections } from "./training-loops";

export type * from "./checkpoints";
export type * from "./timing";
export type * from "./training-loops";

export interface Report extends CrossRankTiming, CheckpointSections, TrainingLoopSections {
  format: "traceweld-report/1";
  /** The jobs found. Nothing is compared across runs. */
  runs: Run[];
  /** One per traced process and profiling window, by run, rank and window. */
  ranks: Rank[];
  /** The names of the logs that were read. */
  logs: string[];
  /** Worst first. */
  warnings: Warning[];
}

export interface Run {
  id: number;
  name: string;
  world_size: number | null;
}

export interface Rank extends RankTiming {
  /** Unique in the report; export takes it. */
  id: number;
  run: number;
  window: number;
  rank: number | null;
  host_file: string | null;
  device_file: string | null;
  /** The evidence that the two files belong together; null for a file that is alone. */
  paired_by: string | null;
  pid: number | null;
  host_name: string | null;
  device_name: string | null;
  link: Link;
  /** The host trace's graph; null without a host trace. */
  graph: Graph | null;
  verdict: { timing: Fitness; simulation: Fitness; replay: Fitness };
}

export interface Link {
  method: "record_function_id" | "external_id" | "alignment" | "device_only" | "host_only";
  /** Host nodes with a non-zero rf_id. */
  host_ops: number;
  host_ops_timed: number;
  /** Kernels, copies and memsets. */
  device_ops: number;
  /** Those given a host node or, with no host trace, a Kineto operator. */
  device_ops_linked: number;
  /** Why the other host operators have no time. The counts add up to the difference. */
  host_gaps: { cause: string; count: number }[];
  /** Why the other device events are not linked. A cause is a warning's code. */
  device_gaps: { cause: string; count: number; device_time_us: number }[];
  /** Set where the Kineto trace holds the host trace's operators several times. */
  iteration: { chosen: number; candidates: number; tie: boolean; evidence: string } | null;
}

export interface Graph {
  schema: string | null;
  nodes: number;
  threads: number;
  depth: number;
  collectives: number;
  commonest_operators: { name: string; count: number }[];
}

export interface Fitness {
  fit: boolean;
  /** Why not. */
  reasons: string[];
}

export interface Warning {
  code: string;
  severity: "error" | "warning" | "note";
  run: number | null;
  rank: number | null;
  file: string | null;
  count: number;
  /** The GPU time at stake. */
  device_time_us: number | null;
  message: string;
  hint: string;
}
