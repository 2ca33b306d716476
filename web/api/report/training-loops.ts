// What the profiler of MosaicML Composer says of the training loop.

export interface TrainingLoopSections {
  /** One per run and rank that has a Composer trace. */
  training_loops: TrainingLoop[];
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

export interface LoopPhase {
  /** The batches in which the phase was recorded. The other figures are over those. */
  batches: number;
  total_us: number;
  mean_us: number;
  min_us: number;
  max_us: number;
}
