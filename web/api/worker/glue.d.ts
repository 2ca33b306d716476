// Emscripten's script, which is built with the module.
declare module "*/traceweld.cjs" {
  type Receive = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

  export default function createEngine(hooks: {
    awaitBytes: object;
    instantiateWasm: (imports: WebAssembly.Imports, receive: Receive) => object;
  }): Promise<unknown>;
}
