// Generated from core/report/ by `./run types`. docs/report.md has the conventions.

export interface Report {
  format: "traceweld-report/1";
  /** Present where the user's names have been replaced by aliases. */
  redacted?: boolean;
  /** The jobs found. Nothing is compared across runs. */
  runs: Run[];
  /** One per traced process and profiling window, by run, rank and window. */
  ranks: Rank[];
  /** A few plain sentences, by the time at stake. */
  findings: Finding[];
  /** Ranks that the others wait for, worst first. Empty when the differences are noise. */
  stragglers: Straggler[];
  /** One for each run and profiling window that has a Kineto trace, summed over its ranks. */
  timing: RunTiming[];
  /** Those that only the CSV has; null if there are none. */
  stragglers_omitted: number | null;
  /** The critical path and what changes would gain, for each run and window. */
  what_if: WhatIf[];
  /** One per save or load, across ranks; by run, then in order of time. */
  checkpoints: Checkpoint[];
  /** Saves and loads that `checkpoints` leaves out for its size. The totals and CSV have them. */
  checkpoints_omitted: number;
  /** One per run that saved or loaded. */
  checkpoint_totals: CheckpointTotals[];
  /** The launches that continue one another. CSV has any beyond 2,000. */
  trainings: Training[];
  /** The user's own, in the order given. */
  log_patterns: LogPattern[];
  /** One per run and rank that has a Composer trace. */
  training_loops: TrainingLoop[];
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

export interface Rank {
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
  verdict: {
    timing: Fitness;
    simulation: Fitness;
    replay: Fitness;
  };
  /** Null without device events. The mean of `devices`. */
  device_time: Breakdown | null;
  /** Null without timed operators. It is the breakdown to show where there is no GPU. */
  host_time: Breakdown | null;
  steps: Step[];
  /** Later steps that a very large report leaves to CSV. */
  steps_omitted: number;
  /** Why no stream was busy; the four parts add up to `device_time.idle_us`. Null without device events. */
  device_idle: DeviceIdle | null;
  /** Null where no device event has its launch call in the trace. */
  launches: Launches | null;
  /** Null for a phase that the trace does not show. */
  phases: Phases;
  /** By device time plus exclusive host time. */
  operators: {
    rows: OperatorRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** A rank's, by input shape; empty where shapes were not recorded. */
  operator_shapes?: {
    rows: OperatorRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** Kernels, copies and memsets, by device time. */
  kernels: {
    rows: KernelRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** By exclusive time; empty where stacks were off. */
  python_frames: {
    rows: FrameRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** One for each device with `[memory]` events. */
  memory: MemoryUse[];
  /** All its steps together. Null without timed events. */
  step_time: StepTime | null;
  /** Each GPU that the process used. */
  devices: Device[];
  device_work: DeviceWork | null;
  /** The launching thread stood still for far longer than is usual at that place. Null without timed operators. */
  pauses: Pauses | null;
  /** Null where the rank has no collectives. */
  collective_time: CollectiveTime | null;
  /** Add it to a time of this rank to get the time in a Perfetto export: base less clock offset. */
  timeline_offset_us: number;
  /** Null where it cannot be estimated. */
  clock: Clock | null;
  /** Null without work, and for a rank of a very large report. */
  efficiency: Efficiency | null;
  /** All device time that the recording launched, costliest first. Never cut. */
  categories: CategoryRow[];
  /** By operator, shapes and dtype. */
  work: {
    rows: WorkRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** By class, with the modules inside it; empty where stacks were off. */
  modules: {
    rows: PlaceRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** The tree of modules by class. In each tree, the smallest rows may be left out. */
  module_classes: TreeRow[];
  /** The tree by instance. */
  module_instances: TreeRow[];
  /** For a flame graph: frames outside PyTorch and modules, with operators at the tips. */
  stacks: TreeRow[];
  /** By the innermost frame of Python outside PyTorch. */
  source_lines: {
    rows: PlaceRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** Where the host blocks on the device. */
  syncs: {
    rows: SyncRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** The device's copies. */
  copies: {
    rows: CopyRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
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
    | "top_category"
    | "top_kernel"
    | "top_operator"
    | "slow_step"
    | "pauses"
    | "imbalance"
    | "late_start";
  text: string;
  /** On one rank, so that findings compare. */
  time_us: number;
  /** In one step, were it mended. It orders the list. */
  gain_us: number | null;
  /** The key of the table that backs it. */
  table:
    | "stragglers"
    | "collectives"
    | "device_idle"
    | "host_time"
    | "phases"
    | "categories"
    | "kernels"
    | "operators"
    | "steps";
  /** The rank that shows it best. */
  rank_id: number;
  /** The stragglers that it names, worst first. */
  rank_ids: number[];
  at_us: number | null;
  duration_us: number | null;
}

export interface Straggler {
  run: number;
  rank: number;
  /** The time in which some group waited for it alone, whoever had caused that. */
  delay_us: number;
  evidence: string;
  window: number;
  rank_id: number;
  /** Without what it inherited from other ranks, or passed on twice. It orders the list. */
  caused_us: number;
  /** In one step, if this rank alone kept the others' pace. */
  gain_us: number | null;
  /** It reached `last_count` of its `collective_count` matched collectives last. */
  last_count: number;
  collective_count: number;
  /** What it did before those collectives, beyond what the others did. */
  causes: StragglerCause[];
  /** Its latest arrival: from `at_us`, the others waited for `duration_us`. */
  at_us: number;
  duration_us: number;
}

export interface RunTiming {
  run: number;
  window: number;
  ranks_traced: number;
  /** Ranks of the job with no Kineto trace here; null if the job's size is not known. */
  ranks_missing: number | null;
  /** By device time plus exclusive host time. */
  operators: {
    rows: OperatorRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** A rank's, by input shape; empty where shapes were not recorded. */
  operator_shapes?: {
    rows: OperatorRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** Kernels, copies and memsets, by device time. */
  kernels: {
    rows: KernelRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** By exclusive time; empty where stacks were off. */
  python_frames: {
    rows: FrameRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** Null without work, and for a rank of a very large report. */
  efficiency: Efficiency | null;
  /** All device time that the recording launched, costliest first. Never cut. */
  categories: CategoryRow[];
  /** By operator, shapes and dtype. */
  work: {
    rows: WorkRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** By class, with the modules inside it; empty where stacks were off. */
  modules: {
    rows: PlaceRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** The tree of modules by class. In each tree, the smallest rows may be left out. */
  module_classes: TreeRow[];
  /** The tree by instance. */
  module_instances: TreeRow[];
  /** For a flame graph: frames outside PyTorch and modules, with operators at the tips. */
  stacks: TreeRow[];
  /** By the innermost frame of Python outside PyTorch. */
  source_lines: {
    rows: PlaceRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** Where the host blocks on the device. */
  syncs: {
    rows: SyncRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** The device's copies. */
  copies: {
    rows: CopyRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  } | null;
  /** What would make the GPU's work shorter, or keep it fed; best first. */
  advice: Advice[];
  /** By group, kind and size, ordered by duration. */
  collectives: {
    rows: CollectiveRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** Single collectives, by their longest wait. */
  longest_waits: {
    rows: CollectiveInstance[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
  /** Collectives with no counterpart, by their time. */
  unmatched: {
    rows: UnmatchedRow[];
    /** The rows left out, with the sums of their counts and of the time that orders the table. */
    rest: {
      rows: number;
      count: number;
      time_us: number;
    } | null;
  };
}

export interface WhatIf {
  run: number;
  window: number;
  /** As measured: the mean over the ranks and the steps that all have. */
  step_us: number;
  step_count: number;
  /** Longest first. They add up to step_us. */
  critical_path: CriticalTime[];
  /** The ten with most time on the path. */
  top_kernels: CriticalWork[];
  /** Likewise, with their own time on the host and the work that they launched. */
  top_operators: CriticalWork[];
  top_ranks: CriticalRank[];
  /** The first 64. */
  steps: {
    step: number;
    step_us: number;
    critical_path: CriticalTime[];
  }[];
  /** What limits these figures. */
  caveat: string | null;
  /** The largest gain first. */
  suggestions: Prediction[];
  /** The user's changes, in the order given. */
  asked: Prediction[];
  /** The step that the pictures show. */
  picture_step: number | null;
  picture_rows: {
    /** Ranks that look alike. The first is drawn. */
    rank_ids: number[];
  }[];
  /** As measured; null after the first 16 windows. */
  picture: StepPicture | null;
}

export interface Checkpoint {
  run: number;
  kind: "save" | "load";
  /** May repeat: two saves in one iteration are two entries. */
  iteration: number | null;
  /** The formats that tell of it, such as "nemo", "megatron" or "trace". */
  sources: string[];
  /** What was written or read. */
  path: string | null;
  /** Whether the write went on in the background; null where the source does not say. */
  async: boolean | null;
  start_unix_s: number | null;
  /** In order of rank. In a large job only the slowest are kept. */
  ranks: CheckpointRank[];
  /** Rows that `ranks` leaves out. The figures below and CSV cover them. */
  ranks_omitted: number;
  /** Of `duration_s`; with `max_s`, also set where a log gives only these two. */
  min_s: number | null;
  max_s: number | null;
  median_s: number | null;
  /** Null where no source names it. */
  slowest_rank: number | null;
  /** Where a log times each file of a checkpoint: the one that was finished last. */
  slowest_file: {
    path: string;
    duration_s: number;
  } | null;
  /** How long the job was held: the longest of the ranks' times. */
  blocking_s: number | null;
  blocking_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  /** The longest of the ranks' times. */
  background_s: number | null;
  background_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  bytes: number | null;
  /** Bytes over the whole write, blocking and background. */
  bytes_per_s: number | null;
  /** False for one that started and is not seen to end. */
  complete: boolean;
}

export interface CheckpointTotals {
  run: number;
  saves: number;
  /** Those whose blocking time is known. The sums cover only these. */
  timed_saves: number;
  incomplete_saves: number;
  loads: number;
  /** The sum of the saves' `max_s`. */
  duration_s: number | null;
  /** The total stall: the sum of the saves' `blocking_s`. */
  blocking_s: number | null;
  /** A lower bound if any save's time is one, or is unknown. Upper bounds then count as nothing. */
  blocking_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  /** How long any save was being written while training went on. */
  background_s: number | null;
  /** The sum of the loads' `blocking_s`. */
  load_s: number | null;
  wall_s: number | null;
  /** The training loop, the whole log, iterations times their stated time, or the profiled windows. */
  wall_basis: "training" | "log" | "iterations" | "trace" | null;
  /** `blocking_s` over `wall_s`, from 0 to 1. */
  blocking_share: number | null;
  /** `blocking_s` on every rank; null without the world size. */
  gpu_hours: number | null;
  /** What a restart costs: start-up until training goes on where a log shows it, else the loads. */
  restart_s: number | null;
  /** The median time from one saved iteration to the next. */
  interval_s: number | null;
  /** How the stall changes, the first saved iteration aside; null with fewer than five. */
  trend: {
    direction: "steady" | "rising" | "falling";
    slope_s_per_save: number;
  } | null;
  /** The Young/Daly model; null without a timed save. */
  advice: CheckpointAdvice | null;
  /** Ranks and hosts that are slow again and again, worst first. */
  slow: SlowSaver[];
  /** Set where only a profiler's table tells of the saves, so that `checkpoints` lists none. */
  table: {
    file: string;
    line: number;
    action: string;
  } | null;
  background_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  load_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  restart_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
}

export interface Training {
  runs: number[];
  /** From the first launch's start to the last one's end; the next seven add up to it. Null without clocks. */
  wall_s: number | null;
  /** Steps that were kept. */
  productive_s: number | null;
  /** Steps that a later launch did again. */
  lost_work_s: number | null;
  saving_s: number | null;
  loading_s: number | null;
  /** From a launch's start until it trains, less its load. */
  starting_s: number | null;
  /** Between launches. */
  down_s: number | null;
  /** Evaluation, hangs, and what cannot be told. */
  other_s: number | null;
  /** `productive_s` over `wall_s`; null if no step could be timed. */
  goodput: number | null;
  /** Launches that did not finish and were followed by another. */
  interruptions: number;
  /** Null where an interrupted launch has no step lines. */
  steps_redone: number | null;
  /** Where it is a bound, the error lies in the steps' time. */
  saving_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  loading_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  /** Null with fewer than three failures. */
  failure_rate: FailureRate | null;
  /** What would have saved over 1% of the time, the most first. */
  changes: TrainingChange[];
  launches: Launch[];
}

export interface LogPattern {
  pattern: string;
  /** That it matched. */
  lines: number;
  /** If it matched none. */
  nearest: {
    file: string;
    line: number;
    text: string;
  } | null;
}

export interface TrainingLoop {
  run: number;
  rank: number | null;
  files: string[];
  /** A whole batch, without the wait for its data. A phase that was never recorded is null. */
  batch: LoopPhase | null;
  /** The phases are summed within each batch, over its microbatches. */
  forward: LoopPhase | null;
  loss: LoopPhase | null;
  backward: LoopPhase | null;
  dataloader: LoopPhase | null;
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
  host_gaps: {
    /** A warning's code. */
    cause: string;
    count: number;
  }[];
  /** Why the other device events are not linked. */
  device_gaps: {
    /** A warning's code. */
    cause: string;
    count: number;
    device_time_us: number;
  }[];
  /** Set where the Kineto trace holds the host trace's operators several times. */
  iteration: {
    chosen: number;
    candidates: number;
    tie: boolean;
    evidence: string;
  } | null;
}

export interface Graph {
  schema: string | null;
  nodes: number;
  threads: number;
  depth: number;
  collectives: number;
  commonest_operators: {
    name: string;
    count: number;
  }[];
}

export interface Fitness {
  fit: boolean;
  /** Why not. */
  reasons: string[];
}

export interface Breakdown {
  /** First start to last end. The others are unions of intervals over all streams or threads. */
  span_us: number;
  /** On the host, in no operator and no collective: Python, I/O or sleep. */
  idle_us: number;
  compute_us: number;
  /** On the host, in gloo or MPI collectives. */
  communication_us: number;
  /** Only on the device. */
  memory_us?: number;
  /** Communication with no compute beside it. */
  exposed_communication_us: number;
}

export interface Step {
  step: number;
  /** Of its range on the host. */
  duration_us: number;
  /** From the end of the step before until its range and all the work that it launched have ended. */
  elapsed_us: number;
  /** Marks a last range that holds only what followed the loop, and is no step. */
  leftover?: boolean;
  /** This and the fields below are absent where a large report leaves them to CSV, last first. */
  start_us?: number;
  /** The time in which it waited for other ranks in matched collectives; null if none of the rank's is matched. */
  wait_us?: number | null;
  /** What the GPU did in the step's elapsed time; the mean, where there are several. */
  device_time?: Breakdown | null;
  host_time?: Breakdown;
  phases?: Phases;
}

export interface DeviceIdle {
  /** The next event had not been launched yet. */
  host_wait_us: number;
  /** It was launched, and waited for another stream. */
  stream_wait_us: number;
  /** It was launched, and the gap is under 30 us. */
  between_kernels_us: number;
  other_us: number;
  longest: {
    at_us: number;
    duration_us: number;
    /** The host operator or annotation that covers most of it. */
    during: string | null;
  } | null;
  /** The busiest streams, each with the causes of its own gaps. */
  streams: StreamIdle[];
  streams_omitted: number;
}

export interface Launches {
  count: number;
  /** The launch calls' own time on the host. */
  call: Distribution;
  /** From the end of the call to the start on the device; at least 0. */
  delay: Distribution;
}

export interface Phases {
  data_loader: PhaseTime | null;
  forward: PhaseTime | null;
  backward: PhaseTime | null;
  optimizer: PhaseTime | null;
}

export interface OperatorRow {
  name: string;
  /** Only in the table by shape. */
  shapes?: string;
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
  kernels: {
    name: string;
    count: number;
    device_us: number;
  }[];
  longest: Moment;
}

export interface KernelRow {
  name: string;
  class: "compute" | "communication" | "memory";
  count: number;
  device: Distribution;
  /** Of its total, launched before the recording or its first step. It enters no finding. */
  earlier_us: number;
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

export interface StepTime {
  /** What marks the steps. With "none", the whole trace counts as one. */
  source: "profiler" | "server" | "optimizer" | "none";
  count: number;
  start_us: number;
  /** The sum of the steps' elapsed times: the whole of which every finding gives its share. */
  elapsed_us: number;
  wait_us: number | null;
  device_time: Breakdown | null;
  host_time: Breakdown;
  device_idle: {
    /** The next event had not been launched yet. */
    host_wait_us: number;
    /** It was launched, and waited for another stream. */
    stream_wait_us: number;
    /** It was launched, and the gap is under 30 us. */
    between_kernels_us: number;
    other_us: number;
  } | null;
}

export interface Device {
  index: number;
  name: string | null;
  /** Over the span of all the rank's GPUs. */
  device_time: Breakdown;
}

export interface DeviceWork {
  /** The sum of all device events. No operator owns the parts below. */
  total_us: number;
  /** Launched before the recording. */
  earlier_us: number;
  /** Replayed in a CUDA or HIP graph. */
  graph_us: number;
  /** Launched outside every operator, or by a call that was lost. */
  unowned_us: number;
}

export interface Pauses {
  count: number;
  /** Beyond the usual time at their places. */
  total_us: number;
  longest_us: number | null;
  longest_at_us: number | null;
  likely_cause: "unknown" | "garbage_collection" | "cpu_quota" | "too_few_cores" | null;
}

export interface CollectiveTime {
  count: number;
  matched: number;
  /** The union of its waits in the matched ones; null if there is none. */
  wait_us: number | null;
  /** Of that, for ranks that entered the first step later. */
  entry_wait_us: number | null;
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

export interface Efficiency {
  on: "device" | "host";
  device_name: string | null;
  /** The sum of the categories. */
  time_us: number;
  /** Device events launched before the recording or its first step. They are in no table here. */
  earlier_us: number;
  /** Of `time_us`, the part whose FLOPs and bytes are known. */
  covered_share: number;
  has_shapes: boolean;
  has_stacks: boolean;
  /** Of matrix products, attention and convolutions, in one GPU's mean step. Null unless nine tenths of their time have a formula. */
  step_flops: number | null;
  /** Those over the step's whole time, for one GPU. */
  step_tflops_per_s: number | null;
  /** That against the peak of each product's precision. */
  step_peak_share: number | null;
  peaks_source: string | null;
  /** Dense TFLOP/s, and TB/s of memory. Null for a GPU that is not known, or several that differ. */
  peaks: Peaks | null;
}

export interface CategoryRow {
  category:
    | "matmul"
    | "attention"
    | "convolution"
    | "normalization"
    | "softmax"
    | "elementwise"
    | "reduction"
    | "copy"
    | "indexing"
    | "optimizer"
    | "communication"
    | "other";
  device_us: number;
  /** Only without device events: the operators' time on the host, on which the other figures then rest. */
  host_us?: number;
  /** It and `bytes` are sums over the calls that have a formula; null if none has. */
  flops: number | null;
  /** The part of its time that has a formula. A very large report leaves this and the fields below to CSV. */
  covered_us?: number;
  /** Calls of operators, and events that have none. */
  count?: number;
  bytes?: number | null;
  /** This and the next are over the time of those calls. */
  tflops_per_s?: number | null;
  tb_per_s?: number | null;
  /** Which peak limits it; null if the peaks are not known. */
  bound?: "compute" | "memory" | null;
  /** The least time that the peaks allow, over the time taken. Data in a cache can pass 1. */
  peak_share?: number | null;
}

export interface WorkRow {
  /** Null for events that no operator launched. */
  operator: string | null;
  /** Only for those, and for a graph's replay. */
  kernel: string | null;
  shapes: string | null;
  dtype: string | null;
  category:
    | "matmul"
    | "attention"
    | "convolution"
    | "normalization"
    | "softmax"
    | "elementwise"
    | "reduction"
    | "copy"
    | "indexing"
    | "optimizer"
    | "communication"
    | "other";
  /** The peak that its arithmetic is held against. */
  peak: "fp64" | "fp32" | "tf32" | "fp16" | "bf16" | "fp8" | "int8" | "fp4" | "memory" | null;
  device_us: number;
  /** Only without device events: the operators' time on the host, on which the other figures then rest. */
  host_us?: number;
  /** It and `bytes` are sums over the calls that have a formula; null if none has. */
  flops: number | null;
  /** Calls of operators, and events that have none. */
  count: number;
  bytes: number | null;
  /** This and the next are over the time of those calls. */
  tflops_per_s: number | null;
  tb_per_s: number | null;
  /** Which peak limits it; null if the peaks are not known. */
  bound: "compute" | "memory" | null;
  /** The least time that the peaks allow, over the time taken. Data in a cache can pass 1. */
  peak_share: number | null;
}

export interface PlaceRow {
  name: string;
  /** Calls of a module or a frame; device events of the others. */
  count: number;
  /** With all that is inside it. */
  device_us: number;
  /** Only without device events: the operators' time on the host, on which the other figures then rest. */
  host_us?: number;
  /** Less the rows inside it. */
  self_us: number;
  /** The part that ran in the backward pass. */
  backward_us: number;
}

export interface TreeRow {
  name: string;
  /** Calls of a module or a frame; device events of the others. */
  count: number;
  /** With all that is inside it. */
  device_us: number;
  /** Only without device events: the operators' time on the host, on which the other figures then rest. */
  host_us?: number;
  /** Less the rows inside it. */
  self_us: number;
  /** The part that ran in the backward pass. */
  backward_us: number;
  /** The place of an earlier row, from 0. */
  parent: number | null;
}

export interface SyncRow {
  call: string;
  cause: "synchronize" | "blocking_copy" | "pageable_copy";
  operator: string | null;
  /** The innermost Python outside PyTorch. */
  source: string | null;
  count: number;
  /** The calls' time on the host. */
  blocked_us: number;
}

export interface CopyRow {
  name: string;
  operator: string | null;
  source: string | null;
  count: number;
  device_us: number;
  bytes: number | null;
  gb_per_s: number | null;
}

export interface StragglerCause {
  /** In a "device_gap", the GPU was idle although work had been launched. A "late_start" is lateness that the rank brought into the trace. */
  kind: "host_gap" | "operator" | "kernel" | "device_gap" | "pause" | "late_start";
  /** For a host gap, the Python function or annotation that holds most of it, if one does. */
  name: string | null;
  excess_us: number;
}

export interface Advice {
  kind:
    | "fuse"
    | "fused_attention"
    | "lower_precision"
    | "pad"
    | "channels_last"
    | "graphs"
    | "remove_sync"
    | "pin_memory";
  /** The mean step as it would be. */
  step_us: number;
  /** In the mean step. Gains overlap, and do not add up. */
  gain_us: number;
  text: string;
}

export interface CollectiveRow {
  group: string | null;
  kind:
    | "unknown"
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
    | "send_recv";
  group_description: string | null;
  group_size: number | null;
  /** The members that were traced. With only one, nothing is matched and the split is null. */
  ranks_traced: number;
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
  kind:
    | "unknown"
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
    | "send_recv";
  bytes: number | null;
  step: number | null;
  last_rank: number | null;
  /** How long after the next-to-last rank it came. */
  delay_us: number;
  /** The longest wait of any rank; `longest` is where that began. */
  wait_us: number;
  transfer_us: number;
  longest: Moment;
}

export interface UnmatchedRow {
  group: string | null;
  kind:
    | "unknown"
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
    | "send_recv";
  rank: number | null;
  /** "outside_window": the other ranks were not recording then. "no_counterpart": they were. "ambiguous": several matchings fit. "unknown_peer": nothing tells who took part. "absent": this rank lacks a collective that the others have, and the times are theirs. */
  reason: "outside_window" | "no_counterpart" | "ambiguous" | "unknown_peer" | "absent";
  count: number;
  duration_us: number;
  longest: Moment;
}

export interface CriticalTime {
  kind:
    | "compute"
    | "transfer"
    | "memory"
    | "host"
    | "pause"
    | "launch"
    | "between_kernels"
    | "late_start"
    | "unexplained";
  time_us: number;
}

export interface CriticalWork {
  name: string;
  time_us: number;
}

export interface CriticalRank {
  rank: number | null;
  rank_id: number;
  time_us: number;
}

export interface Prediction {
  /** As --what-if takes it. */
  change: string;
  /** After the change; null where the traces allow no figure. */
  step_us: number | null;
  /** Below 0 for a loss. */
  gain_us: number | null;
  /** An attainable change asks only for what the job shows elsewhere, a supposed one takes its factor on trust, and a bound is the most that could be gained. */
  reach: "attainable" | "supposed" | "bound";
  /** Most of the loss is one stretch of the job's own code, which the text names. */
  in_one_place: boolean;
  text: string;
  picture: StepPicture | null;
}

export interface StepPicture {
  step_us: number;
  /** A letter for each equal part of the step: c for compute, t for transfer, w for waiting for other ranks, i for idle. */
  rows: string[];
  /** The critical path: a row, and the times from the step's beginning. */
  path: [number, number, number][];
}

export interface CheckpointRank {
  /** Null where nothing tells, and for a figure that covers all ranks. */
  rank: number | null;
  start_unix_s: number | null;
  /** Where the figure stands. */
  file: string;
  /** Null in a trace. */
  line: number | null;
  /** The figure that the log or the trace states; null where it has only clocks. */
  duration_s: number | null;
  /** How long training was held, as far as can be told. */
  blocking_s: number | null;
  /** How a time is known: a source states it, it is a difference of clocks, or it is only a bound. */
  blocking_basis: "stated" | "derived" | "lower_bound" | "upper_bound" | null;
  /** The part of `blocking_s` spent later, checking on or waiting for the background write. */
  polls_s: number | null;
  /** After training went on; never overlaps this save's `blocking_s`. */
  background_s: number | null;
  bytes: number | null;
}

export interface CheckpointAdvice {
  /** The mean stall of a saved iteration. The others are null without a mean time between failures, and the intervals and losses also where the stall is too uncertain. */
  cost_s: number;
  mtbf_hours: number | null;
  /** Training time between saves: sqrt(2 * cost * MTBF). */
  young_interval_s: number | null;
  /** The same with Daly's higher-order terms. */
  best_interval_s: number | null;
  best_interval_iterations: number | null;
  /** The expected share of wall time, from 0 to 1, lost to saves, redone work and restarts. */
  present_loss: number | null;
  best_loss: number | null;
}

export interface SlowSaver {
  /** Null for a whole host. */
  rank: number | null;
  host: string | null;
  /** It was slow in this many of the saves that could be compared. */
  slow_saves: number;
  compared_saves: number;
  /** The sum of its time beyond the median rank's. */
  excess_s: number;
}

export interface FailureRate {
  /** The interruptions of launches that got beyond their first step. */
  failures: number;
  /** Their running time over that. */
  mtbf_hours: number;
  /** A 90% range, if failures come at random. */
  mtbf_low_hours: number;
  mtbf_high_hours: number;
}

export interface TrainingChange {
  change: "interval" | "async" | "save_once";
  text: string;
  /** What it would have saved; for "async", at most. Changes do not add up. */
  saved_s: number;
  saved_gpu_hours: number | null;
}

export interface Launch {
  run: number;
  /** Since the training began; null if it printed no clock. */
  start_s: number | null;
  end_s: number | null;
  /** The last step that was done before it. */
  resumed_at: number | null;
  /** The last that its log shows. */
  last_step: number | null;
  /** Its steps after this one were lost; null if no later launch trained. */
  kept_until: number | null;
  ending:
    "unknown" | "error" | "killed" | "out_of_memory" | "nccl_timeout" | "time_limit" | "finished";
  ending_file: string | null;
  ending_line: number | null;
  /** [at_s, step], thinned; empty in a report of very many launches. */
  steps: [number, number][];
  /** Likewise. */
  saves: [number, number][];
}

export interface LoopPhase {
  /** The batches in which the phase was recorded. The other figures are over those. */
  batches: number;
  total_us: number;
  mean_us: number;
  min_us: number;
  max_us: number;
}

export interface StreamIdle {
  device: number;
  stream: number;
  count: number;
  busy_us: number;
  /** The next event had not been launched yet. */
  host_wait_us: number;
  /** It was launched, and waited for another stream. */
  stream_wait_us: number;
  /** It was launched, and the gap is under 30 us. */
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

export interface PhaseTime {
  host_us: number;
  /** Of the device events that it launched; null without device events. */
  device_us: number | null;
}

export interface Moment {
  rank_id: number;
  at_us: number;
}

export interface Peaks {
  fp64: number | null;
  fp32: number | null;
  tf32: number | null;
  fp16: number | null;
  bf16: number | null;
  fp8: number | null;
  int8: number | null;
  fp4: number | null;
  memory: number | null;
}
