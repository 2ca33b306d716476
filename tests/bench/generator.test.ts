// Reads generated jobs with JSON.parse alone, so the truth is checked by something that is not ours.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { type CornerName, CORNERS, generateCorner } from "../../tools/bench/generator/corners.ts";
import { generateJob, type JobOptions } from "../../tools/bench/generator/job.ts";
import { generateLog } from "../../tools/bench/generator/nemo-log.ts";

interface Event {
  cat?: string;
  name: string;
  tid: number;
  ts: number;
  dur: number;
  args: Record<string, number>;
}

interface HostNode {
  name: string;
  rf_id?: number;
  attrs?: { name: string; value: number }[];
}

const scratch = mkdtempSync(join(tmpdir(), "traceweld-generator-"));
after(() => rmSync(scratch, { recursive: true }));

async function generate(options: Partial<JobOptions>) {
  const folder = mkdtempSync(join(scratch, "job-"));
  const defaults = { workload: "operators", megabytes: 2, ranks: 1, seed: 1, gzip: false } as const;
  const truth = await generateJob(folder, { ...defaults, ...options });
  const files = truth.pairs.map((pair) => ({
    host: readFileSync(join(folder, pair.host)),
    device: readFileSync(join(folder, pair.device)),
  }));
  return { truth, files, first: files[0]! };
}

const eventsOf = (file: Buffer): Event[] => JSON.parse(file.toString()).traceEvents;
const inCategories = (events: Event[], ...categories: string[]) =>
  events.filter((event) => categories.includes(event.cat ?? ""));
const recordFunctionId = (node: HostNode) =>
  node.rf_id ?? node.attrs?.find((attr) => attr.name === "rf_id")?.value;

for (const corner of Object.keys(CORNERS) as CornerName[]) {
  test(`a pair with ${corner} has the operators and kernels that it states`, async () => {
    const folder = mkdtempSync(join(scratch, "corner-"));
    const { pairs, link } = await generateCorner(folder, corner, 1000);
    const { nodes } = JSON.parse(readFileSync(join(folder, pairs[0]!.host), "utf8"));
    const events = eventsOf(readFileSync(join(folder, pairs[0]!.device)));
    assert.deepEqual(
      nodes.map(recordFunctionId).filter(Boolean),
      inCategories(events, "cpu_op").map(({ args }) => args["Record function id"]),
    );
    assert.equal(inCategories(events, "cpu_op").length, link.host_ops);
    assert.equal(inCategories(events, "kernel").length, link.device_ops);
  });
}

for (const workload of ["operators", "kernels", "python", "old"] as const) {
  test(`the truth of a ${workload} job is what its files hold`, async () => {
    const { truth, files, first } = await generate({ workload, ranks: 2 });
    const nodes: HostNode[] = JSON.parse(first.host.toString()).nodes.filter(recordFunctionId);
    const events = eventsOf(first.device);
    const operators = inCategories(events, "cpu_op", "user_annotation");
    const work = inCategories(events, "kernel", "gpu_memcpy", "gpu_memset");
    const calls = inCategories(events, "cuda_runtime", "cuda_driver");

    const sizes = files.map((pair) => pair.host.length + pair.device.length);
    assert.equal(sizes[0]! + sizes[1]!, truth.bytes);
    assert.equal(nodes.length, truth.link.host_ops);
    assert.equal(operators.length, truth.link.host_ops_timed);
    assert.equal(work.length, truth.link.device_ops);
    assert.equal(operators.filter(({ name }) => /^ProfilerStep#/.test(name)).length, truth.steps);

    const names = new Map(nodes.map((node) => [recordFunctionId(node), node.name]));
    for (const { name, args } of operators) {
      assert.equal(names.get(args["Record function id"]), workload === "old" ? undefined : name);
    }
    const launches = new Map(calls.map((call) => [call.args.correlation, call]));
    for (const event of work) {
      const call = launches.get(event.args.correlation)!;
      assert.ok(event.ts >= call.ts && event.dur > 0);
      const around = (op: Event) =>
        op.tid === call.tid && op.ts <= call.ts && op.ts + op.dur >= call.ts;
      assert.ok(operators.some((op) => op.cat === "cpu_op" && around(op)));
    }
  });
}

test("the straggler reaches the first collective last, and each ends together everywhere", async () => {
  const { truth, files } = await generate({ ranks: 4, seed: 5 });
  const collectives = files.map(({ device }) =>
    eventsOf(device).filter(({ name }) => name.startsWith("ncclDevKernel")),
  );
  const starts = collectives.map((kernels) => kernels[0]!.ts);
  assert.equal(starts.indexOf(Math.max(...starts)), truth.straggler);
  for (const kernels of collectives) {
    kernels.forEach(({ ts, dur }, index) => {
      const other = collectives[0]![index]!;
      assert.ok(dur > 0 && Math.abs(ts + dur - other.ts - other.dur) < 0.01);
    });
  }
});

test("a seed fixes the bytes, compressed or not, and the size is near what was asked", async () => {
  const [plain, gzip, other] = await Promise.all([
    generate({ megabytes: 8 }),
    generate({ megabytes: 8, gzip: true }),
    generate({ megabytes: 8, seed: 2 }),
  ]);
  assert.ok(gunzipSync(gzip.first.device).equals(plain.first.device));
  assert.ok(gunzipSync(gzip.first.host).equals(plain.first.host));
  assert.ok(!other.first.device.equals(plain.first.device));
  assert.ok(Math.abs(plain.truth.bytes / 8e6 - 1) < 0.1);
});

test("the truth of a log is what its lines state", async () => {
  const truth = await generateLog(scratch, { megabytes: 2, seed: 1, gzip: false });
  const text = readFileSync(join(scratch, truth.file), "utf8");
  const stated = [...text.matchAll(/Save duration: (\d+)\.(\d{3})s/g)].map((m) => +(m[1]! + m[2]!));
  assert.ok(stated.length > 1);
  assert.equal(stated.length, truth.saves);
  assert.equal(
    stated.reduce((sum, each) => sum + each),
    truth.statedMilliseconds,
  );
});
