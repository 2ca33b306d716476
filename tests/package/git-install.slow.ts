import { test } from "node:test";
import { needsShared, ROOT } from "../node/support.ts";
import { checkInstallFrom } from "./installed.ts";

test("the committed tree installs from a git URL, which builds it", needsShared, () => {
  checkInstallFrom(`git+file://${ROOT}`);
});
