import assert from "node:assert/strict";
import { globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needsShared, ROOT, succeed } from "../node/support.ts";
import { checkInstallFrom } from "./installed.ts";

test("the tarball installs, links a pair, and bundles for a browser", needsShared, () => {
  const cwd = checkInstallFrom(globSync(join(ROOT, "build/package/traceweld-*.tgz"))[0]);

  const script = 'import "traceweld/element"; import { preload } from "traceweld"; preload();';
  writeFileSync(join(cwd, "index.html"), `<script type="module">${script}</script>`);
  succeed([join(ROOT, "node_modules/.bin/vite"), "build"], { cwd });
  assert.equal(globSync("dist/assets/traceweld-*.wasm", { cwd }).length, 1);
});
