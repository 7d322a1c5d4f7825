//! Reads a live tmux pane, and types into it.

mod capture;
mod client;
mod styles;

use std::path::Path;
use std::time::Instant;

use anyhow::anyhow;
use ttysieve_screen::{Cursor, Modes, Row, Snapshot, StyledCell, WidthRule};

use capture::Method;
use client::Client;
pub(crate) use client::TmuxError;

/// One line of facts about a pane. tmux refuses a title with a control in it.
const FACTS: &str = "#{pane_width} #{pane_height} #{history_size} #{history_limit} \
    #{cursor_x} #{cursor_y} #{cursor_flag} #{alternate_on} #{pane_dead} #{window_activity} \
    #{pane_dead_status} #{pane_dead_signal} #{==:#{pane_title},#{host}} #{pane_title}";

/// A user's hook can suspend a command sequence, and the pane moves on meanwhile.
const TRIES: usize = 20;

/// How many bytes one command types, since tmux limits a command's length.
const KEYS_PER_COMMAND: usize = 1024;

/// One pane, whichever becomes the active one later.
#[derive(Debug)]
pub(crate) struct Pane {
    client: Client,
    /// `%` and the pane's number.
    id: String,
    method: Method,
    /// How this version of tmux measures text.
    width_rule: WidthRule,
    has_cells: bool,
}

/// A pane at one moment.
#[derive(Debug)]
pub(crate) struct Capture {
    /// All but the rows.
    frame: Snapshot,
    pub(crate) history: Vec<CapturedRow>,
    viewport: Vec<CapturedRow>,
    pub(crate) is_alternate: bool,
    /// The rows of history that tmux holds, captured or not.
    pub(crate) history_size: usize,
    pub(crate) history_limit: usize,
    /// The pane's program has ended, and tmux keeps the pane.
    pub(crate) is_dead: bool,
    /// How it ended, as a shell gives that.
    pub(crate) exit_status: Option<i32>,
    /// When its window last had output, in seconds since 1970.
    pub(crate) activity: u64,
}

/// A row of a pane. If it wraps it has all its spaces, so it joins exactly.
#[derive(Debug)]
pub(crate) struct CapturedRow {
    pub(crate) text: String,
    pub(crate) wraps: bool,
}

impl CapturedRow {
    fn exact(&self) -> Row<'_> {
        Row::exact(&self.text, self.wraps.into())
    }
}

impl Capture {
    pub(crate) fn cols(&self) -> u16 {
        self.frame.cols()
    }

    /// Whether it has all the history.
    pub(crate) fn is_whole(&self) -> bool {
        self.history.len() == self.history_size
    }

    /// How many of its oldest rows a history loses when it reaches its limit.
    pub(crate) fn dropped_at_once(&self) -> usize {
        self.history_limit / 10
    }

    /// Whether the history may have lost rows in that way.
    pub(crate) fn is_full(&self) -> bool {
        self.history_size >= self.history_limit - self.dropped_at_once()
    }

    /// The screen, without the `skipped` oldest rows of its history.
    pub(crate) fn snapshot(&self, skipped: usize) -> Snapshot {
        let mut snapshot = self.frame.clone();
        self.history.iter().skip(skipped).for_each(|row| snapshot.push_scrollback(row.exact()));
        self.viewport.iter().for_each(|row| snapshot.push_line(row.exact()));
        snapshot
    }
}

impl Pane {
    /// Finds `target`. No call to tmux, now or later, outlasts `deadline`.
    pub(crate) fn find(
        target: &str,
        socket: Option<&Path>,
        deadline: Option<Instant>,
    ) -> Result<Self, TmuxError> {
        let client = Client::new(socket, deadline);
        // `display-message` alone would succeed for a target that does not exist.
        let id = vec!["display-message", "-p", "-t", target, "#{pane_id} #{version}"];
        let answer = client.run(&[first_row("-p", target), id])?;
        let facts = answer.lines().last().and_then(|line| line.split_once(' '));
        let (id, version) = facts.unwrap_or_default();
        let (id, width_rule) = (id.to_owned(), WidthRule::of_tmux(version));
        for method in Method::NEWEST_FIRST {
            match client.run(&[first_row(method.captures()[0], &id)]) {
                Ok(_) => return Ok(Self { client, id, method, width_rule, has_cells: false }),
                Err(TmuxError::Refused(_)) if method != Method::Compare => {}
                Err(failure) => return Err(failure),
            }
        }
        unreachable!("the last method returns either way")
    }

    /// Whether each look also takes the viewport's styles.
    pub(crate) fn with_cells(self, has_cells: bool) -> Self {
        Self { has_cells, ..self }
    }

    /// Captures the viewport and the last `depth` rows of history.
    pub(crate) fn look(&self, depth: usize) -> Result<Capture, TmuxError> {
        // tmux takes a number that is out of its range for 0, without a word.
        let start = i32::try_from(depth).map_or("-".to_owned(), |depth| (-depth).to_string());
        let mut commands = vec![self.display(FACTS)];
        commands.extend(self.has_cells.then(|| vec!["capture-pane", "-peN", "-t", &self.id]));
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

    /// The main screen, while the alternate one of `over` covers it. It is blank if the pane has
    /// moved on.
    pub(crate) fn covered(&self, over: &Capture) -> Result<Snapshot, TmuxError> {
        let capture = |flags: &&'static str| vec!["capture-pane", *flags, "-aq", "-t", &self.id];
        let answer =
            self.client.run(&Vec::from_iter(self.method.captures().iter().map(capture)))?;
        let mut snapshot = over.frame.clone().with_cursor(None);
        let rows = self.method.rows(&answer, over.viewport.len(), over.cols().into());
        rows.iter().flatten().for_each(|row| snapshot.push_line(row.exact()));
        Ok(snapshot)
    }

    /// Adds the folder and the progress, where tmux knows them.
    pub(crate) fn describe(&self, mut snapshot: Snapshot) -> Result<Snapshot, TmuxError> {
        let facts =
            ["#{pane_pb_state}", "#{pane_pb_progress}", "#{pane_path}", "#{pane_current_path}"];
        let answer = self.client.run(&facts.map(|fact| self.display(fact)))?;
        let mut facts = answer.strip_suffix('\n').unwrap_or_default().splitn(4, '\n');
        let [state, percent, url, folder] = [(); 4].map(|()| facts.next().unwrap_or_default());
        if !folder.is_empty() {
            snapshot = snapshot.with_key("folder", &folder);
        }
        // The sequences that tmux got are made again, so that both sources give the same keys.
        let states = ["normal", "error", "indeterminate", "paused"];
        let state = states.iter().position(|&name| name == state).map_or(0, |at| at + 1);
        let mut modes = Modes::new();
        modes.feed(format!("\x1b]9;4;{state};{percent}\x07\x1b]7;{url}\x07").as_bytes());
        Ok(modes.describe(snapshot))
    }

    /// Makes tmux collect the status of a dead pane's program. tmux can miss that exit, and then
    /// notices it only along with the next, so it is given a command that exits at once.
    pub(crate) fn reap(&self) -> Result<(), TmuxError> {
        self.client.run(&[vec!["run-shell", "true"]]).map(drop)
    }

    /// Types `keys` at the pane's program, and at nothing else.
    pub(crate) fn type_keys(&self, keys: &str) -> Result<(), TmuxError> {
        let flags = "#{pane_in_mode} #{pane_input_off} #{pane_synchronized}";
        let answer = self.client.run(&[self.display(flags)])?;
        let causes =
            ["it is in copy mode or the like", "its input is off", "synchronize-panes is on"];
        if let Some((_, cause)) = answer.split_whitespace().zip(causes).find(|(is, _)| *is != "0") {
            return Err(anyhow!("cannot type into it, since {cause}").into());
        }
        for keys in keys.as_bytes().chunks(KEYS_PER_COMMAND) {
            // As numbers, no byte can be taken for a key's name, a flag or the end of a command.
            let numbers: Vec<_> = keys.iter().map(|byte| format!("{byte:x}")).collect();
            let command = ["send-keys", "-H", "-t", &self.id].into_iter();
            self.client.run(&[command.chain(numbers.iter().map(String::as_str)).collect()])?;
        }
        Ok(())
    }

    fn display<'a>(&'a self, format: &'a str) -> Vec<&'a str> {
        vec!["display-message", "-p", "-t", &self.id, format]
    }

    fn read(&self, answer: &str, depth: usize) -> Option<Capture> {
        let (facts, mut captures) = answer.split_once('\n')?;
        let mut facts = facts.splitn(14, ' ');
        let mut number = || facts.next()?.parse::<usize>().ok();
        let (cols, rows) = (number()?, number()?);
        let (history_size, history_limit) = (number()?, number()?);
        let (x, y, visible) = (number()?, number()?, number()? == 1);
        let (is_alternate, is_dead, activity) = (number()? == 1, number()? == 1, number()? as u64);
        let (status, signal) = (number(), number());
        let exit_status = status.or(signal.map(|signal| 128 + signal)).map(|status| status as i32);
        // Until a program sets a title, tmux shows the host's name.
        let has_title = number()? == 0;
        let title = facts.next().filter(|_| has_title).map(str::to_owned);

        let mut cells: Option<Vec<StyledCell>> = None;
        if self.has_cells {
            let mut parts: Vec<&str> = captures.splitn(rows + 1, '\n').collect();
            captures = parts.pop()?;
            cells = Some(styles::styled_cells(&parts, cols.try_into().ok()?, self.width_rule));
        }
        let depth = depth.min(history_size);
        let mut history = self.method.rows(captures, depth + rows, cols)?;
        let viewport = history.split_off(depth);
        if let Some(last) = history.last_mut() {
            last.wraps &= !is_alternate;
        }
        // tmux counts a cursor that waits to wrap as one past the last column.
        let cursor = Cursor::new(x.min(cols.saturating_sub(1)) as u16, y as u16, visible);
        let frame = Snapshot::new(cols.try_into().ok()?, rows.try_into().ok()?)
            .with_width_rule(self.width_rule)
            .with_pane(self.id.strip_prefix('%')?.parse().ok()?)
            .with_cursor(Some(cursor))
            .with_title(title);
        let frame = cells.iter().fold(frame, |frame, cells| frame.with_key("cells", cells));
        Some(Capture {
            frame,
            history,
            viewport,
            is_alternate,
            history_size,
            history_limit,
            is_dead,
            exit_status,
            activity,
        })
    }
}

fn first_row<'a>(flags: &'a str, target: &'a str) -> Vec<&'a str> {
    vec!["capture-pane", flags, "-t", target, "-S", "0", "-E", "0"]
}
