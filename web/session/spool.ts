// A download is handed to the browser as a finished Blob. A large one is spooled to the origin's
// private file system first, so that it is never held in memory.
import type { Bytes } from "../api/protocol";

const FOLDER = "traceweld-downloads";
const IN_MEMORY_BYTES = 32 * 2 ** 20;
/** Each write is a round trip to the browser's own process, which opens the file anew. */
const WRITE_BYTES = 4 * 2 ** 20;

export interface Spooled {
  blob: Blob;
  release: () => void;
}

/** `open` is called again if the private file system turns out to be full. */
export async function spool(
  open: () => ReadableStream<Bytes>,
  estimatedBytes: number,
): Promise<Spooled> {
  const folder = estimatedBytes > IN_MEMORY_BYTES ? await openFolder({ create: true }) : null;
  if (folder) {
    try {
      return await spoolToFile(open, folder);
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "QuotaExceededError")) throw error;
    }
  }
  // Browsers page a large Blob to disk, within limits of their own.
  const parts: Blob[] = [];
  await open().pipeTo(new WritableStream({ write: (chunk) => void parts.push(new Blob([chunk])) }));
  return { blob: new Blob(parts), release: () => undefined };
}

/** Removes what closed pages left behind. A page holds a lock on each file that it still needs. */
export async function sweepSpool(): Promise<void> {
  const folder = await openFolder({ create: false });
  if (!folder) return;
  for await (const name of folder.keys()) {
    await navigator.locks.request(name, { ifAvailable: true }, (lock) =>
      lock ? remove(folder, name) : undefined,
    );
  }
}

/** Null where there is no such storage: on plain HTTP, on file://, in some private windows. */
async function openFolder(options: { create: boolean }) {
  if (!("FileSystemWritableFileStream" in globalThis)) return null;
  try {
    return await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, options);
  } catch {
    return null;
  }
}

async function spoolToFile(open: () => ReadableStream<Bytes>, folder: FileSystemDirectoryHandle) {
  const name = `traceweld-${crypto.randomUUID()}`;
  const unlock = await new Promise<() => void>((granted) => {
    void navigator.locks.request(name, () => new Promise<void>((done) => granted(done)));
  });
  const release = () => void remove(folder, name).then(unlock);
  try {
    const handle = await folder.getFileHandle(name, { create: true });
    await open()
      .pipeThrough(inLargePieces())
      .pipeTo(await handle.createWritable());
    return { blob: await handle.getFile(), release };
  } catch (error) {
    release();
    throw error;
  }
}

function inLargePieces(): TransformStream<Bytes, Bytes> {
  let piece = new Uint8Array(WRITE_BYTES);
  let filled = 0;
  return new TransformStream({
    transform(chunk, output) {
      if (filled + chunk.length > piece.length) {
        output.enqueue(piece.subarray(0, filled));
        piece = new Uint8Array(Math.max(WRITE_BYTES, chunk.length));
        filled = 0;
      }
      piece.set(chunk, filled);
      filled += chunk.length;
    },
    flush: (output) => output.enqueue(piece.subarray(0, filled)),
  });
}

async function remove(folder: FileSystemDirectoryHandle, name: string): Promise<void> {
  // One that is still open is left for the next sweep.
  await folder.removeEntry(name).catch(() => undefined);
}
