//! The line that closes a turn.

use alloc::vec::Vec;

use super::page::Style;
use super::{GIST_LEN, Renderer};
use crate::Verbosity;
use crate::model::{Entry, Totals, View};
use crate::text::{Sink, Unescaper};
use crate::turn::Turn;

/// A smaller cost would be shown as `$0.0000`.
const LEAST_SHOWN: f64 = 0.000_05;

impl Totals {
    fn write(&self, out: &mut Vec<u8>) {
        const DOT: &[u8] = " · ".as_bytes();
        let counted = |out: &mut Vec<u8>, count: Option<u64>, noun: &str| {
            let Some(count) = count else { return };
            out.put(DOT);
            out.put_count(count);
            out.put(noun.as_bytes());
            out.extend((count != 1).then_some(b's'));
        };
        counted(out, Some(self.denials).filter(|&count| count > 0), " permission denial");
        counted(out, self.turns, " turn");
        if let Some(millis) = self.millis {
            out.put(DOT);
            out.put_millis(millis);
        }
        counted(out, self.shown_tokens, " token");
        if let Some(dollars) = self.cost().filter(|&dollars| dollars >= LEAST_SHOWN) {
            out.put(DOT);
            write_dollars(dollars, out);
        }
    }
}

/// To the cent from a dollar up, and to a hundredth of one below.
fn write_dollars(dollars: f64, out: &mut Vec<u8>) {
    let (scale, places): (u64, &[u64]) =
        if dollars >= 1.0 { (100, &[10, 1]) } else { (10_000, &[1000, 100, 10, 1]) };
    let units = (dollars * scale as f64 + 0.5) as u64;
    out.push(b'$');
    out.put_count(units / scale);
    out.push(b'.');
    out.extend(places.iter().map(|place| b'0' + (units / place % 10) as u8));
}

impl Renderer {
    pub(super) fn end(&mut self, view: &View<'_>, entry: &Entry) {
        self.closing_line(view, entry);
        // A later turn that fails for the same reason must give it.
        let agent = self.agent(view);
        self.memory.said.forget(|&owner| owner == agent);
    }

    fn closing_line(&mut self, view: &View<'_>, entry: &Entry) {
        let (style, outcome, least) = match view.decoded.ending() {
            Some(Turn::Succeeded) => (Style::GREEN, "✓ done", Verbosity::Normal),
            Some(Turn::EndedEarly) => (Style::YELLOW, "! ended early", Verbosity::Quiet),
            _ => (Style::RED, "✗ failed", Verbosity::Quiet),
        };
        self.close();
        self.end_turn(view);
        if self.json {
            return self.end_record(view, entry);
        }
        if !self.shows(least) {
            return;
        }
        self.page.words(style, outcome);
        self.remark(view, style, ": ", entry.note, GIST_LEN);
        self.load(view, entry.text, Unescaper::uncolouring());
        let reason = self.scratch.trim_ascii();
        // The reason is often the error just above.
        let is_new = !reason.is_empty() && !self.memory.said.take(self.key(reason), |_| true);
        let is_short = reason.len() <= GIST_LEN && !reason.contains(&b'\n');
        if is_new && is_short {
            self.page.words(style, ": ");
            self.page.text(Style::PLAIN, reason);
        }
        self.page.styled(Style::DIM, |out| view.decoded.turn_totals.write(out));
        if is_new && !is_short {
            self.page.close();
            self.page.indent += 2;
            self.page.text(Style::PLAIN, reason);
        }
        self.page.close();
    }
}
