import { Handle } from "./handle.js";
import {
  bytesAt,
  bytesOf,
  type Chunk,
  input,
  micros,
  put,
  results,
  textAt,
  view,
  wasm,
  word,
} from "./wasm.js";

const PARTS = ["run", "whole", "first", "middle", "last", "cut_off"] as const;
/** Where `ttysieve_pieces` goes among the results, after the output. */
const PIECES_OFFSET = 8;
const PIECE_LEN = 16;

/** The calls that drive a stream. Times are in milliseconds, and default to `performance.now()`. */
export interface Steps<Output> {
  /** Filters a chunk. The result may share the chunk's memory, and never that of the filter. */
  next(chunk: Chunk, now?: number): Output;
  /** The time at which `expire` next has work, if any. */
  readonly deadline: number | undefined;
  /** Releases what has waited until `now`. Call it at the deadline, if no input is ready. */
  expire(now?: number): Output;
  /** Ends the stream, and releases everything. The filter is then ready for another. */
  finish(): Output;
}

/** A labelled stretch of a stream. */
export interface Piece<Kind extends string = string> {
  /** What it is, such as `typed` or `cursor_position`. A query has the kind of its reply. */
  kind: Kind;
  /** The kind's stable number. */
  kindNumber: number;
  /** Whether it is a run that may be cut anywhere, a whole thing, or a fragment of one. */
  part: (typeof PARTS)[number];
  /** The input that it accounts for. */
  source: Uint8Array;
  /** What to forward in its place. */
  output: Uint8Array;
  /** A person typed, clicked or pasted it. */
  fromPerson: boolean;
  /** It is the terminal's own reply or report. */
  isReply: boolean;
  /** It answers a query that `noteOutput` saw. */
  answersQuery: boolean;
}

/** A filter from bytes to bytes. */
export abstract class Filter<Options extends object, Item extends Piece = Piece>
  extends Handle<Options>
  implements Steps<Uint8Array>
{
  #pieces: Steps<Item[]> | undefined;
  #kindNames: string[] = [];

  next(chunk: Chunk, now: number = performance.now()): Uint8Array {
    const bytes = bytesOf(chunk);
    this.#next(bytes, now, false);
    return bytesAt(results, bytes);
  }

  expire(now: number = performance.now()): Uint8Array {
    this.#expire(now, false);
    return bytesAt(results);
  }

  finish(): Uint8Array {
    this.#finish(false);
    return bytesAt(results);
  }

  /** Forgets its place after a gap in the stream, and drops what it holds. */
  reset(): void {
    this.call("reset", wasm.ttysieve_reset);
  }

  /** The same filter, with calls that give labelled pieces. */
  get pieces(): Steps<Item[]> {
    const deadline = (): number | undefined => this.deadline;
    this.#pieces ??= {
      next: (chunk, now = performance.now()) => {
        const bytes = bytesOf(chunk);
        this.#next(bytes, now, true);
        return this.#readPieces(bytes);
      },
      expire: (now = performance.now()) => {
        this.#expire(now, true);
        return this.#readPieces();
      },
      finish: () => {
        this.#finish(true);
        return this.#readPieces();
      },
      get deadline() {
        return deadline();
      },
    };
    return this.#pieces;
  }

  /** @internal Adds what only this filter's pieces have. */
  protected describe?(piece: Item, index: number, flags: number): void;

  #next(bytes: Uint8Array, now: number, isLabelled: boolean): void {
    const len = put(bytes);
    this.call("next", (id) =>
      wasm.ttysieve_next(id, input, len, micros(now), results, piecesPlace(isLabelled)),
    );
  }

  #expire(now: number, isLabelled: boolean): void {
    this.call("expire", (id) =>
      wasm.ttysieve_expire(id, micros(now), results, piecesPlace(isLabelled)),
    );
  }

  #finish(isLabelled: boolean): void {
    this.call("finish", (id) => wasm.ttysieve_finish(id, results, piecesPlace(isLabelled)));
  }

  #readPieces(chunk?: Uint8Array): Item[] {
    const list = piecesPlace(true);
    const [first, count] = [word(list), word(list + 4)];
    const [outputs, sources] = [bytesAt(results, chunk), bytesAt(list + 8, chunk)];
    const pieces: Item[] = [];
    for (let index = 0, sourceAt = 0, outputAt = 0; index < count; index++) {
      const at = first + index * PIECE_LEN;
      const source = sources.subarray(sourceAt, sourceAt + word(at));
      const output = outputs.subarray(outputAt, outputAt + word(at + 4));
      const kindNumber = view().getUint16(at + 8, true);
      const flags = word(at + 12);
      sourceAt += source.length;
      outputAt += output.length;
      const piece = {
        kind: this.#kindName(kindNumber),
        kindNumber,
        part: PARTS[view().getUint16(at + 10, true)],
        source,
        output,
        fromPerson: (flags & 1) !== 0,
        isReply: (flags & 2) !== 0,
        answersQuery: (flags & 4) !== 0,
      } as Item;
      this.describe?.(piece, index, flags);
      pieces.push(piece);
    }
    return pieces;
  }

  #kindName(kind: number): string {
    if (this.#kindNames[kind] === undefined) {
      this.call("kind", (id) => wasm.ttysieve_kind_name(id, kind, results));
      this.#kindNames[kind] = textAt(results);
    }
    return this.#kindNames[kind];
  }
}

function piecesPlace(isLabelled: boolean): number {
  return isLabelled ? results + PIECES_OFFSET : 0;
}
