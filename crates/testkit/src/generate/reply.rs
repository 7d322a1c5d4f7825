use super::Dice;

pub(super) fn roll(dice: &mut Dice<'_>) -> String {
    let (a, b) = (dice.number(), dice.number());
    match dice.below(13) {
        // Row 1 is left out, since it can be F3.
        0 => format!("\x1b[{};{b}R", a + 1),
        1 => format!("\x1b[?{a};{b};1R"),
        2 => format!("\x1b[?62;{}c", dice.list(16, ";", |dice| dice.below(53).to_string())),
        3 => format!("\x1b[>{a};{b};0c"),
        4 => dice.pick(&["\x1b[0n", "\x1b[?997;1n", "\x1bP!|00000000\x1b\\"]).to_owned(),
        5 => format!("\x1b[{}{a};{}$y", dice.pick(&["?", ""]), dice.below(5)),
        6 => format!("\x1b[{};{a};{b}t", dice.pick(&[4, 6, 8])),
        7 => format!("\x1b[?{}u", dice.below(32)),
        8 => format!("\x1bP>|{}({a})\x1b\\", dice.pick(&["XTerm", "kitty", "foot"])),
        9 => format!("\x1bP1$r{}\x1b\\", dice.pick(&["0m", "2 q", "1;24r"])),
        10 => {
            let colour = dice.pick(&["10", "11", "12", "4;1"]);
            format!("\x1b]{colour};rgb:{a:04x}/{b:04x}/ffff{}", dice.string_end())
        }
        11 => format!("\x1b]52;c;{}{}", "QUFB".repeat(dice.below(40)), dice.string_end()),
        _ => format!("\x1b_Gi={a};OK\x1b\\"),
    }
}
