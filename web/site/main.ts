// The site's script, and that of the page as one file.
import "../element/index";
import { engine } from "../session/engine";
import { loadPart } from "../session/parts";
import { applyAppearance, applySrc } from "./parameters";

for (const element of document.querySelectorAll("trace-weld")) {
  applyAppearance(element);
  applySrc(element);
}

// Loaded at once, so that the page goes on working offline. A failure is shown on first use.
void Promise.allSettled([engine.preload(), loadPart("viewer")]);
