// The three pages: the site's index, the same as one file, and the viewer for saved reports.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const STYLE = readFileSync(new URL("../page.css", import.meta.url), "utf8");
const ICON = readFileSync(new URL("../icon.svg", import.meta.url)).toString("base64");
const RUNS_ENGINE = "'wasm-unsafe-eval'; worker-src blob:; connect-src 'self'";

export function indexPage(script: string): string {
  return page(`script-src 'self' ${RUNS_ENGINE}`, `<script src="${script}"></script>`);
}

export function singleFilePage(scripts: string[]): string {
  const inlined = scripts.map(inlinable);
  return page(
    `script-src ${inlined.map(hashOf).join(" ")} ${RUNS_ENGINE}`,
    inlined.map((script) => `<script>${script}</script>`).join("\n"),
  );
}

export function viewerPage(script: string): string {
  const inlined = inlinable(script);
  return page(
    `script-src ${hashOf(inlined)}`,
    `<script type="application/json" id="traceweld-report"></script>\n<script>${inlined}</script>`,
  );
}

function page(scriptPolicy: string, scripts: string): string {
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${hashOf(STYLE)}; ${scriptPolicy}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="description" content="Links PyTorch host and Kineto traces, and reports slow ranks and checkpoint cost, in your browser.">
<title>TraceWeld</title>
<link rel="icon" href="data:image/svg+xml;base64,${ICON}">
<style>${STYLE}</style>
</head>
<body>
<main class="traceweld-page">
<noscript>TraceWeld runs in your browser, and needs JavaScript.</noscript>
<trace-weld></trace-weld>
</main>
${scripts}
</body>
</html>
`;
}

/** These sequences would end an inline script, or keep it from ending. They occur only in strings. */
export function inlinable(script: string): string {
  return script.replace(/<(?=\/?script|!--)/gi, "\\x3c");
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
