// The V8 baseline: prints the seconds that JSON.parse alone takes on the named files. Reading and
// decoding are not counted, and one file's result is dropped before the next is parsed.
import { readFileSync } from "node:fs";

let milliseconds = 0;
for (const path of process.argv.slice(2)) {
  const text = readFileSync(path, "utf8");
  const start = performance.now();
  JSON.parse(text);
  milliseconds += performance.now() - start;
}
console.log(milliseconds / 1000);
