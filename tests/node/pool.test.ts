import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { Connection } from "../../web/api/connection.ts";
import { Pool } from "../../web/api/pool.ts";

/** A pool whose workers do nothing until the test makes them answer or die. */
function poolOf(limits) {
  const running = [];
  const counts = { started: 0, terminated: new Set() };
  const runtime = {
    startWorker({ onMessage, onDeath }) {
      const worker = counts.started++;
      return {
        terminate: () => counts.terminated.add(worker),
        post({ id, name, payload }) {
          if (name === "start") return;
          const finish = (heapBytes = 0) =>
            onMessage({ kind: "result", id, value: { result: payload.request, heapBytes } });
          running.push({ name: payload.request, call: name, payload, finish, die: onDeath });
        },
      };
    },
  };
  const pool = new Pool(() => new Connection(runtime, null), limits);
  const submit = (name, memoryBytes = 1, isWorthSplitting = false, sources = new Map()) =>
    pool.run({ request: name, memoryBytes, isWorthSplitting }, sources, {
      onStart() {},
      onRead() {},
    });
  const begun = async () => (await settle(), running.map(({ name }) => name).join(""));
  return { pool, submit, begun, running, counts };
}

test("no more tasks run than there are workers, and workers are reused", async () => {
  const { submit, begun, running, counts } = poolOf({ workers: 2, memoryBytes: 100 });
  for (const name of "abc") submit(name);
  assert.equal(await begun(), "ab");
  running[1].finish();
  assert.equal(await begun(), "abc");
  assert.equal(counts.started, 2);
});

test("a large pair is split only where a core would idle", async () => {
  const busy = poolOf({ workers: 2, memoryBytes: 100 });
  for (const name of "ab") busy.submit(name, 1, true);
  assert.equal(await busy.begun(), "ab");

  const { submit, begun, running } = poolOf({ workers: 2, memoryBytes: 100 });
  submit("a", 1, true);
  await begun();
  for (const call of running) call.finish();
  await begun();
  assert.deepEqual(
    running.map(({ call }) => call),
    ["readHost", "readDevice", "runTask"],
  );
  assert.equal(running[2].payload.host, "a");
});

test("small files are read a few tasks ahead, and the rest by their worker", async () => {
  const { submit, begun, running } = poolOf({ workers: 3, memoryBytes: 100 });
  let reads = 0;
  const submitBlob = (name, size, read) => {
    const blob = { size, arrayBuffer: async () => (reads++, read()) };
    submit(name, 1, false, new Map([[7, { kind: "blob", blob }]]));
  };
  const twoBytes = () => Uint8Array.of(4, 2).buffer;
  submitBlob("a", 2, twoBytes);
  submitBlob("b", 1e9, twoBytes);
  submitBlob("c", 2, () => Promise.reject(new Error("gone")));
  for (let more = 0; more < 100; more++) submitBlob("d", 2, twoBytes);
  await begun();
  const sourceOf = (wanted) => running.find(({ name }) => name === wanted).payload.sources.get(7);
  assert.deepEqual(sourceOf("a").bytes, Uint8Array.of(4, 2));
  assert.deepEqual([sourceOf("b").kind, sourceOf("c").kind], ["blob", "blob"]);
  assert.ok(reads > 2 && reads < 50, `${reads} reads`);
});

test("memory bounds the pool, and a task over the budget runs alone", async () => {
  const { submit, begun, running } = poolOf({ workers: 8, memoryBytes: 100 });
  for (const [name, bytes] of Object.entries({ a: 500, b: 60, c: 40, d: 1 })) submit(name, bytes);
  assert.equal(await begun(), "a");
  running[0].finish();
  assert.equal(await begun(), "abc");
});

test("a worker that dies costs only its task", async () => {
  const { submit, begun, running } = poolOf({ workers: 1, memoryBytes: 100 });
  const [first, second] = [submit("a"), submit("b")];
  await begun();
  running[0].die(new Error("Out of memory"));
  assert.deepEqual(await first, { kind: "failed", outOfMemory: true, reason: "Out of memory" });
  await begun();
  running[1].finish();
  assert.deepEqual(await second, { kind: "done", result: "b" });
});

test("a worker whose heap has grown is ended", async () => {
  const { submit, begun, running, counts } = poolOf({ workers: 1, memoryBytes: 100 });
  const task = submit("a");
  await begun();
  running[0].finish(2 ** 30);
  await task;
  assert.equal(counts.terminated.size, 1);
});

test("closing cancels running and waiting tasks", async () => {
  const { pool, submit, begun, counts } = poolOf({ workers: 1, memoryBytes: 100 });
  const tasks = [submit("a"), submit("b")];
  await begun();
  pool.close();
  assert.deepEqual(await Promise.all(tasks), [{ kind: "cancelled" }, { kind: "cancelled" }]);
  assert.deepEqual([counts.started, counts.terminated.size], [1, 1]);
});
