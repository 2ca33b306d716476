// The large parts of the page, each a script of its own that is loaded when first needed. Unlike
// a fetch, a script loads from another origin without CORS, and can be inlined for file://.
import { loadScript } from "./script-loader";

export interface Parts {
  /** The WebAssembly module, gzipped, in base64. */
  engine: string;
  /** The HTML that a saved report is put into. */
  viewer: string;
  sample: { name: string; base64: string }[];
}

declare global {
  var traceweldParts: Partial<Parts> | undefined;
}

const loading = new Map<keyof Parts, Promise<unknown>>();

export async function loadPart<Name extends keyof Parts>(name: Name): Promise<Parts[Name]> {
  if (!globalThis.traceweldParts?.[name]) {
    if (!loading.has(name))
      loading.set(
        name,
        loadScript(name).finally(() => loading.delete(name)),
      );
    await loading.get(name);
  }
  const part = globalThis.traceweldParts?.[name];
  if (!part) throw new Error(`traceweld-${name}.js is not the file that TraceWeld expects.`);
  return part;
}

export function decodeBase64(text: string): Blob {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Blob([bytes]);
}
