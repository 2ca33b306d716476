#!/usr/bin/env bash
# One task of the array. Arguments: PROGRAM DIR SHARDS ANALYZE_ARGUMENT...
exec "$1" analyze --shard "$SLURM_ARRAY_TASK_ID/$3" -o "$2/shards/$SLURM_ARRAY_TASK_ID.shard" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" "${@:4}"
