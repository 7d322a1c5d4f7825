import { Handle, objectOf } from "./handle.js";
import type { KeysOptions } from "./keys.js";
import type { ReplyKind } from "./kinds.js";
import { ScreenView, type Size } from "./screen.js";
import {
  bytesAt,
  bytesOf,
  type Chunk,
  input,
  micros,
  put,
  results,
  uint16s,
  view,
  wasm,
  word,
} from "./wasm.js";

const PROGRAM = 0n;
const NO_LIMIT = 2 ** 32 - 1;

/** `#rrggbb`, or red, green and blue. */
export type Rgb = `#${string}` | readonly [number, number, number];

/** A window's size in pixels. */
export interface Pixels {
  width: number;
  height: number;
}

/** The settings of a `Hub`. Those that say what to report can change mid-stream. */
export interface HubOptions extends KeysOptions {
  /** The row and column to report when no viewer answers, in place of the screen's. */
  cursor?: `${number},${number}` | readonly [number, number];
  /** The cell size to report, such as `9x18`. */
  cellPixels?: `${number}x${number}` | readonly [number, number];
  /** The colour of text to report. */
  foreground?: Rgb;
  /** The colour behind it to report. */
  background?: Rgb;
  /** The cursor's colour to report. */
  cursorColor?: Rgb;
  /** The palette's colours to report, by their places. */
  palette?: Readonly<Record<number, Rgb>>;
  /** For each kind of reply, the bytes to report. */
  answers?: Readonly<Partial<Record<ReplyKind, string>>>;
  /** Which viewer's size the program has, or fixed columns and rows. */
  sizing?: "smallest" | "largest" | "latest" | `${number}x${number}` | readonly [number, number];
  /** You give each viewer's terminal its `sizeFor`, so `resize` is only that viewer's wish. */
  fittedViewers?: boolean;
  /** How many rows of scrollback a late viewer is shown. */
  scrollback?: number;
  /** Keep no screen, and replay this many bytes to a late viewer. */
  historyLen?: number;
  /** How many bytes a viewer may fall behind. */
  backlogLen?: number;
  /** How long a viewer has to answer a query. */
  answerTimeoutMs?: number;
  /** How long a paste may hold up other viewers' keys. */
  inputHoldMs?: number;
  /** How long a viewer that takes nothing may hold up the program. */
  stallTimeoutMs?: number;
  /** Ask the program to report its status. */
  programStatus?: boolean;
}

/** Something that a hub noticed. Later releases may add kinds. */
export type HubEvent =
  | { kind: "typed"; viewer: number }
  | { kind: "chord"; viewer: number; chord: number }
  | { kind: "skipped"; viewer: number; count: number }
  | { kind: "title" | "folder"; text: string }
  | {
      kind: "progress";
      state: "none" | "normal" | "error" | "indeterminate" | "paused";
      percent: number;
    }
  | { kind: "status"; state: string; text: string }
  | { kind: "bell" }
  | { kind: "notification"; title: string; text: string }
  | { kind: "command_end"; status: number | null }
  | { kind: "lost"; count: number };

/** Shares one program among viewers. After any call, take what is due to each side. */
export class Hub extends Handle<HubOptions> {
  /** What the program shows. With `historyLen` only its modes and title can be read. */
  readonly screen: ScreenView = new ScreenView(this);

  constructor(options: HubOptions = {}) {
    super("hub", options);
  }

  override set(options: HubOptions): void {
    const { answers = {}, palette = {}, ...rest } = objectOf(options);
    const prefixed = (prefix: string, table: object): object =>
      Object.fromEntries(Object.entries(table).map(([key, value]) => [`${prefix}_${key}`, value]));
    super.set({ ...rest, ...prefixed("answer", answers), ...prefixed("palette", palette) });
  }

  /** Adds a viewer, and gives its id. Its first bytes draw the screen, so `resize` it first. */
  join(options: { readOnly?: boolean } = {}, now: number = performance.now()): number {
    // A mistake such as `join("readOnly")` must not let a viewer type.
    if (Object.keys(objectOf(options)).some((key) => key !== "readOnly")) {
      throw new TypeError("join takes an object whose only key is readOnly");
    }
    const access = options.readOnly ? 1 : 0;
    this.call("join", (id) => wasm.ttysieve_hub_join(id, access, micros(now), results));
    return Number(view().getBigUint64(results, true));
  }

  /** Removes a viewer, and gives its last bytes, which put its terminal back as it began. */
  leave(viewer: number, now: number = performance.now()): Uint8Array {
    this.call("leave", (id) => wasm.ttysieve_hub_leave(id, idOf(viewer), micros(now), results));
    return bytesAt(results);
  }

  /** Takes a chunk of the program's output. */
  output(chunk: Chunk, now: number = performance.now()): void {
    this.#feed("output", PROGRAM, chunk, now);
  }

  /** Takes a chunk from a viewer. After `ERR_INPUT_FULL`, call `takeForProgram` and try again. */
  input(viewer: number, chunk: Chunk, now: number = performance.now()): void {
    this.#feed("input", idOf(viewer), chunk, now);
  }

  /**
   * Gives what is due to a viewer, up to `limit` bytes, and counts it as sent. With
   * `fittedViewers` it also stops where `sizeFor` changes.
   */
  takeForViewer(
    viewer: number,
    options: number | { limit?: number; now?: number } = {},
  ): Uint8Array {
    const { limit = NO_LIMIT, now = performance.now() } =
      typeof options === "number" ? { now: options } : objectOf(options);
    if (!(limit >= 0)) throw new RangeError(`${limit} is no limit`);
    return this.#take("takeForViewer", idOf(viewer), Math.min(limit, NO_LIMIT), now);
  }

  /** Gives all that is due to the program, and counts it as sent. */
  takeForProgram(now: number = performance.now()): Uint8Array {
    return this.#take("takeForProgram", PROGRAM, NO_LIMIT, now);
  }

  /** While this is false, pause the program: the quickest viewer that may type is behind. */
  get wantsOutput(): boolean {
    return this.#wants(PROGRAM);
  }

  /** While this is false, stop reading the viewer: the program has input still to take. */
  wantsInput(viewer: number): boolean {
    return this.#wants(idOf(viewer));
  }

  /** How many bytes of output a viewer is behind. */
  lag(viewer: number): number {
    this.call("lag", (id) => wasm.ttysieve_hub_lag(id, idOf(viewer), results));
    return Number(view().getBigUint64(results, true));
  }

  /** Notes that a viewer's link has dropped. It keeps its id, holds up no one and has no say. */
  away(viewer: number, now: number = performance.now()): void {
    this.call("away", (id) => wasm.ttysieve_hub_away(id, idOf(viewer), micros(now)));
  }

  /** Goes on with a viewer whose terminal has `received` bytes since it joined. */
  resume(viewer: number, received: number, now: number = performance.now()): void {
    if (!Number.isSafeInteger(received) || received < 0) {
      throw new RangeError(`${received} is no count of bytes`);
    }
    this.call("resume", (id) =>
      wasm.ttysieve_hub_resume(id, idOf(viewer), BigInt(received), micros(now)),
    );
  }

  /** Sets a viewer's size, and that of its window if you know it. */
  resize(viewer: number, size: Size & { pixels?: Pixels }, now: number = performance.now()): void {
    const [[cols, rows], { pixels }] = [uint16s(size.cols, size.rows), size];
    const [whose, at] = [idOf(viewer), micros(now)];
    this.call("resize", (id) =>
      pixels
        ? wasm.ttysieve_hub_resize_with_pixels(
            id,
            whose,
            cols,
            rows,
            ...uint16s(pixels.width, pixels.height),
            at,
          )
        : wasm.ttysieve_hub_resize(id, whose, cols, rows, at),
    );
  }

  /** The size that the program's terminal should have. */
  get size(): Size {
    this.call("size", (id) => wasm.ttysieve_hub_size(id, results, results + 2));
    return readSize();
  }

  /** The same in pixels, or zeros if no viewer has told. */
  get pixels(): Pixels {
    this.call("pixels", (id) => wasm.ttysieve_hub_pixels(id, results, results + 2));
    const { cols: width, rows: height } = readSize();
    return { width, height };
  }

  /** The size that a viewer's next bytes are for. With `fittedViewers`, send it before them. */
  sizeFor(viewer: number): Size {
    this.call("sizeFor", (id) =>
      wasm.ttysieve_hub_size_for(id, idOf(viewer), results, results + 2),
    );
    return readSize();
  }

  /** Gives what it has noticed since the last such call. */
  takeEvents(): HubEvent[] {
    return JSON.parse(this.text("events"));
  }

  /** Acts on what has waited until `now`. Call it at the deadline, if no input is ready. */
  expire(now: number = performance.now()): void {
    this.call("expire", (id) => wasm.ttysieve_expire(id, micros(now), results, 0));
  }

  #feed(place: string, from: bigint, chunk: Chunk, now: number): void {
    const len = put(bytesOf(chunk));
    this.call(place, (id) => wasm.ttysieve_hub_feed(id, from, input, len, micros(now)));
  }

  #take(place: string, to: bigint, limit: number, now: number): Uint8Array {
    this.call(place, (id) => wasm.ttysieve_hub_take(id, to, limit, micros(now), results));
    return bytesAt(results);
  }

  #wants(from: bigint): boolean {
    this.call("wants", (id) => wasm.ttysieve_hub_wants(id, from, results));
    return word(results) !== 0;
  }
}

function idOf(viewer: number): bigint {
  // 0 would stand for the program.
  if (Number.isSafeInteger(viewer) && viewer > 0) return BigInt(viewer);
  throw new RangeError(`${viewer} is not an id that join gives`);
}

function readSize(): Size {
  return { cols: view().getUint16(results, true), rows: view().getUint16(results + 2, true) };
}
