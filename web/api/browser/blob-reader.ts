import { messageOf, type Reader, type ReadFailure } from "../worker/engine.ts";

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const LARGEST_SLICE = 8 * 2 ** 20;

/**
 * Each read of a Blob is a round trip to the browser's own process, so slices double while the
 * reading is sequential. A look at a file's head stays small.
 */
export class BlobReader implements Reader {
  readonly size: number;
  readonly #blob: Blob;
  #slice = new Uint8Array();
  #sliceStart = 0;

  constructor(blob: Blob) {
    this.size = blob.size;
    this.#blob = blob;
  }

  read(offset: number, buffer: Uint8Array): number | ReadFailure {
    const end = Math.max(offset, Math.min(offset + buffer.length, this.size));
    try {
      for (let at = offset; at < end;) {
        const sliceEnd = this.#sliceStart + this.#slice.length;
        if (at < this.#sliceStart || at >= sliceEnd) this.#load(at, end - at, at === sliceEnd);
        const part = this.#slice.subarray(at - this.#sliceStart, end - this.#sliceStart);
        if (part.length === 0) return { changed: true, reason: "it became shorter" };
        buffer.set(part, at - offset);
        at += part.length;
      }
    } catch (error) {
      // Browsers give this one error for a file that was written to after it was picked.
      const changed = error instanceof DOMException && error.name === "NotReadableError";
      return { changed, reason: changed ? "" : messageOf(error) };
    }
    return end - offset;
  }

  close(): void {
    this.#slice = new Uint8Array();
  }

  #load(start: number, neededBytes: number, isSequential: boolean): void {
    const ahead = isSequential ? Math.min(2 * this.#slice.length, LARGEST_SLICE) : 0;
    const part = this.#blob.slice(start, start + Math.max(neededBytes, ahead));
    this.#slice = new Uint8Array(new FileReaderSync().readAsArrayBuffer(part));
    this.#sliceStart = start;
  }
}
