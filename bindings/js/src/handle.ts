import { BAD_HANDLE, INTERNAL_ERROR, refusal, TtysieveError } from "./error.js";
import { bytesAt, input, putTexts, results, textAt, view, wasm } from "./wasm.js";

const NO_DEADLINE = 2n ** 64n - 1n;
const dropped = new FinalizationRegistry<bigint>((id) => wasm.ttysieve_close(id));

/** What filters, screens and the hub share: settings, a deadline and clean-up. */
export class Handle<Options extends object> implements Disposable {
  #id: bigint | undefined = 0n;

  /** @internal */
  constructor(name: string, options: Options) {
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
      // A list of numbers is one value, such as a colour. Any other list is several.
      const isOne = Array.isArray(values) && typeof values[0] === "number";
      for (const value of values === undefined ? [] : isOne ? [values] : [values].flat()) {
        const text = putTexts(key, String(value));
        const place = `setting ${name} to ${JSON.stringify(String(value))}`;
        this.advised(place, (id) => wasm.ttysieve_set(id, input, text));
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
  call(place: string, call: (id: bigint) => number): void {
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

  /** @internal As `call`, with an error that says what would fit. */
  advised(place: string, call: (id: bigint) => number): void {
    try {
      this.call(place, call);
    } catch (error) {
      if (error instanceof TtysieveError && this.#id !== undefined) {
        const advice = this.text("advice");
        error.message += `: ${error.code === "ERR_UNKNOWN_NAME" ? camelNames(advice) : advice}`;
      }
      throw error;
    }
  }

  /** @internal */
  bytes(key: string): Uint8Array {
    this.#get(key);
    return bytesAt(results);
  }

  /** @internal */
  text(key: string): string {
    this.#get(key);
    return textAt(results);
  }

  /** @internal */
  lines(key: string): string[] {
    return this.text(key).split("\n").slice(0, -1);
  }

  #get(key: string): void {
    putTexts(key);
    this.call(key, (id) => wasm.ttysieve_get(id, input, results));
  }

  #forget(): void {
    dropped.unregister(this);
    this.#id = undefined;
  }
}

/** Spells a list of settings as JavaScript does. */
function camelNames(advice: string): string {
  if (!advice.startsWith("the settings")) return advice;
  return advice.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

/** @internal */
export function objectOf<Options>(options: Options): Options {
  if (typeof options === "object" && options !== null) return options;
  throw new TypeError(`options must be an object, and not ${String(options)}`);
}
