import { chromium, defineConfig } from "@playwright/test";
import { findProgram, ROOT } from "./support/paths.ts";

export default defineConfig({
  testDir: ".",
  outputDir: `${ROOT}/build/browser-tests`,
  forbidOnly: true,
  // One test keeps two cores busy. The limits are for a loaded machine, not for speed.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 900 },
    launchOptions: {
      executablePath:
        process.env.CHROMIUM_PATH ||
        (findProgram("chromium", "chromium-browser") ?? chromium.executablePath()),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
