//! The made-up streams.

use ttysieve_benches::inputs::CHUNK;

const TEXT_EVENT: &str = r#"{"type":"item.completed","item":{"type":"agent_message","text":""#;

/// A name, a chunk size, and what makes a stream of about a given length.
pub(crate) type Shape = (&'static str, usize, fn(usize) -> String);

pub(crate) const SHAPES: &[Shape] = &[
    ("one endless line", CHUNK, |len| fill("", "x", len)),
    ("one endless line of wide text", CHUNK, |len| fill("", "港a", len)),
    ("endless full rows", CHUNK, |len| fill("", &("x".repeat(80) + "\n"), len)),
    ("deep nesting", CHUNK, |len| fill("", r#"{"a":["#, len)),
    ("only `{`", CHUNK, |len| fill("", "{", len)),
    ("only `{` lines", CHUNK, |len| fill("", "{\n", len)),
    ("only `{}` lines", CHUNK, |len| fill("", "{}\n", len)),
    ("lines that break off in a key", CHUNK, |len| fill("", "{\"key\n", len)),
    ("only ESC", CHUNK, |len| fill("", "\x1b", len)),
    ("endless parameters", CHUNK, |len| fill("\x1b[?", "1;", len)),
    ("an endless JSON array", CHUNK, |len| fill(r#"{"type":["#, "1,", len)),
    ("an unterminated OSC string", CHUNK, |len| fill("\x1b]52;c;", "QUFB", len)),
    ("an unterminated JSON string", CHUNK, |len| fill(TEXT_EVENT, r"ab\n", len)),
    ("one event of control codes", CHUNK, |len| fill(TEXT_EVENT, "\x7f", len * 3 / 4) + "\"}}\n"),
    ("a long line redrawn by CR", CHUNK, |len| fill(&fill("", "港x", len / 40), "\rab\x1b[K", len)),
    ("edits inside a long line", CHUNK, |len| {
        fill(&fill("", "x", len / 40), "\x1b[999A\x1b[9@é\x1b[P\x1b[9B", len)
    }),
    ("huge cursor moves", CHUNK, |len| {
        fill("", "\x1b[999999999Cx\x1b[999999999B\x1b[999999999;999999999H\x1b[999999999A", len)
    }),
    ("moves far down", CHUNK, |len| fill("", "\x1b[999B", len)),
    ("moves up and down a long line of wide text", CHUNK, |len| {
        fill(&fill("", "港", len / 40), "\rx\x1b[999A\x1b[999B", len)
    }),
    ("huge repeat counts", CHUNK, |len| fill("", "x\x1b[65535b", len)),
    ("clearing the screen", CHUNK, |len| fill("", "x\x1b[2J", len)),
    ("clearing text in two corners", CHUNK, |len| fill("", "\x1b[Hx\x1b[999;999Hx\x1b[2J", len)),
    ("short lines", CHUNK, |len| fill("", "build 7\r\n", len)),
    ("endless combining marks", CHUNK, |len| fill("e", "\u{301}", len)),
    ("endless distinct tool ids", CHUNK, distinct_tool_calls),
    ("one byte a chunk, in an event", 1, |len| fill(TEXT_EVENT, "x", len)),
    ("one byte a chunk, in queries", 1, |len| fill("", &fill("\x1b]4", ";1;?", 4000), len)),
];

fn fill(start: &str, unit: &str, len: usize) -> String {
    start.to_owned() + &unit.repeat((len - start.len()) / unit.len())
}

fn distinct_tool_calls(len: usize) -> String {
    let call = |id| {
        format!(
            "{{\"type\":\"assistant\",\"message\":{{\"content\":[{{\"type\":\"tool_use\",\
             \"id\":\"t{id:09}\",\"name\":\"Bash\",\"input\":{{}}}}]}},\"session_id\":\"s\"}}\n"
        )
    };
    (0..len / call(0).len()).map(call).collect()
}
