import type { Reader } from "./engine.ts";

export function bytesReader(bytes: Uint8Array): Reader {
  return {
    size: bytes.length,
    read(offset, buffer) {
      const part = bytes.subarray(offset, offset + buffer.length);
      buffer.set(part);
      return part.length;
    },
    close: () => undefined,
  };
}
