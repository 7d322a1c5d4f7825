import type { PeekEvent, Summary } from "./events.js";
import { Filter, type Piece, type Steps } from "./filter.js";
import type { Dialect, PeekKind } from "./kinds.js";
import type { Chunk } from "./wasm.js";

/** The settings of a `PeekEvents`. */
export interface PeekEventsOptions {
  /** Read only this dialect, such as `codex`. */
  dialect?: Dialect;
  /** Pass a line of more bytes than this unchanged. */
  lineCap?: number;
  /** The silence after which a line that has not shown its first key passes. */
  keyTimeoutMs?: number;
  /** The silence after which half an event passes. */
  lineTimeoutMs?: number;
}

/** The settings of a `Peek`. The first two can change mid-stream. */
export interface PeekOptions extends PeekEventsOptions {
  /** How much is shown. */
  verbosity?: "quiet" | "normal" | "verbose";
  /** Pass events as they came, and still label them. */
  raw?: boolean;
  /** Write one JSON object a line, with the summary last. */
  json?: boolean;
  /** Use colour. */
  color?: boolean;
  /** Redraw the heartbeat line in place. */
  inPlace?: boolean;
}

/** Renders an agent's JSON events as readable lines, and forwards every other byte. */
export class Peek extends Filter<PeekOptions, Piece<PeekKind>> {
  constructor(options: PeekOptions = {}) {
    super("peek", options);
  }

  /** The answer, outcome and cost so far. */
  summary(): Summary {
    return JSON.parse(this.text("summary"));
  }
}

/** Reads an agent's stream as objects. `finish` gives the summary last. */
export class PeekEvents implements Steps<PeekEvent[]>, Disposable {
  #peek: Peek;
  #decoder = new TextDecoder();

  constructor(options: PeekEventsOptions = {}) {
    this.#peek = new Peek({ ...options, json: true, raw: false });
  }

  next(chunk: Chunk, now?: number): PeekEvent[] {
    return this.#parse(this.#peek.next(chunk, now));
  }

  get deadline(): number | undefined {
    return this.#peek.deadline;
  }

  expire(now?: number): PeekEvent[] {
    return this.#parse(this.#peek.expire(now));
  }

  finish(): PeekEvent[] {
    return this.#parse(this.#peek.finish());
  }

  /** Forgets its place after a gap in the stream. */
  reset(): void {
    this.#peek.reset();
  }

  /** The answer, outcome and cost so far. */
  summary(): Summary {
    return this.#peek.summary();
  }

  /** Frees its memory without waiting for the garbage collector. */
  close(): void {
    this.#peek.close();
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }

  #parse(output: Uint8Array): PeekEvent[] {
    const lines = this.#decoder.decode(output).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }
}
