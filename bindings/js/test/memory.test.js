import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "./support.js";

// The size of the WebAssembly memory after each of 50 rounds of 2,000 filters.
const sizes = (end) => `
  import { Peek, QueryScanner, ReplyFilter, Unwrapper } from "ttysieve";
  import { setImmediate } from "node:timers/promises";
  const { wasm } = await import(new URL("wasm.js", import.meta.resolve("ttysieve")));
  const [classes, chunk] = [[Peek, QueryScanner, ReplyFilter, Unwrapper], Buffer.from("{\\x1b[")];
  for (let round = 0; round < 50; round++) {
    for (let count = 0; count < 2000; count++) {
      const filter = new classes[count % 4]();
      filter.next(chunk);
      ${end}
    }
    gc();
    await setImmediate();
    console.log(wasm.memory.buffer.byteLength);
  }`;

test("100,000 filters that are closed leave memory flat", () => {
  const all = run(sizes("filter.close()"), "--expose-gc").trim().split("\n");
  assert.equal(all[49], all[0]);
});

test("100,000 filters that are only dropped leave memory flat", () => {
  const all = run(sizes(""), "--expose-gc").trim().split("\n");
  // A round's finalizers may run a round late. With none, the ratio would be near 50.
  assert.ok(all[49] / all[0] < 4, `${all}`);
});

test("running out of memory throws, and other filters go on", () => {
  const source = `
    import { ReplyFilter } from "ttysieve";
    const [first, second] = [new ReplyFilter(), new ReplyFilter()];
    const attempt = (call) => { try { call() } catch (error) { console.log(error.code ?? error.name) } };
    attempt(() => first.next(new Uint8Array(32 << 20)));
    attempt(() => first.pieces.next("a\\x1b[I".repeat(1 << 20)));
    attempt(() => first.finish());
    first.close();
    console.log(second.next("a\\x1b[I").length);`;
  const printed = run(source, "--wasm-max-mem-pages=256");
  assert.equal(printed, "RangeError\nERR_INTERNAL\nERR_CLOSED\n1\n");
});
