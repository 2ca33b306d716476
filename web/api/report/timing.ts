// Where the time goes, within each rank and across ranks. docs/metrics.md defines every figure.
// `at_us` and `start_us` are times as in that rank's Kineto file (its `ts`), with no clock offset.
// A `rank_id` is the `id` of an entry of `ranks`.

/** The top rows of a table. Fewer are kept as ranks grow, down to none; CSV has them all. */
export interface TopRows<Row> {
  rows: Row[];
  /** The rows left out, with the sums of their counts and of the time that orders the table. */
  rest: { rows: number; count: number; time_us: number } | null;
}

export interface RankTiming {
  /** Null without device events. */
  device_time: DeviceTime | null;
  /** Null without timed operators. It is the breakdown to show where there is no GPU. */
  host_time: HostTime | null;
  steps: Step[];
  /** Later steps that a very large report leaves to CSV. */
  steps_omitted: number;
  /** Null without device events. */
  device_idle: DeviceIdle | null;
  /** Null where no device event has its launch call in the trace. */
  launches: Launches | null;
  phases: Phases;
  /** By device time plus exclusive host time. */
  operators: TopRows<OperatorRow>;
  /** The same by input shape; empty where shapes were not recorded. */
  operator_shapes: TopRows<OperatorRow & { shapes: string }>;
  /** Kernels, copies and memsets, by device time. */
  kernels: TopRows<KernelRow>;
  /** By exclusive time; empty where stacks were off. */
  python_frames: TopRows<FrameRow>;
  /** One for each device with `[memory]` events. */
  memory: MemoryUse[];
  /** Null where the rank has no collectives. */
  collective_time: CollectiveTime | null;
  /** Add it to a time of this rank to get the time in a Perfetto export: base less clock offset. */
  timeline_offset_us: number;
  /** Null where it cannot be estimated. */
  clock: Clock | null;
}

/** Unions of intervals over all streams. */
export interface DeviceTime {
  /** First device start to last device end. */
  span_us: number;
  idle_us: number;
  compute_us: number;
  communication_us: number;
  memory_us: number;
  /** Communication with no compute beside it. */
  exposed_communication_us: number;
}

/** Unions of intervals over all threads. Compute, exposed communication and idle fill the span. */
export interface HostTime {
  span_us: number;
  /** In no operator and no collective: Python, I/O or sleep. */
  idle_us: number;
  compute_us: number;
  /** In gloo or MPI collectives. */
  communication_us: number;
  exposed_communication_us: number;
}

export interface Step {
  step: number;
  duration_us: number;
  /** This and the fields below are absent where a large report leaves them to CSV, last first. */
  start_us?: number;
  /** In matched collectives, for the other ranks; null if none of the rank's is matched. */
  wait_us?: number | null;
  /** Of the device events that the step launched, from when the device was free for them. */
  device_time?: DeviceTime | null;
  host_time?: HostTime | null;
  phases?: Phases;
}

/** Why no stream was busy. The four parts add up to `device_time.idle_us`. */
export interface DeviceIdle {
  /** The next event had not been launched yet. */
  host_wait_us: number;
  /** It was launched, and waited for another stream. */
  stream_wait_us: number;
  /** It was launched, and the gap is under 30 us. */
  between_kernels_us: number;
  other_us: number;
  /** The longest gap, and the host operator or annotation that covers most of it. */
  longest: { at_us: number; duration_us: number; during: string | null } | null;
  /** The busiest streams, each with the causes of its own gaps. */
  streams: StreamIdle[];
  streams_omitted: number;
}

export interface StreamIdle {
  device: number;
  stream: number;
  count: number;
  busy_us: number;
  host_wait_us: number;
  stream_wait_us: number;
  between_kernels_us: number;
  other_us: number;
}

export interface Distribution {
  total_us: number;
  mean_us: number;
  /** Null in a run's tables, as a median cannot be had from the ranks' medians. */
  median_us: number | null;
  p95_us: number | null;
  max_us: number;
}

export interface Launches {
  count: number;
  /** The launch calls' own time on the host. */
  call: Distribution;
  /** From the end of the call to the start on the device; at least 0. */
  delay: Distribution;
}

/** Null for a phase that the trace does not show. */
export interface Phases {
  data_loader: PhaseTime | null;
  forward: PhaseTime | null;
  backward: PhaseTime | null;
  optimizer: PhaseTime | null;
}

export interface PhaseTime {
  host_us: number;
  /** Of the device events that it launched; null without device events. */
  device_us: number | null;
}

/** Where a row's longest occurrence began. */
export interface Moment {
  rank_id: number;
  at_us: number;
}

export interface OperatorRow {
  name: string;
  /** A `record_function` range and not an operator. */
  annotation: boolean;
  count: number;
  /** Of the inclusive host time of each call. */
  host: Distribution;
  host_exclusive_us: number;
  /** Of the device events that it launched itself. */
  device_us: number;
  /** With those of the operators inside it. */
  device_inclusive_us: number;
  /** Its costliest kernels; empty in the table by shape. */
  kernels: { name: string; count: number; device_us: number }[];
  longest: Moment;
}

export interface KernelRow {
  name: string;
  class: "compute" | "communication" | "memory";
  count: number;
  device: Distribution;
  longest: Moment;
}

export interface FrameRow {
  name: string;
  count: number;
  inclusive_us: number;
  /** Less the frames and operators inside it. */
  exclusive_us: number;
  longest: Moment;
}

export interface MemoryUse {
  /** "cpu", "gpu:0". */
  device: string;
  peak_bytes: number;
  peak_reserved_bytes: number | null;
  peak_at_us: number;
  /** The innermost operator that was running on the allocating thread. */
  peak_operator: string | null;
  /** False where the events state no totals, so that bytes count from the trace's start. */
  absolute: boolean;
  /** [at_us, allocated bytes], thinned with the peaks kept; may be empty in a large report. */
  timeline: [number, number][];
}

export interface CollectiveTime {
  count: number;
  matched: number;
  /** Of the matched ones; null if there is none. */
  wait_us: number | null;
  transfer_us: number | null;
}

export interface Clock {
  /** How far this rank's clock is ahead of the reference's. Subtract it to align them. */
  offset_us: number;
  uncertainty_us: number;
  reference_rank: number | null;
  /** The shared collectives that it rests on. */
  samples: number;
  /** False if the user turned correction off, or the offset is within its uncertainty. */
  applied: boolean;
}

export interface CrossRankTiming {
  /** A few plain sentences, by the time at stake. */
  findings: Finding[];
  /** Ranks that the others wait for, worst first. Empty when the differences are noise. */
  stragglers: Straggler[];
  /** One for each run and profiling window that has a Kineto trace. */
  timing: RunTiming[];
}

export interface Finding {
  run: number;
  window: number;
  kind:
    | "straggler"
    | "exposed_communication"
    | "device_idle"
    | "host_idle"
    | "data_loader"
    | "top_kernel"
    | "top_operator"
    | "slow_step";
  text: string;
  /** On one rank, so that findings compare. */
  time_us: number;
  /** The key of the table that backs it. */
  table:
    | "stragglers"
    | "collectives"
    | "device_idle"
    | "host_time"
    | "phases"
    | "kernels"
    | "operators"
    | "steps";
  /** The rank that shows it best. */
  rank_id: number;
  at_us: number | null;
  duration_us: number | null;
}

export interface Straggler {
  run: number;
  rank: number;
  /** Over the collectives that it reached last, how long after the next-to-last rank it came. */
  delay_us: number;
  evidence: string;
  window: number;
  rank_id: number;
  /** Without what it inherited from other ranks, or passed on twice. It orders the list. */
  caused_us: number;
  /** It reached `last_count` of its `collective_count` matched collectives last. */
  last_count: number;
  collective_count: number;
  /** What it did before those collectives, beyond what the others did. */
  causes: StragglerCause[];
  /** Its latest arrival: from `at_us`, the others waited for `duration_us`. */
  at_us: number;
  duration_us: number;
}

export interface StragglerCause {
  /** In a "device_gap", the GPU was idle although work had been launched. */
  kind: "host_gap" | "operator" | "kernel" | "device_gap";
  /** For a host gap, the Python function or annotation that holds most of it, if one does. */
  name: string | null;
  excess_us: number;
}

export interface RunTiming {
  run: number;
  window: number;
  ranks_traced: number;
  /** Ranks of the job with no Kineto trace here; null if the job's size is not known. */
  ranks_missing: number | null;
  /** Summed over the ranks. */
  operators: TopRows<OperatorRow>;
  kernels: TopRows<KernelRow>;
  python_frames: TopRows<FrameRow>;
  /** By group, kind and size, ordered by duration. */
  collectives: TopRows<CollectiveRow>;
  /** Single collectives, by their longest wait. */
  longest_waits: TopRows<CollectiveInstance>;
  /** Collectives with no counterpart, by their time. */
  unmatched: TopRows<UnmatchedRow>;
}

export type CollectiveKind =
  | "all_reduce"
  | "all_gather"
  | "reduce_scatter"
  | "all_to_all"
  | "broadcast"
  | "reduce"
  | "gather"
  | "scatter"
  | "barrier"
  | "send"
  | "recv"
  | "send_recv"
  | "unknown";

export interface CollectiveRow {
  group: string | null;
  group_description: string | null;
  group_size: number | null;
  /** The members that were traced. With only one, nothing is matched and the split is null. */
  ranks_traced: number;
  kind: CollectiveKind;
  /** The larger of one rank's input and output. */
  bytes: number | null;
  count: number;
  matched_by: "id" | "sequence" | "order" | null;
  /** Summed over the collectives, as the mean of their ranks. */
  duration_us: number;
  wait_us: number | null;
  transfer_us: number | null;
  /** In 10^9 bytes a second. */
  algorithm_bandwidth_gbps: number | null;
  bus_bandwidth_gbps: number | null;
  longest: Moment;
}

export interface CollectiveInstance {
  group: string | null;
  kind: CollectiveKind;
  bytes: number | null;
  step: number | null;
  last_rank: number | null;
  /** How long after the next-to-last rank it came. */
  delay_us: number;
  /** The longest wait of any rank, and where that began. */
  wait_us: number;
  transfer_us: number;
  longest: Moment;
}

export interface UnmatchedRow {
  rank: number | null;
  group: string | null;
  kind: CollectiveKind;
  /**
   * "outside_window": the other ranks were not recording then. "no_counterpart": they were.
   * "ambiguous": several matchings fit. "unknown_peer": nothing tells who took part.
   * "absent": this rank lacks a collective that the others have, and the times are theirs.
   */
  reason: "outside_window" | "no_counterpart" | "ambiguous" | "unknown_peer" | "absent";
  count: number;
  duration_us: number;
  longest: Moment;
}
