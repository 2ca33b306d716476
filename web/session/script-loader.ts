// Loads a part from beside the element's own <script>.

// A module script has no currentScript, so that one is found by its name.
const ownScript =
  document.currentScript ?? document.querySelector('script[src*="traceweld-element.js"]');

export function loadScript(name: "engine" | "viewer" | "sample"): Promise<unknown> {
  const base = (ownScript instanceof HTMLScriptElement && ownScript.src) || document.baseURI;
  const script = document.createElement("script");
  script.src = new URL(`traceweld-${name}.js`, base).href;
  script.nonce = ownScript?.nonce ?? "";
  return new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => {
      reject(
        new Error(
          `${script.src} could not be loaded. It must lie beside traceweld-element.js, and this ` +
            "page's Content-Security-Policy must allow it.",
        ),
      );
    };
    document.head.append(script);
  }).finally(() => script.remove());
}
