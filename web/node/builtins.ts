import { createRequire } from "node:module";

/** Node's own modules. An `import` would also load their lazy parts, at every start of the command. */
export const builtin = createRequire(import.meta.url) as typeof process.getBuiltinModule;
