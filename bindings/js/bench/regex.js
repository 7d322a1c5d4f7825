// Times the query scanner and the reply filter beside regexes that strip the same bytes,
// in 4 KiB chunks. It needs the `ttysieve` command, on the PATH or named by TTYSIEVE.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { QueryScanner, ReplyFilter } from "ttysieve";

const CHUNK_LEN = 4096;
const INPUT_LEN = 512 * 1024;
const ROUNDS = 150;
const TARGET = 3;

/** @type {(forms: Record<string, string>) => string} */
const sequences = ({ csi, osc, dcs, apc, other }) =>
  String.raw`\x1b(?:\[(?:${csi})|(?:\](?:${osc})|P(?:${dcs})|_(?:${apc}))(?:\x07|\x1b\\)|${other})`;

// Both are looser than the catalogue, which makes them quicker.
const QUERIES = sequences({
  csi: String.raw`[?>=]?[\d;]*(?:[cnx]|\$[puw]|#[SR|]|\*y|&u|"v|,[uw]|\+x|'\|)|>\d*q|\?\d*[umg]|\?[\d;]+S|(?:1[1345689]|2[01])(?:;[\d;]*)?t`,
  osc: String.raw`[\d;a-z_=]+[;=]\?[ -~]*|1337;(?:Report|Capab)[ -~]*`,
  dcs: "[$+][qQ][ -~]*",
  apc: "G[ -~]*a=q[ -~]*",
  other: "Z",
});
const BODY = String.raw`[^\0-\x1f]*`;
const REPLIES = sequences({
  csi: String.raw`[IOm]|[?>=][\d;:-]*(?:[RcnmfSxu]|\$y|#Q| q)|\d[\d;:-]*(?:[RntmxW]|\+y|#[SQ]|\*\{|"w|,v)|\d*;\d+\$y|[01](?:;[\d;]+)?&w`,
  osc: String.raw`[\dlL]${BODY}`,
  dcs: String.raw`[\d!>$+"@]${BODY}`,
  apc: `[G2]${BODY}`,
  other: "/[KZ]",
});
const COMMON = String.raw`\x1b\[(?:\d+;\d+R|\?[\d;]*c)`;

/** @type {(part: Buffer) => Buffer} */
const filled = (part) => Buffer.concat(Array(Math.ceil(INPUT_LEN / part.length)).fill(part));

/** @type {(kind: string) => Buffer} */
const generated = (kind) =>
  execFileSync(process.env.TTYSIEVE ?? "ttysieve", ["generate", kind, "--size", `${INPUT_LEN}`]);

/**
 * Prints one row. The regex is given no carry, so it misses what a chunk's end cuts.
 * @type {(name: string, input: Buffer, filter: QueryScanner | ReplyFilter, pattern: string) => void}
 */
function row(name, input, filter, pattern) {
  const regex = new RegExp(pattern, "g");
  /** @type {(chunk: Buffer) => Buffer} */
  const strip = (chunk) => {
    const kept = chunk.toString("latin1").replace(regex, "");
    return kept.length === chunk.length ? chunk : Buffer.from(kept, "latin1");
  };
  const ours = Buffer.concat([filter.next(input), filter.finish()]);
  const theirs = strip(input);
  const differs = ours.findIndex((byte, at) => byte !== theirs[at]);
  const near = JSON.stringify(ours.toString("latin1", differs - 20, differs + 20));
  assert.ok(ours.equals(theirs), `on ${name}, the regex strips other bytes near ${near}`);

  const length = Math.ceil(input.length / CHUNK_LEN);
  const chunks = Array.from({ length }, (_, at) =>
    input.subarray(at * CHUNK_LEN, (at + 1) * CHUNK_LEN),
  );
  const strings = chunks.map((chunk) => chunk.toString("latin1"));
  const jobs = [
    () => chunks.map((chunk) => filter.next(chunk).length),
    () => chunks.map((chunk) => strip(chunk).length),
    () => strings.map((string) => string.replace(regex, "").length),
  ];
  const best = jobs.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, job] of jobs.entries()) {
      const start = performance.now();
      job();
      best[at] = Math.min(best[at], performance.now() - start);
    }
  }
  const [speed, ...peers] = best.map((ms) => input.length / ms / 1000);
  const cells = peers.map((peer) => {
    const verdict = speed / peer < TARGET ? ", a miss" : "";
    return `${peer.toFixed(0)}: ${(speed / peer).toFixed(1)}×${verdict}`;
  });
  console.log(`| ${[name, speed.toFixed(0), ...cells].join(" | ")} |`);
}

console.log("| Input | ttysieve, MB/s | Regex on bytes | Regex on ready-made strings |");
console.log("|---|---|---|---|");
const recordings = new URL("../../../fixtures/output/", import.meta.url);
for (const name of readdirSync(recordings).filter((name) => name.endsWith(".bin"))) {
  const recording = readFileSync(new URL(name, recordings));
  row(`queries in ${name}`, filled(recording), new QueryScanner(), QUERIES);
}

// A regex takes every cursor report for a reply, so the filter does too.
const filter = new ReplyFilter({ cursorReport: "reply" });
row("every kind of reply", generated("replies"), filter, REPLIES);
row("keys", generated("keys"), filter, REPLIES);
const common = generated("replies").toString("latin1").match(new RegExp(COMMON, "g"))?.join("");
row("cursor and DA1 replies", filled(Buffer.from(common ?? "")), filter, COMMON);
