// Defines <trace-weld>. This is the entry of the element's script and of "traceweld/element".
import type { Report } from "../api/report";
import type { NamedData } from "../api/types";
import { engine } from "../session/engine";
import { defineElement } from "./trace-weld";

export interface TraceWeldElement extends HTMLElement {
  /** The last finished report. */
  readonly report: Report | null;
  /** Replaces what is shown by traces, logs or a saved report. Failures are shown, not thrown. */
  load(files: Iterable<File | NamedData>): Promise<Report | null>;
  /** Adds to the files that are loaded, as dropping them would. */
  add(files: Iterable<File | NamedData>): Promise<Report | null>;
}

declare global {
  interface HTMLElementTagNameMap {
    "trace-weld": TraceWeldElement;
  }
  interface GlobalEventHandlersEventMap {
    "traceweld-report": CustomEvent<Report>;
  }
}

defineElement(engine);
