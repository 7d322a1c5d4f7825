//! Runs of agent CLIs.

use std::sync::LazyLock;

use super::Choices;

/// The lines of one run for each dialect. A test checks that every dialect is here.
static RUNS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let lines: Vec<_> =
        include_str!("runs.txt").lines().filter(|line| !line.starts_with('#')).collect();
    lines.split(|line| line.is_empty()).filter(|run| !run.is_empty()).map(<[_]>::to_vec).collect()
});

/// The first runs are of dialects whose lines can be read one by one.
const SELF_CONTAINED_RUNS: usize = 4;

/// As they stand inside a JSON string. The last two are halves of a surrogate pair.
#[rustfmt::skip]
const ODD_WORDS: &[&str] = &[
    r"\n", r"\r", r"\t", r#"\""#, r"\\", "{", "}", r"\u001b", "[2J", r"\u001b]0;title\u0007",
    "\u{9b}31m", "\x7f", "\u{202e}", r"\ud83d\ude00", r"\ud83d", r"\ude00",
];

/// The inside of a JSON string.
pub(super) fn string(choices: &mut Choices<'_>) -> String {
    let (odd, odds, most) = match choices.allows_invalid {
        true => (ODD_WORDS, 2, 12),
        false => (&ODD_WORDS[..ODD_WORDS.len() - 2], 12, 24),
    };
    let text = choices.list(most, "", |choices| match choices.below(odds) {
        1 => choices.pick(odd).to_owned(),
        _ => choices.word() + " ",
    });
    text.trim_end_matches(' ').to_owned()
}

pub(super) fn line(choices: &mut Choices<'_>) -> String {
    let shape = choices.pick(&RUNS[..SELF_CONTAINED_RUNS].concat());
    choices.fill(&shape.replace("$SESSION", "s").replace("$STEP", "1")) + "\n"
}

/// The lines of one run. Those that name a step are repeated, as a block.
pub(super) fn run(choices: &mut Choices<'_>) -> Vec<String> {
    let (shapes, session) = (choices.pick_unused(&RUNS), choices.fill("%x%x-%x"));
    let mut lines = Vec::new();
    for block in shapes.chunk_by(|a, b| a.contains("$STEP") == b.contains("$STEP")) {
        let steps = if block[0].contains("$STEP") { 1 + choices.below(3) } else { 1 };
        for step in (1..=steps).map(|step| step.to_string()) {
            for shape in block {
                lines.push(
                    choices.fill(&shape.replace("$SESSION", &session).replace("$STEP", &step))
                        + "\n",
                );
            }
        }
    }
    lines
}
