// What the site, and the page as one file, run before the viewer's script: the analysis.
import { engine } from "../session/engine";

globalThis.traceweldEngine = engine;
// Loaded at once, so that the page goes on working offline. A failure is shown on first use.
engine.preload().catch(() => undefined);
