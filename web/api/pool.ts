import type { Connection } from "./connection.ts";
import type { Bytes, Done, Sources, Task, TaskOutcome, Work } from "./protocol.ts";
import { buffersOf, readAhead } from "./read-ahead.ts";

/** WebAssembly memory never shrinks, so a worker that has grown past this is not kept. */
export const LARGEST_IDLE_HEAP = 128 * 2 ** 20;

const TASKS_AHEAD = 16;

export interface PoolLimits {
  workers: number;
  memoryBytes: number;
}

export interface TaskWatcher {
  onStart(): void;
  onRead(input: number, bytes: number): void;
}

interface Waiting {
  memoryBytes: number;
  prepare: () => unknown;
  admit: () => void;
}

/** Runs tasks in the order given, as many at once as cores and memory allow, and at least one. */
export class Pool {
  readonly #connect: () => Connection;
  readonly #limits: PoolLimits;
  readonly #idle: Connection[] = [];
  readonly #workers = new Set<Connection>();
  readonly #waiting: Waiting[] = [];
  #running = 0;
  #reservedBytes = 0;
  #closed = false;

  constructor(connect: () => Connection, limits: PoolLimits) {
    this.#connect = connect;
    this.#limits = limits;
  }

  /** Starts a worker before there is a task for it. */
  warmUp(): void {
    this.#idle.push(this.#newWorker());
  }

  /** Never rejects: a worker that dies costs only its task. */
  async run(task: Task, sources: Sources, watcher: TaskWatcher): Promise<TaskOutcome> {
    let prepared: Promise<Sources> | undefined;
    const prepare = () => (prepared ??= readAhead(sources));
    await new Promise<void>((admit) => {
      this.#waiting.push({ memoryBytes: task.memoryBytes, prepare, admit });
      this.#admitWaiting();
    });
    try {
      const ready = this.#closed ? sources : await prepare();
      return this.#closed ? { kind: "cancelled" } : await this.#runNow(task, ready, watcher);
    } finally {
      this.#running--;
      this.#reservedBytes -= task.memoryBytes;
      this.#admitWaiting();
    }
  }

  /** Ends every worker. Tasks that had not finished, and later ones, come back cancelled. */
  close(): void {
    this.#closed = true;
    for (const worker of this.#workers) worker.close();
  }

  async #runNow(task: Task, sources: Sources, watcher: TaskWatcher): Promise<TaskOutcome> {
    const work = { request: task.request, sources };
    try {
      watcher.onStart();
      const result = await this.#onWorker(watcher, async (worker) => {
        if (!task.isWorthSplitting || !this.#hasSpareCore()) {
          return worker.call("runTask", work, buffersOf(sources));
        }
        const [host] = await Promise.all([
          this.#readHost(work, watcher),
          worker.call("readDevice", work),
        ]);
        return worker.call("runTask", { ...work, host });
      });
      return { kind: "done", result };
    } catch (error) {
      if (this.#closed) return { kind: "cancelled" };
      const reason = error instanceof Error ? error.message : String(error);
      return { kind: "failed", outOfMemory: /out of memory|alloc/i.test(reason), reason };
    }
  }

  /** All tasks of a round are admitted or waiting before the first one starts. */
  #hasSpareCore(): boolean {
    return this.#waiting.length === 0 && this.#running < this.#limits.workers;
  }

  async #readHost(work: Work, watcher: TaskWatcher): Promise<Bytes> {
    this.#running++;
    try {
      return await this.#onWorker(watcher, (worker) => worker.call("readHost", work));
    } finally {
      this.#running--;
    }
  }

  async #onWorker(
    watcher: TaskWatcher,
    use: (worker: Connection) => Promise<Done>,
  ): Promise<Bytes> {
    const worker = this.#idle.pop() ?? this.#newWorker();
    worker.onRead = (input, bytes) => watcher.onRead(input, bytes);
    try {
      const { result, heapBytes } = await use(worker);
      if (heapBytes > LARGEST_IDLE_HEAP) worker.close();
      else this.#idle.push(worker);
      return result;
    } catch (error) {
      worker.close();
      throw error;
    }
  }

  #newWorker(): Connection {
    const worker = this.#connect();
    this.#workers.add(worker);
    return worker;
  }

  #admitWaiting(): void {
    for (let next = this.#waiting[0]; next && this.#hasRoomFor(next); next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#running++;
      this.#reservedBytes += next.memoryBytes;
      next.admit();
    }
    if (this.#closed) return;
    for (const { prepare } of this.#waiting.slice(0, TASKS_AHEAD)) prepare();
  }

  #hasRoomFor({ memoryBytes }: Waiting): boolean {
    const fits = this.#reservedBytes + memoryBytes <= this.#limits.memoryBytes;
    return this.#running === 0 || (this.#running < this.#limits.workers && fits);
  }
}
