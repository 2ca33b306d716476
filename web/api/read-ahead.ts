// A worker that opens a Blob waits for the browser's own process, which takes longer than analysing
// a small file. So those are read beforehand, several at once.
import type { Source, Sources } from "./protocol.ts";

const SMALL_FILE_BYTES = 2 ** 19;
/** For one task: comparing files that may be copies can open thousands. */
const MOST_FILES = 2;

async function read(source: Source): Promise<Source> {
  if (source.kind !== "blob" || source.blob.size > SMALL_FILE_BYTES) return source;
  // If it fails, the worker's own attempt finds the cause.
  const buffer = await source.blob.arrayBuffer().catch(() => undefined);
  return buffer ? { kind: "bytes", bytes: new Uint8Array(buffer), isForOneTask: true } : source;
}

export async function readAhead(sources: Sources): Promise<Sources> {
  if (sources.size > MOST_FILES) return sources;
  const reads = [...sources].map(async ([input, source]) => [input, await read(source)] as const);
  return new Map(await Promise.all(reads));
}

/** What can be moved to the worker, not copied. */
export function buffersOf(sources: Sources): ArrayBuffer[] {
  return [...sources.values()].flatMap((source) =>
    source.kind === "bytes" && source.isForOneTask ? [source.bytes.buffer as ArrayBuffer] : [],
  );
}
