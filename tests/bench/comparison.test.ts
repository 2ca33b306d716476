import assert from "node:assert/strict";
import { test } from "node:test";
import { checkJobReport, checkLogReport, type Report } from "../../tools/bench/checks.ts";
import {
  type Contender,
  describe,
  memoryTarget,
  runRounds,
  speedTarget,
  timeTarget,
} from "../../tools/bench/comparison.ts";
import type { JobTruth } from "../../tools/bench/generator/job.ts";

function scripted(label: string, seconds: number[], order: string[] = []): Contender {
  const run = () => {
    order.push(label);
    const next = seconds.shift()!;
    return { seconds: next, peakBytes: next * 10e6 };
  };
  return { label, inputBytes: 100e6, run };
}

test("rounds interleave the contenders, and a slow one runs once", async () => {
  const order: string[] = [];
  const slow = { ...scripted("c", [9], order), once: true };
  await runRounds([scripted("a", [1, 1, 1], order), scripted("b", [1, 1, 1], order), slow], 3);
  assert.equal(order.join(""), "abcbaab");
});

test("figures are medians, ratios are taken round by round, and memory is the worst", async () => {
  const [ours, baseline] = [scripted("ours", [1, 4, 2]), scripted("theirs", [5, 8, 6])];
  const contenders = [ours, baseline];
  const targets = [
    speedTarget(ours, baseline, 4),
    timeTarget(baseline, ours, 3),
    memoryTarget(ours, 30e6),
  ];
  const text = describe({ title: "", contenders, targets }, await runRounds(contenders, 3));
  const lines = text.replace(/ +/g, " ").split("\n");
  for (const line of [
    "| ours | 2.00 | 1.00-4.00 | 50.0 | 40.0 |",
    "| ours: speed against theirs | 3.00x | 2.00-5.00 | >= 4.00x | MISSED |",
    "| theirs: time against ours | 3.00x | 2.00-5.00 | <= 3.00x | met |",
    "| ours: peak memory | 40.0 MB | | <= 30.0 MB | MISSED |",
  ]) {
    assert.ok(lines.includes(line), `${line} is not in ${text}`);
  }
});

test("a wrong report is refused", () => {
  const counts = { host_ops: 3, host_ops_timed: 2, device_ops: 1, device_ops_linked: 1 };
  const link = { method: "alignment", ...counts } as const;
  const truth: JobTruth = {
    bytes: 1,
    pairs: [{ host: "", device: "" }],
    straggler: null,
    steps: 1,
    link,
  };
  const checkpoint_totals = [{ saves: 1, incomplete_saves: 0, duration_s: 1.5 }];
  const right: Report = { ranks: [{ link }], stragglers: [], checkpoint_totals, warnings: [] };
  checkJobReport(right, truth);
  for (const wrong of [
    { ranks: [] },
    { ranks: [{ link: { ...link, device_ops_linked: 0 } }] },
    { stragglers: [{ rank: 0 }] },
    { warnings: [{ severity: "error" }] },
  ]) {
    assert.throws(() => checkJobReport({ ...right, ...wrong }, truth));
  }
  const log = { bytes: 1, file: "", saves: 1, statedMilliseconds: 1500 };
  checkLogReport(right, log);
  assert.throws(() => checkLogReport(right, { ...log, saves: 2 }));
  assert.throws(() => checkLogReport(right, { ...log, statedMilliseconds: 1501 }));
});
