//! What programs print.

use super::Choices;

/// How a scene opens, the part that it repeats, and how it closes.
#[rustfmt::skip]
static SCENES: &[[&str; 3]] = &[
    // A shell's prompt, and a listing in colour
    [
        "\x1b]0;user@host: ~/%w\x07\x1b]133;A\x07\x1b[?2004h\x1b[01;32muser@host\x1b[00m:\x1b[01;34m~/%w\x1b[00m$ ls -l\r\n\x1b[?2004l\r",
        "-rw-r--r-- 1 user user %n Jan %(1|12|28) 10:%(05|42) \x1b[%(0|01;34|01;32)m%w.%(rs|md|toml)\x1b[0m\r\n",
        "\x1b]133;D;0\x07",
    ],
    // A plain log
    ["", "2026-01-01T10:%(05|42):%(00|17|59)Z %(INFO|INFO|WARN) %w: %t id=%x\r\n", ""],
    // A paragraph that wraps
    ["", "%t%(.|,|) ", "%w.\r\n\r\n"],
    // A compiler
    [
        "",
        "\x1b[1m\x1b[32m   Compiling\x1b[0m %w v0.%r.%(0|1|2)\r\n",
        "\x1b[1m\x1b[38;5;9merror\x1b[0m\x1b[1m: %t\x1b[0m\r\n \x1b[38;5;12m-->\x1b[0m \x1b]8;;file:///src/%w.rs\x1b\\src/%w.rs:%n:%c\x1b]8;;\x1b\\\r\n",
    ],
    // A diff
    ["\x1b[36m@@ -%n,7 +%n,8 @@\x1b[m\r\n", "%( |\x1b[31m-|\x1b[32m+)\tlet %w = %w(%n); // %t\x1b[m\r\n", ""],
    // A progress bar
    ["\x1b[?25l", "\r\x1b[K%w [%(=>      |====>   |=======>)] %r%% %n kB/s", "\r\n\x1b[?25h"],
    // A spinner and a box, redrawn in place as agent CLIs do
    [
        "\r\n\r\n",
        "\x1b[?2026h\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[G\x1b[38;2;%8;%8;%8m%(⠋|⠙|⠹|⠸) %w…\x1b[39m\r\n\x1b[2m│\x1b[22m > %t\r\n\x1b[2m╰──────────────╯\x1b[22m\x1b[?2026l",
        "\r\n",
    ],
    // A full-screen program, which first asks about its terminal
    [
        "\x1b[?1049h\x1b[?1h\x1b=\x1b[?1002;1006h\x1b[>1u\x1b[?u\x1b]11;?\x07\x1b[6n\x1b[c\x1b[H\x1b[2J",
        "\x1b[%r;1H\x1b[38;5;%8m%n \x1b(B\x1b[m%t\x1b[%(7|1|48;5;236)m %w\x1b[m\x1b[K",
        "\x1b[<u\x1b[?1002;1006l\x1b[?1l\x1b>\x1b[?1049l",
    ],
];

/// One program's turn at the terminal, in parts that end between sequences.
pub(super) fn scene(choices: &mut Choices<'_>) -> Vec<String> {
    let [opening, repeated, closing] = *choices.pick_unused(SCENES);
    let repeats = std::iter::repeat_n(repeated, 1 + choices.below(12));
    [opening].into_iter().chain(repeats).chain([closing]).map(|part| choices.fill(part)).collect()
}
