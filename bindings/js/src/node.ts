// The entry for Node. It awaits nothing, so that `require` can load it too.

import { readFileSync } from "node:fs";
import { start } from "./wasm.js";

const code = readFileSync(new URL("./ttysieve.wasm", import.meta.url));
start(new WebAssembly.Instance(new WebAssembly.Module(code)).exports);

export * from "./index.js";
