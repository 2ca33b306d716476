// Bundles the TypeScript around the WebAssembly module.
//   node tools/build/bundle.ts worker    build/worker/browser.js, which the browser API embeds
//   node tools/build/bundle.ts scripts   the package's API and commands, into dist/
//   node tools/build/bundle.ts types     their declarations, into dist/types/
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  globSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { build, type BuildEnvironmentOptions } from "vite";

async function bundle(options: BuildEnvironmentOptions): Promise<void> {
  await build({
    configFile: false,
    logLevel: "warn",
    publicDir: false,
    build: { target: "es2022", emptyOutDir: false, outDir: "dist", ...options },
  });
}

function bundleWorker(): Promise<void> {
  const entry = "web/api/browser/worker.ts";
  return bundle({
    outDir: "build/worker",
    lib: { entry, formats: ["iife"], name: "worker", fileName: () => "browser.js" },
  });
}

async function bundleScripts(): Promise<void> {
  const entry = "web/api/browser/package-entry.ts";
  await bundle({ lib: { entry, formats: ["es"], fileName: () => "browser.js" } });
  // The mark kept this build from inlining the WebAssembly; the user's bundler must follow it.
  const script = readFileSync("dist/browser.js", "utf8");
  writeFileSync("dist/browser.js", script.replaceAll("/* @vite-ignore */", ""));

  const commands = globSync("web/node/bin/*.ts");
  const entries = [...commands, "web/node/api-worker.ts", "web/node/command-worker.ts"];
  const input = Object.fromEntries(entries.map((path) => [basename(path, ".ts"), path]));
  await bundle({
    ssr: true,
    rolldownOptions: {
      input: { ...input, node: "web/node/index.ts" },
      // Beside the entries, since the scripts find their data from their own address.
      output: { chunkFileNames: "shared-[name].js" },
    },
  });
  for (const path of commands) chmodSync(`dist/${basename(path, ".ts")}.js`, 0o755);
  copyFileSync("build/wasm/traceweld.wasm", "dist/traceweld.wasm");
}

/** Node's resolution, unlike a bundler's, needs an import's whole file name. */
function withFullImports(path: string): string {
  return readFileSync(path, "utf8").replace(/"(\.\.?\/[^"]*?)(\.tsx?)?"/g, (_, target: string) =>
    existsSync(join(dirname(path), `${target}.d.ts`)) ? `"${target}.js"` : `"${target}/index.js"`,
  );
}

function writeTypes(): void {
  execFileSync("tsc", ["--project", "tools/build/tsconfig.package.json"], { stdio: "inherit" });
  for (const path of globSync("dist/types/**/*.d.ts")) writeFileSync(path, withFullImports(path));
}

const [target] = process.argv.slice(2);
if (target === "worker") await bundleWorker();
else if (target === "scripts") await bundleScripts();
else if (target === "types") writeTypes();
else throw new Error(`nothing to bundle is called ${target}`);
