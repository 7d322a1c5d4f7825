import { Handle, objectOf } from "./handle.js";
import { bytesAt, bytesOf, type Chunk, input, micros, put, results, view, wasm } from "./wasm.js";

const PROGRAM = 0n;

/** A terminal's size in cells. */
export interface Size {
  cols: number;
  rows: number;
}

/** The settings of a `Hub`. The first three can change mid-stream. */
export interface HubOptions {
  /** The row and column to report when no viewer answers, such as `3,4`. */
  cursor?: `${number},${number}`;
  /** The cell size to report, such as `9x18`. */
  cellPixels?: `${number}x${number}`;
  /** For each kind of reply, what to give when no viewer answers. */
  answers?: Readonly<Record<string, string>>;
  /** Which viewer's size the program has, or fixed columns and rows. */
  sizing?: "smallest" | "largest" | "latest" | `${number}x${number}`;
  /** How many bytes of output a late viewer is shown. */
  historyLen?: number;
  /** How many bytes a viewer may fall behind. */
  backlogLen?: number;
  /** How long a viewer has to answer a query. */
  answerTimeoutMs?: number;
  /** How long a paste may hold up other viewers' keys. */
  inputHoldMs?: number;
}

/** Shares one program among viewers. After any call, take what is due to each side. */
export class Hub extends Handle<HubOptions> {
  constructor(options: HubOptions = {}) {
    super("hub", options);
  }

  override set(options: HubOptions): void {
    const { answers = {}, ...rest } = objectOf(options);
    const replies = Object.entries(answers).map(([kind, reply]) => [`answer_${kind}`, reply]);
    super.set({ ...rest, ...Object.fromEntries(replies) });
  }

  /** Adds a viewer, and gives its id. Its first bytes are the history. */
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

  /** Gives all that is due to a viewer, and counts it as sent. */
  takeForViewer(viewer: number, now: number = performance.now()): Uint8Array {
    return this.#take("takeForViewer", idOf(viewer), now);
  }

  /** Gives all that is due to the program, and counts it as sent. */
  takeForProgram(now: number = performance.now()): Uint8Array {
    return this.#take("takeForProgram", PROGRAM, now);
  }

  /** Sets a viewer's size. */
  resize(viewer: number, { cols, rows }: Size, now: number = performance.now()): void {
    if (![cols, rows].every((cells) => Number.isInteger(cells) && cells >= 0 && cells <= 0xffff)) {
      throw new RangeError(`${cols} columns and ${rows} rows is no size`);
    }
    this.call("resize", (id) =>
      wasm.ttysieve_hub_resize(id, idOf(viewer), cols, rows, micros(now)),
    );
  }

  /** The size that the program's terminal should have. */
  get size(): Size {
    this.call("size", (id) => wasm.ttysieve_hub_size(id, results, results + 2));
    return { cols: view().getUint16(results, true), rows: view().getUint16(results + 2, true) };
  }

  /** Acts on what has waited until `now`. Call it at the deadline, if no input is ready. */
  expire(now: number = performance.now()): void {
    this.call("expire", (id) => wasm.ttysieve_expire(id, micros(now), results, 0));
  }

  #feed(place: string, from: bigint, chunk: Chunk, now: number): void {
    const len = put(bytesOf(chunk));
    this.call(place, (id) => wasm.ttysieve_hub_feed(id, from, input, len, micros(now)));
  }

  #take(place: string, to: bigint, now: number): Uint8Array {
    const parts: Uint8Array[] = [];
    for (;;) {
      this.call(place, (id) => wasm.ttysieve_hub_pending(id, to, results));
      const part = bytesAt(results);
      this.call(place, (id) => wasm.ttysieve_hub_sent(id, to, part.length, micros(now)));
      if (part.length === 0) return parts.length === 1 ? parts[0] : concat(parts);
      parts.push(part);
    }
  }
}

function idOf(viewer: number): bigint {
  // 0 would stand for the program.
  if (Number.isSafeInteger(viewer) && viewer > 0) return BigInt(viewer);
  throw new RangeError(`${viewer} is not an id that join gives`);
}

function concat(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((len, part) => len + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
