import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathOf, RECORDING } from "./support.js";

test("with no terminal, the relay renders events and xterm.js answers on the PTY", () => {
  const script = String.raw`cat "$0"; stty -echo; printf '\033[5;7H\033[6n'
    IFS='[' read -rd R _ at; echo "the cursor is at $at"; printf '\033[6n'; read -rd R _; exit 3`;
  const args = [join(import.meta.dirname, "../examples/relay.js"), "bash", "-c", script];
  const options = { encoding: "utf8", timeout: 120_000 };
  const { stdout, status } = spawnSync(process.execPath, [...args, pathOf(RECORDING)], options);
  assert.match(stdout, /● Bash.*the cursor is at 5;7.*0 bytes were typed/s);
  assert.ok(!stdout.includes("\x1b[6n") && !stdout.includes('{"type"'));
  assert.equal(status, 3);
});
