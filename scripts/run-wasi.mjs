// Runs a WASI program, such as a test binary, with this process's files and variables.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

/** @type {string[]} */
const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens: { "/": "/" } });
const program = new WebAssembly.Module(readFileSync(args[0]));

/**
 * The standard library names these, and Debian's C library for WASI lacks them.
 * @returns {never}
 */
function noThreads() {
  throw new Error("a WASI program has no threads");
}

const env = { pthread_detach: noThreads, pthread_join: noThreads };
const imports = { env, wasi_snapshot_preview1: wasi.wasiImport };
process.exitCode = wasi.start(new WebAssembly.Instance(program, imports));
