// The WebAssembly instance, and the ways in and out of its memory.

type Status = number;
type Pointer = number;

/** The C interface, which `ttysieve.h` describes, and `ttysieve_room`. */
interface Exports {
  memory: { buffer: ArrayBuffer };
  ttysieve_room(len: number): Pointer;
  ttysieve_status_text(status: Status): Pointer;
  ttysieve_open(name: Pointer, id: Pointer): Status;
  ttysieve_close(id: bigint): Status;
  ttysieve_set(id: bigint, key: Pointer, value: Pointer): Status;
  ttysieve_get(id: bigint, key: Pointer, value: Pointer): Status;
  ttysieve_next(id: bigint, at: Pointer, len: number, now: bigint, ...to: Results): Status;
  ttysieve_deadline(id: bigint, deadline: Pointer): Status;
  ttysieve_expire(id: bigint, now: bigint, ...to: Results): Status;
  ttysieve_finish(id: bigint, ...to: Results): Status;
  ttysieve_reset(id: bigint): Status;
  ttysieve_note_output(id: bigint, at: Pointer, len: number, now: bigint): Status;
  ttysieve_kind_name(id: bigint, kind: number, name: Pointer): Status;
  ttysieve_hub_join(id: bigint, access: number, now: bigint, viewer: Pointer): Status;
  ttysieve_hub_leave(id: bigint, viewer: bigint, now: bigint, last: Pointer): Status;
  ttysieve_hub_feed(id: bigint, from: bigint, at: Pointer, len: number, now: bigint): Status;
  ttysieve_hub_take(id: bigint, to: bigint, limit: number, now: bigint, bytes: Pointer): Status;
  ttysieve_hub_wants(id: bigint, from: bigint, isWanted: Pointer): Status;
  ttysieve_hub_lag(id: bigint, viewer: bigint, len: Pointer): Status;
  ttysieve_hub_away(id: bigint, viewer: bigint, now: bigint): Status;
  ttysieve_hub_resume(id: bigint, viewer: bigint, received: bigint, now: bigint): Status;
  ttysieve_hub_resize(id: bigint, viewer: bigint, cols: number, rows: number, now: bigint): Status;
  ttysieve_hub_resize_with_pixels(
    id: bigint,
    viewer: bigint,
    ...rest: [...number[], bigint]
  ): Status;
  ttysieve_hub_pixels(id: bigint, width: Pointer, height: Pointer): Status;
  ttysieve_hub_size_for(id: bigint, viewer: bigint, cols: Pointer, rows: Pointer): Status;
  ttysieve_hub_size(id: bigint, cols: Pointer, rows: Pointer): Status;
  ttysieve_key_name(id: bigint, index: number, name: Pointer): Status;
  ttysieve_screen_feed(id: bigint, at: Pointer, len: number): Status;
  ttysieve_screen_number(id: bigint, key: Pointer, number: Pointer): Status;
  ttysieve_screen_find(id: bigint, pattern: Pointer, flags: number, found: Pointer): Status;
  ttysieve_screen_watch(id: bigint, pattern: Pointer, flags: number): Status;
  ttysieve_screen_found(id: bigint, found: Pointer): Status;
}
type Results = [output: Pointer, pieces: Pointer];

/** Some of a stream. A string stands for its UTF-8. */
export type Chunk = string | ArrayBufferView | ArrayBuffer;

const RESULTS_LEN = 32;
const MAX_CHUNK_LEN = 2 ** 30;
const EMPTY = new Uint8Array();
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export let wasm: Exports;
/** Where a call writes its results. `put` may move it. */
export let results: Pointer = 0;
/** Where `put` leaves its bytes. */
export let input: Pointer = 0;
let inputRoom = 0;
let heapBytes = EMPTY;
let heapView: DataView;

export function start(exports: unknown): void {
  wasm = exports as Exports;
  reserve(64 * 1024);
}

function reserve(len: number): void {
  const room = len > MAX_CHUNK_LEN ? 0 : wasm.ttysieve_room(RESULTS_LEN + len) >>> 0;
  if (room === 0) throw new RangeError(`there is no room for a chunk of ${len} bytes`);
  results = room;
  input = room + RESULTS_LEN;
  inputRoom = len;
}

/** The memory. Any call may grow it, which empties the views of it. */
function heap(): Uint8Array {
  if (heapBytes.length === 0) {
    heapBytes = new Uint8Array(wasm.memory.buffer);
    heapView = new DataView(wasm.memory.buffer);
  }
  return heapBytes;
}

export function view(): DataView {
  heap();
  return heapView;
}

export function word(at: Pointer): number {
  return view().getUint32(at, true);
}

export function bytesOf(chunk: Chunk): Uint8Array {
  if (chunk instanceof Uint8Array) return chunk;
  if (typeof chunk === "string") return encoder.encode(chunk);
  if (chunk instanceof ArrayBuffer) return new Uint8Array(chunk);
  if (ArrayBuffer.isView(chunk)) {
    return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  }
  throw new TypeError(`a chunk must be a string or bytes, and this is of type ${typeof chunk}`);
}

/** Copies bytes to `input`, and gives their length. */
export function put(bytes: Uint8Array): number {
  if (bytes.length > inputRoom) reserve(bytes.length);
  heap().set(bytes, input);
  return bytes.length;
}

/** Copies two C strings to `input`, and gives the place of the second. */
export function putTexts(first: string, second = ""): Pointer {
  if (`${first}${second}`.includes("\0"))
    throw new RangeError("a setting or pattern cannot hold a NUL");
  const bytes = encoder.encode(`${first}\0${second}\0`);
  put(bytes);
  return input + bytes.indexOf(0) + 1;
}

/** The `ttysieve_bytes` at `at`: a part of the chunk that was `put`, or else a copy. */
export function bytesAt(at: Pointer, chunk: Uint8Array = EMPTY): Uint8Array {
  const data = word(at);
  const len = word(at + 4);
  const offset = data - input;
  if (offset < 0 || offset + len > chunk.length) return heap().slice(data, data + len);
  return len === chunk.length ? chunk : chunk.subarray(offset, offset + len);
}

/** The `ttysieve_bytes` at `at`, as text. */
export function textAt(at: Pointer): string {
  return decoder.decode(bytesAt(at));
}

export function statusText(status: Status): string {
  const text = wasm.ttysieve_status_text(status) >>> 0;
  return decoder.decode(heap().subarray(text, heap().indexOf(0, text)));
}

/** Checks sizes, which WebAssembly would silently cut to 16 bits. */
export function uint16s(...sizes: number[]): number[] {
  if (sizes.every((size) => Number.isInteger(size) && size >= 0 && size <= 0xffff)) return sizes;
  throw new RangeError(`${sizes.join(" by ")} is no size`);
}

/** Milliseconds, as the C interface takes them. */
export function micros(now: number): bigint {
  if (typeof now !== "number") throw new TypeError("a time must be a number of milliseconds");
  const count = Math.round(now * 1000);
  if (!(count >= 0 && count <= Number.MAX_SAFE_INTEGER)) {
    throw new RangeError(`the time ${now} is not from 0 to 9e12 milliseconds`);
  }
  return BigInt(count);
}
