import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const checkout = process.env.TTYSIEVE_CHECKOUT ?? join(import.meta.dirname, "../../..");

export const pathOf = (name) => join(checkout, name);
export const read = (name) => readFileSync(pathOf(name));
export const text = (bytes) => Buffer.from(bytes).toString();
export const RECORDING = "fixtures/claude/2.1.358/tools.jsonl";

/** Runs a module in a new Node, where it can import the package, and gives what it prints. */
export function run(source, ...flags) {
  const options = { input: source, cwd: import.meta.dirname, encoding: "utf8" };
  return execFileSync(process.execPath, ["--input-type=module", ...flags], options);
}
