import { statusText } from "./wasm.js";

export const BAD_HANDLE = 2;
export const INTERNAL_ERROR = 10;

const CODES = {
  [BAD_HANDLE]: "ERR_CLOSED",
  4: "ERR_UNKNOWN_NAME",
  5: "ERR_BAD_VALUE",
  6: "ERR_TOO_LATE",
  7: "ERR_TIME_WENT_BACK",
  8: "ERR_UNKNOWN_VIEWER",
  9: "ERR_INPUT_FULL",
  [INTERNAL_ERROR]: "ERR_INTERNAL",
  11: "ERR_NO_SCREEN",
} as const;

/** Why a call was refused. Later releases may add reasons. */
export type ErrorCode = (typeof CODES)[keyof typeof CODES];

/** A refused call. Unless its code is `ERR_INTERNAL`, the stream is as it was. */
export class TtysieveError extends Error {
  override readonly name = "TtysieveError";
  /** The reason, for programs. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** @internal */
export function refusal(status: number, place: string, options?: ErrorOptions): TtysieveError {
  const code = CODES[status as keyof typeof CODES] ?? CODES[INTERNAL_ERROR];
  return new TtysieveError(code, `${place}: ${statusText(status)}`, options);
}
