// The entry of a Web Worker. It is bundled as one classic script.
import type { Request } from "../protocol.ts";
import { bytesReader } from "../worker/bytes-reader.ts";
import { serve } from "../worker/serve.ts";
import { BlobReader } from "./blob-reader.ts";
import { suspension, waitFor } from "./suspension.ts";

const listen = serve({
  post: (response, transfer) => postMessage(response, { transfer }),
  open(source) {
    if (source.kind === "blob") return new BlobReader(source.blob, suspension && waitFor);
    return source.kind === "bytes"
      ? bytesReader(source.bytes)
      : { changed: false, reason: "no Blob" };
  },
  suspension,
  listPaths() {
    throw new Error("A browser cannot open a path: give a File, or { name, data }.");
  },
});

addEventListener("message", (event: MessageEvent<Request>) => listen(event.data));
