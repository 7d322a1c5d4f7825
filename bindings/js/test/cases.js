// Runs the shared cases. It uses nothing of Node's, so that a browser can run it too.

import { Hub, Peek, QueryScanner, ReplyFilter, Unwrapper } from "ttysieve";

const CLASSES = {
  peek: Peek,
  replies: ReplyFilter,
  queries: QueryScanner,
  unwrap: Unwrapper,
  hub: Hub,
};
const PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const unhex = (word) => Uint8Array.from(word.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const hex = (bytes) => bytes.reduce((all, byte) => all + PAIRS[byte], "");

function same(actual, expected) {
  if ((actual || "-") !== expected) throw new Error(`got ${actual}, and expected ${expected}`);
}

function merge(pieces) {
  const items = [];
  for (const { kindNumber, kind, part, source, output } of pieces) {
    const last = items.at(-1);
    const isSameRun = part === "run" && last?.part === "run" && last.kindNumber === kindNumber;
    if (!isSameRun && last?.part !== "first") items.push({ source: "", output: "" });
    const item = items.at(-1);
    Object.assign(item, {
      kindNumber,
      kind,
      part: { middle: "first", last: "whole" }[part] ?? part,
    });
    item.source += hex(source);
    item.output += hex(output);
  }
  return items.map((it) => [it.kindNumber, it.kind, it.part, it.source || "-", it.output || "-"]);
}

function runCase([[, , kind], ...lines], chunksOf) {
  const [it, plain] = [new CLASSES[kind](), new CLASSES[kind]()];
  let [now, items] = [0, []];
  const verbs = {
    set(key, value) {
      const name = key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      for (const each of [it, plain]) each.set({ [name]: value });
    },
    note(bytes) {
      for (const chunk of chunksOf(bytes))
        for (const each of [it, plain]) each.noteOutput(chunk, 0);
    },
    input(bytes) {
      const chunks = chunksOf(bytes);
      const pieces = [
        ...chunks.flatMap((chunk) => it.pieces.next(chunk, 0)),
        ...it.pieces.finish(),
      ];
      const outputs = [...chunks.map((chunk) => plain.next(chunk, 0)), plain.finish()];
      items = merge(pieces);
      same(outputs.map(hex).join(""), pieces.map((piece) => hex(piece.output)).join(""));
    },
    item: (...words) => same(items.shift()?.join(" "), words.join(" ")),
    get(key, bytes) {
      const expected = JSON.parse(new TextDecoder().decode(unhex(bytes)));
      same(JSON.stringify(it[key]()), JSON.stringify(expected));
    },
    join: (id, access) => same(`${it.join({ readOnly: access === "read_only" }, now)}`, id),
    resize: (id, cols, rows) => it.resize(+id, { cols: +cols, rows: +rows }, now),
    size: (cols, rows) => same(`${it.size.cols} ${it.size.rows}`, `${cols} ${rows}`),
    output: (bytes) => chunksOf(bytes).map((chunk) => it.output(chunk, now)),
    type: (id, bytes) => chunksOf(bytes).map((chunk) => it.input(+id, chunk, now)),
    expect: (id, bytes) =>
      same(hex(+id ? it.takeForViewer(+id, now) : it.takeForProgram(now)), bytes),
    deadline(micros) {
      now = it.deadline;
      same(`${now * 1000}`, micros);
      it.expire(now);
    },
    leave: (id, bytes) => same(hex(it.leave(+id, now)), bytes),
  };
  for (const [verb, ...words] of lines) verbs[verb](...words);
  same(items.join(), "-");
  it.close();
  plain.close();
}

/** Runs each case in chunks of every size, and gives the names of the cases. */
export function runCases(file) {
  const cases = file.split(/^(?=case )/m).slice(1);
  return cases.map((text) => {
    const lines = text.match(/.+/g).map((line) => line.split(" "));
    const decoded = new Map();
    for (let size = 1, longest = 1; size <= longest; size++) {
      const chunksOf = (word) => {
        const bytes = decoded.get(word) ?? decoded.set(word, unhex(word)).get(word);
        longest = Math.max(longest, bytes.length);
        const length = Math.ceil(bytes.length / size);
        return Array.from({ length }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
      };
      try {
        runCase(lines, chunksOf);
      } catch (cause) {
        throw new Error(`${lines[0].join(" ")}, in chunks of ${size}: ${cause.message}`, { cause });
      }
    }
    return lines[0][1];
  });
}
