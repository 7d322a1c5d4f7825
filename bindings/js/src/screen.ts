import { Handle, objectOf } from "./handle.js";
import type { WidthRule } from "./terminal.js";
import {
  bytesOf,
  type Chunk,
  input,
  put,
  putTexts,
  results,
  textAt,
  uint16s,
  view,
  wasm,
  word,
} from "./wasm.js";

/** A terminal's size in cells. */
export interface Size {
  cols: number;
  rows: number;
}

/** A place in the palette, `#rrggbb`, or null for the terminal's own colour. */
export type Color = number | `#${string}` | null;

type Attribute = "bold" | "dim" | "italic" | "blinking" | "inverse" | "hidden" | "struck";

/** One character on a screen, and how it looks. */
export interface Cell extends Record<Attribute | "overlined", boolean> {
  /** The character, with any that combine with it. */
  text: string;
  /** Its column, from 0. */
  col: number;
  /** How many columns it takes. */
  width: number;
  foreground: Color;
  background: Color;
  underline: "single" | "double" | "curly" | "dotted" | "dashed" | null;
  underlineColor: Color;
  /** The address that it links to. */
  link: string | null;
  /** What the shell marked it as. */
  zone: "output" | "prompt" | "input";
}

/** Where a search matched. */
export interface Found {
  /** The text that matched. */
  text: string;
  /** The line in which it starts, with wrapped rows joined. */
  line: string;
  /** The row of its first cell. The scrollback's rows are negative. */
  row: number;
  /** The column of that cell, from 0. */
  col: number;
}

/** How to read a pattern. */
export interface SearchOptions {
  /** It is in the syntax of Rust's regex crate, and not plain text. */
  regex?: boolean;
  /** Ignore white space at row breaks, for programs that wrap their own words. */
  loose?: boolean;
}

/** Reads a screen: a `Screen`, or a hub's. */
export class ScreenView {
  /** @internal */
  protected readonly handle: Handle<object>;

  /** @internal */
  constructor(handle: Handle<object>) {
    this.handle = handle;
  }

  /** Its columns and rows. */
  get size(): Size {
    return { cols: this.#number("cols"), rows: this.#number("rows") };
  }

  /** The cursor, counted from 0. */
  get cursor(): { col: number; row: number; visible: boolean } {
    const visible = this.#number("cursor_visible") !== 0;
    return { col: this.#number("cursor_col"), row: this.#number("cursor_row"), visible };
  }

  /** The title that the program set, if any. */
  get title(): string {
    return this.handle.text("title");
  }

  /** Whether the alternate screen is showing. */
  get isAlternate(): boolean {
    return this.#number("alternate") !== 0;
  }

  /** Whether a private mode is on, such as 2004 for bracketed paste. */
  hasMode(mode: number): boolean {
    return this.#number(`mode_${mode}`) !== 0;
  }

  /** The flags of kitty's keyboard protocol that the program has set. */
  get keyboardFlags(): number {
    return this.#number("keyboard_flags");
  }

  /** The text of each row in the viewport. */
  rows(): string[] {
    return this.handle.lines("rows");
  }

  /** The text of each row that has scrolled off, oldest first. */
  scrollback(): string[] {
    return this.handle.lines("scrollback");
  }

  /** The scrollback and the viewport, with wrapped rows joined. */
  lines(): string[] {
    return this.handle.lines("lines");
  }

  /** The cells of a row. Row 0 is the viewport's top, and the scrollback's rows are negative. */
  cells(row: number): Cell[] {
    const cells: (Cell & { underline_color: Color })[] = JSON.parse(
      this.handle.text(`cells_${row}`),
    );
    return cells.map(({ underline_color, ...cell }) => ({
      ...cell,
      underlineColor: underline_color,
    }));
  }

  /** Searches the screen as it stands, across wraps and in the scrollback. */
  find(pattern: string, options: SearchOptions = {}): Found | undefined {
    const flags = putPattern(pattern, options);
    this.handle.advised("find", (id) => wasm.ttysieve_screen_find(id, input, flags, results));
    return readFound();
  }

  /** The bytes that put a terminal of this size into this state. A new screen can be fed them. */
  draw(): Uint8Array {
    return this.handle.bytes("draw");
  }

  /** The bytes that undo the program's modes, for a terminal that stops showing it. */
  leave(): Uint8Array {
    return this.handle.bytes("leave");
  }

  /** The screen as `ttysieve snapshot` writes it, with the folder, the progress and the status. */
  snapshot(): Record<string, unknown> {
    return JSON.parse(this.handle.text("snapshot"));
  }

  /** The bytes that a hub takes, among a viewer's keys, as a resize to this size. */
  sizeReport(): Uint8Array {
    return this.handle.bytes("size_report");
  }

  #number(key: string): number {
    putTexts(key);
    this.handle.call(key, (id) => wasm.ttysieve_screen_number(id, input, results));
    return Number(view().getBigInt64(results, true));
  }
}

/** The settings of a `Screen`. */
export interface ScreenOptions extends Partial<Size> {
  /** How many rows to keep once they have scrolled off. The default is none. */
  scrollback?: number;
  /** How wide characters are. */
  widthRule?: WidthRule;
  /** Move what is cleared into the scrollback, as tmux does. */
  clearedScreens?: boolean;
  /** Allow for a log that went through no terminal, and so has no CR before each LF. */
  logDetection?: boolean;
}

/** What a terminal would show for a program's output. It is 80 by 24 unless you say otherwise. */
export class Screen extends ScreenView implements Disposable {
  constructor(options: ScreenOptions = {}) {
    const { cols = 80, rows = 24, ...rest } = objectOf(options);
    super(new Handle("screen", { size: `${cols}x${rows}`, ...rest }));
  }

  /** Paints a chunk of the output. */
  feed(chunk: Chunk): void {
    const len = put(bytesOf(chunk));
    this.handle.call("feed", (id) => wasm.ttysieve_screen_feed(id, input, len));
  }

  /** Changes the size, and wraps the lines anew. */
  resize({ cols, rows }: Size): void {
    this.handle.set({ size: uint16s(cols, rows) });
  }

  /** Searches all that it shows now or later, however soon that is erased. See `found`. */
  watch(pattern: string, options: SearchOptions = {}): void {
    const flags = putPattern(pattern, options);
    this.handle.advised("watch", (id) => wasm.ttysieve_screen_watch(id, input, flags));
  }

  /** The first match so far of what `watch` was last given. */
  found(): Found | undefined {
    this.handle.call("found", (id) => wasm.ttysieve_screen_found(id, results));
    return readFound();
  }

  /** Frees its memory without waiting for the garbage collector. */
  close(): void {
    this.handle.close();
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }
}

/** Leaves the pattern at `input`, and gives its flags. */
function putPattern(pattern: string, options: SearchOptions): number {
  if (typeof pattern !== "string") {
    throw new TypeError("a pattern must be a string; for a regex, add { regex: true }");
  }
  const { regex, loose } = objectOf(options);
  putTexts(pattern);
  return (regex ? 1 : 0) | (loose ? 2 : 0);
}

/** Reads the `ttysieve_match` at `results`. */
function readFound(): Found | undefined {
  if (word(results + 24) === 0) return undefined;
  const [line, text] = [textAt(results), textAt(results + 8)];
  return { text, line, row: word(results + 16) | 0, col: word(results + 20) };
}
