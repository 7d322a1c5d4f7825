import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Readable } from "node:stream";
import { describe, test } from "node:test";
import { setTimeout as after } from "node:timers/promises";
import { PeekEvents, ReplyFilter, toWebStream } from "ttysieve";
import { toNodeStream } from "ttysieve/node";
import { RECORDING, read, text } from "./support.js";

const hasty = () => new ReplyFilter({ shortDeadlineMs: 1, longDeadlineMs: 1 });
// Timers run in order, so by then a hasty filter's has run, however busy the machine is.
const pastTheDeadline = () => after(5).then(() => after(5));

const pipes = {
  node: (chunks, filter) => Readable.from(chunks, { highWaterMark: 0 }).pipe(toNodeStream(filter)),
  web: (chunks, filter) => ReadableStream.from(chunks).pipeThrough(toWebStream(filter)),
};

async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

async function* thenSilence(chunk) {
  yield chunk;
  await new Promise(() => {});
}

for (const [name, pipe] of Object.entries(pipes)) {
  describe(`a ${name} stream`, () => {
    test("joins a split reply, and releases what it holds at the end", async () => {
      const output = await collect(pipe(["a\x1b[?6", "2c", "b\x1b"], new ReplyFilter()));
      assert.equal(text(Buffer.concat(output)), "ab\x1b");
    });

    test("releases a lone Esc with no more input", async () => {
      const first = await pipe(thenSilence("\x1b"), hasty())[Symbol.asyncIterator]().next();
      assert.equal(text(first.value), "\x1b");
    });

    test("cuts no sequence while its consumer stalls", async () => {
      const keys = "k".repeat(100_000);
      const stream = pipe([`${keys}\x1b[?6`, `2c${keys}\x1b`, "[0n"], hasty());
      await pastTheDeadline();
      const output = [];
      for await (const chunk of stream) {
        output.push(chunk);
        await pastTheDeadline();
      }
      assert.equal(text(Buffer.concat(output)).replaceAll(keys, "."), "..");
    });

    test("releases a lone Esc once a stall is over", async () => {
      const stream = pipe(thenSilence(`${"k".repeat(100_000)}\x1b`), hasty());
      const chunks = stream[Symbol.asyncIterator]();
      await pastTheDeadline();
      assert.equal((await chunks.next()).value.length, 100_000);
      assert.equal(text((await chunks.next()).value), "\x1b");
    });

    test("gives pieces and events as objects", async () => {
      const pieces = await collect(pipe(["a\x1b[0n"], new ReplyFilter().pieces));
      assert.equal(pieces.map((piece) => piece.kind).join(), "typed,status");
      const peek = new PeekEvents();
      const events = await collect(pipe([read(RECORDING)], peek));
      assert.ok(events.some((event) => event.name === "Bash"));
      assert.deepEqual(events.at(-1), peek.summary());
    });

    test("fails if its filter is closed, also while it waits", async () => {
      const filter = hasty();
      async function* closing() {
        yield "\x1b";
        while (filter.deadline === undefined) await new Promise(setImmediate);
        filter.close();
        yield* thenSilence("");
      }
      await assert.rejects(collect(pipe(closing(), filter)), { code: "ERR_CLOSED" });
      await assert.rejects(collect(pipe(["a"], filter)), { code: "ERR_CLOSED" });
    });
  });
}

test("input that came while the event loop was busy goes before the deadline", async (t) => {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const sender = connect(server.address().port, "127.0.0.1");
  const [[socket]] = await Promise.all([once(server, "connection"), once(sender, "connect")]);
  const stream = socket.pipe(toNodeStream(hasty()));
  stream.once("data", () =>
    queueMicrotask(() => {
      sender.end("2cb");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }),
  );
  let output = "";
  stream.on("data", (chunk) => {
    output += chunk;
  });
  sender.setNoDelay().write("a\x1b[?6");
  await once(stream, "end");
  assert.equal(output, "ab");
});

test("a stream that is torn down leaves its filter alone", async () => {
  const [forNode, forWeb] = [hasty(), hasty()];
  const node = toNodeStream(forNode);
  node.write("\x1b");
  node.destroy();
  const web = toWebStream(forWeb);
  const writer = web.writable.getWriter();
  await writer.write("\x1b");
  await web.readable.cancel("enough");
  await assert.rejects(writer.closed, /enough/);
  await pastTheDeadline();
  assert.deepEqual([text(forNode.finish()), text(forWeb.finish())], ["\x1b", "\x1b"]);
});

test("a stalled web stream can be aborted", async () => {
  const { readable, writable } = toWebStream(hasty());
  const writer = writable.getWriter();
  writer.write("a");
  await pastTheDeadline();
  await writer.abort("enough");
  await assert.rejects(collect(readable), /enough/);
});
