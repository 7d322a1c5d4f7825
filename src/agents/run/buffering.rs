//! Flags with which an agent prints nothing until it is done.

use std::ffi::OsString;
use std::path::Path;

use ttysieve_peek::Dialect;

const SHELLS: [&str; 5] = ["bash", "dash", "fish", "sh", "zsh"];

/// The part of `argv` that is known to buffer, in words for a warning.
/// `sees_stderr` is for a PTY, where standard error counts as output. `given` is
/// the dialect of a program whose name tells nothing.
pub(super) fn cause(
    argv: &[OsString],
    given: Option<Dialect>,
    sees_stderr: bool,
) -> Option<&'static str> {
    let argv: Vec<_> = argv.iter().map(|arg| arg.to_string_lossy()).collect();
    let mut words: Vec<&str> = argv.iter().map(AsRef::as_ref).collect();
    if words.first().is_some_and(|program| SHELLS.contains(&name(program))) {
        let script = words.iter().flat_map(|word| word.split_whitespace());
        words = script.map(|word| word.trim_matches(['\'', '"', ';'])).collect();
    }
    // Any word, since it may follow `env`, `nice` or the like.
    let program = |(at, word): (usize, &&str)| Some((Dialect::of_program(name(word))?, at + 1));
    match words.iter().enumerate().find_map(program).or(given.map(|dialect| (dialect, 1))) {
        Some((dialect, first_arg)) => dialect.buffers(&words[first_arg..], sees_stderr),
        // Most agents spell it so, and this may be a wrapper of one.
        None => {
            (last_value(&words, "--output-format")? == "json").then_some("--output-format json")
        }
    }
}

fn name(program: &str) -> &str {
    Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or(program)
}

/// The value of the last `flag`, given as `FLAG VALUE` or `FLAG=VALUE`.
fn last_value<'a>(words: &[&'a str], flag: &str) -> Option<&'a str> {
    words.iter().enumerate().rev().find_map(|(at, word)| match word.split_once('=') {
        Some((name, value)) => (name == flag).then_some(value),
        None => words.get(at + 1).copied().filter(|_| *word == flag),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buffers(argv: &[&str]) -> bool {
        cause(&argv.iter().map(OsString::from).collect::<Vec<_>>(), None, false).is_some()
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
        let commands: [&[&str]; 7] = [
            &["npx", "@github/copilot", "-p", "hi", "--output-format", "json"],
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
            if Dialect::of_program(program).is_none() {
                continue;
            }
            let args = entry["args"].as_array().unwrap().iter().filter_map(|arg| arg.as_str());
            let argv: Vec<_> = [program].into_iter().chain(args).collect();
            assert_eq!(buffers(&argv), file.starts_with("buffered/"), "{file}");
            buffered += usize::from(buffers(&argv));
        }
        assert!(buffered > 0);
    }
}
