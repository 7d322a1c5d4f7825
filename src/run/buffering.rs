//! Flags with which an agent prints nothing until it is done.

use std::ffi::OsString;
use std::path::Path;

const AGENTS: [&str; 6] = ["claude", "codex", "cursor-agent", "gemini", "grok", "qwen"];
const SHELLS: [&str; 5] = ["bash", "dash", "fish", "sh", "zsh"];

/// The part of `argv` that is known to buffer, in words for a warning.
/// `sees_stderr` is for a PTY, where standard error counts as output.
pub(super) fn cause(argv: &[OsString], sees_stderr: bool) -> Option<&'static str> {
    let argv: Vec<_> = argv.iter().map(|arg| arg.to_string_lossy()).collect();
    let mut words: Vec<&str> = argv.iter().map(AsRef::as_ref).collect();
    if words.first().is_some_and(|program| SHELLS.contains(&name(program))) {
        let script = words.iter().flat_map(|word| word.split_whitespace());
        words = script.map(|word| word.trim_matches(['\'', '"', ';'])).collect();
    }
    // Any word, since it may follow `env`, `nice` or the like.
    let agent = words.iter().map(|word| name(word)).find(|word| AGENTS.contains(word));
    let format_flags: &[&str] = match agent {
        Some("gemini" | "qwen") => &["--output-format", "-o"],
        _ => &["--output-format"],
    };
    let is_schema = |word: &&str| {
        word.starts_with("--") && word.split('=').next().is_some_and(|flag| flag.contains("schema"))
    };
    let has = |flags: &[&str]| words.iter().any(|word| flags.contains(word));
    match (agent, last_value(&words, format_flags)) {
        (_, Some("json")) => Some("--output-format json"),
        (Some("grok"), _) if words.iter().any(is_schema) => Some("grok with a schema"),
        (Some("claude"), None | Some("text")) if has(&["-p", "--print"]) => {
            Some("claude -p without --output-format stream-json")
        }
        // It reports progress on standard error.
        (Some("codex"), _) if has(&["exec"]) && !has(&["--json"]) && !sees_stderr => {
            Some("codex exec without --json")
        }
        _ => None,
    }
}

fn name(program: &str) -> &str {
    Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or(program)
}

/// The value of the last of `flags`, given as `FLAG VALUE` or `FLAG=VALUE`.
fn last_value<'a>(words: &[&'a str], flags: &[&str]) -> Option<&'a str> {
    words.iter().enumerate().rev().find_map(|(at, word)| match word.split_once('=') {
        Some((flag, value)) => flags.contains(&flag).then_some(value),
        None => words.get(at + 1).copied().filter(|_| flags.contains(word)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buffers(argv: &[&str]) -> bool {
        cause(&argv.iter().map(OsString::from).collect::<Vec<_>>(), false).is_some()
    }

    #[test]
    fn knows_the_spellings_of_buffering() {
        let commands: [&[&str]; 8] = [
            &["codex", "exec", "hello"],
            &["./wrapper", "--output-format", "json"],
            &["cursor-agent", "-p", "--output-format=json"],
            &["env", "A=1", "/opt/bin/gemini", "-o", "json"],
            &["grok", "--output-format", "streaming-json", "--json-schema={}"],
            &["claude", "--print", "hello"],
            &["claude", "--output-format", "stream-json", "--output-format", "json"],
            &["sh", "-c", "cd src; claude -p hi --output-format 'json'; true"],
        ];
        for argv in commands {
            assert!(buffers(argv), "{argv:?}");
        }
    }

    #[test]
    fn leaves_streams_and_prompts_alone() {
        let commands: [&[&str]; 6] = [
            &["claude"],
            &["claude", "-p", "explain --output-format json", "--output-format", "stream-json"],
            &["claude", "-p", "--json-schema", "{}", "--output-format=stream-json"],
            &["codex", "exec", "--json", "-o", "json"],
            &["opencode", "run", "--format", "json"],
            &["grok", "-p", "write a schema", "--output-format", "streaming-json"],
        ];
        for argv in commands {
            assert!(!buffers(argv), "{argv:?}");
        }
    }

    #[test]
    fn agrees_with_every_recording() {
        let index = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/index.jsonl");
        let mut buffered = 0;
        for line in std::fs::read_to_string(index).unwrap().lines() {
            let entry: serde_json::Value = serde_json::from_str(line).unwrap();
            let file = entry["file"].as_str().unwrap();
            let program = file.split('/').rev().nth(2).unwrap();
            let args = entry["args"].as_array().unwrap().iter().filter_map(|arg| arg.as_str());
            let argv: Vec<_> = [program].into_iter().chain(args).collect();
            assert_eq!(buffers(&argv), file.starts_with("buffered/"), "{file}");
            buffered += usize::from(buffers(&argv));
        }
        assert!(buffered > 0);
    }
}
