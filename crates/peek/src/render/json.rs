//! The renderer's second surface: JSON lines for programs. What is a repeat is decided as
//! for people, so each text comes once here too.

use super::Renderer;
use super::memory::Call;
use crate::model::{Entry, TextSpan, View};
use crate::record::Record;
use crate::text::Unescaper;
use crate::{Dialect, ItemKind, JSON_VERSION, Summary};

impl Renderer {
    /// The records for bytes that pass.
    #[cold]
    pub(crate) fn passed(&mut self, bytes: &[u8]) -> &[u8] {
        self.page.out.clear();
        self.passed.write(bytes, &mut self.page.out);
        &self.page.out
    }

    /// The record of a last line that has no ending, and then the summary's.
    pub(crate) fn last_records(&mut self, summary: &Summary) -> &[u8] {
        self.page.out.clear();
        self.passed.close(&mut self.page.out);
        summary.write(&mut self.page.out);
        &self.page.out
    }

    pub(super) fn session_record(&mut self, view: &View<'_>, entry: &Entry) {
        Record::new(&mut self.page.out, "session")
            .text("dialect", view.decoded.dialect.map(Dialect::name))
            .span("session_id", view, view.decoded.session)
            .span("model", view, entry.name)
            .count("version", Some(JSON_VERSION.into()))
            .end();
    }

    pub(super) fn prose_record(&mut self, is_thinking: bool, text: &[u8], continues: bool) {
        if !text.is_empty() {
            Record::new(&mut self.page.out, if is_thinking { "thinking" } else { "text" })
                .text("text", Some(text))
                .flag("continues", continues)
                .count("depth", Some(self.depth.into()))
                .end();
        }
    }

    pub(super) fn call_record(&mut self, view: &View<'_>, entry: &Entry) {
        Record::new(&mut self.page.out, "tool_call")
            .span("id", view, entry.id)
            .span("name", view, entry.name)
            .json("input", view, entry.input)
            .span("gist", view, entry.text)
            .count("depth", Some(self.depth.into()))
            .end();
    }

    /// A result whose output is in `scratch`.
    pub(super) fn result_record(&mut self, view: &View<'_>, entry: &Entry) {
        let call = self.memory.calls.get(view.id(entry.id)).copied();
        let record = Record::new(&mut self.page.out, "tool_result").span("id", view, entry.id);
        let record = match &call {
            None => record.span("name", view, entry.name),
            call => record.text("name", call.as_ref().map(Call::name)),
        };
        let has_output = entry.text != TextSpan::Empty || !self.scratch.is_empty();
        record
            .flag("failed", entry.kind == ItemKind::ToolFailure)
            .text("output", has_output.then_some(&self.scratch))
            .span("note", view, entry.note)
            .end();
    }

    /// A prompt, a notice, a warning, a retry or an error, whose text is in `scratch`.
    pub(super) fn message_record(&mut self, view: &View<'_>, entry: &Entry) {
        let record = Record::new(&mut self.page.out, entry.kind.name())
            .text("text", Some(self.scratch.trim_ascii()))
            .span("note", view, entry.note);
        match view.decoded.request_id {
            None => record.end(),
            id => record.json("request_id", view, id).end(),
        }
    }

    pub(super) fn unknown_record(&mut self, view: &View<'_>, entry: &Entry) {
        Record::new(&mut self.page.out, "unknown_block").span("type", view, entry.name).end();
    }

    pub(super) fn void_record(&mut self) {
        Record::new(&mut self.page.out, "void").end();
    }

    pub(super) fn end_record(&mut self, view: &View<'_>, entry: &Entry) {
        let event = view.decoded;
        self.load(view, entry.text, Unescaper::uncolouring());
        let totals = event.turn_totals;
        Record::new(&mut self.page.out, "turn_end")
            .text("outcome", event.ending().map(|turn| turn.outcome().name()))
            .text("text", Some(self.scratch.trim_ascii()).filter(|_| entry.text != TextSpan::Empty))
            .span("note", view, entry.note)
            .span("session_id", view, event.session)
            .count("duration_ms", totals.millis)
            .usage(&totals)
            .end();
    }
}
