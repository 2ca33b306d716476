/** Holds a result against the generator's truth. Each check throws on a wrong one. */
import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import type { JobTruth } from "./generator/job.ts";
import type { LogTruth } from "./generator/nemo-log.ts";

/** The parts of a report that are checked. */
export interface Report {
  ranks: { link: object }[];
  stragglers: { rank: number | null }[];
  checkpoint_totals: { saves: number; incomplete_saves: number; duration_s: number | null }[];
  warnings: { severity: string }[];
}

/** The root and the two threads, which are nodes but not operators. */
const STRUCTURE_NODES = 3;

export function checkJobReport(report: Report, truth: JobTruth): void {
  assert.equal(report.ranks.length, truth.pairs.length, "the report has the wrong number of ranks");
  for (const { link } of report.ranks) assert.deepEqual(link, { ...link, ...truth.link });
  assert.equal(report.stragglers[0]?.rank ?? null, truth.straggler, "the straggler is wrong");
  const errors = report.warnings.filter(({ severity }) => severity === "error");
  assert.deepEqual(errors, []);
}

export function checkLogReport(report: Report, truth: LogTruth): void {
  const [totals] = report.checkpoint_totals;
  assert.equal(totals?.saves, truth.saves, "the report has the wrong number of saves");
  assert.equal(totals.incomplete_saves, 0, "some saves are incomplete");
  const seconds = totals.duration_s ?? NaN;
  assert.equal(Math.round(seconds * 1000), truth.statedMilliseconds, "the saves' sum is wrong");
}

export async function checkLinkedTrace(path: string, { link }: JobTruth): Promise<void> {
  const key = Buffer.from('"ctrl_deps"');
  let nodes = 0;
  let tail = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    const text = Buffer.concat([tail, chunk as Buffer]);
    for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) nodes++;
    tail = text.subarray(1 - key.length);
  }
  const expected = STRUCTURE_NODES + (link.host_ops ?? 0) + link.device_ops;
  assert.equal(nodes, expected, `the linked trace has ${nodes} nodes, not ${expected}`);
}
