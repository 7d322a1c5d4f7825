//! Reads a live tmux pane, and changes nothing in it.

mod capture;
mod client;

use std::path::Path;
use std::time::Instant;

use anyhow::anyhow;
use ttysieve_softwrap::{Cursor, Snapshot, WidthRule};

use capture::Method;
use client::Client;
pub(crate) use client::Failure;

/// One line of facts about a pane. tmux refuses a title with a control in it.
const FACTS: &str = "#{pane_width} #{pane_height} #{history_size} #{history_limit} \
    #{cursor_x} #{cursor_y} #{cursor_flag} #{alternate_on} #{pane_dead} #{window_activity} \
    #{==:#{pane_title},#{host}} #{pane_title}";

/// A user's hook can suspend a command sequence, and the pane moves on meanwhile.
const TRIES: usize = 20;

/// One pane, whichever becomes the active one later.
#[derive(Debug)]
pub(crate) struct Pane {
    client: Client,
    /// `%` and the pane's number.
    id: String,
    method: Method,
    /// How this version of tmux measures text.
    pub(crate) width_rule: WidthRule,
}

/// A pane at one moment.
#[derive(Debug)]
pub(crate) struct Look {
    pub(crate) screen: Screen,
    /// The rows of history that tmux holds, captured or not.
    pub(crate) history_size: usize,
    pub(crate) history_limit: usize,
    /// The pane's program has ended, and tmux keeps the pane.
    pub(crate) is_dead: bool,
    /// When its window last had output, in seconds since 1970.
    pub(crate) activity: u64,
}

/// A row of a pane. If it wraps it has all its spaces, so it joins exactly.
#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) text: String,
    pub(crate) wraps: bool,
}

impl Row {
    pub(crate) fn exact(&self) -> ttysieve_softwrap::Row<'_> {
        ttysieve_softwrap::Row::exact(&self.text, self.wraps.into())
    }
}

/// What a pane shows.
#[derive(Debug)]
pub(crate) struct Screen {
    pub(crate) pane: u32,
    pub(crate) cols: u16,
    pub(crate) history: Vec<Row>,
    pub(crate) viewport: Vec<Row>,
    pub(crate) cursor: Cursor,
    pub(crate) width_rule: WidthRule,
    pub(crate) title: Option<String>,
}

impl From<Screen> for Snapshot {
    fn from(screen: Screen) -> Self {
        let mut snapshot = Snapshot::new(screen.cols, screen.viewport.len() as u16)
            .with_width_rule(screen.width_rule)
            .with_pane(screen.pane)
            .with_cursor(Some(screen.cursor))
            .with_title(screen.title);
        screen.history.into_iter().for_each(|row| snapshot.push_scrollback(row.exact()));
        screen.viewport.into_iter().for_each(|row| snapshot.push_line(row.exact()));
        snapshot
    }
}

impl Pane {
    /// Finds `target`. No call to tmux, now or later, outlasts `deadline`.
    pub(crate) fn find(
        target: &str,
        socket: Option<&Path>,
        deadline: Option<Instant>,
    ) -> Result<Self, Failure> {
        let client = Client::new(socket, deadline)?;
        // `display-message` alone would succeed for a target that does not exist.
        let id = vec!["display-message", "-p", "-t", target, "#{pane_id} #{version}"];
        let answer = client.run(&[first_row("-p", target), id])?;
        let facts = answer.lines().last().and_then(|line| line.split_once(' '));
        let (id, version) = facts.unwrap_or_default();
        let (id, width_rule) = (id.to_owned(), WidthRule::of_tmux(version));
        for method in Method::NEWEST_FIRST {
            match client.run(&[first_row(method.captures()[0], &id)]) {
                Ok(_) => return Ok(Self { client, id, method, width_rule }),
                Err(Failure::Refused(_)) if method != Method::Compare => {}
                Err(failure) => return Err(failure),
            }
        }
        unreachable!("the last method returns either way")
    }

    /// Captures the viewport and the last `depth` rows of history.
    pub(crate) fn look(&self, depth: usize) -> Result<Look, Failure> {
        // tmux takes a number that is out of its range for 0, without a word.
        let start = i32::try_from(depth).map_or("-".to_owned(), |depth| (-depth).to_string());
        let mut commands = vec![vec!["display-message", "-p", "-t", &self.id, FACTS]];
        for flags in self.method.captures() {
            commands.push(vec!["capture-pane", flags, "-t", &self.id, "-S", &start]);
        }
        for _ in 0..TRIES {
            if let Some(look) = self.read(&self.client.run(&commands)?, depth) {
                return Ok(look);
            }
        }
        let cause = "does a hook on capture-pane or display-message print or wait?";
        Err(anyhow!("tmux's captures of pane {} do not agree: {cause}", self.id).into())
    }

    fn read(&self, answer: &str, depth: usize) -> Option<Look> {
        let (facts, captures) = answer.split_once('\n')?;
        let mut facts = facts.splitn(12, ' ');
        let mut number = || facts.next()?.parse::<usize>().ok();
        let (cols, rows) = (number()?, number()?);
        let (history_size, history_limit) = (number()?, number()?);
        let (x, y, visible) = (number()?, number()?, number()? == 1);
        let (is_alternate, is_dead, activity) = (number()? == 1, number()? == 1, number()? as u64);
        // Until a program sets a title, tmux shows the host's name.
        let has_title = number()? == 0;
        let title = facts.next().filter(|_| has_title).map(str::to_owned);

        let depth = depth.min(history_size);
        let mut history = self.method.rows(captures, depth + rows, cols)?;
        let viewport = history.split_off(depth);
        if let Some(last) = history.last_mut() {
            last.wraps &= !is_alternate;
        }
        // tmux counts a cursor that waits to wrap as one past the last column.
        let cursor = Cursor::new(x.min(cols.saturating_sub(1)) as u16, y as u16, visible);
        let pane = self.id.strip_prefix('%')?.parse().ok()?;
        let cols = cols.try_into().ok()?;
        let screen =
            Screen { pane, cols, history, viewport, cursor, width_rule: self.width_rule, title };
        Some(Look { screen, history_size, history_limit, is_dead, activity })
    }
}

fn first_row<'a>(flags: &'a str, target: &'a str) -> Vec<&'a str> {
    vec!["capture-pane", flags, "-t", target, "-S", "0", "-E", "0"]
}
