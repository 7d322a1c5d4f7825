import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { launch, pathOf, skip } from "./support.js";

const DESKTOP = { width: 900, height: 520 };
const PHONE = { width: 390, height: 664 };

async function serve(t, ...command) {
  const script = join(import.meta.dirname, "../examples/web-terminal/server.js");
  const env = { ...process.env, PS1: "$ ", LC_ALL: "C.UTF-8", HISTFILE: "", HTOPRC: "/dev/null" };
  const server = spawn(process.execPath, [script, ...command], { env, stdio: [0, "pipe", 2] });
  t.after(() => server.kill());
  const [type, watch] = `${await once(server.stdout, "data")}`.match(/http:\S+/g);
  return { server, type, watch };
}

// This runs in the page: every cell of both the scrollback and the screen, with its style.
async function capture({ isPlain } = {}) {
  const { terminal } = await import("/page.js");
  const { active } = terminal.buffer;
  const lines = Array.from({ length: active.length }, (_, y) => active.getLine(y));
  const style = (cell) => [cell.getFgColor(), cell.getBgColor(), cell.isBold(), cell.isInverse()];
  const cells = (line) => Array.from({ length: terminal.cols }, (_, x) => line.getCell(x));
  return {
    state: [terminal.cols, terminal.rows, active.cursorX, active.cursorY, active.type],
    modes: { ...terminal.modes },
    rows: lines.map((line) => line.translateToString(true).trimEnd()),
    styles: (isPlain ? [] : lines).map((line) =>
      cells(line)
        .map((cell) => (cell.getChars().trim() ? style(cell) : cell.getBgColor()))
        .join(" "),
    ),
  };
}

/** Waits until `check` stops throwing, and throws its last error if it never does. */
async function eventually(check) {
  for (const end = Date.now() + 90_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

const glance = (page) => page.evaluate(capture, { isPlain: true });
const textOf = async (page) => (await glance(page)).rows.join("\n");
const shows = (page, pattern) => eventually(async () => assert.match(await textOf(page), pattern));
const enter = (page, line) =>
  page.keyboard.insertText(line).then(() => page.keyboard.press("Enter"));
const agree = (early, late) =>
  eventually(async () => {
    assert.equal(await textOf(late), await textOf(early));
    const [wanted, got] = await Promise.all([early, late].map((page) => page.evaluate(capture)));
    assert.deepEqual(got, wanted);
  });

/** A link to the server that can be slow, or lose what is on its way and drop. */
async function flakyLink(t, page, url) {
  const link = { bytesPerSecond: Infinity, isDown: false, count: 0, sockets: new Set() };
  const proxy = createServer(async (near) => {
    if (link.isDown) return near.destroy();
    const far = connect(new URL(url).port, "127.0.0.1");
    for (const socket of [near, far]) link.sockets.add(socket.on("error", () => {}));
    near.pipe(far);
    try {
      for await (const chunk of far) {
        if (link.isDown) continue;
        await sleep((1000 * chunk.length) / link.bytesPerSecond);
        link.count += chunk.length;
        near.write(chunk);
      }
    } catch {
      near.destroy();
    }
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  link.drop = () => [...link.sockets].map((socket) => socket.destroy());
  t.after(() => link.drop(proxy.close()));
  await page.addInitScript((port) => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(Object.assign(new URL(url), { port }));
      }
    };
  }, proxy.address().port);
  return link;
}

test("the web terminal refuses another origin, and a link without its token", async (t) => {
  const { type, watch } = await serve(t, "cat");
  const { origin } = new URL(type);
  const opens = (url, origin) => {
    const socket = new WebSocket(`${url}&cols=80&rows=24`, { origin });
    return once(socket, "open").then(() => socket.close());
  };
  await opens(type, origin);
  await opens(watch, origin);
  await assert.rejects(opens(type, "http://127.0.0.1:1"), /401/);
  await assert.rejects(opens(type, undefined), /401/);
  await assert.rejects(opens(`${origin}/?token=`, origin), /401/);
  await assert.rejects(opens(`${type.slice(0, -1)}g`, origin), /401/);
  assert.deepEqual([(await fetch(origin)).status, (await fetch(watch)).status], [403, 200]);

  const confused = new WebSocket(`${type}&cols=80&rows=24`, { origin });
  await once(confused, "open");
  confused.send("not JSON");
  assert.equal((await once(confused, "close"))[0], 1008);
  await opens(type, origin);
});

test("a program that ends while it is held to a slow page loses none of its output", async (t) => {
  const { type } = await serve(t, "sh", "-c", "read _; seq 18000");
  const socket = new WebSocket(`${type}&cols=80&rows=24`, { origin: new URL(type).origin });
  let got = "";
  socket.on("message", (data, isOutput) => {
    if (!isOutput) return;
    got += data.toString("latin1");
    const message = JSON.stringify({ shown: got.length });
    setTimeout(() => socket.send(message, () => {}), 300);
  });
  await once(socket, "open");
  socket.send(Buffer.from("\r"));
  await once(socket, "close");
  const lines = Array.from({ length: 18000 }, (_, at) => `${at + 1}\r\n`).join("");
  assert.ok(got.endsWith(lines), `it ended with ${JSON.stringify(got.slice(-20))}`);
});

test("the web terminal in Chromium", { skip }, async (t) => {
  const browser = await launch(t);
  const open = async (t, url, viewport = DESKTOP) => {
    const page = await browser.newPage({ viewport });
    t.after(() => page.close());
    if (url) await page.goto(url);
    return page;
  };

  const log = `for n in $(seq 60); do cat ${pathOf("fixtures/programs/cargo-build.bin")}; seq $n; done`;
  for (const [name, command, pattern] of [
    ["a long build log", `${log}; echo built $((6 * 7))`, /Compiling.*built 42\n\$$/s],
    ["vim", `vim --clean -c 'set number | vsplit' +40 ${pathOf("Cargo.toml")}`, /Cargo\.toml/],
    ["htop", "htop --delay=1 --pid=$$", /Load average.*bash/s],
  ]) {
    await t.test(
      `with ${name}, a reload, a late join and a phone see what an early page sees`,
      async (t) => {
        const { type, watch } = await serve(t, "bash", "--norc");
        const early = await open(t, type);
        await shows(early, /^\$/);
        await enter(early, command);
        await shows(early, pattern);
        // Z stops htop's updates, so that the pages have time to agree.
        if (name === "htop") await early.keyboard.press("Z");
        if (name === "vim") await early.keyboard.type("30jzt");
        const late = await open(t, type);
        await agree(early, late);
        await late.reload();
        await agree(early, late);

        const [cols] = (await glance(early)).state;
        await agree(early, await open(t, watch, PHONE));
        assert.equal((await glance(early)).state[0], cols);
        const phone = await open(t, type, PHONE);
        await eventually(async () => assert.ok((await glance(early)).state[0] < cols / 2));
        await agree(early, phone);
      },
    );
  }

  await t.test("a read-only link can only watch", async (t) => {
    const { type, watch } = await serve(t, "cat");
    const [typist, watcher] = [await open(t, type), await open(t, watch)];
    await eventually(() =>
      enter(typist, "first")
        .then(() => textOf(watcher))
        .then((it) => assert.match(it, /first/)),
    );
    await enter(watcher, "forbidden");
    await watcher.keyboard.press("Control+c");
    await enter(typist, "second");
    await shows(watcher, /second\nsecond/);
    assert.doesNotMatch(await textOf(typist), /forbidden/);
  });

  await t.test("a dropped link resumes with nothing doubled or lost", async (t) => {
    const { type } = await serve(t, "bash", "--norc");
    const [steady, flaky] = [await open(t, type), await open(t)];
    const link = await flakyLink(t, flaky, type);
    await flaky.goto(type);
    await shows(flaky, /^\$/);
    // It survives only if the page is never reset.
    await flaky.evaluate(async () => (await import("/page.js")).terminal.write("\x1b[?12h"));
    link.isDown = true;
    await enter(steady, "seq 300");
    await shows(steady, /\n300\n/);
    link.drop();
    await enter(steady, "seq 301 600");
    await shows(steady, /\n600\n/);
    link.isDown = false;
    await agree(steady, flaky);
    assert.equal((await textOf(flaky)).match(/^\d+$/gm).length, 600);
    assert.ok(
      await flaky.evaluate(async () => (await import("/page.js")).terminal.options.cursorBlink),
    );
  });

  await t.test("Ctrl-C gets through a flood on a slow link", async (t) => {
    const { type } = await serve(t, "bash", "--norc");
    const page = await open(t);
    const link = await flakyLink(t, page, type);
    await page.goto(type);
    await shows(page, /^\$/);
    link.bytesPerSecond = 200_000;
    await enter(page, "yes a flood of output that never ends by itself");
    await eventually(() => assert.ok(link.count > 400_000));
    await page.keyboard.press("Control+c");
    const before = link.count;
    await shows(page, /\n\$$/);
    // In bytes, since a busy machine stretches time: this is two seconds of the link.
    assert.ok(link.count - before < 400_000, `${link.count - before} bytes came after Ctrl-C`);
  });

  await t.test("a slow page gets the program's last line, and the server its status", async (t) => {
    const { server, type } = await serve(t, "sh", "-c", "echo ready; read _; seq 60000; exit 3");
    const page = await open(t);
    const link = await flakyLink(t, page, type);
    await page.goto(type);
    await shows(page, /ready/);
    link.bytesPerSecond = 200_000;
    const exit = once(server, "exit");
    await enter(page, "");
    await shows(page, /\n59999\n60000/);
    assert.equal((await exit)[0], 3);
  });
});
