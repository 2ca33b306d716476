import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

/** Streams ASCII text to a file, compressed if its name ends in `.gz`. Returns its plain size. */
export async function writePieces(path: string, pieces: Iterable<string>): Promise<number> {
  let bytes = 0;
  function* buffers(): Generator<Buffer> {
    for (const piece of pieces) {
      bytes += piece.length;
      yield Buffer.from(piece, "latin1");
    }
  }
  await mkdir(dirname(path), { recursive: true });
  const file = createWriteStream(path, { highWaterMark: 8 << 20 });
  if (path.endsWith(".gz")) await pipeline(buffers(), createGzip(), file);
  else await pipeline(buffers(), file);
  return bytes;
}
