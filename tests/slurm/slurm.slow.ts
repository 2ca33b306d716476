import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as support from "../node/support.ts";
import { startCluster, waitUntil } from "./cluster.ts";

const { DLRM, NATIVE, NEMO_LOG, ROOT, needsShared, run, scratch, succeed } = support;

test(
  "a rerun redoes only the failed shard, and gives a single run's report",
  needsShared,
  async (context) => {
    const env = await startCluster(context);
    const cwd = scratch();
    const read = (name) => fs.readFileSync(join(cwd, name), "utf8");

    // Notes each shard that it is asked for, and fails shard 1 while the file `broken` exists.
    const wrapper = `#!/bin/sh
    [ "$1" = analyze ] && echo "$3" >> calls
    [ "$3" = 1/3 ] && [ -e broken ] && exit 1
    exec '${NATIVE[0]}' "$@"`;
    fs.writeFileSync(join(cwd, "traceweld"), wrapper, { mode: 0o755 });
    const options = ["--shards", "3", "--out", "the results", "--traceweld", "./traceweld"];
    const submit = [join(ROOT, "tools/slurm/submit"), ...options, "--", DLRM, NEMO_LOG];
    const submitAndWait = async () => {
      fs.writeFileSync(join(cwd, "calls"), "");
      assert.match(succeed(submit, { cwd, env }), /^\d+\n$/);
      await waitUntil(
        "the queue is empty",
        () => succeed(["squeue", "--noheader"], { env }) === "",
      );
      return read("calls").trim().split("\n").sort();
    };

    fs.writeFileSync(join(cwd, "broken"), "");
    assert.deepEqual(await submitAndWait(), ["0/3", "1/3", "2/3"]);
    assert.match(read("the results/logs/merge.log"), /1\.shard/);
    assert.ok(!fs.existsSync(join(cwd, "the results/report.json")));

    fs.rmSync(join(cwd, "broken"));
    assert.deepEqual(await submitAndWait(), ["1/3"]);
    const single = succeed([...NATIVE, "analyze", DLRM, NEMO_LOG, "--report", "-"]);
    assert.equal(read("the results/report.json"), single);

    const other = run([...submit, "--no-clock-correction"], { cwd, env });
    assert.equal(other.status, 2);
    assert.match(other.stderr, /another analysis/);
  },
);
