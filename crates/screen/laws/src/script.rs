//! Makes up a session from any bytes: output for a tiny screen, resizes, and a cut.

use bstr::BString;
use ttysieve_screen::{Size, WidthRule};

/// What alacritty_terminal reads as xterm does. `%` stands for a small number.
const AGREED: &str = "a|b|é|港|🚀|e\u{301}| |abcdefg|\r|\r\n|\r\n|\r\x1bD|\r\x1bM|\r\x08|\r\t|\x1b[H|\x1b[%;%H|\
    \x1b[%G|\x1b[%d|\x1b[%C|\r\x1b[%L|\r\x1b[%T|\r\x1b[%S|\r\x1b[K|\r\x1b[2K|\r\x1b[J|\x1b[r\x1b[H|\
    \x1b[m|\x1b[1m|\x1b[2;3m|\x1b[7m|\x1b[4:3m|\x1b[9m|\x1b[3%m|\x1b[38;5;20%m|\x1b[38;2;1;2;%m|\x1b[58:5:%m|\
    \x1b]8;;http://%\x07link\x1b]8;;\x1b\\|\x1b(0q\x1b(B|\x1b[?25l|\x1b[?25h|\x1b[?2004h|\x1b[?1h|\x1b[?1002h|\
    \r\x1b[?1049h|\r\x1b[?1049l|\r\x1b7|\x1b8|x\x1b[%b";

/// The rest of what the screen knows, and some of what it does not.
const OTHER: &str = "\n|\x08|\t|\x1bM|\x1bD|\x1bE|\x1bc|\x1b7|\x1bH|\x1b#8|\u{301}|\u{200d}|\u{fe0f}|❤|🏽|      |\x1b[%;%r|\
    \x1b[%r|\x1b[r|\x1b[4h|\x1b[4l|\x1b[20h|\x1b[?6h|\x1b[?6l|\x1b[?7l|\x1b[?7h|\x1b[?3h|\x1b[?40h|\x1b[?45h|\
    \x1b[?1049h|\x1b[?1049l|\x1b[?47h|\x1b[?1047l|\x1b[?1048h|\x1b[?2026h|\x1b[?2026l|\x1b[?2004l|\
    \x1b[?69h|\x1b[?69l|\x1b[%;%s|\x1b[s|\x1b[u|\x1b[!p|\x1b[%@|\x1b[%A|\x1b[%B|\x1b[%D|\x1b[%E|\x1b[%F|\
    \x1b[%I|\x1b[%J|\x1b[%K|\x1b[K|\x1b[%L|\x1b[%M|\x1b[%P|\x1b[%S|\x1b[%T|\x1b[%X|\x1b[%Z|\x1b[%b|\x1b[%g|\
    \x1b[?%J|\x1b[?%K|\x1b[1\"q|\x1b[0\"q|\x1b[% @|\x1b[% A|\x1b[%'}|\x1b[%'~|\x1b[88;%;%;%;%$x|\
    \x1b[%;%$z|\x1b[4%m|\x1b[48;2;9;8;%m|\x1b[5;8;53m|\x1b[221m|\x1b[#{|\x1b[#}|\x1b(0|\x1b(B|\x1b)0|\x0e|\
    \x0f|q|\x1b=|\x1b>|\x1b[% q|\x1b[>%u|\x1b[<u|\x1b[=%u|\x1b[>4;%m|\x1b[?1000h|\x1b[?1006h|\x1b[?1000l|\
    \x1b[?1000s|\x1b[?1000r|\x1b[?s|\x1b[?r|\x1b[?6;25s|\x1b[?6;25r|\x1b]2;é%\x07|\x1b]0;\x1b\\|\x1b[22t|\
    \x1b[23t|\x1b]8;id=%;x\x07|\x1b]8;;\x07|\x1b]7;file:///%\x07|\x1b]4;%;red\x07|\x1b]104\x07|\x1b]11;#%00\x1b\\|\x1b]111\x07|\
    \x1b]9;4;%;50\x07|\x1b]22;wait\x07|\x1b]7501;state=blocked:id=%\x07|\x1b]7501;state=clear\x07|\
    \x1b]133;A\x07|\x1b]133;B\x07|\x1b]133;D;%\x07|\x1b]66;s=2;big\x07|\x1b]9;done\x07|\x1b]52;c;eA==\x07|\
    \x1b_Ga=T;AAAA\x1b\\|\x1bPq#0~\x1b\\|\x1b[6n|\x07|\x18|\x1b|\x1b[|\x1b]2;";

/// Something that happens to a terminal.
#[derive(Clone, Debug)]
pub enum Step {
    /// Output, which may start and end anywhere.
    Output(BString),
    /// A new size.
    Resize(Size),
}

/// What happens before a late viewer joins, and after.
#[derive(Clone, Debug)]
pub struct Session {
    /// The first size.
    pub size: Size,
    /// The rows of history to keep.
    pub depth: usize,
    /// How text is measured.
    pub rule: WidthRule,
    /// The steps before the cut.
    pub before: Vec<Step>,
    /// Those after it.
    pub after: Vec<Step>,
}

/// What a made-up session may hold.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Range {
    /// Only what terminals agree on.
    Agreed,
    /// That, and resizes before the cut.
    AgreedWithResizes,
    Anything,
}

impl Session {
    pub(crate) fn make_up(data: &[u8], range: Range) -> Self {
        let mut words: Vec<&str> = AGREED.split('|').collect();
        words.extend(OTHER.split('|').filter(|_| range == Range::Anything));
        let mut bytes = data.iter().map(|&byte| usize::from(byte));
        let mut next = || bytes.next();
        let size = |pick: usize| Size::clamped(2 + pick as u16 % 11, 1 + pick as u16 / 11 % 6);
        let [first, depth, cut] = [(); 3].map(|()| next().unwrap_or(0));

        let mut steps = Vec::new();
        while let Some(pick) = next() {
            let word = match pick {
                250.. if range != Range::Agreed => {
                    steps.push(Step::Resize(size(next().unwrap_or(0))));
                    continue;
                }
                // Text and line ends are what every other step acts on.
                210.. => words[pick % 11],
                _ => words[pick % words.len()],
            };
            let digit =
                |byte| if byte == b'%' { b'0' + (next().unwrap_or(0) % 8) as u8 } else { byte };
            steps.push(Step::Output(word.bytes().map(digit).collect()));
        }

        let at = steps.len() * (cut / 4) / 64;
        let mut after = steps.split_off(at);
        if let Some(Step::Output(rest)) = after.first_mut() {
            let len = rest.len() * (cut % 4) / 3;
            steps.push(Step::Output(rest.drain(..len).collect()));
        }
        after.retain(|step| range == Range::Anything || matches!(step, Step::Output(_)));
        let rules =
            [WidthRule::CodePoint, WidthRule::CodePoint, WidthRule::Tmux, WidthRule::OldTmux];
        let (depth, rule) = match range {
            Range::Anything => ([0, 3, 1000][depth % 3], rules[depth / 3 % 4]),
            _ => (10_000, WidthRule::CodePoint),
        };
        Self { size: size(first), depth, rule, before: steps, after }
    }
}
