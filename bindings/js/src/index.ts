/// <reference lib="esnext.disposable" preserve="true" />

export { type ErrorCode, TtysieveError } from "./error.js";
export type { Outcome, PeekEvent, Summary, Usage } from "./events.js";
export type { Filter, Piece, Steps } from "./filter.js";
export * from "./hub.js";
export * from "./keys.js";
export type * from "./kinds.js";
export * from "./peek.js";
export * from "./screen.js";
export {
  QueryScanner,
  type QueryScannerOptions,
  ReplyFilter,
  type ReplyFilterOptions,
  Unwrapper,
  type UnwrapperOptions,
  type WidthRule,
} from "./terminal.js";
export type { Chunk } from "./wasm.js";
export * from "./web-stream.js";
