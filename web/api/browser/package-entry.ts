// What `import "traceweld"` gives in a browser. The page locates the WebAssembly in its own way.
import { setDefaultWasmSource } from "./runtime.ts";

setDefaultWasmSource(new URL(/* @vite-ignore */ "./traceweld.wasm", import.meta.url));

export * from "../index.ts";
