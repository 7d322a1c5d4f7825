// The shapes of peek's JSON lines. What a stream does not tell is null.

/** How a turn or a stream ended. */
export type Outcome = "success" | "error" | "unfinished";

/** What a turn or a stream used. */
export interface Usage {
  input_tokens: number | null;
  total_input_tokens: number | null;
  cached_input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

/** A stream's answer, outcome and cost. */
export interface Summary extends Usage {
  event: "summary";
  dialect: string | null;
  outcome: Outcome;
  final_text: string | null;
  session_id: string | null;
  /** Why it failed, such as `auth` or `rate_limit`, and what the agent said of that. */
  failure: string | null;
  failure_text: string | null;
  tool_calls: number | null;
  tool_errors: number | null;
  version: number;
}

type Text = string | null;
type Remark = { text: Text; note: Text };

/** One thing that an agent did, in the same shape for every agent. Later releases may add more. */
export type PeekEvent =
  | { event: "session"; dialect: string; session_id: Text; model: Text; version: number }
  | { event: "text" | "thinking"; text: string; continues: boolean; depth: number }
  | { event: "void" }
  | { event: "tool_call"; id: Text; name: Text; input: unknown; gist: Text; depth: number }
  | { event: "tool_result"; id: Text; name: Text; failed: boolean; output: Text; note: Text }
  | ({ event: "prompt" | "warning" | "retry" | "error" } & Remark)
  | ({ event: "notice"; request_id?: string | number } & Remark)
  | { event: "unknown_block"; type: Text }
  | ({
      event: "turn_end";
      outcome: Outcome;
      session_id: Text;
      duration_ms: number | null;
    } & Remark &
      Usage)
  | { event: "passed"; text: string; continues?: boolean }
  | Summary;
