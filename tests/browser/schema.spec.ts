import { Ajv } from "ajv";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generateSchema, SCHEMA_FILE } from "../../web/site/build/schema.ts";
import { expect, scratchFile, shared, test } from "./support/fixtures.ts";
import { COMMAND, ROOT, SAMPLE } from "./support/paths.ts";

const schemaText = readFileSync(join(ROOT, SCHEMA_FILE), "utf8");

/** The schema with unknown keys forbidden, so that a key that it fails to describe is found too. */
function expectValidReportOf(...paths: string[]) {
  const closed = JSON.parse(schemaText, (_key, value) =>
    value?.type === "object" && value.properties
      ? { ...value, additionalProperties: false }
      : value,
  );
  const validate = new Ajv({ allowUnionTypes: true }).compile(closed);
  const { stdout } = spawnSync(COMMAND, ["analyze", ...paths, "--report", "-"], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  validate(JSON.parse(stdout));
  expect(validate.errors).toBeNull();
}

test("the schema is that of the report's types", () => {
  expect(schemaText === generateSchema(), "run: ./run exec node web/site/build.ts schema").toBe(
    true,
  );
});

test("the reports of the sample, a Composer trace and a bad file satisfy the schema", () => {
  const batch = ["B", "E"].map((ph, index) => ({
    name: "event/batch",
    cat: "",
    ph,
    ts: 1000 * index,
    pid: 0,
    tid: 1,
    args: {},
  }));
  expectValidReportOf(
    SAMPLE,
    scratchFile("ep0-ba1-rank0.json", JSON.stringify(batch)),
    scratchFile("empty.json", ""),
  );
});

for (const path of [
  "traces/pairs",
  "traces/recorded",
  "traces/device-only",
  "traces/host-only",
  "logs",
]) {
  test(`the report of ${path} satisfies the schema`, () => expectValidReportOf(shared(path)));
}
