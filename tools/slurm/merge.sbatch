#!/usr/bin/env bash
# Joins the shards. Arguments: PROGRAM DIR SHARDS
files=()
for ((shard = 0; shard < $3; shard++)); do files+=("$2/shards/$shard.shard"); done
exec "$1" merge --report "$2/report.json" --html "$2/report.html" --csv "$2/csv" -- "${files[@]}"
