import { Transform, type TransformCallback } from "node:stream";
import { Driver, type Source } from "./driver.js";
import { Filter, type Steps } from "./filter.js";

/**
 * Runs a filter as a Node stream, which is in object mode for pieces and events.
 * It leaves the filter open at the end.
 */
export function toNodeStream(filter: Steps<Uint8Array> | Steps<unknown[]>): Transform {
  return new FilterStream(filter);
}

class FilterStream extends Transform {
  #driver: Driver<unknown>;

  constructor(filter: Source<unknown>) {
    super({ readableObjectMode: !(filter instanceof Filter) });
    this.#driver = new Driver(
      filter,
      (item) => this.push(item),
      (error) => this.destroy(error),
    );
  }

  // A Transform delays this callback for as long as its consumer stalls.
  override _write(chunk: Buffer, encoding: BufferEncoding, done: (error?: Error | null) => void) {
    super._write(chunk, encoding, (error) => {
      this.#driver.wait();
      done(error);
    });
  }

  override _transform(chunk: Buffer, _: BufferEncoding, done: TransformCallback): void {
    done(errorOf(() => this.#driver.next(chunk)));
  }

  override _flush(done: TransformCallback): void {
    done(errorOf(() => this.#driver.finish()));
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#driver.stop();
    done(error);
  }
}

function errorOf(step: () => void): Error | null {
  try {
    step();
    return null;
  } catch (error) {
    return error as Error;
  }
}
