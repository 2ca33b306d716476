import assert from "node:assert/strict";
import { test } from "node:test";
import { BlobReader } from "../../web/api/browser/blob-reader.ts";

const content = new Uint8Array(Uint32Array.from({ length: 1_000_001 }, (_, index) => index).buffer);
let synchronousReads = 0;

/** A file that is streamed in uneven chunks, and cannot be read from `changedFrom` on. */
function fileOf(changedFrom = Infinity, start = 0, end = content.length) {
  const take = (from, to) => {
    if (to > changedFrom) throw new DOMException("", "NotReadableError");
    return content.slice(from, to);
  };
  const stream = () => {
    let at = start;
    const pull = (controller) => controller.enqueue(take(at, Math.min(end, (at += 70_001))));
    return new ReadableStream({ type: "bytes", pull });
  };
  return {
    size: end - start,
    slice: (from, to = end) => fileOf(changedFrom, from, Math.min(to, end)),
    stream,
    whole: () => take(start, end).buffer,
  };
}

globalThis.FileReaderSync = class {
  readAsArrayBuffer = (file) => (synchronousReads++, file.whole());
};

/** Reads as the module does. */
function open(file, canWait) {
  let awaited;
  const reader = new BlobReader(file, canWait ? (promise) => (awaited = promise) : undefined);
  return async (offset, length) => {
    const buffer = new Uint8Array(length);
    let result;
    while ((result = reader.read(offset, buffer)) === null) await awaited;
    return typeof result === "number" ? buffer.subarray(0, result) : result;
  };
}

for (const canWait of [true, false]) {
  const how = canWait ? "as a stream" : "in slices";

  test(`${how}, gives the right bytes through seeks and past the end`, async () => {
    const read = open(fileOf(), canWait);
    for (const start of [0, 3_000_000, 17, content.length - 5, 1_000_000]) {
      for (let offset = start; offset < start + 1_500_000; offset += 100_003) {
        assert.deepEqual(await read(offset, 100_003), content.subarray(offset, offset + 100_003));
      }
    }
  });

  test(`${how}, a long read takes few round trips`, async () => {
    const read = open(fileOf(), canWait);
    synchronousReads = 0;
    for (let offset = 0; offset < content.length; offset += 2 ** 16) await read(offset, 2 ** 16);
    assert.ok(synchronousReads <= (canWait ? 4 : 7), `${synchronousReads} round trips`);
  });

  test(`${how}, a file that changes meanwhile is reported`, async () => {
    const read = open(fileOf(2_500_000), canWait);
    assert.equal((await read(0, 2_000_000)).length, 2_000_000);
    assert.equal((await read(2_000_000, 1_000_000)).changed, true);
  });
}
