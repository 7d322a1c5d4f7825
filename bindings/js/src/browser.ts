// The entry for browsers and bundlers.

import { start } from "./wasm.js";

const response = await fetch(new URL("./ttysieve.wasm", import.meta.url));
if (!response.ok) throw new Error(`cannot load ${response.url}: status ${response.status}`);
start((await WebAssembly.instantiate(await response.arrayBuffer())).instance.exports);

export * from "./index.js";
