//! Reads arbitrary bytes as choices, and makes up output from them.

use ttysieve_relay::Hub;

/// Gives 0 for every choice once it is used up.
pub(crate) struct Script<'a>(pub(crate) &'a [u8]);

/// Output on which alacritty and xterm agree, whatever comes with it.
const ALWAYS: &str = "text|港é|\r\n|\x07|\x1b[5;7H|\x1b[K|\x1b[?1h|\x1b[?1l|\x1b[?7l|\x1b[?7h|\
    \x1b[?25l|\x1b[?25h|\x1b[?1000h|\x1b[?1002h|\x1b[?1003h|\x1b[?1000l|\x1b[?1002l|\x1b[?1003l|\
    \x1b[?1005h|\x1b[?1006;1004h|\x1b[?1005l|\x1b[?1004;1006l|\x1b[?2004h|\x1b[?2004l|\x1b[4h|\
    \x1b[4l|\x1b[20h|\x1b[20l|\x1b=|\x1b>|\x1b[5 q|\x1b[2 q|\x1b[ q|\x1b[?12h|\x1b[?12l|\x1b(0|\
    \x1b(B|\x1b)0|\x1b)B|\x1b[m|\x1b[0;1m|\x1b[2;3m|\x1b[22m|\x1b[4m|\x1b[4:3m|\x1b[24;23m|\
    \x1b[7;8;9m|\x1b[27;29m|\x1b[31m|\x1b[104m|\x1b[39m|\x1b[49m|\x1b[38;5;200m|\x1b[38;5;0m|\
    \x1b[48;2;1;2;0m|\x1b[38:2::4:5:6m|\x1b[38;5;9;1m|\x1b[58:5:3m|\x1b[59m|\x1b[1;;3m|\
    \x1b[3;20r|\x1b[5r|\x1b[9;2r|\x1b[r|\x1b[>4;2m|\x1b[>4m|\x1b]0;title\x07|\x1b]2;港\x1b\\|\
    \x1b]52;c;eA==\x1b\\|\x1b]9;news\x07|\x1bc";

/// alacritty saves neither origin mode nor the shift with the cursor, and keeps
/// flags from `CSI = u` out of its stack. So a stream takes from only one of these.
const EITHER: [&str; 2] = [
    "\x1b7|\x1b8|\x1b[s|\x1b[u|\x1b[?1049h|\x1b[?1049l|\x1b[>1u|\x1b[>22u|\x1b[<u|\x1b[<2u",
    "\x1b[?6h|\x1b[?6l|\x0e|\x0f|\x1b[=5u|\x1b[=2;2u|\x1b[=1;3u|\x1b[=0;1u",
];

impl<'a> Script<'a> {
    /// A number below `count`, which is at most 256.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.take(1).first().map_or(0, |&byte| usize::from(byte) % count)
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(crate) fn take(&mut self, most: usize) -> &'a [u8] {
        let front;
        (front, self.0) = self.0.split_at(most.min(self.0.len()));
        front
    }

    /// A hub with a screen, or with a history of one of these lengths.
    pub(crate) fn hub(&mut self, history_lens: &[usize]) -> Hub {
        match history_lens.get(self.below(2 * history_lens.len())) {
            Some(&len) => Hub::new().with_history_len(len),
            None => Hub::new().with_scrollback(20),
        }
    }

    /// The pieces that one program's output is made of. None is a query.
    pub(crate) fn vocabulary(&mut self) -> Vec<&'static str> {
        let extra = self.pick(&EITHER);
        [ALWAYS, extra, extra].into_iter().flat_map(|list| list.split('|')).collect()
    }
}
