import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as support from "../node/support.ts";

const { DEVICE, HOST, MEGATRON_LINK, ROOT, linkCounts, scratch, succeed } = support;

const PROGRAM = `
import { analyze, type Report } from "traceweld";
const job = await analyze(${JSON.stringify([HOST, DEVICE])});
const report: Report = job.report;
// @ts-expect-error: the types are there, and are not any
job.report.ranks[0].no_such_key;
console.log(JSON.stringify(report));
`;

/** Installs the package in an empty folder, then uses its command, its API and its types. */
export function checkInstallFrom(specifier) {
  const cwd = scratch();
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  succeed(["npm", "install", "--no-audit", "--no-fund", specifier], { cwd });
  const linksIn = (json) => JSON.parse(json).ranks.map(linkCounts);

  const link = ["link", HOST, DEVICE, "-o", "linked.json", "--report", "-", "--html", "r.html"];
  assert.deepEqual(linksIn(succeed(["npx", "--no", "--", "traceweld", ...link], { cwd })), [
    MEGATRON_LINK,
  ]);
  for (const name of ["chakra_trace_link", "chakra_converter"]) {
    assert.match(succeed([join(cwd, "node_modules/.bin", name), "--help"]), /^Usage/);
  }

  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  succeed([tsc, "--strict", "--module", "nodenext", "--target", "es2022", "program.ts"], { cwd });
  assert.deepEqual(linksIn(succeed([process.execPath, "program.js"], { cwd })), [MEGATRON_LINK]);
  return cwd;
}
