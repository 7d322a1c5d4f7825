use super::Choices;

#[rustfmt::skip]
static SHAPES: &[&str] = &[
    // Legacy. The first four letters end in the byte of an 8-bit control.
    "%a", "%(\r|\t|\x7f|\0|\x01|\x02|\x03|\x04|\x05|\x07|\x08|\n|\x18|\x1a|\x1c)", "%(Û|Ý|Ð|Ü|é|港|🙂)",
    "\x1b%(|[|]|P|_|\\)", "\x1b%a", "\x1b%([A|[B|[H|[Z|OA|OP|OR|[[A)", "\x1b[1;%m%(A|D|F|P|Q|R|S)",
    "\x1b[%(2|3|5|6|15|17|24);%m~",
    // rxvt
    "\x1b[%(2|3|7|11|23)%(~|$|^|@)",
    // modifyOtherKeys, in its two formats
    "\x1b[27;%m;%k~", "\x1b[%k;%mu",
    // kitty: with an event, alternate keys and text, a lock, and a key of its own
    "\x1b[%k;%m:%(1|2|3)u", "\x1b[%(97:65;2;65|1089::99;5|229;1;229)u", "\x1b[1;%(65|129):%(1|3)%(A|H)",
    "\x1b[%(27|13|57399|57441)u",
    // win32-input
    "\x1b[%(65;30;97|13;28;13|38;72;0|90;44;26);%(1|0);%(0|8|32);1_",
    // The mouse: SGR, urxvt and X10
    "\x1b[<%(0|2|35|64);%n;%n%(M|m)", "\x1b[%(32|35|96);%c;%rM", "\x1b[M%( |#|`)%(!|5|~)%(!|0|R)",
];

pub(super) fn make(choices: &mut Choices<'_>) -> String {
    let shape = choices.pick_unused(SHAPES);
    choices.fill(shape)
}

/// A stretch of what a person does: a key, some typed words or a paste.
pub(super) fn typing(choices: &mut Choices<'_>) -> String {
    match choices.below(16) {
        0..12 => match make(choices) {
            // A stream has no pauses, so Esc or Alt+[ would join the next key.
            key if key.starts_with('\x1b') && key.len() <= 2 && !choices.allows_invalid => {
                key + "\r"
            }
            key => key,
        },
        12..15 => choices.fill("%w%( | |\r)"),
        _ => choices.fill("\x1b[200~%t%(|\r%t)\x1b[201~"),
    }
}
