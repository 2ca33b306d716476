import { existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const SITE = join(ROOT, "build/site");
export const SAMPLE = join(ROOT, "testdata/sample");
export const COMMAND = process.env.TRACEWELD_COMMAND ?? join(ROOT, "build/native/traceweld");

export function findProgram(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
