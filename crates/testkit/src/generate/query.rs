use super::Choices;

const ENQ: &str = "\x05";

/// What follows ESC, and ENQ. A test checks that every kind of query is here.
#[rustfmt::skip]
static SHAPES: &[&str] = &[
    // The cursor, the device and its modes
    "[6n", "[?6n", "[%(|0)c", "Z", "[>%(|0)c", "[=c", "[5n", "[?%(15|25|26)n", ENQ,
    "[%(?2026|?2004|?1049|4)$p", "[>%(|0)q", "P$q%(m| q|r)\x1b\\", "P+q%x\x1b\\", "P+Q%x\x1b\\",
    "]60%e", "[?4m", "[?%(1|2);1;0S", "[1;1;%r;%c#|",
    // The window
    "[11t", "[13t", "[14t", "[15t", "[16t", "[18t", "[19t", "[20t", "[21t", "[#S",
    // DEC's reports
    "[%(|0|1)x", "[?62n", "[%n;1;1;1;%r;%c*y", "[%(1|2)$w", "[2;2$u", "[&u", "[\"v", "[%n,u", "['|",
    // Colours, fonts and the clipboard
    "]4;%8;?%e", "]%(10|11|12);?%e", "[#R", "[?996n", "]50;?%e", "]52;c;?%e", "]22;?__current__%e",
    // Particular terminals
    "[?u", "_Gi=%n,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\", "]21;foreground=?%e", "]99;i=%n:p=?;%e", "[> q",
    "]1337;ReportCellSize%e", "]1337;ReportVariable=c2Vzc2lvbi5uYW1l%e", "]1337;Capabilities%e",
    "]7501;?%e", "_25a1;s\x1b\\", "]%(176|776|7770);?%e",
];

pub(super) fn make(choices: &mut Choices<'_>) -> String {
    match *choices.pick_unused(SHAPES) {
        ENQ => ENQ.to_owned(),
        shape => format!("\x1b{}", choices.fill(shape)),
    }
}
