use super::Dice;

/// `@` stands for a string's content.
const SHAPES: &[&str] = &[
    r#"{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"@"}]},"session_id":"s","uuid":"u"}"#,
    r#"{"type":"system","subtype":"init","model":"@","cwd":"/@","session_id":"s","uuid":"u"}"#,
    r#"{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"@"}}]},"session_id":"s","uuid":"u"}"#,
    r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"@"}]},"session_id":"s","uuid":"u"}"#,
    r#"{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"@"}},"session_id":"s","uuid":"u"}"#,
    r#"{"type":"tool_progress","tool_use_id":"t-heartbeat-0","parent_tool_use_id":"t","tool_name":"@","elapsed_time_seconds":30,"heartbeat":true,"session_id":"s","uuid":"u"}"#,
    r#"{"is_error":false,"num_turns":2,"result":"@","type":"result","subtype":"success","duration_ms":1500,"total_cost_usd":0.02,"session_id":"s","uuid":"u"}"#,
    r#"{"type":"thread.started","thread_id":"s"}"#,
    r#"{"type":"item.completed","item":{"id":"i","type":"agent_message","text":"@"}}"#,
    r#"{"type":"item.completed","item":{"id":"i","type":"command_execution","command":"@","aggregated_output":"@","exit_code":1,"status":"failed"}}"#,
    r#"{"type":"turn.failed","error":{"message":"@"}}"#,
    r#"{"type":"message","timestamp":"2026-01-01T00:00:00.000Z","role":"assistant","content":"@","delta":true}"#,
    r#"{"type":"tool_use","timestamp":"2026-01-01T00:00:00.000Z","tool_name":"read_file","tool_id":"t","parameters":{"file_path":"@"}}"#,
    r#"{"type":"result","timestamp":"2026-01-01T00:00:00.000Z","status":"success","stats":{"duration_ms":900,"total_tokens":40,"tool_calls":1}}"#,
    r#"{"type":"text","timestamp":1,"sessionID":"s","part":{"type":"text","text":"@"}}"#,
    r#"{"type":"error","timestamp":1,"sessionID":"s","error":{"name":"APIError","data":{"message":"@"}}}"#,
];

/// As they stand inside a JSON string.
const WORDS: &[&str] = &[
    "done",
    " ",
    "é港🙂",
    r"\n",
    r"\r",
    r"\t",
    r#"\""#,
    r"\\",
    "{",
    "}",
    r"\u001b",
    "[2J",
    r"\u001b]0;title\u0007",
    "\u{9b}31m",
    "\x7f",
    "\u{202e}",
    r"\ud83d",
    r"\ude00",
];

pub(super) fn roll(dice: &mut Dice<'_>) -> String {
    let shape = dice.pick(SHAPES);
    shape.replace('@', &dice.list(12, "", |dice| dice.pick(WORDS).to_owned())) + "\n"
}
