import type { Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, scratchFile, test, traceweld } from "./support/fixtures.ts";
import { largePair, linkedByCommand, megatron } from "./support/jobs.ts";
import { analyse, button, choose, download } from "./support/page.ts";
import { filesIn, SAMPLE } from "./support/paths.ts";

function digestOf(bytes: Buffer): string {
  return hash("sha256", bytes);
}

function contentsOf(folder: string): Record<string, string> {
  return Object.fromEntries(
    filesIn(folder).map((file) => [basename(file), digestOf(readFileSync(file))]),
  );
}

function unzipped(name: string, zip: Buffer): Record<string, string> {
  const path = scratchFile(`${name}.zip`, zip);
  execFileSync("python3", ["-m", "zipfile", "-e", path, test.info().outputPath(name)]);
  return contentsOf(test.info().outputPath(name));
}

async function exportAs(page: Page, format: string) {
  await button(page, "Export…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("radio", { name: format }).check();
  return dialog;
}

test("each download is what the command writes", async ({ page, site }) => {
  const { files, pairs } = megatron();
  const byCommand = (name: string, ...flags: string[]) => {
    traceweld("analyze", ...files, ...flags, test.info().outputPath(name));
    return contentsOf(test.info().outputPath(name));
  };
  await page.goto(site.origin);
  await analyse(page, files);

  for (const [rank, pair] of pairs.entries()) {
    await page.getByLabel("Rank to download").selectOption({ label: `Rank ${rank}` });
    const { name, bytes } = await download(page, button(page, "Download linked trace"));
    expect(name).toMatch(/\.json$/);
    expect(bytes.equals(linkedByCommand(pair))).toBe(true);
  }
  await page.getByLabel("Rank to download").selectOption({ label: "All ranks (zip)" });
  const all = await download(page, button(page, "Download linked trace"));
  expect(unzipped("page-json", all.bytes)).toEqual(
    byCommand("json", "--format", "json", "--export"),
  );

  const et = await download(page, button(await exportAs(page, "Chakra .et"), "Download"));
  expect(unzipped("page-et", et.bytes)).toEqual(byCommand("et", "--format", "et", "--export"));

  const perfetto = await download(page, button(await exportAs(page, "Perfetto trace"), "Download"));
  expect({ [perfetto.name]: digestOf(perfetto.bytes) }).toEqual(
    byCommand("perfetto", "--format", "perfetto", "--export"),
  );

  const csv = await download(page, button(await exportAs(page, "CSV tables"), "Download"));
  expect(unzipped("page-csv", csv.bytes)).toEqual(byCommand("csv", "--csv"));

  const dialog = await exportAs(page, "Linked trace");
  await dialog.getByLabel("Ranks", { exact: true }).fill("1");
  await dialog.getByLabel("Compress with gzip").check();
  const compressed = await download(page, button(dialog, "Download"));
  expect(gunzipSync(compressed.bytes).equals(linkedByCommand(pairs[1]))).toBe(true);
});

test("ranks, steps and Python frames each shrink a Perfetto trace, and its size is told first", async ({
  page,
  site,
}) => {
  await page.goto(site.origin);
  await analyse(
    page,
    filesIn(SAMPLE).filter((file) => /rank-[01]\.json\.gz$/.test(file)),
  );
  let lastSize = Infinity;
  for (const [ranks, steps, frames] of [
    ["", "", true],
    ["1", "", true],
    ["1", "2", true],
    ["1", "2", false],
  ] as const) {
    const dialog = await exportAs(page, "Perfetto trace");
    await dialog.getByLabel("Ranks", { exact: true }).fill(ranks);
    await dialog.getByLabel("Steps").fill(steps);
    await dialog.getByLabel("Python frames").setChecked(frames);
    await expect(dialog.getByRole("status")).toContainText(/about [\d.]+\s[kM]B/);
    const { bytes } = await download(page, button(dialog, "Download"));
    expect(bytes.length).toBeLessThan(lastSize);
    lastSize = bytes.length;
  }

  const dialog = await exportAs(page, "Perfetto trace");
  await dialog.getByLabel("Ranks", { exact: true }).fill("7");
  await expect(dialog.getByRole("status")).toContainText("None of these ranks");
  await expect(button(dialog, "Download")).toBeDisabled();
});

test("in an iframe, a large download goes through the disk, which is cleaned", async ({
  page,
  site,
  host,
}) => {
  const pair = await largePair();
  const outer = scratchFile(
    "outer/index.html",
    `<iframe src="${site.origin}" width="900" height="700"></iframe>`,
  );
  await page.goto((await host({ "/": dirname(outer) })).origin);
  const frame = page.frameLocator("iframe");
  const spooled = () =>
    frame.locator("body").evaluate(async () => {
      const folder = await (
        await navigator.storage.getDirectory()
      ).getDirectoryHandle("traceweld-downloads");
      return (await Array.fromAsync(folder.keys())).length;
    });
  await choose(frame, pair);
  const { bytes } = await download(page, button(frame, "Download linked trace"));
  expect(bytes.equals(linkedByCommand(pair))).toBe(true);
  expect(await spooled()).toBe(1);
  await page.reload();
  await expect.poll(spooled).toBe(0);
});

test.describe("Open in Perfetto", () => {
  const SILENT = "<title>Perfetto</title>";
  const LISTENING = `<script>
    received = [];
    onmessage = ({ data, source, origin }) =>
      data === "PING" ? source.postMessage("PONG", origin) : received.push(data.perfetto);
  </script>`;

  test.beforeEach(async ({ page, site, host }) => {
    scratchFile("perfetto/silent/index.html", SILENT);
    const perfetto = await host({ "/": dirname(scratchFile("perfetto/index.html", LISTENING)) });
    await page.goto(site.origin);
    await page
      .locator("trace-weld")
      .evaluate(
        (element, origin) => element.setAttribute("perfetto-origin", origin),
        perfetto.origin,
      );
    await analyse(page, megatron().files);
  });

  test("hands over the trace, and a finding's moment", async ({ page }) => {
    const [perfetto] = await Promise.all([
      page.waitForEvent("popup"),
      button(page, "Timeline").first().click(),
    ]);
    await perfetto.waitForFunction("globalThis.received?.length === 2");
    const { size, timeStart, timeEnd } = await perfetto.evaluate<Record<string, number>>(
      "({ size: received[0].buffer.byteLength, ...received[1] })",
    );
    const saved = await download(page, button(await exportAs(page, "Perfetto trace"), "Download"));
    expect(size).toBe(saved.bytes.length);
    // The files were written at 1724066820 s, just after the recording.
    expect(timeStart).toBeGreaterThan(1724066810);
    expect(timeEnd).toBeGreaterThan(timeStart);
    expect(timeEnd).toBeLessThan(1724066821);
  });

  test("offers the download if the window is blocked", async ({ page }) => {
    await page.evaluate(() => (window.open = () => null));
    await button(page, "Open in Perfetto").click();
    await expect(page.getByRole("alert")).toContainText("blocked");
    expect((await download(page, button(page, "Download Perfetto trace"))).name).toMatch(
      /\.pftrace$/,
    );
  });

  test("offers the download if the window never answers", async ({ page }) => {
    await page.clock.install();
    await page
      .locator("trace-weld")
      .evaluate((element) =>
        element.setAttribute(
          "perfetto-origin",
          `${element.getAttribute("perfetto-origin")}/silent/`,
        ),
      );
    await button(page, "Open in Perfetto").click();
    await expect(page.getByText("Waiting for Perfetto")).toBeVisible();
    await expect(async () => {
      await page.clock.fastForward(20_000);
      await expect(page.getByRole("alert")).toContainText("did not answer", { timeout: 500 });
    }).toPass();
    await expect(button(page, "Download Perfetto trace")).toBeVisible();
  });
});
