import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { analyze, createJob } from "../../dist/node.js";
import * as support from "./support.ts";

const { DEVICE, DLRM, HOST, MEGATRON, MEGATRON_LINK, NATIVE, NEMO_LOG } = support;
const { linkCounts, needsShared, scratch, succeed } = support;

const bytesOf = async (stream) => Buffer.from(await new Response(stream).arrayBuffer());
const fileOf = (path) => new File([fs.readFileSync(path)], basename(path));

test("the report and an export are the native command's", needsShared, async () => {
  const linked = join(scratch(), "linked.json");
  succeed([...NATIVE, "link", HOST, DEVICE, "-o", linked]);
  const job = await analyze([MEGATRON, NEMO_LOG]);
  assert.equal(
    job.reportJson,
    succeed([...NATIVE, "analyze", MEGATRON, NEMO_LOG, "--report", "-"]),
  );
  assert.ok(
    fs.readFileSync(linked).equals(await bytesOf(job.export({ ids: [0], format: "json" }))),
  );
  assert.match((await job.describeExport({ format: "et" })).fileName, /\.zip$/);
  assert.equal((await bytesOf(job.exportCsv())).toString("latin1", 0, 4), "PK\x03\x04");
  job.close();
  await assert.rejects(bytesOf(job.export({ format: "json" })), /closed/);
});

test("a half added later joins the first, and the pairing can be undone", needsShared, async () => {
  const job = await analyze([fileOf(HOST)]);
  assert.equal(job.report.ranks[0].link.method, "host_only");
  await job.add([{ name: "kineto", data: fs.readFileSync(DEVICE) }]);
  assert.deepEqual(job.report.ranks.map(linkCounts), [MEGATRON_LINK]);
  await job.setOptions({ pairs: [{ hostFile: basename(HOST) }] });
  const methods = job.report.ranks.map(({ link }) => link.method);
  assert.deepEqual(methods.sort(), ["device_only", "host_only"]);
  job.close();
});

test("wrong options are refused, and the job goes on", needsShared, async () => {
  const job = await analyze([NEMO_LOG]);
  await assert.rejects(job.setOptions({ iteration: -1 }), /iteration/);
  await assert.rejects(job.setOptions({ logPatterns: ["saved {unknown_field}"] }), /unknown_field/);
  await assert.rejects(bytesOf(job.export({ format: "xml" })), /json, et or perfetto/);
  assert.equal((await job.add([MEGATRON])).ranks.length, 2);
  job.close();
});

test("progress names every file and ends complete", needsShared, async () => {
  const seen = [];
  const job = await analyze([HOST, DEVICE], { onProgress: (progress) => seen.push(progress) });
  job.close();
  assert.deepEqual([...new Set(seen.map(({ phase }) => phase))], ["scanning", "reading", "done"]);
  const done = [HOST, DEVICE].map((path) => {
    const { size } = fs.statSync(path);
    return { name: basename(path), state: "done", bytesRead: size, bytesTotal: size };
  });
  assert.deepEqual(seen.at(-1).files, done);
});

test("a cancelled add rejects, and the job keeps what it had", needsShared, async () => {
  const job = await createJob();
  await job.add([MEGATRON]);
  const controller = new AbortController();
  const onProgress = ({ phase }) => phase === "reading" && controller.abort();
  await assert.rejects(job.add([DLRM], { onProgress, signal: controller.signal }), {
    name: "AbortError",
  });
  assert.deepEqual(job.report.ranks.map(linkCounts), [MEGATRON_LINK, MEGATRON_LINK]);
  assert.ok(job.report.warnings.some(({ code }) => code === "cancelled"));
  job.close();
});

test("an export notices that its file has changed", needsShared, async () => {
  const copy = join(scratch(), "host.json.gz");
  fs.copyFileSync(HOST, copy);
  const job = await analyze([copy, DEVICE]);
  fs.truncateSync(copy, 1000);
  await assert.rejects(bytesOf(job.export({ format: "json" })), /changed/);
  job.close();
});

test("a job that is never closed does not keep the process alive", () => {
  const script = `import { analyze } from ${JSON.stringify(join(support.ROOT, "dist/node.js"))};
    console.log((await analyze([{ name: "empty", data: "" }])).report.format);`;
  const output = succeed([process.execPath, "--input-type=module", "-e", script], {
    timeout: 60_000,
  });
  assert.equal(output, "traceweld-report/1\n");
});
