// Races the screen against @xterm/headless on recorded programs, in their recorded reads.
// Both keep 1,000 rows of scrollback. Run it with `node --expose-gc`.

import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import xterm from "@xterm/headless";
import { Screen } from "ttysieve";

const FOLDER = new URL("../../../fixtures/recordings/", import.meta.url);
const ROUNDS = 9;
const SESSIONS = 40;

/** @typedef {{ name: string, cols: number, rows: number, chunks: Buffer[] }} Recording */

/** @type {(line: string) => Recording} */
function load(line) {
  const { name, cols, rows, reads } = JSON.parse(line);
  const [bytes, lens] = [`${name}.bin.gz`, reads].map((file) =>
    gunzipSync(readFileSync(new URL(file, FOLDER))),
  );
  let end = 0;
  const chunks = `${lens}`
    .trim()
    .split("\n")
    .map((len) => {
      end += Number(len);
      return bytes.subarray(end - Number(len), end);
    });
  return { name, cols, rows, chunks };
}

/** @type {(recording: Recording) => Promise<Screen>} */
async function ours({ cols, rows, chunks }) {
  const screen = new Screen({ cols, rows, scrollback: 1000 });
  for (const chunk of chunks) screen.feed(chunk);
  return screen;
}

/** @type {(recording: Recording) => Promise<xterm.Terminal>} */
async function theirs({ cols, rows, chunks }) {
  const terminal = new xterm.Terminal({ cols, rows, scrollback: 1000, logLevel: "off" });
  for (const chunk of chunks) terminal.write(chunk);
  await new Promise((done) => terminal.write("", () => done(undefined)));
  return terminal;
}

/** Processor time, which leaves out xterm.js's waits on timers. @type {(play: () => Promise<unknown>) => Promise<number>} */
async function micros(play) {
  const start = process.cpuUsage();
  const played = await play();
  const { user, system } = process.cpuUsage(start);
  if (played instanceof Screen) played.close();
  return user + system;
}

/** `external` includes the WebAssembly memory. @type {(play: () => Promise<unknown>) => Promise<string>} */
async function sessionSize(play) {
  const used = () => {
    globalThis.gc?.();
    globalThis.gc?.();
    return process.memoryUsage().heapUsed + process.memoryUsage().external;
  };
  const [before, sessions] = [used(), /** @type {unknown[]} */ ([])];
  while (sessions.length < SESSIONS) sessions.push(await play());
  return `${((used() - before) / sessions.length / 1024).toFixed(0)} KiB`;
}

const recordings = readFileSync(new URL("index.jsonl", FOLDER), "utf8")
  .trim()
  .split("\n")
  .map(load);
// This goes first, since WebAssembly would reuse what the races free.
const log = /** @type {Recording} */ (recordings.find(({ name }) => name === "shell-log"));
const sizes = [await sessionSize(() => ours(log)), await sessionSize(() => theirs(log))];

console.log("| Recording | ttysieve, MB/s | @xterm/headless | Ratio |\n|---|--:|--:|--:|");
let logSum = 0;
for (const recording of recordings) {
  let [mine, peer] = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    mine = Math.min(mine, await micros(() => ours(recording)));
    peer = Math.min(peer, await micros(() => theirs(recording)));
  }
  const len = Buffer.concat(recording.chunks).length;
  const speeds = [mine, peer].map((time) => (len / time).toFixed(0));
  console.log(`| ${[recording.name, ...speeds].join(" | ")} | ${(peer / mine).toFixed(1)}× |`);
  logSum += Math.log(peer / mine);
}
const wasmLen = statSync(new URL(import.meta.resolve("ttysieve/ttysieve.wasm"))).size;
console.log(
  `Geometric mean: ${Math.exp(logSum / recordings.length).toFixed(1)}×. The target is 5×.`,
);
console.log(`A session of shell-log takes ${sizes[0]}, and ${sizes[1]} in @xterm/headless.`);
console.log(`The .wasm has ${(wasmLen / 1024).toFixed(0)} KiB.`);
