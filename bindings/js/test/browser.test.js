import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { test } from "node:test";
import { createServer as createVite } from "vite";
import { launch, read, skip, text } from "./support.js";

const TYPES = { ".html": "text/html", ".css": "text/css", ".wasm": "application/wasm" };
const FOLDERS = {
  test: import.meta.url,
  ttysieve: import.meta.resolve("ttysieve"),
  xterm: import.meta.resolve("@xterm/xterm/package.json"),
};

async function serve(request, response) {
  const [, folder, ...path] = request.url.split("/");
  try {
    const body = await readFile(new URL(path.join("/"), FOLDERS[folder]));
    response.setHeader("content-type", TYPES[extname(request.url)] ?? "text/javascript").end(body);
  } catch {
    response.writeHead(404).end();
  }
}

// This runs in the page. What xterm.js sends goes through a web stream, a byte at a time.
async function openTerminal() {
  const { Terminal } = await import("/xterm/lib/xterm.mjs");
  const { QueryScanner, ReplyFilter, toWebStream } = await import("ttysieve");
  const [terminal, replies] = [new Terminal(), new ReplyFilter({ queryTimeoutMs: 600_000 })];
  const { readable, writable } = toWebStream(replies.pieces);
  const writer = writable.getWriter();
  terminal.open(document.body);
  terminal.focus();
  terminal.onData((data) => [...data].map((character) => writer.write(character)));

  Object.assign(window, { typed: "", answers: [] });
  const write = (piece) => {
    if (piece.fromPerson) window.typed += new TextDecoder().decode(piece.output);
    if (piece.answersQuery && ["whole", "last"].includes(piece.part))
      window.answers.push(piece.kind);
  };
  readable.pipeTo(new WritableStream({ write }));

  const output = "ready\x1b[6n\x1b[c\x1b[>c\x1b]11;?\x07\x1b[?2004$p\x1bP$qm\x1b\\";
  replies.noteOutput(output);
  await new Promise((done) => terminal.write(output, done));

  const answersTo = (chunk) => {
    let count = 0;
    const late = new Terminal();
    late.onData(() => count++);
    return new Promise((done) => late.write(chunk, () => done(count)));
  };
  return { raw: await answersTo(output), replay: await answersTo(new QueryScanner().next(output)) };
}

test("in Chromium", { skip }, async (t) => {
  const server = createServer(serve).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const page = await (await launch(t)).newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:${server.address().port}/test/page.html`);

  await t.test("xterm.js's answers are told from keys, and a replay asks nothing", async () => {
    const { raw, replay } = await page.evaluate(openTerminal);
    assert.ok(raw >= 5);
    assert.equal(replay, 0);
    for (const key of ["l", "s", "ArrowUp", "Escape"]) await page.keyboard.press(key);
    // Only the stream's timer can release the last Esc.
    await page.waitForFunction(() => window.typed.length >= 6);
    assert.deepEqual(await page.evaluate(() => [window.typed, ...window.answers]), [
      "ls\x1b[A\x1b",
      "cursor_position",
      "primary_attributes",
      "secondary_attributes",
      "dynamic_color",
      "mode",
      "setting",
    ]);
  });

  await t.test("the shared cases hold in chunks of every size", async () => {
    const file = text(read("bindings/cases.txt"));
    const inPage = async (file) => (await import("/test/cases.js")).runCases(file);
    assert.equal((await page.evaluate(inPage, file)).length, file.match(/^case /gm).length);
  });

  await t.test("under Vite's dev server it loads, and its .wasm can be imported", async (t) => {
    const root = await mkdtemp(join(import.meta.dirname, "vite-"));
    const script = `import { Screen } from "ttysieve"; import url from "ttysieve/ttysieve.wasm?url";
      const screen = new Screen(); screen.feed(url); document.title = screen.lines()[0];`;
    await writeFile(join(root, "index.html"), `<script type="module">${script}</script>`);
    const server = { host: "127.0.0.1", port: 0, fs: { allow: [join(root, "../..")] } };
    const vite = await (await createVite({ root, server, logLevel: "error" })).listen();
    t.after(() => vite.close().then(() => rm(root, { recursive: true })));
    const failure = once(page, "pageerror").then(([error]) => assert.fail(error));
    await page.goto(vite.resolvedUrls.local[0]);
    await Promise.race([failure, page.waitForFunction(() => /\.wasm/.test(document.title))]);
  });

  await t.test("where the .wasm is lost, the error says what to set", async () => {
    const lost = await page.context().browser().newPage();
    await lost.route("**/*.wasm", (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await lost.goto(`http://127.0.0.1:${server.address().port}/test/page.html`);
    await assert.rejects(
      lost.evaluate(() => import("ttysieve")),
      /optimizeDeps/,
    );
  });
});
