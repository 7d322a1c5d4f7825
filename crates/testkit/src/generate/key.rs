use super::Dice;

pub(super) fn roll(dice: &mut Dice<'_>) -> String {
    let modifiers = 2 + dice.below(15);
    let letter = char::from(b' ' + dice.below(95) as u8);
    match dice.below(12) {
        0 | 1 => letter.to_string(),
        2 => char::from(dice.below(32) as u8).to_string(),
        // The first four end in the byte of an 8-bit control.
        3 => dice.pick(&["Û", "Ý", "Ð", "Ü", "é", "港", "🙂", "\x7f"]).to_owned(),
        4 => dice.pick(&["\x1b", "\x1b[", "\x1b]", "\x1bP", "\x1b_", "\x1b\\"]).to_owned(),
        5 => format!("\x1b{letter}"),
        6 => format!("\x1b{}", dice.pick(&["[A", "[B", "[H", "[Z", "OA", "OP", "OR", "[[A"])),
        7 => format!("\x1b[1;{modifiers}{}", dice.pick(&['A', 'D', 'F', 'P', 'Q', 'R', 'S'])),
        8 => format!("\x1b[{};{modifiers}~", dice.pick(&[2, 3, 5, 6, 15, 17, 24])),
        9 => format!("\x1b[{}{}", dice.pick(&[2, 3, 7, 11, 23]), dice.pick(&['~', '$', '^', '@'])),
        10 => format!("\x1b[{};{modifiers}{}u", u32::from(letter), dice.pick(&["", ":2", ":3"])),
        _ => {
            let button = dice.pick(&[0, 2, 35, 64]);
            format!("\x1b[<{button};{};{}{}", dice.number(), dice.number(), dice.pick(&['M', 'm']))
        }
    }
}
