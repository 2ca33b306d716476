import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "vite";
import { expect, need, scratchFile, test, traceweld } from "./support/fixtures.ts";
import { bionemoLog, linkedByCommand } from "./support/jobs.ts";
import { answer, button, choose, download, show } from "./support/page.ts";
import { findProgram, ROOT, SAMPLE, SITE } from "./support/paths.ts";

const PAIR = ["host/rank-0.json.gz", "device/rank-0.json.gz"];
const PAIR_FILES = PAIR.map((name) => join(SAMPLE, name));

test("two elements work apart in an MkDocs site, with the script on another origin", async ({
  page,
  site,
  host,
}) => {
  const mkdocs = need(
    [join(ROOT, ".toolchain/browser-tests/bin/mkdocs")].find(existsSync) ?? findProgram("mkdocs"),
    "mkdocs",
  );
  scratchFile("wiki/docs/report.json", traceweld("analyze", bionemoLog(), "--report", "-"));
  scratchFile("wiki/docs/next.md", "# Next");
  scratchFile(
    "wiki/docs/index.md",
    `# Jobs

<trace-weld id="saved" src="report.json" view="checkpoints" theme="dark"></trace-weld>

<trace-weld id="live"></trace-weld>
`,
  );
  const configuration = scratchFile(
    "wiki/mkdocs.yml",
    `site_name: Wiki
theme: { name: mkdocs, highlightjs: false }
extra_javascript: [${site.origin}/traceweld-element.js]
`,
  );
  execFileSync(mkdocs, ["build", "--quiet", "-f", configuration]);
  const wiki = await host({ "/": join(dirname(configuration), "site") });
  await page.goto(wiki.origin);

  const [saved, live] = [page.locator("#saved"), page.locator("#live")];
  await expect(saved.getByRole("tabpanel", { name: "Checkpoints" })).toContainText("Saves10");
  expect(site.requests, "a saved report needs no WebAssembly").toEqual(["/traceweld-element.js"]);

  await choose(live, PAIR_FILES);
  const linked = await download(page, button(live, "Download linked trace"));
  expect(linked.bytes.equals(linkedByCommand(PAIR_FILES))).toBe(true);
  await show(live, "Operators");
  // N is the theme's shortcut for the next page.
  await live.getByLabel("Filter Operators").pressSequentially("linear");
  await expect(live.getByLabel("Filter Operators")).toHaveValue("linear");
  await expect(saved.getByRole("tabpanel", { name: "Checkpoints" })).toContainText("Saves10");
});

test("src loads traces under the documented policy, and styles cross neither way", async ({
  page,
  site,
  host,
}) => {
  scratchFile(
    "docs/host.css",
    "* { color: red !important; font: 40px serif !important; text-transform: uppercase !important }",
  );
  const index = scratchFile(
    "docs/index.html",
    `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'self'; script-src ${site.origin} 'wasm-unsafe-eval'; worker-src blob:">
<link rel="stylesheet" href="host.css">
<script src="${site.origin}/traceweld-element.js"></script>
<button class="primary" id="own">Own</button>
<trace-weld src="${PAIR.map((name) => `job/${name}`).join("\n ")}"></trace-weld>`,
  );
  await page.goto((await host({ "/": dirname(index), "/job/": SAMPLE })).origin);

  const headline = answer(page, "Did it link?").getByText("Yes, 1 rank");
  await expect(headline).toHaveCSS("text-transform", "none");
  await expect(page.getByRole("cell").nth(1)).toHaveCSS("font-size", "13px");
  await expect(page.getByRole("cell").nth(1)).not.toHaveCSS("color", "rgb(255, 0, 0)");
  await expect(page.locator("#own")).toHaveCSS("border-radius", "0px");

  const survivesMove = await page
    .locator("trace-weld")
    .evaluate(async (element: HTMLElementTagNameMap["trace-weld"]) => {
      const before = element.report;
      document.body.prepend(element);
      await new Promise((resolve) => setTimeout(resolve));
      return before !== null && element.report === before;
    });
  expect(survivesMove).toBe(true);
  await page.locator("trace-weld").evaluate((element) => element.remove());
  await expect.poll(() => page.workers()).toEqual([]);
});

test("a 404 and a CORS refusal are told, and the other files are read", async ({
  page,
  site,
  host,
}) => {
  const other = await host({ "/": SAMPLE });
  const index = scratchFile(
    "docs/index.html",
    `<!doctype html>
<script type="module" src="traceweld/traceweld-element.js"></script>
<trace-weld src="gone.json ${other.origin}/${PAIR[0]} job/${PAIR[1]}"></trace-weld>`,
  );
  await page.goto(
    (await host({ "/": dirname(index), "/job/": SAMPLE, "/traceweld/": SITE })).origin,
  );
  await expect(page.getByRole("alert").filter({ hasText: "gone.json" })).toContainText("404");
  await expect(page.getByRole("alert").filter({ hasText: other.origin })).toContainText("CORS");
  await expect(answer(page, "Did it link?")).toContainText("No host trace");
  expect(site.requests).toEqual([]);
});

test("the element works from a bundler, and load replaces what it shows", async ({
  page,
  host,
}) => {
  const root = dirname(
    scratchFile(
      "app/index.html",
      '<script type="module" src="./element.js"></script><trace-weld></trace-weld>',
    ),
  );
  cpSync(SITE, root, { recursive: true, filter: (path) => !path.endsWith(".html") });
  cpSync(join(ROOT, "build/web/element.js"), join(root, "element.js"));
  await build({
    root,
    configFile: false,
    logLevel: "error",
    build: { minify: false, reportCompressedSize: false },
  });
  await page.goto((await host({ "/": join(root, "dist"), "/job/": SAMPLE })).origin);
  const methods = await page
    .locator("trace-weld")
    .evaluate(async (element: HTMLElementTagNameMap["trace-weld"], names) => {
      const files = await Promise.all(
        names.map(async (name) => new File([await (await fetch(`job/${name}`)).blob()], name)),
      );
      const reports = [await element.load(files), await element.load(files.slice(1))];
      return reports.map((report) => report?.ranks.map(({ link }) => link.method));
    }, PAIR);
  expect(methods).toEqual([["record_function_id"], ["device_only"]]);
});
