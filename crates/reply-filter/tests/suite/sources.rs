//! Examples made up from what each terminal's source or manual says that it
//! sends and answers. Nothing here reads the catalogue, which the twins share
//! with the code that they check.

use ttysieve_reply_filter::Kind::{self, *};
use ttysieve_reply_filter::{Part, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_testkit::check_laws;

use crate::catalogue::bytes;

const REPLIES: &[(&str, Kind, &str)] = &[
    ("xterm", PrimaryAttributes, "^/Z"),
    ("xterm", DecStatus, "^[?57;1n"),
    ("xterm", Setting, r"^P0$r^\"),
    ("xterm", Capability, r"^P0+r^\"),
    ("xterm", GraphicsAttribute, "^[?1;0;1024S"),
    ("xterm", WindowPosition, "^[3;0;65535t"),
    ("VT52", PrimaryAttributes, "^/K"),
    ("VTE", OtherOsc, r"^]666^\"),
    ("VTE", OtherOsc, r"^]666;vte.cwd=file:///tmp^\"),
    ("VTE", Mode, "^[?;0$y"),
    ("VTE", Mode, "^[;0$y"),
    ("VTE", TerminalParameters, "^[?x"),
    ("VTE", TertiaryAttributes, r"^P!|7E565445^\"),
    ("VTE", PaletteColor, r"^]4;255;rgb:eeee/eeee/eeee^\"),
    ("VTE", KeyDefinition, "^[804;600+y"),
    ("VTE", KeyDefinition, "^P\"~17/41^\\"),
    ("kitty", KittyGraphics, r"^_G,I=5;OK^\"),
    ("kitty", KittyGraphics, r"^_Gi=3,p=7,r=2;ENOENT:no such image^\"),
    ("kitty", OtherOsc, r"^]72;t=q:i=7;^\"),
    ("kitty", OtherOsc, r"^]72;t=M:x=3:y=1:X=30:Y=20:o=1:m=0;text/plain ^\"),
    ("kitty", OtherOsc, r"^]72;t=E;EPERM^\"),
    ("kitty", KittyCursors, "^[>-2 q"),
    ("WezTerm", KittyGraphics, r"^_GOK^\"),
    ("WezTerm", KittyGraphics, r"^_GENOENT^\"),
    ("WezTerm", KittyGraphics, r"^_GERROR:no data^\"),
    ("WezTerm", KittyGraphics, r"^_GI=2,i=9;OK^\"),
    ("others", KittyGraphics, r"^_G;ENOSPC^\"),
    ("iTerm2", Rendition, "^[1;0;31m"),
    ("iTerm2", Rendition, "^[0;4:3;58:5:208m"),
    ("iTerm2", Rendition, "^[0;58:2:11:22:33;58:12:11:22:33:44:55:66m"),
    ("iTerm2", Rendition, "^[48:2:1:255:255:255;38:2:1:100:100:100;0m"),
    ("iTerm2", MacroSpace, "^[0000*{"),
    ("iTerm2", Checksum, r"^P1!~ffff8a31^\"),
    ("iTerm2", PresentationState, r"^P1$u1;1;1;@;@;@;0;2;O;BBBB^\"),
    ("Ghostty", ColorScheme, "^[?997;2n"),
    ("Ghostty", DecStatus, "^[?999;1n"),
    ("Windows Terminal", DecStatus, "^[?27;0;0;5n"),
    ("Windows Terminal", DecCursorPosition, "^[?5;9;1R"),
    ("Windows Terminal", DisplayedExtent, "^[30;120;1;1;1\"w"),
    ("Windows Terminal", TerminalParameters, "^[2;1;1;128;128;1;0x"),
    ("Windows Terminal", MacroSpace, "^[16384*{"),
    ("tmux", SecondaryAttributes, "^[>84;0;0c"),
    ("tmux", Version, r"^P>|tmux 3.5a^\"),
    ("Konsole", ItermCellSize, "^]1337;ReportCellSize=17.0;8.0;1.0\x07"),
    ("mintty", Font, "^[2W"),
    ("mintty", OtherOsc, "^]7771;!;9731\x07"),
];

const QUERIES: &[(&str, Kind, &str)] = &[
    ("xterm", DecStatus, "^[?55n"),
    ("xterm", DecStatus, "^[?015n"),
    ("xterm", MacroSpace, "^[?62n"),
    ("xterm", WindowCells, "^[018t"),
    ("xterm", WindowState, "^[11;0t"),
    ("xterm", DynamicColor, "^]17;?\u{9c}"),
    ("VTE", OtherOsc, r"^]666;vte.container.name?;vte.cwd?^\"),
    ("VTE", Mode, "^[?$p"),
    ("kitty", OtherOsc, r"^]72;t=q^\"),
    ("kitty", OtherOsc, r"^]72;t=q:i=7;^\"),
    ("kitty", KittyGraphics, r"^_Ga=q,i=31,s=1,v=1;AAAA^\"),
    ("Ghostty", DecStatus, "^[?998n"),
    ("Ghostty", ColorScheme, "^[?996n"),
    ("Windows Terminal", Checksum, "^[?63;12n"),
    ("mintty", OtherOsc, "^]7771;?;9731;9732\x07"),
    ("mintty", OtherOsc, "^]7777;?\x07"),
];

/// Output that is shaped like a query, and sets something.
const SETTINGS: &[&str] = &[
    r"^]666;vte.container.name=box^\",
    r"^]72;t=a;text/plain^\",
    "^]2;?\x07",
    "^]7770;+1\x07",
    "^[>4n",
];

#[test]
fn each_terminals_replies_are_whole_and_of_their_kind() {
    for &(terminal, kind, reply) in REPLIES {
        let seen = check_laws(bytes(&format!("a{reply}b")), ReplyFilter::new);
        assert_eq!(seen.kinds(), [Typed, kind, Typed], "{terminal}: {seen:?}");
        assert_eq!((seen.items()[1].part, &seen.output()[..]), (Part::Whole, &b"ab"[..]));
    }
}

#[test]
fn each_terminals_queries_are_removed_and_its_settings_kept() {
    for &(terminal, kind, query) in QUERIES {
        let seen = check_laws(bytes(&format!("a{query}b")), QueryScanner::new);
        assert_eq!(seen.kinds().get(1), Some(&QueryKind::Query(kind)), "{terminal}: {seen:?}");
        assert_eq!(seen.output(), b"ab");
    }
    for setting in SETTINGS {
        assert_eq!(check_laws(bytes(setting), QueryScanner::new).output(), bytes(setting));
    }
}
