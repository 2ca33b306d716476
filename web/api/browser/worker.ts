// The entry of a Web Worker. It is bundled as one classic script.
import type { Request } from "../protocol.ts";
import { serve } from "../worker/serve.ts";
import { BlobReader } from "./blob-reader.ts";
import { suspension, waitFor } from "./suspension.ts";

const listen = serve({
  post: (response, transfer) => postMessage(response, { transfer }),
  open: (source) =>
    source.kind === "blob"
      ? new BlobReader(source.blob, suspension && waitFor)
      : { changed: false, reason: "no Blob" },
  suspension,
  listPaths() {
    throw new Error("A browser cannot open a path: give a File, or { name, data }.");
  },
});

addEventListener("message", (event: MessageEvent<Request>) => listen(event.data));
