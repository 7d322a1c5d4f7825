// Binary messages are the terminal's bytes, and text messages are JSON about the link.

import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";

const [main, note] = /** @type {NodeListOf<HTMLElement>} */ (
  document.querySelectorAll("main, output")
);
export const terminal = new Terminal({ allowProposedApi: true });
const fit = new FitAddon();
terminal.loadAddon(fit);
terminal.loadAddon(new Unicode11Addon());
terminal.unicode.activeVersion = "11";
terminal.open(main);
terminal.focus();

/** @type {WebSocket} */
let socket;
let session = { secret: "", received: 0 };
const wish = () => fit.proposeDimensions() ?? { cols: 0, rows: 0 };
/** @type {(message: string | Uint8Array<ArrayBuffer>) => unknown} */
const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);

/** @type {(message: MessageEvent) => void} */
function receive({ data }) {
  if (typeof data !== "string") {
    session.received += data.byteLength;
    const [its, shown] = [session, session.received];
    return terminal.write(
      new Uint8Array(data),
      () => its === session && send(JSON.stringify({ shown })),
    );
  }
  const { secret, cols, rows } = JSON.parse(data);
  if (secret) session = { secret, received: 0 };
  // Writes are queued, so this takes its turn among them.
  terminal.write(new Uint8Array(), () => (secret ? terminal.reset() : terminal.resize(cols, rows)));
}

function connect() {
  const query = Object.entries({ ...session, ...wish() }).map((pair) => `&${pair.join("=")}`);
  socket = new WebSocket(`ws://${location.host}/${location.search}${query.join("")}`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = receive;
  socket.onopen = () => {
    note.textContent = "";
    send(JSON.stringify({ size: wish() }));
  };
  socket.onclose = ({ code }) => {
    note.textContent = code === 1000 ? "The program has ended" : "Reconnecting…";
    if (code !== 1000) setTimeout(connect, 500);
  };
}

terminal.onData((text) => send(new TextEncoder().encode(text)));
terminal.onBinary((text) => send(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
terminal.onTitleChange((title) => {
  document.title = title;
});
addEventListener("resize", () => send(JSON.stringify({ size: wish() })));
connect();
