//! Short, legible descriptions of long inputs and results.

use std::fmt::Debug;

use crate::Legible;

/// Bytes shown on each side of a split or a difference.
const CONTEXT: usize = 80;

/// Says where `input` was cut in two.
pub(crate) fn split_at(input: &[u8], at: usize) -> String {
    format!(
        "split at byte {at} of {}, between {:?} and {:?}",
        input.len(),
        Legible(&input[at.saturating_sub(CONTEXT)..at]),
        Legible(&input[at..input.len().min(at + CONTEXT)]),
    )
}

/// The start of a value's `Debug` text.
pub(crate) fn brief(value: &dyn Debug) -> String {
    excerpt(&format!("{value:?}"), 0)
}

/// Two named values, each on a new line, around the first place where they differ.
pub(crate) fn contrast(one: (&str, &dyn Debug), other: (&str, &dyn Debug)) -> String {
    let texts = [format!("{:?}", one.1), format!("{:?}", other.1)];
    let same = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let [first, second] = texts.map(|text| excerpt(&text, same));
    format!("\n  {}: {first}\n  {}: {second}", one.0, other.0)
}

/// The stretch of `text` around its character number `at`.
fn excerpt(text: &str, at: usize) -> String {
    let skipped = at.saturating_sub(2 * CONTEXT);
    let mut rest = text.chars().skip(skipped);
    let shown: String = rest.by_ref().take(4 * CONTEXT).collect();
    let dots = |cut| if cut { "…" } else { "" };
    format!("{}{shown}{}", dots(skipped > 0), dots(rest.next().is_some()))
}
