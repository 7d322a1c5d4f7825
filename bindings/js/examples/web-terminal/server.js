// Usage: node server.js [COMMAND [ARGUMENT]...]
// Shares a program with web pages on this machine. It prints one link that can type and
// one that can only watch. The hub keeps the screen, so nothing here reads the output.

import { randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readSync } from "node:fs";
import { createServer } from "node:http";
import { spawn } from "node-pty";
import { Hub } from "ttysieve";
import { WebSocketServer } from "ws";

/** How much a page may have been sent and not shown. Ctrl-C waits behind no more than this. */
const WINDOW = 64 * 1024;
const AWAY_MS = 5 * 60_000;
const STALL_MS = 5000;
const FILES = new Map(
  Object.entries({
    "/": ["text/html", "./page.html"],
    "/page.js": ["text/javascript", "./page.js"],
    "/xterm.css": ["text/css", "@xterm/xterm/css/xterm.css"],
    "/xterm.js": ["text/javascript", "@xterm/xterm/lib/xterm.mjs"],
    "/fit.js": ["text/javascript", "@xterm/addon-fit/lib/addon-fit.mjs"],
    "/unicode.js": ["text/javascript", "@xterm/addon-unicode11/lib/addon-unicode11.mjs"],
  }),
);

/**
 * @typedef {import("ws").WebSocket} Socket
 * @typedef {{ id: number, socket?: Socket, sent: number, shown: number, size?: string, timer?: NodeJS.Timeout }} Viewer
 * @type {Map<string, Viewer>} By a secret that lets its page resume.
 */
const viewers = new Map();
const tokens = { type: randomUUID(), watch: randomUUID() };
const hub = new Hub({ fittedViewers: true });
const [command = process.env.SHELL ?? "sh", ...args] = process.argv.slice(2);
const pty = spawn(command, args, { ...hub.size, name: "xterm-256color", encoding: null });
/** @type {NodeJS.Timeout | undefined} */
let timer;
/** @type {number | undefined} */
let status;
let isClosed = false;

/** Acts on an event, and then moves all that can move. @type {(act: () => void) => void} */
function step(act) {
  act();
  const [input, { cols, rows }] = [hub.takeForProgram(), hub.size];
  if (!isClosed && (cols !== pty.cols || rows !== pty.rows)) pty.resize(cols, rows);
  if (!isClosed && input.length > 0) pty.write(Buffer.from(input));
  for (const viewer of viewers.values()) send(viewer);
  if (hub.wantsOutput) pty.resume();
  else pty.pause();

  clearTimeout(timer);
  const { deadline } = hub;
  if (status !== undefined) {
    // The last output goes on for as long as some page takes it.
    const isWatched = [...viewers.values()].some(({ socket }) => socket);
    timer = setTimeout(() => process.exit(status), isWatched ? STALL_MS : 0);
  } else if (deadline !== undefined) {
    timer = setTimeout(() => step(() => hub.expire()), deadline - performance.now());
  }
}

/** @type {(viewer: Viewer) => void} */
function send(viewer) {
  const { id, socket } = viewer;
  while (socket && viewer.sent - viewer.shown < WINDOW) {
    const size = JSON.stringify(hub.sizeFor(id));
    if (size !== viewer.size) socket.send(size);
    viewer.size = size;
    const bytes = hub.takeForViewer(id, { limit: WINDOW / 4 });
    if (bytes.length === 0) return status === undefined ? undefined : socket.close(1000);
    socket.send(bytes);
    viewer.sent += bytes.length;
  }
}

/** @type {(socket: Socket, query: URLSearchParams) => void} */
function attach(socket, query) {
  const secret = viewers.has(query.get("secret") ?? "") ? `${query.get("secret")}` : randomUUID();
  const known = viewers.get(secret);
  const viewer = known ?? { id: hub.join({ readOnly: !has(query, "type") }), sent: 0, shown: 0 };
  const received = known ? Number(query.get("received")) : 0;
  if (known) hub.resume(viewer.id, received);
  else socket.send(JSON.stringify({ secret }));
  viewer.socket?.terminate();
  clearTimeout(viewer.timer);
  viewers.set(secret, Object.assign(viewer, { socket, sent: received, shown: received, size: "" }));

  socket.on("message", (/** @type {Buffer} */ data, isKeys) =>
    guarded(socket, () => {
      if (viewer.socket !== socket) return;
      if (isKeys) return hub.input(viewer.id, data);
      const { shown, size } = JSON.parse(`${data}`);
      if (size) hub.resize(viewer.id, size);
      if (shown > viewer.shown) viewer.shown = shown;
    }),
  );
  socket.on("close", (code) => {
    if (viewer.socket !== socket) return;
    viewer.socket = undefined;
    const leave = () => viewers.delete(secret) && hub.leave(viewer.id);
    // 1001 says that the page itself has gone.
    viewer.timer = setTimeout(leave, code === 1001 ? 0 : AWAY_MS);
    step(() => hub.away(viewer.id));
  });
  hub.resize(viewer.id, { cols: Number(query.get("cols")), rows: Number(query.get("rows")) });
}

/** A page that sends nonsense loses only its own link. @type {(socket: Socket, act: () => void) => void} */
function guarded(socket, act) {
  step(() => {
    try {
      act();
    } catch {
      socket.close(1008);
    }
  });
}

/** @type {(query: URLSearchParams, access: keyof tokens) => boolean} */
function has(query, access) {
  const [given, token] = [query.get("token") ?? "", tokens[access]].map((it) => Buffer.from(it));
  return given.length === token.length && timingSafeEqual(given, token);
}

/** @type {(request: import("node:http").IncomingMessage) => { path: string, query: URLSearchParams, isLet: boolean }} */
function read({ url = "" }) {
  const [path, search] = url.split("?");
  const query = new URLSearchParams(search);
  return { path, query, isLet: has(query, "type") || has(query, "watch") };
}

const server = createServer((request, response) => {
  const { path, isLet } = read(request);
  const [type, file] = FILES.get(path) ?? [];
  if (!file || (path === "/" && !isLet)) return response.writeHead(file ? 403 : 404).end();
  response.writeHead(200, { "content-type": type, "x-frame-options": "DENY" });
  response.end(readFileSync(new URL(import.meta.resolve(file))));
});
await once(server.listen(Number(process.env.PORT ?? 0), "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

/** @type {import("ws").VerifyClientCallbackSync} */
const verifyClient = (asker) => asker.origin === origin && read(asker.req).isLet;
new WebSocketServer({ server, verifyClient }).on("connection", (socket, request) => {
  socket.on("error", () => socket.terminate());
  guarded(socket, () => attach(socket, read(request).query));
});

pty.onData((chunk) => step(() => hub.output(chunk)));
// node-pty closes the PTY with the program's last output unread, so that is read here first.
const { _socket: stream, fd } =
  /** @type {typeof pty & { _socket: import("node:net").Socket, fd: number }} */ (pty);
const destroy = stream.destroy.bind(stream);
stream.destroy = (/** @type {Error | undefined} */ error) => {
  if (isClosed) return destroy(error);
  isClosed = true;
  while (stream.read() !== null);
  const chunk = Buffer.alloc(4096);
  try {
    for (let len = 1; len > 0; hub.output(chunk.subarray(0, len))) len = readSync(fd, chunk);
  } catch {
    // An empty PTY reads as an error.
  }
  return destroy(error);
};
pty.onExit((end) => step(() => (status = end.signal ? 128 + end.signal : end.exitCode)));
console.log(`Type:  ${origin}/?token=${tokens.type}\nWatch: ${origin}/?token=${tokens.watch}`);
