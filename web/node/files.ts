// FileSystem, of core/command/platform.h. Paths are bytes, and an error is returned by its name.
import type { BigIntStats } from "node:fs";
import { builtin } from "./builtins.ts";

const fs = builtin("node:fs");
const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL } = fs.constants;
/** In the order of OpenMode. */
const OPEN_FLAGS = [O_RDONLY, O_WRONLY, O_WRONLY | O_CREAT | O_EXCL];

function orErrorName<Arguments extends unknown[], Value>(
  call: (...values: Arguments) => Value,
): (...values: Arguments) => Value | { errorName: string } {
  return (...values) => {
    try {
      return call(...values);
    } catch (error) {
      return { errorName: (error as NodeJS.ErrnoException).code ?? String(error) };
    }
  };
}

/** A standard stream may be a non-blocking pipe, and the command cannot yield to the event loop. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** In the order of PathKind. */
function kindOf(status: BigIntStats): number {
  return [status.isFile(), status.isDirectory(), status.isFIFO(), true].indexOf(true);
}

export const files = {
  status: orErrorName((path: Uint8Array) => {
    const status = fs.statSync(Buffer.from(path), { bigint: true });
    return {
      kind: kindOf(status),
      size: Number(status.size),
      identity: `${status.dev}:${status.ino}`,
      modified: String(status.mtimeNs),
    };
  }),
  list: orErrorName((folder: Uint8Array) => fs.readdirSync(Buffer.from(folder), "buffer")),
  realPath: orErrorName((path: Uint8Array) => fs.realpathSync.native(Buffer.from(path), "buffer")),
  makeFolders: orErrorName((path: Uint8Array) => {
    fs.mkdirSync(Buffer.from(path), { recursive: true });
  }),
  rename: orErrorName((from: Uint8Array, to: Uint8Array) =>
    fs.renameSync(Buffer.from(from), Buffer.from(to)),
  ),
  remove: orErrorName((path: Uint8Array) => fs.unlinkSync(Buffer.from(path))),

  open: orErrorName((path: Uint8Array, mode: number) =>
    fs.openSync(Buffer.from(path), OPEN_FLAGS[mode] ?? O_RDONLY),
  ),
  read: orErrorName((file: number, offset: number | null, buffer: Uint8Array) =>
    whenReady(() => fs.readSync(file, buffer, 0, buffer.length, offset)),
  ),
  write: orErrorName((file: number, bytes: Uint8Array) => {
    for (let at = 0; at < bytes.length;) at += whenReady(() => fs.writeSync(file, bytes, at));
  }),
  close: orErrorName((file: number) => fs.closeSync(file)),
};

export type Files = typeof files;
