// What saving and loading checkpoints cost. See docs/checkpoints.md.

export interface CheckpointSections {
  /** One per save or load, across ranks; by run, then in order of time. */
  checkpoints: Checkpoint[];
  /** Saves and loads that `checkpoints` leaves out for its size. The totals and CSV have them. */
  checkpoints_omitted: number;
  /** One per run that saved or loaded. */
  checkpoint_totals: CheckpointTotals[];
}

/** How a time is known: a source states it, it is a difference of clocks, or it is only a bound. */
export type Basis = "stated" | "derived" | "lower_bound" | "upper_bound";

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
  /** In order of rank. In a large job only the slowest are kept; see `ranks_omitted`. */
  ranks: CheckpointRank[];
  /** Rows that `ranks` leaves out. The figures below and CSV cover them. */
  ranks_omitted: number;
  /** Of `duration_s`; also set where a log gives only these two. */
  min_s: number | null;
  max_s: number | null;
  median_s: number | null;
  /** Null where no source names it. */
  slowest_rank: number | null;
  /** Where a log times each file of a checkpoint: the one that was finished last. */
  slowest_file: { path: string; duration_s: number } | null;
  /** How long the job was held: the longest of the ranks' times. */
  blocking_s: number | null;
  blocking_basis: Basis | null;
  /** The longest of the ranks' times. */
  background_s: number | null;
  background_basis: Basis | null;
  bytes: number | null;
  /** Bytes over the whole write, blocking and background. */
  bytes_per_s: number | null;
  /** False for one that started and is not seen to end. */
  complete: boolean;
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
  blocking_basis: Basis | null;
  /** The part of `blocking_s` spent later, checking on or waiting for the background write. */
  polls_s: number | null;
  /** After training went on; never overlaps this save's `blocking_s`. */
  background_s: number | null;
  bytes: number | null;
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
  /** A lower bound if any save's time is one, or is unknown. */
  blocking_basis: Basis | null;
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
  trend: { direction: "rising" | "falling" | "steady"; slope_s_per_save: number } | null;
  /** Null without a timed save. */
  advice: CheckpointAdvice | null;
  /** Ranks and hosts that are slow again and again, worst first. */
  slow: SlowSaver[];
  /** Set where only a profiler's table tells of the saves, so that `checkpoints` lists none. */
  table: { file: string; line: number; action: string } | null;
}

/** The Young/Daly model. All but `cost_s` is null until a mean time between failures is given. */
export interface CheckpointAdvice {
  /** The mean stall of a saved iteration. */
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
