//! The records of the program status protocol, OSC 7501.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// Past this, the record that was updated longest ago is dropped.
const MAX_RECORDS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Statuses {
    /// Each is the body of its last report, such as `state=blocked:id=build`.
    pub(super) records: Vec<Box<str>>,
    pub(super) has_had_any: bool,
}

fn field<'a>(report: &'a str, key: &str) -> &'a str {
    let pairs = report.rsplit(':').filter_map(|pair| pair.split_once('='));
    pairs.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim()).next().unwrap_or("")
}

impl Statuses {
    /// Takes a report, and says whether it changed anything.
    pub(super) fn report(&mut self, report: &str) -> bool {
        let id = field(report, "id");
        match field(report, "state") {
            // Ids are paths, and a record takes those below it along.
            "clear" => self.drop_where(|record| {
                let below = field(record, "id").strip_prefix(id);
                below.is_some_and(|rest| id.is_empty() || rest.is_empty() || rest.starts_with('/'))
            }),
            "idle" | "working" | "blocked" | "done" | "error" => {
                let is_new = self.records.iter().all(|record| **record != *report);
                self.drop_where(|record| field(record, "id") == id);
                if self.records.len() == MAX_RECORDS {
                    self.records.remove(0);
                }
                self.records.push(report.into());
                self.has_had_any = true;
                is_new
            }
            _ => false,
        }
    }

    /// A shell's prompt shows that the program is gone. Only its results stay.
    pub(super) fn end_program(&mut self) -> bool {
        self.drop_where(|record| !matches!(field(record, "state"), "done" | "error"))
    }

    pub(super) fn drop_where(&mut self, is_gone: impl Fn(&str) -> bool) -> bool {
        let before = self.records.len();
        self.records.retain(|record| !is_gone(record));
        self.records.len() < before
    }
}
