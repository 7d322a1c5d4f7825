import { Driver, type Source } from "./driver.js";
import type { Steps } from "./filter.js";
import type { Chunk } from "./wasm.js";

/** Runs a filter as a web stream, for `pipeThrough`. It leaves the filter open at the end. */
export function toWebStream<Item>(filter: Steps<Item[]>): ReadableWritablePair<Item, Chunk>;
export function toWebStream(filter: Steps<Uint8Array>): ReadableWritablePair<Uint8Array, Chunk>;
export function toWebStream<Item>(filter: Source<Item>): ReadableWritablePair<Item, Chunk> {
  // A TransformStream would not say when it is holding a write back.
  let output: ReadableStreamDefaultController<Item>;
  let input: WritableStreamDefaultController;
  let resume: (() => void) | undefined;

  const fail = (reason: unknown): void => {
    driver.stop();
    output.error(reason);
    input.error(reason);
    resume?.();
  };
  const failing = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      fail(error);
      throw error;
    }
  };
  const driver = new Driver(filter, (item: Item) => output.enqueue(item), fail);

  const readable = new ReadableStream<Item>({
    start(controller) {
      output = controller;
    },
    pull: () => resume?.(),
    cancel: fail,
  });
  const writable = new WritableStream<Chunk>({
    start(controller) {
      input = controller;
      // An abort waits for the write in progress.
      input.signal?.addEventListener("abort", () => resume?.());
    },
    async write(chunk) {
      failing(() => driver.next(chunk));
      if ((output.desiredSize ?? 1) <= 0) {
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
      driver.wait();
    },
    close() {
      failing(() => driver.finish());
      output.close();
    },
    abort: fail,
  });
  return { readable, writable };
}
