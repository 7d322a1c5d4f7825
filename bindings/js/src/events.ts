// The shapes of peek's JSON lines. What a stream does not tell is null.

/** How a turn or a stream ended. */
export type Outcome = "success" | "error" | "unfinished";

/** What a turn or a stream used. */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

/** A stream's answer, outcome and cost. */
export interface Summary extends Usage {
  event: "summary";
  dialect: string | null;
  outcome: Outcome;
  final_text: string | null;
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
  | ({ event: "prompt" | "notice" | "warning" | "retry" | "error" } & Remark)
  | { event: "unknown_block"; type: Text }
  | ({
      event: "turn_end";
      outcome: Outcome;
      session_id: Text;
      duration_ms: number | null;
    } & Remark &
      Usage)
  | { event: "passed"; text: string }
  | Summary;
