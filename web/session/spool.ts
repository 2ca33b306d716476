// A download is handed to the browser as a finished Blob. A large one is spooled to the origin's
// private file system first, so that it is never held in memory.
import type { Bytes } from "../api/protocol";
import { WriteError, writeFile } from "./file-writer";

const FOLDER = "traceweld-downloads";
const IN_MEMORY_BYTES = 32 * 2 ** 20;

export interface Spooled {
  blob: Blob;
  release: () => void;
}

/** `open` is called again if the private file system turns out to be full or closed. */
export async function spool(
  open: () => ReadableStream<Bytes>,
  estimatedBytes: number,
): Promise<Spooled> {
  const folder = estimatedBytes > IN_MEMORY_BYTES ? await openFolder({ create: true }) : null;
  if (folder) {
    try {
      return await spoolToFile(open, folder);
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      if (!isFull && !(error instanceof WriteError)) throw error;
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
    await writeFile(handle, open());
    return { blob: await handle.getFile(), release };
  } catch (error) {
    release();
    throw error;
  }
}

async function remove(folder: FileSystemDirectoryHandle, name: string): Promise<void> {
  // One that is still open is left for the next sweep.
  await folder.removeEntry(name).catch(() => undefined);
}
