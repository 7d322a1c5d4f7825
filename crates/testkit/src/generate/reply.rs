use super::Choices;

/// What follows ESC. A test checks that every kind of reply is here.
#[rustfmt::skip]
static SHAPES: &[&str] = &[
    // The cursor, the device and its modes
    "[%r;%nR", "[?%n;%n;1R", "[?62;%lc", "[?1;2c", "[>%n;%n;0c", "P!|%x%x\x1b\\", "[0n",
    "[?%(10|13|20|27;1;0;0)n", "[%(?|)%n;%(0|1|2|3|4)$y", "P>|%(XTerm|kitty|foot)(%n)\x1b\\",
    "P1$r%(0m|2 q|1;24r)\x1b\\", "P1+r%x=%x\x1b\\", "P1+R%x=%x\x1b\\", "]60;allowColorOps%e",
    "[>4;%(0|1|2)m", "[?%(1|2);0;%nS", "[0;%(1|4|7);%(31|44)m",
    // The window
    "[I", "[O", "[%(1|2)t", "[3;%n;%nt", "[4;%n;%nt", "[5;%n;%nt", "[6;%n;%nt", "[8;%r;%ct",
    "[9;%r;%ct", "[48;%r;%c;%n;%nt", "]l%w %w\x1b\\", "]L%w\x1b\\", "[%(0|1|2);10#S",
    // DEC's reports
    "[%(2|3);1;1;128;128;1;0x", "[%n*{", "P%n!~%x\x1b\\", "P2$u9/17/25\x1b\\",
    "P2$s%8;2;0;0;0\x1b\\", "P0!u%%5\x1b\\", "[%r;%c;1;1;1\"w", "[%n;%(0|1),v",
    "[%(0|1;4;%r;%c;1)&w",
    // Colours, fonts and the clipboard
    "]4;%8;rgb:%x/%x/%x%e", "]%(10|11|12);rgb:%x/%x/%x%e", "[%(0|1);%(1|10)#Q", "[?997;%(1|2)n",
    "]50;%(fixed|9x15)%e", "]52;c;%b%e", "]5522;type=read:status=DONE\x1b\\",
    "]22;%(text|pointer)%e",
    // Particular terminals
    "[?%(0|1|5|31)u", "_Gi=%n;%(OK|ENOENT:not found)\x1b\\", "]21;foreground=rgb:%x/%x/%x%e",
    "]99;i=%n:p=?;a=focus%e", "[>1;2;3;29;30;40;100;101 q", "P@kitty-cmd{\"ok\": true}\x1b\\",
    "]1337;ReportCellSize=17.0;8.0;2.0%e", "]1337;ReportVariable=%b%e", "]1337;Capabilities=T3CwM%e",
    "]7501;?%e", "_25a1;s;fmt=glyf\x1b\\", "]%(176|776|7770);%n%e",
];

pub(super) fn make(choices: &mut Choices<'_>) -> String {
    let shape = choices.pick_unused(SHAPES);
    format!("\x1b{}", choices.fill(shape))
}
