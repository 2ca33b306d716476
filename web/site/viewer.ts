// The views of a whole page. A report saved as HTML has this script alone, and so no analysis.
import { defineElement } from "../element/trace-weld";
import type { Engine } from "../session/engine";
import { SLOT_ID } from "../session/saved-report";
import { applyAppearance, applySrc } from "./parameters";

declare global {
  var traceweldEngine: Engine | undefined;
}

defineElement(globalThis.traceweldEngine ?? null);
const json = document.getElementById(SLOT_ID)?.textContent;
for (const element of document.querySelectorAll("trace-weld")) {
  applyAppearance(element);
  if (json) void element.load([new File([json], "The saved report")]);
  else applySrc(element);
}
