import type { Piece } from "./filter.js";
import type { ReplyKind } from "./kinds.js";
import { InputFilter } from "./terminal.js";
import { results, textAt, wasm } from "./wasm.js";

const IS_RELEASE = 8;
const CHORD_SHIFT = 16;

/** The settings of a `Keys`, which a hub has too. */
export interface KeysOptions {
  /** What to look for, such as `ctrl-b d`. `ctrl-b d 2000ms` also says how long to wait. */
  chord?: string | readonly string[];
  /** How long a lone Esc waits. */
  shortDeadlineMs?: number;
  /** How long half a sequence waits. */
  longDeadlineMs?: number;
}

/** A piece of a viewer's input. A `held` key may be part of a chord, and comes again if not. */
export interface KeyPiece extends Piece<"key" | "held" | "chord" | ReplyKind> {
  /** Which key a `key` is, such as `ctrl-b`. */
  key?: string;
  /** That key came up. Only kitty's keyboard protocol says so. */
  isRelease?: boolean;
  /** Which chord a `chord` is, counted from 0. */
  chord?: number;
}

/** Says which keys were pressed in any keyboard protocol, and takes chords out of the input. */
export class Keys extends InputFilter<KeysOptions, KeyPiece> {
  constructor(options: KeysOptions = {}) {
    super("keys", options);
  }

  /** @internal */
  protected override describe(piece: KeyPiece, index: number, flags: number): void {
    if (piece.kind === "chord") piece.chord = flags >>> CHORD_SHIFT;
    if (piece.kind !== "key") return;
    this.call("key", (id) => wasm.ttysieve_key_name(id, index, results));
    piece.key = textAt(results);
    piece.isRelease = (flags & IS_RELEASE) !== 0;
  }
}
