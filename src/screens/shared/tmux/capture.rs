//! Turns what `capture-pane` prints into rows with wrap bits.

use super::CapturedRow;

/// The ways to ask tmux for untrimmed rows and their wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// `-F` puts each row's flags before it.
    Flags,
    /// The rows, then the same rows joined. `-T` keeps `-N` from padding them.
    CompareUnpadded,
    /// The same, for a tmux that has no `-T` and does not pad.
    Compare,
}

impl Method {
    /// Each needs a flag that older versions refuse.
    pub(super) const NEWEST_FIRST: [Self; 3] = [Self::Flags, Self::CompareUnpadded, Self::Compare];

    /// The flags of each `capture-pane` to run.
    pub(super) fn captures(self) -> &'static [&'static str] {
        match self {
            Self::Flags => &["-pFNT"],
            Self::CompareUnpadded => &["-pNT", "-pJ"],
            Self::Compare => &["-pN", "-pJ"],
        }
    }

    /// Reads the output of those captures, each of `count` rows. `None` if it
    /// is not that.
    pub(super) fn rows(self, output: &str, count: usize, cols: usize) -> Option<Vec<CapturedRow>> {
        let mut parts = output.splitn(count + 1, '\n');
        let rows: Vec<&str> = parts.by_ref().take(count).collect();
        let rest = parts.next()?;
        match self {
            Self::Flags if rest.is_empty() => rows.into_iter().map(flagged).collect(),
            Self::Flags => None,
            Self::CompareUnpadded | Self::Compare => compare(&rows, rest, cols),
        }
    }
}

fn flagged(row: &str) -> Option<CapturedRow> {
    let (flags, text) = row.split_once(' ')?;
    Some(CapturedRow { text: text.to_owned(), wraps: flags.contains('W') })
}

/// `joined` is the rows again, with no newline after those that wrap.
fn compare(texts: &[&str], mut joined: &str, cols: usize) -> Option<Vec<CapturedRow>> {
    let mut rows = Vec::with_capacity(texts.len());
    for run in texts.chunk_by(|_, next| next.is_empty()) {
        let after = joined.strip_prefix(run[0])?;
        joined = after.trim_start_matches('\n');
        let mut wraps = run.len().checked_sub(after.len() - joined.len())?;
        // Among empty rows, only the number of wraps shows. A full row is the
        // likeliest to have wrapped, and then the rows just above the next text.
        let first_wraps = wraps == run.len() || wraps > 0 && run[0].len() + 1 >= cols;
        wraps -= usize::from(first_wraps);
        rows.push(CapturedRow { text: run[0].to_owned(), wraps: first_wraps });
        rows.extend(
            (1..run.len())
                .map(|at| CapturedRow { text: String::new(), wraps: at + wraps >= run.len() }),
        );
    }
    joined.is_empty().then_some(rows)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn records(name: &str) -> Vec<Value> {
        let path = format!("{}/fixtures/screens/{name}", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The rows and wrap bits that were recorded for the screen of `capture`.
    fn recorded_rows(screens: &[Value], capture: &Value) -> Vec<(String, bool)> {
        let source = &capture["source"];
        let is_same_screen = |screen: &&Value| {
            screen["name"] == capture["name"]
                && (&screen["source"] == source
                    || screen["same_in"].as_array().unwrap().contains(source))
        };
        let screen = screens.iter().find(is_same_screen).unwrap();
        let mut rows = Vec::new();
        for key in ["scrollback", "lines"] {
            let wraps = screen["soft_wrap"][key].as_array().unwrap();
            for (at, text) in screen[key].as_array().unwrap().iter().enumerate() {
                rows.push((text.as_str().unwrap().to_owned(), wraps.contains(&at.into())));
            }
        }
        rows
    }

    #[test]
    fn each_method_gives_the_recorded_wraps() {
        let (screens, captures) = (records("screens.jsonl"), records("tmux-captures.jsonl"));
        for (source, method, keys) in [
            ("tmux-3.3a", Method::Compare, &["-p -N", "-p -J"][..]),
            ("tmux-3.7c", Method::CompareUnpadded, &["-p -N -T", "-p -J"]),
            ("tmux-3.7c", Method::Flags, &["-p -F -N -T"]),
        ] {
            let captures: Vec<_> = captures.iter().filter(|c| c["source"] == source).collect();
            assert_eq!(captures.len(), 54);
            for capture in captures {
                let expected = recorded_rows(&screens, capture);
                let output: String =
                    keys.iter().map(|key| capture["capture"][key].as_str().unwrap()).collect();
                let cols = capture["cols"].as_u64().unwrap() as usize;
                let rows = method.rows(&output, expected.len(), cols).unwrap();
                let rows: Vec<_> =
                    rows.iter().map(|row| (row.text.trim_end().to_owned(), row.wraps)).collect();
                assert_eq!(rows, expected, "{method:?} on {}", capture["name"]);
            }
        }
    }

    #[test]
    fn wraps_among_empty_rows_go_to_the_likeliest() {
        let wraps = |texts: &[&str], joined| -> Vec<bool> {
            compare(texts, joined, 4).unwrap().iter().map(|row| row.wraps).collect()
        };
        assert_eq!(wraps(&["abcd", "", "e"], "abcd\ne\n"), [true, false, false]);
        assert_eq!(wraps(&["a", "", "港"], "a\n港\n"), [false, true, false]);
        assert_eq!(wraps(&["", "", "a"], "\n\na\n"), [false; 3]);
    }

    #[test]
    fn captures_of_different_moments_are_refused() {
        for output in ["ab\ncd\nabce\n", "ab\ncd\nabcd\nef\n", "ab\ncd\nab\n\ncd\n", "ab\n"] {
            assert!(Method::Compare.rows(output, 2, 2).is_none(), "{output:?}");
        }
        assert!(Method::Flags.rows("- a\n- b\n- c\n", 2, 2).is_none());
    }
}
