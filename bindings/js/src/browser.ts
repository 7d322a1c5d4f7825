// The entry for browsers and bundlers.

import { start } from "./wasm.js";

const response = await fetch(new URL("./ttysieve.wasm", import.meta.url));
// A development server answers with its front page for a file that it lacks.
if (!response.ok || response.headers.get("content-type")?.includes("html")) {
  throw new Error(
    `${response.url} is not ttysieve.wasm (status ${response.status}). Serve that file beside ` +
      'this module. With Vite, set optimizeDeps: { exclude: ["ttysieve"] }.',
  );
}
start((await WebAssembly.instantiate(await response.arrayBuffer())).instance.exports);

export * from "./index.js";
