import type { Steps } from "./filter.js";
import type { Chunk } from "./wasm.js";

/** What a stream can run: a filter, its `pieces`, or a `PeekEvents`. */
export type Source<Item> = Steps<Item[]> | Steps<Item & Uint8Array>;

/** `setTimeout` takes a longer delay for none at all. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Lets waiting I/O in first, since after a busy spell timers run before it. */
const afterIo: (call: () => void) => unknown = globalThis.setImmediate ?? setTimeout;

/**
 * Runs a filter for a stream, and owns its deadline timer. Only the time for which the
 * stream could take input counts as silence: while its consumer stalls, the rest of a
 * held sequence may well be waiting upstream.
 */
export class Driver<Item> {
  #source: Source<Item>;
  #emit: (item: Item) => void;
  #fail: (error: Error) => void;
  #patience: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(source: Source<Item>, emit: (item: Item) => void, fail: (error: Error) => void) {
    if (typeof source?.next !== "function") throw new TypeError("a stream needs a filter to run");
    this.#source = source;
    this.#emit = emit;
    this.#fail = fail;
  }

  next(chunk: Chunk): void {
    this.#step((now) => this.#source.next(chunk, now));
  }

  finish(): void {
    this.#step(() => this.#source.finish());
  }

  /** Starts the timer. Call it once the stream can take more input. */
  wait(): void {
    if (this.#patience === undefined) return;
    const expire = (): void => {
      if (this.#timer !== timer) return;
      try {
        this.#step((now) => this.#source.expire(now));
        this.wait();
      } catch (error) {
        this.#fail(error as Error);
      }
    };
    const delay = Math.min(Math.max(Math.ceil(this.#patience), 0), MAX_DELAY_MS);
    const timer = setTimeout(() => afterIo(expire), delay);
    clearTimeout(this.#timer);
    this.#timer = timer;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = this.#patience = undefined;
  }

  #step(step: (now: number) => Item[] | (Item & Uint8Array)): void {
    this.stop();
    const now = performance.now();
    const output = step(now);
    const deadline = this.#source.deadline;
    this.#patience = deadline === undefined ? undefined : deadline - now;
    if (Array.isArray(output)) for (const item of output) this.#emit(item);
    else if (output.length > 0) this.#emit(output);
  }
}
