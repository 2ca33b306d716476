import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const SHARED = join(ROOT, "../shared");
export const needsShared = {
  skip: !existsSync(SHARED) && "../shared, which holds the real traces and logs, is absent",
};

export const MEGATRON = join(SHARED, "traces/pairs/megatron-2rank-v100");
export const HOST = join(MEGATRON, "pytorch_et_0.json.gz");
export const DEVICE = join(MEGATRON, "9c44bd29b3f0_1375.1724066820235157909.pt.trace.json.gz");
export const DLRM = join(SHARED, "traces/pairs/dlrm-8rank-v100");
export const NEMO_LOG = join(SHARED, "logs/nemo2-bionemo-geneformer.log");
/** What ../shared/traces/README.md says of each Megatron rank. */
export const MEGATRON_LINK = [1881, 1880, 245, 245];

export const NATIVE = [process.env.TRACEWELD_COMMAND ?? join(ROOT, "build/native/traceweld")];
export const WASM = [process.execPath, join(ROOT, "dist/traceweld.js")];

export function linkCounts({ link }) {
  return [link.host_ops, link.host_ops_timed, link.device_ops, link.device_ops_linked];
}

const scratchRoot = mkdtempSync(join(tmpdir(), "traceweld-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** An empty folder outside the checkout, removed when the process ends. */
export function scratch() {
  return mkdtempSync(scratchRoot + "/");
}

export function run([program, ...words], options = {}) {
  const result = spawnSync(program, words, { encoding: "utf8", maxBuffer: 2 ** 28, ...options });
  if (result.error) throw result.error;
  return { status: result.status, stdout: result.stdout, stderr: result.stderr };
}

/** Its standard output. */
export function succeed(command, options = {}) {
  const { status, stdout, stderr } = run(command, options);
  if (status !== 0)
    throw new Error(`${command.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}
