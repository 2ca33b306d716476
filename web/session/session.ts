// One element's analysis: what is loaded, what is being read, and the report to show.
import type { Report } from "../api/report";
import type { Job, JobOptions, Progress, WorkOptions } from "../api/types";
import type { Engine } from "./engine";
import type { Notices } from "./notices";
import { Observable } from "./observable";
import { findReportJson, parseReport, type SavedReport } from "./saved-report";
import { fromFiles, fromSample, type PickedFile, type Source } from "./sources";

export type Activity =
  { stage: "gathering"; bytes: number } | { stage: "analysing"; progress: Progress | null };

export interface SessionState {
  /** The last finished report, and its text. */
  result: SavedReport | null;
  /** The ranks finished so far, while files are being read. */
  partial: Report | null;
  origin: "files" | "sample" | "saved";
  /** Null for a saved report, whose traces are not at hand. */
  job: Job | null;
  options: JobOptions;
  activity: Activity | null;
}

const EMPTY: SessionState = {
  result: null,
  partial: null,
  origin: "files",
  job: null,
  options: {},
  activity: null,
};

export class Session extends Observable<SessionState> {
  readonly #engine: Engine | null;
  readonly #notices: Notices;
  readonly #onReport: (report: Report) => void;
  #controller = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #pastes = 0;

  /** Without an engine, as in a saved HTML file, it can only show saved reports. */
  constructor(engine: Engine | null, notices: Notices, onReport: (report: Report) => void) {
    super(EMPTY);
    this.#engine = engine;
    this.#notices = notices;
    this.#onReport = onReport;
  }

  get canAnalyse(): boolean {
    return this.#engine !== null;
  }

  /** Starts over with these files. Never rejects: a failure is shown as a notice. */
  load(source: Source): Promise<void> {
    this.reset();
    return this.add(source);
  }

  /** Adds to the user's own files. The sample or a saved report gives way to them. */
  add(source: Source): Promise<void> {
    return this.#enqueue((signal) => this.#open(source, signal)).catch((error: unknown) =>
      this.#notices.showError(error),
    );
  }

  addText(text: string): Promise<void> {
    return this.add(fromFiles([new File([text], `pasted-${++this.#pastes}.log`)]));
  }

  /** Rejects with a message for the user if the options are refused. */
  changeOptions(change: JobOptions): Promise<void> {
    return this.#enqueue(async (signal) => {
      const { job } = this.state;
      if (!job) return;
      const options = { ...this.state.options, ...change };
      this.update({ activity: { stage: "analysing", progress: null } });
      try {
        await job.setOptions(options, this.#watch(signal));
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      if (job !== this.state.job) return;
      this.update({ options });
      this.#show(job);
    });
  }

  cancel(): void {
    this.#stop();
    // A job has yet to give its finished ranks. Without one there is nothing to wait for.
    if (!this.state.job) this.update({ activity: null });
    this.#notices.show({ severity: "note", text: "Cancelled." });
  }

  reset(): void {
    this.#stop();
    this.#notices.clear();
    this.#replace({});
  }

  #stop(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  #replace(state: Partial<SessionState>): void {
    this.state.job?.close();
    this.update({ ...EMPTY, ...state });
  }

  /** Runs one piece of work after another, and announces the report when the last is done. */
  #enqueue(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#controller;
    const before = this.state.result;
    this.#waiting++;
    const done = this.#queue.then(async () => {
      try {
        if (!signal.aborted) await work(signal);
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        this.update({ activity: null, partial: null });
        const { result } = this.state;
        const isLast = --this.#waiting === 0;
        if (isLast && !signal.aborted && result && result !== before) this.#onReport(result.report);
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #open(source: Source, signal: AbortSignal): Promise<void> {
    this.#notices.clear();
    this.update({ activity: { stage: "gathering", bytes: 0 } });
    const files = await source({
      signal,
      onProblem: (text) => this.#notices.show({ severity: "error", text }),
      onBytes: (bytes) => this.update({ activity: { stage: "gathering", bytes } }),
    });
    const [first] = files;
    if (!first) return;
    const saved = await savedReportIn(first, files);
    signal.throwIfAborted();
    if (!saved) return this.#analyse(files, source === fromSample ? "sample" : "files", signal);
    this.#replace({ result: saved, origin: "saved" });
    if (files.length > 1) {
      const text = `One saved report is shown at a time. This is ${first.name}.`;
      this.#notices.show({ severity: "note", text });
    }
  }

  async #analyse(files: PickedFile[], origin: "files" | "sample", signal: AbortSignal) {
    if (!this.#engine) {
      throw new Error("This saved page only shows reports. Open TraceWeld to analyse other files.");
    }
    const activity: Activity = { stage: "analysing", progress: null };
    this.update({ activity });
    let job = this.state.origin === "files" && origin === "files" ? this.state.job : null;
    if (!job) {
      job = await this.#engine.createJob();
      if (signal.aborted) return job.close();
      this.#replace({ job, origin, activity });
    }
    try {
      await job.add(files, this.#watch(signal));
    } finally {
      // After a cancel the finished ranks are kept. With none, the page is empty again.
      if (job === this.state.job) {
        const isEmpty = job.report.runs.length === 0 && !this.state.result;
        if (isEmpty && (signal.aborted || job.report.warnings.length === 0)) this.#replace({});
        else this.#show(job);
      }
    }
  }

  #watch(signal: AbortSignal): WorkOptions {
    return {
      signal,
      onProgress: (progress) => {
        if (!signal.aborted) this.update({ activity: { stage: "analysing", progress } });
      },
      onPartialReport: (partial) => {
        if (!signal.aborted && !this.state.result) this.update({ partial });
      },
    };
  }

  #show(job: Job): void {
    this.update({ result: { report: job.report, json: job.reportJson }, partial: null });
  }
}

/** The first file's report, if all the files are saved reports. Among traces, one is a stranger. */
async function savedReportIn(first: PickedFile, files: PickedFile[]): Promise<SavedReport | null> {
  let firstJson: string | null = null;
  for (const file of files) {
    // The analysis reports a file that cannot be read.
    const json = await findReportJson(file).catch(() => null);
    if (json === null) return null;
    firstJson ??= json;
  }
  return firstJson === null ? null : parseReport(first.name, firstJson);
}
