import { BAD_HANDLE, INTERNAL_ERROR, refusal } from "./error.js";
import { input, putTexts, results, textAt, view, wasm } from "./wasm.js";

const NO_DEADLINE = 2n ** 64n - 1n;
const dropped = new FinalizationRegistry<bigint>((id) => wasm.ttysieve_close(id));

/** What filters and the hub share: settings, a deadline and clean-up. */
export abstract class Handle<Options extends object> implements Disposable {
  #id: bigint | undefined = 0n;

  protected constructor(name: string, options: Options) {
    putTexts(name);
    this.call("open", () => wasm.ttysieve_open(input, results));
    this.#id = view().getBigUint64(results, true);
    dropped.register(this, this.#id, this);
    try {
      this.set(options);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Changes settings, in order. Most cannot change once the stream has started. */
  set(options: Options): void {
    for (const [name, values] of Object.entries(objectOf(options))) {
      const key = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
      for (const value of values === undefined ? [] : [values].flat()) {
        const text = putTexts(key, String(value));
        const place = `setting ${name} to ${JSON.stringify(String(value))}`;
        this.call(place, (id) => wasm.ttysieve_set(id, input, text));
      }
    }
  }

  /** The time at which `expire` next has work, if any. */
  get deadline(): number | undefined {
    this.call("deadline", (id) => wasm.ttysieve_deadline(id, results));
    const deadline = view().getBigUint64(results, true);
    return deadline === NO_DEADLINE ? undefined : Number(deadline) / 1000;
  }

  /** Frees its memory without waiting for the garbage collector. A second call does nothing. */
  close(): void {
    if (this.#id !== undefined) wasm.ttysieve_close(this.#id);
    this.#forget();
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal Makes one call of the C interface, and throws if it is refused. */
  protected call(place: string, call: (id: bigint) => number): void {
    let status = BAD_HANDLE;
    try {
      if (this.#id !== undefined) status = call(this.#id);
    } catch (cause) {
      if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
      // A panic traps without unwinding, so the handle stays locked and cannot even be closed.
      this.#forget();
      throw refusal(INTERNAL_ERROR, place, { cause });
    }
    if (status !== 0) throw refusal(status, place);
  }

  /** @internal */
  protected text(key: string): string {
    putTexts(key);
    this.call(key, (id) => wasm.ttysieve_get(id, input, results));
    return textAt(results);
  }

  #forget(): void {
    dropped.unregister(this);
    this.#id = undefined;
  }
}

/** @internal */
export function objectOf<Options>(options: Options): Options {
  if (typeof options === "object" && options !== null) return options;
  throw new TypeError(`options must be an object, and not ${String(options)}`);
}
