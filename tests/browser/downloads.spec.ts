import type { Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, scratchFile, shared, test, traceweld } from "./support/fixtures.ts";
import { bionemoLog, largePair, linkedByCommand, megatron, tinyJob } from "./support/jobs.ts";
import { analyse, button, choose, download, exportAs, scope } from "./support/page.ts";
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

test("each download is what the command writes", async ({ page, site }) => {
  const { files, pairs } = megatron();
  const byCommand = (name: string, ...flags: string[]) => {
    traceweld("analyze", ...files, ...flags, test.info().outputPath(name));
    return contentsOf(test.info().outputPath(name));
  };
  await page.goto(site.origin);
  await analyse(page, files);

  for (const [rank, pair] of pairs.entries()) {
    await scope(page, "Rank").selectOption({ label: `Rank ${rank}` });
    const { name, bytes } = await download(page, button(page, "Download linked trace"));
    expect(name).toMatch(/\.json$/);
    expect(bytes.equals(linkedByCommand(pair))).toBe(true);
  }
  await scope(page, "Rank").selectOption({ label: "All 2 ranks" });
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

test("one rank's .et comes with the groups file", async ({ page, site }) => {
  await page.goto(site.origin);
  await analyse(page, megatron().files);
  await scope(page, "Rank").selectOption({ label: "Rank 1" });
  const { name, bytes } = await download(
    page,
    button(await exportAs(page, "Chakra .et"), "Download"),
  );
  expect(name).toBe("trace.et.zip");
  const folder = test.info().outputPath("et");
  traceweld("analyze", ...megatron().files, "--ids", "1", "--format", "et", "--export", folder);
  expect(Object.keys(contentsOf(folder))).toEqual(["trace.1.et", "trace.comm_groups.json"]);
  expect(unzipped("page-et", bytes)).toEqual(contentsOf(folder));
});

test("a rank that an export leaves out is named, before and after", async ({ page, site }) => {
  const [whole, [, kinetoAlone]] = megatron().pairs;
  await page.goto(site.origin);
  await analyse(page, [...whole, kinetoAlone]);
  const dialog = await exportAs(page, "Linked trace");
  await expect(dialog.getByRole("status")).toContainText(
    /1 rank, .*Left out for lack of a host trace: rank 1\./,
  );
  await page.keyboard.press("Escape");
  expect((await download(page, button(page, "Download linked trace"))).name).toBe("trace.0.json");
  await expect(page.getByRole("alert")).toContainText(/Rank 1: .*without a host trace.*left out/);
});

test("left-out device events are counted over all ranks", async ({ page, site }) => {
  await page.goto(site.origin);
  await analyse(page, filesIn(shared("traces/pairs/dlrm-8rank-v100")));
  await download(page, button(page, "Download linked trace"));
  // On each of ranks 1 and 3, 64 kernels were launched before the recording.
  await expect(page.getByText(/Ranks 1, 3: Device events .* left out.*128 in all/)).toBeVisible();
});

test("ranks typed for one run do not hold for another", async ({ page, site }) => {
  await page.goto(site.origin);
  await analyse(page, [...megatron().files, shared("traces/device-only/amd-mi300-memory.json.gz")]);
  const dialog = await exportAs(page, "Perfetto trace");
  await dialog.getByLabel("Ranks", { exact: true }).fill("7");
  await expect(button(dialog, "Download")).toBeDisabled();
  await dialog.getByLabel("Run", { exact: true }).selectOption({ index: 1 });
  await expect(dialog.getByLabel("Ranks", { exact: true })).toHaveCount(0);
  expect((await download(page, button(dialog, "Download"))).name).toMatch(
    /^trace-run1.*\.pftrace$/,
  );
});

test("a double click downloads once", async ({ page, site }) => {
  await page.goto(site.origin);
  await analyse(page, megatron().pairs[0]);
  const names: string[] = [];
  page.on("download", (started) => names.push(started.suggestedFilename()));
  for (const name of ["Download linked trace", "Save report"])
    await Promise.all([page.waitForEvent("download"), button(page, name).dblclick()]);
  // A second of either would have come before this one.
  await download(page, button(await exportAs(page, "Chakra .et"), "Download"));
  expect(names.slice(0, -1)).toEqual(["trace.0.json", "traceweld-report.json"]);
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

test("a large download that the site's storage has no room for is whole", async ({
  page,
  site,
}) => {
  const pair = await largePair();
  await page.goto(site.origin);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 5e6 });
  await choose(page, pair);
  const { bytes } = await download(page, button(page, "Download linked trace"));
  expect(bytes.equals(linkedByCommand(pair))).toBe(true);
  const left = () =>
    page.evaluate(async () => {
      const root = await navigator.storage.getDirectory();
      return Array.fromAsync((await root.getDirectoryHandle("traceweld-downloads")).keys());
    });
  await expect.poll(left).toEqual([]);
});

test.describe("Open in Perfetto", () => {
  const SILENT = "<title>Perfetto</title>";
  const LISTENING = `<script>
    received = [];
    onmessage = ({ data, source, origin }) =>
      data === "PING" ? source.postMessage("PONG", origin) : received.push(data.perfetto);
  </script>`;

  /** Clicks the button, and gives the title of the trace that arrives. */
  async function handedOver(page: Page): Promise<string> {
    const [perfetto] = await Promise.all([
      page.waitForEvent("popup"),
      button(page, "Open in Perfetto").click(),
    ]);
    await perfetto.waitForFunction("globalThis.received?.length > 0");
    return perfetto.evaluate<string>("received[0].title");
  }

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
    await expect(page.getByRole("alert"), "the failure has been got round").toHaveCount(0);
  });

  test("takes the chosen rank alone", async ({ page }) => {
    await scope(page, "Rank").selectOption({ label: "Rank 1" });
    expect(await handedOver(page)).toBe("trace.1.pftrace");
  });

  test("takes a log alone, with the bytes that the command writes", async ({ page }) => {
    await button(page, "Start over").click();
    await analyse(page, [bionemoLog()]);
    expect(await handedOver(page)).toBe("trace.pftrace");
    const saved = await download(page, button(await exportAs(page, "Perfetto trace"), "Download"));
    const folder = test.info().outputPath("log");
    traceweld("analyze", bionemoLog(), "--format", "perfetto", "--export", folder);
    expect({ [saved.name]: digestOf(saved.bytes) }).toEqual(contentsOf(folder));
  });

  test("says why it asks first at 70 ranks, and does not ask for one of them", async ({ page }) => {
    await button(page, "Start over").click();
    await analyse(page, tinyJob(70));
    await button(page, "Open in Perfetto").click();
    await expect(page.getByRole("dialog")).toContainText("70 ranks are hard to take in");
    await page.keyboard.press("Escape");
    await scope(page, "Rank").selectOption({ label: "Rank 69" });
    expect(await handedOver(page)).toBe("trace.69.pftrace");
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
