import assert from "node:assert/strict";
import { test } from "node:test";
import {
  Hub,
  Keys,
  Peek,
  PeekEvents,
  QueryScanner,
  ReplyFilter,
  Screen,
  Unwrapper,
} from "ttysieve";
import { runCases } from "./cases.js";
import { RECORDING, read, run, text } from "./support.js";

test("the shared cases hold in chunks of every size", () => {
  const file = text(read("bindings/cases.txt"));
  assert.equal(runCases(file).length, file.match(/^case /gm).length);
  assert.throws(() => runCases("#\ncase wrong replies\ninput 61\nitem 0 typed run 61 62\n"), /62/);
});

test("each program in the README prints what it says", () => {
  const blocks = [...text(read("bindings/js/README.md")).matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(blocks[0][1].match(/\n/g).length <= 10);
  for (const [, source] of blocks) {
    const promised = [...source.matchAll(/\/\/ prints (.*\n)/g)].map((match) => match[1]);
    assert.notEqual(promised.length, 0);
    assert.equal(run(source), promised.join(""));
  }
});

test("a chunk may be a string or any bytes, and one that passes is not copied", () => {
  const replies = new ReplyFilter();
  const bytes = new TextEncoder().encode("..é\x1b[0n!");
  assert.equal(text(replies.next("é\x1b[0n!")), "é!");
  assert.equal(text(replies.next(bytes.buffer)), "..é!");
  assert.equal(text(replies.next(new DataView(bytes.buffer, 2))), "é!");
  assert.equal(text(replies.next(new Uint16Array(bytes.buffer, 2, 3))), "é");
  assert.equal(replies.next("").length, 0);
  const plain = Buffer.from("plain");
  assert.equal(replies.next(plain), plain);
});

test("results outlive later calls, growth of the memory, and the filter", () => {
  const replies = new ReplyFilter();
  const output = replies.next("a\x1b[0nb");
  const pieces = replies.pieces.next("c\x1b[0nd");
  const large = Buffer.alloc(8 << 20, "\x1b[0n".padEnd(1024, "y"));
  assert.equal(replies.next(large).length, 1020 << 13);
  replies.close();
  assert.equal(text(output), "ab");
  assert.equal(pieces.map((piece) => text(piece.output)).join(), "c,,d");
});

test("a lone Esc waits for its deadline, and reset drops it", () => {
  const replies = new ReplyFilter({ shortDeadlineMs: 25 });
  assert.equal(replies.deadline, undefined);
  assert.equal(text(replies.next("\x1b", 100.5)), "");
  assert.equal(replies.pieces.deadline, 125.5);
  assert.equal(text(replies.expire(125)), "");
  assert.equal(text(replies.pieces.expire(replies.deadline)[0].source), "\x1b");
  replies.next("\x1b", 200);
  replies.reset();
  assert.equal(text(replies.finish()), "");
});

test("pieces say who sent them", () => {
  const replies = new ReplyFilter({ ignore: ["focus_in", "focus_out"], slowLink: undefined });
  replies.noteOutput("\x1b[5n");
  const flags = replies.pieces
    .next("\x1b[0n\x1b[0n\x1b[O")
    .map((piece) => [piece.fromPerson, piece.isReply, piece.answersQuery]);
  assert.deepEqual(flags, [
    [false, true, true],
    [false, true, false],
    [true, false, false],
  ]);
});

test("events are peek's JSON lines at any split, and end with the summary", () => {
  const input = Buffer.concat([Buffer.from("\ufeffnot an event: 港\n"), read(RECORDING)]);
  const peek = new Peek({ json: true });
  const lines = (text(peek.next(input)) + text(peek.finish())).trim().split("\n");
  const events = new PeekEvents();
  const all = [
    ...[...input].flatMap((byte) => events.next(Uint8Array.of(byte))),
    ...events.finish(),
  ];
  assert.deepEqual(all, JSON.parse(`[${lines}]`));
  assert.deepEqual(all.at(-1), events.summary());
  assert.equal(events.summary().outcome, "success");
});

test("events go on after a gap", () => {
  const events = new PeekEvents();
  events.next("half a li");
  events.reset();
  const after = [...events.next(read(RECORDING)), ...events.finish()];
  assert.equal(after.at(-1).outcome, "success");
});

test("the unwrapper shows a prompt before its line ends", () => {
  const lines = new Unwrapper({ cols: 4 });
  assert.equal(text(lines.next("abcdef\r\n$ x")), "abcdef\n");
  assert.deepEqual(lines.unfinished(), ["$ x"]);
});

test("the hub gives its own answers, and all of a long output", () => {
  const hub = new Hub({ answers: { status: "\x1b[3n" } });
  hub.output("\x1b[5n");
  assert.equal(text(hub.takeForProgram()), "\x1b[3n");
  const viewer = hub.join();
  hub.takeForViewer(viewer);
  const output = Buffer.alloc(1 << 20, "0123456789\r\n");
  hub.output(output);
  assert.ok(output.equals(hub.takeForViewer(viewer)));
});

test("misuse throws, and leaves the stream as it was", () => {
  const [replies, hub] = [new ReplyFilter(), new Hub()];
  const viewer = hub.join();
  replies.next("\x1b[0", 10);
  const misuses = [
    [() => new Peek({ colour: true }), { code: "ERR_UNKNOWN_NAME", message: /colour/ }],
    [() => new Unwrapper({ cols: 0 }), { code: "ERR_BAD_VALUE", message: /cols to "0"/ }],
    [() => new QueryScanner({ deadlineMs: -1 }), { code: "ERR_BAD_VALUE" }],
    [() => new Peek({ lineCap: null }), { code: "ERR_BAD_VALUE" }],
    [() => new Peek({ dialect: "codex\0" }), RangeError],
    [() => new Peek("codex"), TypeError],
    [() => new Hub(80), TypeError],
    [() => replies.set({ slowLink: true }), { code: "ERR_TOO_LATE" }],
    [() => replies.next("x", 9), { code: "ERR_TIME_WENT_BACK", name: "TtysieveError" }],
    [() => replies.next("x", NaN), RangeError],
    [() => replies.next("x", -1), RangeError],
    [() => replies.expire(Infinity), RangeError],
    [() => replies.next("x", "11"), TypeError],
    [() => replies.next(null), TypeError],
    [() => replies.next([27]), TypeError],
    [() => hub.join("readOnly"), TypeError],
    [() => hub.join({ readonly: true }), TypeError],
    [() => new Hub({ histroyLen: 1 }), { code: "ERR_UNKNOWN_NAME", message: /historyLen/ }],
    [() => new Keys({ chord: "ctrl-" }), { code: "ERR_BAD_VALUE", message: /ctrl-b/ }],
    [() => new Screen({ cols: 0 }), { code: "ERR_BAD_VALUE" }],
    [() => new Screen().find(/a/), TypeError],
    [() => new Screen().cells(24), { code: "ERR_BAD_VALUE" }],
    [() => hub.screen.find("(", { regex: true }), { code: "ERR_BAD_VALUE", message: /unclosed/ }],
    [() => new Hub({ historyLen: 9 }).screen.rows(), { code: "ERR_NO_SCREEN" }],
    [() => hub.takeForViewer(viewer, { limit: -1 }), RangeError],
    [() => hub.resume(viewer, 1e9), { code: "ERR_BAD_VALUE" }],
    [() => hub.input(0, "x"), RangeError],
    [() => hub.input(viewer + 1, "x"), { code: "ERR_UNKNOWN_VIEWER" }],
    [() => hub.resize(viewer, { cols: 65_616, rows: 1 }), RangeError],
  ];
  for (const [misuse, error] of misuses) assert.throws(misuse, error, `${misuse}`);
  assert.equal(text(replies.next("nok", 10)), "ok");
});

test("a hub refuses input until the program has taken some", () => {
  const hub = new Hub();
  const viewer = hub.join();
  const flood = () => Array.from({ length: 1000 }, () => hub.input(viewer, "x".repeat(65_536)));
  assert.throws(flood, { code: "ERR_INPUT_FULL" });
  hub.takeForProgram();
  hub.input(viewer, "y");
  assert.equal(text(hub.takeForProgram()), "y");
});

test("a closed handle throws, even once another has its place", () => {
  for (const Class of [Peek, PeekEvents, ReplyFilter, QueryScanner, Unwrapper, Keys, Hub]) {
    const closed = new Class();
    closed[Symbol.dispose]();
    const open = new Class();
    closed.close();
    assert.throws(() => closed.expire(), { code: "ERR_CLOSED" });
    assert.equal(open.deadline, undefined);
  }
});
