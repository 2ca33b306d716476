// Writes a file of the origin's private file system. Only a worker may write to one directly; the
// page's own way leads through the browser's process, and takes three times as long.
import type { Bytes } from "../api/protocol";

/** So that the worker need not wait for the next one. */
const PIECES_AHEAD = 8;

/** The file, then its pieces, then null. Each is answered with whether all went well. */
type Message = FileSystemFileHandle | Bytes | null;

/** As opposed to a failure of what was being written. */
export class WriteError extends Error {}

interface AccessHandle {
  write(bytes: Bytes): number;
  close(): void;
}

/** Its source is the worker's script, so it can use nothing else of this file. */
function serveWrites(): void {
  let file: AccessHandle;
  const take = async (message: Message): Promise<void> => {
    if (message === null) return file.close();
    if (!(message instanceof Uint8Array)) {
      const handle = message as unknown as { createSyncAccessHandle(): Promise<AccessHandle> };
      file = await handle.createSyncAccessHandle();
    } else if (file.write(message) !== message.length) {
      throw new Error("The disk is full.");
    }
  };
  addEventListener("message", (event: MessageEvent<Message>) => {
    take(event.data).then(
      () => postMessage(true),
      () => {
        // An open file could not be removed.
        (file as AccessHandle | undefined)?.close();
        postMessage(false);
      },
    );
  });
}

let scriptUrl: string | undefined;

/** Takes the pieces' buffers. */
export async function writeFile(
  handle: FileSystemFileHandle,
  pieces: ReadableStream<Bytes>,
): Promise<void> {
  scriptUrl ??= URL.createObjectURL(
    new Blob([`(${serveWrites.toString()})()`], { type: "text/javascript" }),
  );
  const worker = new Worker(scriptUrl);
  const answers = new ReadableStream<boolean>({
    start(controller) {
      worker.onmessage = (event: MessageEvent<boolean>) => controller.enqueue(event.data);
      worker.onerror = () => controller.error(new WriteError());
    },
  }).getReader();
  let unanswered = 0;
  const send = async (message: Message, mostUnanswered = 0): Promise<void> => {
    worker.postMessage(message, message instanceof Uint8Array ? [message.buffer] : []);
    for (unanswered++; unanswered > mostUnanswered; unanswered--) {
      if (!(await answers.read()).value) throw new WriteError();
    }
  };
  const close = () => send(null);
  try {
    await pieces.pipeTo(
      new WritableStream({
        start: () => send(handle),
        write: (piece) => send(piece, PIECES_AHEAD),
        close,
        abort: close,
      }),
    );
  } finally {
    worker.terminate();
  }
}
