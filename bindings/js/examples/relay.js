// Usage: node relay.js COMMAND [ARGUMENT]...
// Runs a command on a PTY and renders its agent events. A headless xterm.js answers its
// queries, so it works with no one watching. At the end it says how much a person typed.

import { once } from "node:events";
import xterm from "@xterm/headless";
import { spawn } from "node-pty";
import { Peek, QueryScanner, ReplyFilter } from "ttysieve";
import { toNodeStream } from "ttysieve/node";

const { stdin, stdout } = process;
const [command, ...args] = process.argv.slice(2);
if (command === undefined) {
  console.error("usage: node relay.js COMMAND [ARGUMENT]...");
  process.exit(2);
}
const size = { cols: stdout.columns || 80, rows: stdout.rows || 24 };
const pty = spawn(command, args, { ...size, name: "xterm-256color", encoding: null });
const terminal = new xterm.Terminal(size);

// xterm.js is shown everything. The person's terminal is shown no query, so it gives no answer.
const rendered = toNodeStream(new Peek({ color: stdout.isTTY }));
const shown = rendered.pipe(toNodeStream(new QueryScanner()));
shown.pipe(stdout);
rendered.on("data", (/** @type {Buffer} */ chunk) => terminal.write(chunk));
rendered.on("drain", () => pty.resume());
pty.onData((chunk) => rendered.write(chunk) || pty.pause());
terminal.onData((answer) => pty.write(answer));
stdout.on("resize", () => {
  pty.resize(stdout.columns, stdout.rows);
  terminal.resize(stdout.columns, stdout.rows);
});

// Reports that no query asks for, such as a change of focus, pass and are not counted.
let typed = 0;
const input = toNodeStream(new ReplyFilter({ forwardReplies: true }).pieces);
if (stdin.isTTY) stdin.setRawMode(true);
stdin.pipe(input).on("data", (/** @type {import("ttysieve").Piece} */ piece) => {
  if (piece.fromPerson) typed += piece.source.length;
  pty.write(Buffer.from(piece.output));
});

pty.onExit(async ({ exitCode, signal }) => {
  rendered.end();
  await once(shown, "end");
  stdout.write(`\r\n${typed} bytes were typed\r\n`, () => {
    process.exit(signal ? 128 + signal : exitCode);
  });
});
