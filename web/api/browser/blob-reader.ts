import { messageOf, type Reader, type ReadFailure } from "../worker/engine.ts";

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

type WaitFor = (promise: Promise<void>) => void;

/** A round trip costs more than reading this much. */
const SMALLEST_SLICE = 2 ** 19;
const LARGEST_SLICE = 16 * 2 ** 20;
const STREAMED_SLICE = 2 ** 20;

/**
 * A synchronous read of a Blob is a round trip to the browser's own process, during which nothing
 * is parsed. So a long sequential read becomes a stream, which that process fills meanwhile; or,
 * where the module cannot wait for one, slices that double in size.
 */
export class BlobReader implements Reader {
  readonly size: number;
  readonly #blob: Blob;
  readonly #waitFor: WaitFor | undefined;
  #slice = new Uint8Array();
  #sliceStart = 0;
  #sequenceStart = 0;
  /** Goes on from the end of the slice. Chromium would collect it in mid-read if nothing held it. */
  #stream: ReadableStreamBYOBReader | undefined;
  #streamFailed = false;
  /** How much of the buffer was filled before the read had to wait. */
  #filled = 0;

  /** `waitFor` holds the next call of `read` back until the promise is kept. */
  constructor(blob: Blob, waitFor?: WaitFor) {
    this.#waitFor = waitFor;
    this.size = blob.size;
    this.#blob = blob;
  }

  read(offset: number, buffer: Uint8Array): number | null | ReadFailure {
    const end = Math.max(offset, Math.min(offset + buffer.length, this.size));
    let at = offset + this.#filled;
    this.#filled = 0;
    while (at < end) {
      const sliceEnd = this.#sliceStart + this.#slice.length;
      if (at === sliceEnd && this.#waitFor && this.#shouldStream(end)) {
        this.#filled = at - offset;
        this.#waitFor(this.#takeFromStream(at));
        return null;
      }
      if (at < this.#sliceStart || at >= sliceEnd) {
        const failure = this.#readSlice(at, end, at === sliceEnd);
        if (failure) return failure;
      }
      const part = this.#slice.subarray(at - this.#sliceStart, end - this.#sliceStart);
      buffer.set(part, at - offset);
      at += part.length;
    }
    return end - offset;
  }

  close(): void {
    this.#stream?.cancel().catch(() => undefined);
    this.#stream = undefined;
  }

  #shouldStream(end: number): boolean {
    return end - this.#sequenceStart > SMALLEST_SLICE && !this.#streamFailed;
  }

  async #takeFromStream(start: number): Promise<void> {
    const chunk = await this.#nextChunk(start).catch(() => undefined);
    // A stream's error does not tell the cause; that of the synchronous read which follows does.
    this.#streamFailed = !chunk?.length;
    this.#slice = chunk ?? new Uint8Array();
    this.#sliceStart = start;
  }

  /** All go into one buffer: touching fresh memory for each would cost more than filling it. */
  async #nextChunk(start: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const buffer = this.#stream ? this.#slice.buffer : new ArrayBuffer(STREAMED_SLICE);
    this.#stream ??= this.#blob.slice(start).stream().getReader({ mode: "byob" });
    return (await this.#stream.read(new Uint8Array(buffer))).value;
  }

  #readSlice(start: number, end: number, isSequential: boolean): ReadFailure | undefined {
    this.close();
    if (!isSequential) this.#sequenceStart = start;
    const ahead = Math.min(start - this.#sequenceStart, LARGEST_SLICE);
    try {
      const until = Math.max(end, start + ahead, start + SMALLEST_SLICE);
      // Making a slice is a round trip too.
      const part = start === 0 && until >= this.size ? this.#blob : this.#blob.slice(start, until);
      this.#slice = new Uint8Array(new FileReaderSync().readAsArrayBuffer(part));
      this.#sliceStart = start;
      return this.#slice.length > 0 ? undefined : { changed: true, reason: "it became shorter" };
    } catch (error) {
      // Browsers give this one error for a file that was written to after it was picked.
      const name = error instanceof DOMException ? error.name : "";
      if (name === "NotReadableError") return { changed: true, reason: "" };
      const reason = name === "NotFoundError" ? "It was deleted or moved." : messageOf(error);
      return { changed: false, reason };
    }
  }
}
