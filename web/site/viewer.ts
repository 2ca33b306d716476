// The script of a report saved as HTML: the views, without the analysis.
import { defineElement } from "../element/trace-weld";
import { SLOT_ID } from "../session/saved-report";
import { applyAppearance } from "./parameters";

defineElement(null);
const json = document.getElementById(SLOT_ID)?.textContent;
for (const element of document.querySelectorAll("trace-weld")) {
  applyAppearance(element);
  if (json) void element.load([new File([json], "The saved report")]);
}
