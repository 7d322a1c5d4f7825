//! Tokens and cost: each counted once, and alike for every agent.

use crate::support::{file, lines, recording, recordings, summary};

fn tokens(stream: impl AsRef<[u8]>) -> [Option<u64>; 4] {
    let found = summary(stream);
    let input = [found.input_tokens(), found.total_input_tokens(), found.cached_input_tokens()];
    [input[0], input[1], input[2], found.output_tokens()]
}

#[test]
fn tokens_cover_what_the_cost_does_and_running_figures_count_once() {
    let spent = |names: &[&str]| {
        let found = summary(names.iter().flat_map(|name| recording(name)).collect::<Vec<_>>());
        (found.input_tokens().unwrap(), (found.cost_usd().unwrap_or(0.0) * 1e4).round())
    };
    assert_eq!(spent(&["claude/subagent"]), (4800, 256.0));
    assert_eq!(spent(&["claude/subagent-background"]), (6000, 320.0));
    assert_eq!(spent(&["claude/multi-turn-compact"]), (2400, 128.0));
    assert_eq!(spent(&["claude/plain", "claude/tools"]), (9600, 512.0));
    assert_eq!(spent(&["claude/plain", "claude/plain"]), (2400, 128.0));
    assert_eq!(spent(&["opencode/1.19.5/tools"]), (7200, 288.0));
    assert_eq!(spent(&["claude-session/tools"]), (6000, 320.0));
    // Each of these made two requests, and the last made four, one of them a sub-agent's.
    assert_eq!(spent(&["codex/resume"]), (2400, 0.0));
    assert_eq!(spent(&["codex/plain", "codex/plain"]), (2400, 0.0));
    assert_eq!(spent(&["codex-app-server/resume"]), (2400, 0.0));
    assert_eq!(spent(&["codex-app-server/subagent"]), (4800, 0.0));
}

#[test]
fn a_killed_run_has_the_tokens_of_its_messages() {
    for name in ["claude/tools", "claude/subagent", "qwen/tools", "grok/messages-tools"] {
        let whole = recording(name);
        let last = whole[..whole.len() - 1].iter().rposition(|&byte| byte == b'\n').unwrap();
        let (killed, all) = (tokens(&whole[..=last])[1].unwrap(), tokens(&whole)[1].unwrap());
        // claude does not print a sub-agent's last message.
        assert_eq!(killed, if name == "claude/subagent" { all - 1200 } else { all }, "{name}");
    }
    // Only its fragments tell a message's output.
    let whole = String::from_utf8(recording("claude/partial-messages")).unwrap();
    assert_eq!(tokens(&whole[..=whole.trim_end().rfind('\n').unwrap()]), tokens(&whole));
}

#[test]
fn the_end_of_a_sub_agent_does_not_count_its_callers_tokens_twice() {
    let stream = lines(&[
        r#"{"type":"assistant","session_id":"s","message":{"id":"m","content":[],"usage":{"input_tokens":100}}}"#,
        r#"{"type":"result","subtype":"error_during_execution","session_id":"s","parent_tool_use_id":"t"}"#,
        r#"{"type":"result","subtype":"success","is_error":false,"session_id":"s","usage":{"input_tokens":300}}"#,
    ]);
    assert_eq!(tokens(stream)[0], Some(300));
}

#[test]
fn the_total_and_the_cached_input_mean_the_same_for_all() {
    // The mock told each of these that 200 of a request's 1200 tokens were cached.
    for name in ["codex-app-server/tools", "codex-rollout/tools", "opencode/tools"] {
        assert_eq!(tokens(recording(name))[1..], [6000, 1000, 400].map(Some), "{name}");
    }
    // Made up: 100 in all, of which 70 were read from a cache.
    #[rustfmt::skip]
    let cases = [
        (20, r#"{"type":"result","subtype":"success","is_error":false,"session_id":"s","usage":{"input_tokens":20,"cache_read_input_tokens":70,"cache_creation_input_tokens":10,"output_tokens":5}}"#),
        (20, r#"{"type":"result","subtype":"success","is_error":false,"session_id":"s","modelUsage":{"m":{"inputTokens":20,"cacheReadInputTokens":70,"cacheCreationInputTokens":10,"outputTokens":5}}}"#),
        (100, r#"{"type":"result","subtype":"success","is_error":false,"session_id":"s","usage":{"input_tokens":100,"cache_read_input_tokens":70,"output_tokens":5,"total_tokens":105}}"#),
        (20, r#"{"type":"result","subtype":"success","session_id":"s","usage":{"inputTokens":20,"cacheReadTokens":70,"cacheWriteTokens":10,"outputTokens":5}}"#),
        (100, r#"{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":70,"output_tokens":5}}"#),
        (100, r#"{"type":"result","timestamp":"t","status":"success","stats":{"input_tokens":100,"cached":70,"output_tokens":5,"tool_calls":0}}"#),
        (20, r#"{"type":"message_end","message":{"role":"assistant","timestamp":1,"usage":{"input":20,"cacheRead":70,"cacheWrite":10,"output":5}}}"#),
        (100, r#"{"type":"assistant.usage","id":"","timestamp":"","parentId":null,"data":{"inputTokens":100,"cacheReadTokens":70,"outputTokens":5}}"#),
        (30, r#"{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn","usage":{"inputTokens":30,"cachedReadTokens":70,"outputTokens":5,"totalTokens":105}}}"#),
        (100, r#"{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn","usage":{"inputTokens":100,"cachedReadTokens":70,"outputTokens":5,"thoughtTokens":90,"totalTokens":195}}}"#),
    ];
    for (input, line) in cases {
        assert_eq!(tokens(lines(&[line])), [input, 100, 70, 5].map(Some), "{line}");
    }
}

#[test]
fn runs_that_interleave_add_up_as_they_do_apart() {
    let runs: Vec<_> = recordings("claude/2.1.358/").iter().map(|name| file(name)).collect();
    let mut rests: Vec<_> =
        runs.iter().map(|run| run.split_inclusive(|&byte| byte == b'\n')).collect();
    let mut mixed = Vec::new();
    for _ in 0..200 {
        mixed.extend(rests.iter_mut().filter_map(Iterator::next).flatten());
    }
    let apart: u64 = runs.iter().map(|run| tokens(run)[1].unwrap_or(0)).sum();
    assert_eq!((tokens(mixed)[1], tokens(runs.concat())[1]), (Some(apart), Some(apart)));
}

#[test]
fn a_session_that_is_forgotten_keeps_its_figures() {
    let end = |n| {
        format!(
            r#"{{"type":"result","subtype":"success","is_error":false,"session_id":"s{n}","total_cost_usd":0.5,"usage":{{"input_tokens":3}}}}"#
        ) + "\n"
    };
    let found = summary((0..600).map(end).collect::<String>());
    assert_eq!((found.input_tokens(), found.cost_usd()), (Some(1800), Some(300.0)));
}
