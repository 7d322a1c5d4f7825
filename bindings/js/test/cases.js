// Runs the shared cases. It uses nothing of Node's, so that a browser can run it too.

import { Hub, Keys, Peek, QueryScanner, ReplyFilter, Screen, Unwrapper } from "ttysieve";

const CLASSES = {
  peek: Peek,
  replies: ReplyFilter,
  queries: QueryScanner,
  unwrap: Unwrapper,
  keys: Keys,
  screen: Screen,
  hub: Hub,
};
const PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const unhex = (word) => Uint8Array.from(word.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const hex = (bytes) => bytes.reduce((all, byte) => all + PAIRS[byte], "");

const ATTRIBUTES = [
  "bold",
  "dim",
  "italic",
  "blinking",
  "inverse",
  "hidden",
  "struck",
  "overlined",
];
const word = (text) => hex(new TextEncoder().encode(text ?? "")) || "-";
const camel = (key) => key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
const place = (it) => it && [it.row, it.col, word(it.text), word(it.line)].join();
const search = (flags, pattern) => [
  new TextDecoder().decode(unhex(pattern)),
  { regex: flags === "1", loose: flags === "2" },
];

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
  const settings = {};
  for (const [, key, ...value] of lines.filter(([verb]) => verb === "set")) {
    const name = camel(key);
    settings[name] = [...(settings[name] ?? []), value.join(" ")];
  }
  const [it, plain] = [new CLASSES[kind](settings), new CLASSES[kind](settings)];
  const view = it.screen ?? it;
  let [now, items, pieces] = [0, [], []];
  const verbs = {
    set() {},
    note(bytes) {
      for (const chunk of chunksOf(bytes))
        for (const each of [it, plain]) each.noteOutput(chunk, 0);
    },
    input(bytes) {
      const chunks = chunksOf(bytes);
      pieces = [...chunks.flatMap((chunk) => it.pieces.next(chunk, 0)), ...it.pieces.finish()];
      const outputs = [...chunks.map((chunk) => plain.next(chunk, 0)), plain.finish()];
      items = merge(pieces);
      same(outputs.map(hex).join(""), pieces.map((piece) => hex(piece.output)).join(""));
    },
    item: (...words) => same(items.shift()?.join(" "), words.join(" ")),
    get(key, bytes) {
      const value = key === "title" ? view.title : view[camel(key)]();
      if (key === "summary" || key === "snapshot") {
        const expected = JSON.parse(new TextDecoder().decode(unhex(bytes)));
        same(JSON.stringify(value), JSON.stringify(expected));
      } else if (Array.isArray(value)) same(word([...value, ""].join("\n")), bytes);
      else same(key === "title" ? word(value) : hex(value), bytes);
    },
    presses(list) {
      const names = pieces.map((piece) =>
        piece.isRelease ? `${piece.key}^` : (piece.key ?? piece.chord),
      );
      same([...names.filter((name) => name !== undefined), ""].join(), list);
    },
    paint: (bytes) => chunksOf(bytes).map((chunk) => it.feed(chunk)),
    fit: (cols, rows) => it.resize({ cols: +cols, rows: +rows }),
    state(list) {
      const { size, cursor, isAlternate } = view;
      const state = [size.cols, size.rows, cursor.col, cursor.row, cursor.visible, isAlternate];
      same([...state, view.hasMode(2004), view.keyboardFlags].map(Number).join(), list);
    },
    cell(row, index, list) {
      const c = view.cells(+row)[index];
      const bits = ATTRIBUTES.reduce((bits, name, at) => bits | (c[name] << at), 0);
      const colors = [c.foreground, c.background, c.underlineColor].map((color) => color ?? "-");
      const rest = [bits, c.underline ?? "none", c.zone, word(c.link)];
      same([word(c.text), c.col, c.width, ...colors, ...rest].join(), list);
    },
    find: (flags, pattern, list) => same(place(view.find(...search(flags, pattern))), list),
    watch: (flags, pattern) => it.watch(...search(flags, pattern)),
    found: (list) => same(place(it.found()), list),
    events(list) {
      const flat = (e) => [
        e.kind,
        e.viewer ?? 0,
        e.chord ?? e.percent ?? e.status ?? 0,
        word(e.state ?? e.title),
        word(e.text),
      ];
      same(
        it
          .takeEvents()
          .map((event) => `${flat(event)};`)
          .join(""),
        list,
      );
    },
    away: (id) => it.away(+id, now),
    resume: (id, count) => it.resume(+id, +count, now),
    pixels(id, cols, rows, width, height) {
      it.resize(+id, { cols: +cols, rows: +rows, pixels: { width: +width, height: +height } }, now);
      same(`${it.pixels.width} ${it.pixels.height}`, `${width} ${height}`);
    },
    flow: (id, list) => same(`${it.lag(+id)},${+it.wantsOutput}`, list),
    take(id, limit, size, bytes) {
      same(Object.values(it.sizeFor(+id)).join(), size);
      same(hex(it.takeForViewer(+id, { limit: +limit, now })), bytes);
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
