import { expect, scratchFile, shared, test } from "./support/fixtures.ts";
import { megatron } from "./support/jobs.ts";
import { analyse, button, reportAfter, rows, show } from "./support/page.ts";
import { filesIn } from "./support/paths.ts";

test.beforeEach(({ page, site }) => page.goto(site.origin));

test("the user's own log format gives saves, and a failure rate gives advice", async ({ page }) => {
  const log = [100, 200, 300].map((step) => `froze the model at ${step} for 50 sec\n`).join("");
  await analyse(page, [scratchFile("own.log", log)]);
  const view = await show(page, "Checkpoints");
  await view.getByLabel("Log patterns").fill("froze the model at {nonsense}");
  await button(view, "Apply").click();
  await expect(view.getByRole("alert")).toContainText("nonsense");

  await view.getByLabel("Log patterns").fill("froze the model at {iteration} for {seconds} sec");
  await button(view, "Apply").click();
  await expect(rows(view, "Saves and loads")).toHaveText([/10050\ss.*own\.log:1/, /200/, /300/]);

  await view.getByLabel("Mean time between failures").fill("100");
  await view.getByLabel("Mean time between failures").press("Enter");
  // Young gives sqrt(2 * 50 s * 100 h) = 100 min, and Daly's terms take half a minute off.
  await expect(view).toContainText(/Best interval99\.\d\smin/);
});

test("another iteration can be chosen", async ({ page }) => {
  await analyse(page, filesIn(shared("traces/pairs/linear-40-iterations")));
  const view = await show(page, "Files");
  await expect(view).toContainText("40 times");
  await view.getByLabel("Iteration, for every rank").fill("17");
  await button(view, "Link this iteration").click();
  await expect(view).toContainText("Iteration 17, counting from 0, was linked");
});

test("the pairing can be corrected, and the correction undone", async ({ page }) => {
  await analyse(page, megatron().files);
  const view = await show(page, "Files");
  await button(view, "Change").first().click();
  await page.getByRole("dialog").getByLabel("Kineto trace").selectOption("");
  const split = await reportAfter(page, () => button(page, "Pair these files").click());
  expect(split.ranks.map(({ link }) => link.method).sort()).toEqual([
    "device_only",
    "host_only",
    "record_function_id",
  ]);
  await expect(rows(view, "Pairs")).toHaveCount(3);
  await button(view, "Undo my pairing").click();
  await expect(rows(view, "Pairs")).toHaveCount(2);
});

test("kernels can be named as communication, and clock correction turned off", async ({ page }) => {
  const before = await analyse(page, filesIn(shared("traces/pairs/dlrm-8rank-v100")));
  expect(before.ranks.some(({ clock }) => clock?.applied)).toBe(true);
  const view = await show(page, "Collectives");
  await view.getByLabel("Correct the ranks’ clocks").uncheck();
  await view.getByLabel("More kernel names").fill("sgemm");
  const after = await reportAfter(page, () => button(view, "Apply").click());
  expect(after.ranks.some(({ clock }) => clock?.applied)).toBe(false);
  expect(after.ranks[0].device_time?.compute_us).toBeLessThan(
    before.ranks[0].device_time?.compute_us ?? 0,
  );
});
