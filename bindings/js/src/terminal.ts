// The filters for a terminal's input and a program's output.

import { Filter, type Piece } from "./filter.js";
import type { LineKind, ReplyKind } from "./kinds.js";
import { bytesOf, type Chunk, input, micros, put, wasm } from "./wasm.js";

/** The settings of a `ReplyFilter`. The first four can change mid-stream. */
export interface ReplyFilterOptions {
  /** Keep replies in the output, for the viewer that answers. */
  forwardReplies?: boolean;
  /** Treat these kinds, such as `focus_in`, as typing. */
  ignore?: ReplyKind | readonly ReplyKind[];
  /** Undo `ignore` for these kinds. */
  recognise?: ReplyKind | readonly ReplyKind[];
  /** Recognise replies that start with an 8-bit control. */
  eightBit?: boolean;
  /** How to read what may be F3 or a cursor report. */
  cursorReport?: "key" | "reply" | "key_unless_asked";
  /** Use the long deadline while a query is open. */
  slowLink?: boolean;
  /** Recognise replies inside a paste. */
  repliesInPaste?: boolean;
  /** How long a lone Esc waits. */
  shortDeadlineMs?: number;
  /** How long half a reply waits. */
  longDeadlineMs?: number;
  /** How long a query stays open. */
  queryTimeoutMs?: number;
}

/** A filter of what a terminal sends. */
export abstract class InputFilter<Options extends object, Item extends Piece> extends Filter<
  Options,
  Item
> {
  /** Notes the queries in the program's output. Call it before you forward the chunk. */
  noteOutput(chunk: Chunk, now: number = performance.now()): void {
    const len = put(bytesOf(chunk));
    this.call("noteOutput", (id) => wasm.ttysieve_note_output(id, input, len, micros(now)));
  }
}

/** Takes a terminal's own replies out of its input, and leaves what a person typed. */
export class ReplyFilter extends InputFilter<ReplyFilterOptions, Piece<ReplyKind>> {
  constructor(options: ReplyFilterOptions = {}) {
    super("replies", options);
  }
}

/** The settings of a `QueryScanner`. */
export interface QueryScannerOptions {
  /** How long half a query waits. */
  deadlineMs?: number;
}

/** Takes the queries out of a program's output, so that it is safe to replay. */
export class QueryScanner extends Filter<QueryScannerOptions, Piece<"passed" | ReplyKind>> {
  constructor(options: QueryScannerOptions = {}) {
    super("queries", options);
  }
}

/** How a terminal measures characters. The default, `code_point`, is how xterm.js does. */
export type WidthRule = "code_point" | "grapheme" | "tmux" | "old_tmux";

/** The settings of an `Unwrapper`. Only `cols` can change mid-stream. */
export interface UnwrapperOptions {
  /** The terminal's width, which is 80 until it is set. */
  cols?: number;
  /** How wide characters are. */
  widthRule?: WidthRule;
  /** Also join a full row that a newline ended. */
  guessing?: boolean;
  /** Keep the column after a bare LF. */
  strictLineFeed?: boolean;
  /** Cut a line of more bytes than this. */
  lineCap?: number;
}

/** Turns a program's output into plain lines, with wrapped rows joined. */
export class Unwrapper extends Filter<UnwrapperOptions, Piece<LineKind>> {
  constructor(options: UnwrapperOptions = {}) {
    super("unwrap", options);
  }

  /** The lines that have not ended yet, such as a prompt. */
  unfinished(): string[] {
    return this.lines("unfinished");
  }
}
