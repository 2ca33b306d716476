// The entry of one of the API's threads.
import fs from "node:fs";
import { parentPort } from "node:worker_threads";
import type { Listing, Source } from "../api/protocol.ts";
import { bytesReader } from "../api/worker/bytes-reader.ts";
import { messageOf, type Reader, type ReadFailure } from "../api/worker/engine.ts";
import { serve } from "../api/worker/serve.ts";
import type { NodeEngine } from "./engine.ts";
import { files } from "./files.ts";

function readFully(file: number, offset: number, buffer: Uint8Array): number | ReadFailure {
  try {
    for (let filled = 0; filled < buffer.length;) {
      const bytes = fs.readSync(file, buffer, filled, buffer.length - filled, offset + filled);
      if (bytes === 0) return { changed: true, reason: "it became shorter" };
      filled += bytes;
    }
    return buffer.length;
  } catch (error) {
    return { changed: false, reason: messageOf(error) };
  }
}

/** As in the command, a file that only grew is read up to its listed size. */
function pathReader(path: Buffer, size: number, modified: string): Reader | ReadFailure {
  try {
    const now = fs.statSync(path, { bigint: true });
    if (now.size <= size && String(now.mtimeNs) !== modified) return { changed: true, reason: "" };
    const file = fs.openSync(path, "r");
    return {
      size,
      read: (offset, buffer) =>
        readFully(file, offset, buffer.subarray(0, Math.max(0, size - offset))),
      close: () => fs.closeSync(file),
    };
  } catch (error) {
    return { changed: false, reason: messageOf(error) };
  }
}

function open(source: Source): Reader | ReadFailure {
  switch (source.kind) {
    case "bytes":
      return bytesReader(source.bytes);
    case "path":
      return pathReader(Buffer.from(source.path), source.size, source.modified);
    case "blob":
      return { changed: false, reason: "Node cannot read a Blob synchronously" };
  }
}

function listPaths(engine: NodeEngine, paths: string[]): Listing {
  const listing = engine.listInputs(files, paths);
  return {
    files: listing.files.map(({ name, size, named, folder, path, modified, content }) => {
      const source: Source = content
        ? { kind: "bytes", bytes: content }
        : { kind: "path", path, size, modified };
      return { name, size, named, folder, source };
    }),
    unreadable: listing.unreadable,
  };
}

parentPort?.on(
  "message",
  serve({
    post: (response, transfer) => parentPort?.postMessage(response, transfer),
    open,
    listPaths,
  }),
);
