use super::Dice;

pub(super) fn roll(dice: &mut Dice<'_>) -> String {
    let (a, b) = (dice.number(), dice.number());
    match dice.below(10) {
        0 => format!("\x1b[{}m", dice.pick(&["", "0", "1", "31", "1;32", "4:3"])),
        1 => {
            format!("\x1b[38;2;{}m", [a, b, a + b].map(|level| (level % 256).to_string()).join(";"))
        }
        2 => format!("\x1b[{a}{}", dice.pick(&['A', 'B', 'C', 'D', 'G', '@', 'P', 'X'])),
        3 => format!("\x1b[{}{}", dice.pick(&["", "0", "1", "2"]), dice.pick(&['K', 'J'])),
        4 => format!("\x1b[{a};{b}{}", dice.pick(&['H', 'r'])),
        5 => format!("\x1b[?{}{}", dice.pick(&[7, 25, 1049, 2004, 2026]), dice.pick(&['h', 'l'])),
        6 => format!("\x1b{}", dice.pick(&["7", "8", "M", "=", "(B", "c"])),
        7 => {
            let title = dice.list(8, " ", |dice| dice.pick(&["make", "~", "Ü", "港"]).to_owned());
            format!("\x1b]{};{title}{}", dice.pick(&[0, 2]), dice.string_end())
        }
        8 => format!("\x1b]8;;https://example.com/{a}{}", dice.string_end()),
        _ => {
            let queries =
                ["[6n", "[c", "[>c", "[?u", "[18t", "[?2026$p", "]11;?\x07", "P$qm\x1b\\"];
            format!("\x1b{}", dice.pick(&queries))
        }
    }
}
