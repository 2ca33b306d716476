// Builds the page. From the project's root:
//   node web/site/build.ts          build/site/, and build/web/element.js for the npm package
//   node web/site/build.ts viewer   only build/web/viewer.html, which needs no WebAssembly
//   node web/site/build.ts schema   docs/report.schema.json, after the report's types change
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import type { Parts } from "../session/parts.ts";
import { asciiOnly, bundle } from "./build/bundle.ts";
import { indexPage, singleFilePage, viewerPage } from "./build/html.ts";
import { generateSchema, SCHEMA_FILE } from "./build/schema.ts";

/** An unchanged file keeps its time, so that what is built from it is not built again. */
function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || readFileSync(path, "utf8") !== content) {
    writeFileSync(path, content);
  }
}

async function buildViewer(): Promise<string> {
  const viewer = viewerPage(await bundle("web/site/viewer.ts"));
  write("build/web/viewer.html", viewer);
  return viewer;
}

async function buildSite(): Promise<void> {
  const parts: Parts = {
    engine: gzipSync(readFileSync("build/wasm/traceweld.wasm"), { level: 9 }).toString("base64"),
    viewer: await buildViewer(),
    sample: globSync("*/*.gz", { cwd: "testdata/sample" })
      .sort()
      .map((name) => ({ name, base64: readFileSync(`testdata/sample/${name}`, "base64") })),
  };
  rmSync("build/site", { recursive: true, force: true });
  const partScripts = Object.entries(parts).map(([name, part]) => {
    const script = asciiOnly(
      `(globalThis.traceweldParts ??= {}).${name} = ${JSON.stringify(part)};\n`,
    );
    write(`build/site/traceweld-${name}.js`, script);
    return script;
  });
  const main = await bundle("web/site/main.ts");
  write("build/site/traceweld-site.js", main);
  write("build/site/index.html", indexPage("traceweld-site.js"));
  write("build/site/traceweld.html", singleFilePage([...partScripts, main]));
  write("build/site/traceweld-element.js", await bundle("web/element/index.ts"));
  write("build/web/element.js", await bundle("web/element/index.ts", "es"));
}

const [target = "site"] = process.argv.slice(2);
if (target === "site") await buildSite();
else if (target === "viewer") await buildViewer();
else if (target === "schema") write(SCHEMA_FILE, generateSchema());
else throw new Error(`nothing to build is called ${target}`);
