// A worker's side of the protocol.
import type { Calls, Listing, Request, Response, Source, Sources } from "../protocol.ts";
import {
  messageOf,
  orThrow,
  startEngine,
  type Engine,
  type Reader,
  type ReadFailure,
} from "./engine.ts";

const LEAST_READ_NOTICE_INTERVAL_MS = 50;

/** What differs between a Web Worker and a Node thread. */
export interface WorkerScope<Bound extends Engine> {
  post(response: Response, transfer: ArrayBuffer[]): void;
  open(source: Source): Reader | ReadFailure;
  listPaths(engine: Bound, paths: string[]): Listing;
}

type Handlers = Omit<Calls, "start">;

function withReadNotices(reader: Reader, notify: (bytes: number) => void): Reader {
  let unnoticed = 0;
  let noticedAt = performance.now();
  const flush = (): void => {
    notify(unnoticed);
    unnoticed = 0;
    noticedAt = performance.now();
  };
  return {
    size: reader.size,
    read(offset, buffer) {
      const result = reader.read(offset, buffer);
      if (typeof result === "number") unnoticed += result;
      if (performance.now() - noticedAt >= LEAST_READ_NOTICE_INTERVAL_MS) flush();
      return result;
    },
    close() {
      flush();
      reader.close();
    },
  };
}

function handlersFor<Bound extends Engine>(engine: Bound, scope: WorkerScope<Bound>): Handlers {
  const coordinator = new engine.Coordinator();
  let sources: Sources = new Map();
  const runner = new engine.Runner((input) => {
    const source = sources.get(input);
    const reader = source ? scope.open(source) : { changed: false, reason: "it was not sent" };
    if ("reason" in reader) return reader;
    return withReadNotices(reader, (bytes) => scope.post({ kind: "read", input, bytes }, []));
  });

  return {
    listPaths: (paths) => scope.listPaths(engine, paths),
    addInputs({ files, unreadable }) {
      for (const { name, size, named } of files) coordinator.addInput(name, size, named);
      for (const { name, reason } of unreadable) coordinator.addUnreadable(name, reason);
    },
    setOptions: (options) => orThrow(coordinator.setOptions(options)),
    takeTasks: () => orThrow(coordinator.takeTasks()),
    endTask({ task, outcome }) {
      if (outcome.kind === "done") coordinator.complete(task, outcome.result);
      else if (outcome.kind === "cancelled") coordinator.cancel(task);
      else coordinator.fail(task, outcome.outOfMemory, outcome.reason);
    },
    report: () => orThrow(coordinator.report()),
    planExport: (choice) => orThrow(coordinator.planExport(choice)),
    csvArchive: () => orThrow(coordinator.csvArchive()),

    runTask(task) {
      sources = task.sources;
      return { result: orThrow(runner.run(task.request)), heapBytes: engine.HEAPU8.length };
    },
    openExport(work) {
      sources = work.sources;
      orThrow(runner.openExport(work.request));
    },
    nextExportPiece() {
      const bytes = orThrow(runner.nextExportPiece());
      return bytes ? { kind: "bytes", bytes } : { kind: "end", report: runner.exportReport() };
    },
  };
}

/** The byte arrays of a result, which are fresh copies and so can be moved. */
function buffersIn(value: unknown): ArrayBuffer[] {
  const parts: unknown[] = value instanceof Uint8Array ? [value] : Object.values(value ?? {});
  return parts.flatMap((part) => (part instanceof Uint8Array ? [part.buffer as ArrayBuffer] : []));
}

/** Returns the listener for the worker's messages, which it answers in order. */
export function serve<Bound extends Engine>(scope: WorkerScope<Bound>): (request: Request) => void {
  let ready: Promise<Handlers>;
  const answer = async ({ id, name, payload }: Request): Promise<void> => {
    try {
      if (name === "start") {
        ready = startEngine<Bound>(payload).then((engine) => handlersFor(engine, scope));
      }
      const handlers = await ready;
      const value = name === "start" ? undefined : handlers[name](payload as never);
      scope.post({ kind: "result", id, value }, buffersIn(value));
    } catch (error) {
      scope.post({ kind: "error", id, message: messageOf(error) }, []);
    }
  };
  return (request) => void answer(request);
}
