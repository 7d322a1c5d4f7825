import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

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

const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
export const skip =
  !process.env.CI && !existsSync(executablePath) && `${executablePath} is missing`;

/** Starts a Chromium that reaches only this machine, for as long as the test runs. */
export async function launch(t) {
  const args = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  return browser;
}
