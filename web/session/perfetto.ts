// Hands a trace to a Perfetto window by postMessage. The bytes stay within the browser.

export const DEFAULT_PERFETTO = "https://ui.perfetto.dev";
const PING_INTERVAL_MS = 100;
const ANSWER_TIMEOUT_MS = 15_000;

/** A stretch of the exported trace, on its clock. */
export interface Focus {
  startUs: number;
  endUs: number;
}

/** A failure after which downloading the trace still helps. */
export class HandOverError extends Error {}

export class PerfettoWindow {
  readonly #window: Window;
  readonly #origin: string;
  readonly #focus: Focus | undefined;

  /** Must be called within a click, or the browser blocks the window. */
  constructor(address: string, focus?: Focus) {
    if (location.protocol === "file:") {
      throw new HandOverError("Perfetto takes no trace from a page that was opened as a file.");
    }
    const url = URL.canParse(address, document.baseURI) && new URL(address, document.baseURI);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new HandOverError(`Perfetto's address, ${address}, is not an http or https URL.`);
    }
    // Perfetto keeps these until the trace has loaded, however long that takes.
    if (focus)
      url.hash = `!/?visStart=${nanoseconds(focus.startUs)}&visEnd=${nanoseconds(focus.endUs)}`;
    const opened = window.open(url);
    if (!opened) throw new HandOverError("The browser blocked Perfetto's window.");
    this.#window = opened;
    this.#origin = url.origin;
    this.#focus = focus;
  }

  async show(buffer: ArrayBuffer, title: string, signal: AbortSignal): Promise<void> {
    await this.#answer(signal);
    const focus = this.#focus;
    this.#post({ perfetto: { buffer, title, keepApiOpen: Boolean(focus) } }, [buffer]);
    // Some releases ignore the range in the address.
    if (focus) {
      const [timeStart, timeEnd] = [focus.startUs / 1e6, focus.endUs / 1e6];
      this.#post({ perfetto: { timeStart, timeEnd, viewPercentage: 1 } });
    }
  }

  close(): void {
    this.#window.close();
  }

  #post(message: unknown, transfer: Transferable[] = []): void {
    this.#window.postMessage(message, this.#origin, transfer);
  }

  /** Messages are lost until Perfetto has started, so it is asked until it answers. */
  async #answer(signal: AbortSignal): Promise<void> {
    let answered = false;
    const listen = ({ source, origin, data }: MessageEvent) => {
      answered ||= source === this.#window && origin === this.#origin && data === "PONG";
    };
    addEventListener("message", listen);
    try {
      const deadline = performance.now() + ANSWER_TIMEOUT_MS;
      while (!answered) {
        signal.throwIfAborted();
        if (this.#window.closed) {
          throw new HandOverError("Perfetto's window was closed, or this page may not reach it.");
        }
        if (performance.now() > deadline) {
          throw new HandOverError(`Perfetto at ${this.#origin} did not answer.`);
        }
        this.#post("PING");
        await new Promise((resolve) => setTimeout(resolve, PING_INTERVAL_MS));
      }
    } finally {
      removeEventListener("message", listen);
    }
  }
}

function nanoseconds(microseconds: number): bigint {
  return BigInt(Math.round(microseconds * 1000));
}
