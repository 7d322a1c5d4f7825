//! An example of every row, made up from the terminals' documents.

use std::collections::HashSet;

use regex::bytes::Regex;
use ttysieve_reply_filter::Kind::{self, *};
use ttysieve_reply_filter::catalogue::{QUERIES, REPLIES};
use ttysieve_reply_filter::{Class, Part, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_testkit::check_laws;

use crate::support::{asked, at_every_split};

/// A kind, a query for it if there is one, and the sequence itself. `^` is ESC.
pub(crate) const EXAMPLES: &[(Kind, &str, &str)] = &[
    (Mouse, "", "^[M !!"),
    (Mouse, "", "^[<35;-4;188M"),
    (Mouse, "", "^[32;23;9M"),
    (Mouse, "", "^[2;4;10;20;1&w"),
    (Mouse, "", "^[>1:7;10;20;95;385;1;1;12:250000;1;1M"),
    (PasteStart, "", "^[200~"),
    (PasteEnd, "", "^[201~"),
    (CursorPosition, "^[6n", "^[17;67R"),
    (CursorPosition, "^[06;0n", "^[1;16R"),
    (CursorPosition, "", "^[1;129R"),
    (DecCursorPosition, "^[?6n", "^[?17;67;1R"),
    (DecCursorPosition, "", "^[17;67;1R"),
    (PrimaryAttributes, "^[0c", "^[?61;4;6;7;14;21;22;23;24;28;32;42;52c"),
    (PrimaryAttributes, "^Z", "^[?62;c"),
    (PrimaryAttributes, "", "^/Z"),
    (SecondaryAttributes, "^[>c", "^[>41;379;0c"),
    (TertiaryAttributes, "^[=c", r"^P!|00000000^\"),
    (Status, "^[5n", "^[3n"),
    (DecStatus, "^[?26n", "^[?27;1;0;0n"),
    (Mode, "^[?2026$p", "^[?2026;2$y"),
    (Mode, "^[4$p", "^[4;2$y"),
    (FocusIn, "", "^[I"),
    (FocusOut, "", "^[O"),
    (WindowState, "^[11t", "^[2t"),
    (WindowPosition, "^[13;2t", "^[3;65530;0t"),
    (WindowPixels, "^[14;2t", "^[4;432;1170t"),
    (ScreenPixels, "^[15t", "^[5;1200;1920t"),
    (CellPixels, "^[16t", "^[6;18;9t"),
    (WindowCells, "^[18t", "^[8;24;80t"),
    (ScreenCells, "^[19t", "^[9;54;192t"),
    (Resize, "", "^[48;50;200:1;1000;2000t"),
    (Title, "^[21t", r"^]lÜber “x”^\"),
    (IconLabel, "^[20t", r"^]L^\"),
    (TitleStack, "^[#S", "^[0;10#S"),
    (Version, "^[1337n", r"^P>|iTerm2 3.5.0^\"),
    (Version, "^[>q", r"^P>|Konsole 26.04.0^\"),
    (Setting, r"^P$q q^\", r"^P1$r2 q^\"),
    (Capability, r"^P+q544E;436F^\", r"^P1+r544E=787465726D;436F=323536^\"),
    (Resource, r"^P+Q6661^\", r"^P0+R6661^\"),
    (AllowedFeatures, "^]60\x07", "^]60;allowColorOps,allowFontOps\x07"),
    (AllowedFeatures, r"^]61;allowWindowOps^\", r"^]61^\"),
    (KeyOptions, "^[?4m", "^[>4;2m"),
    (KeyOptions, "^[?4g", "^[>4;1f"),
    (GraphicsAttribute, "^[?2;4;0S", "^[?2;0;1000;1000S"),
    (Rendition, "^[1;1;2;2#|", "^[0;1;4;3;38:2::10:20:30;48:2::40:50:60m"),
    (Rendition, "", "^[m"),
    (Rendition, "", "^[;1m"),
    (TerminalParameters, "^[1x", "^[3;1;1;128;128;1;0x"),
    (MacroSpace, "^[?62n", "^[0000*{"),
    (Checksum, "^[?63;7n", r"^P7!~0000^\"),
    (Checksum, "^[1;1;1;1;1;1*y", r"^P1!~FFE0^\"),
    (PresentationState, "^[2$w", r"^P2$u1/9/17^\"),
    (TerminalState, "^[2;2$u", r"^P2$s0;2;0;0;0/1;2;80;13;13^\"),
    (SupplementalSet, "^[&u", r"^P0!u%5^\"),
    (DisplayedExtent, "^[\"v", "^[24;80;1;1;1\"w"),
    (KeyDefinition, "^[112,u", "^[112;1,v"),
    (KeyDefinition, "^[112;1,w", "^P\"{112/1/0/41/0^\\"),
    (Locator, "^['|", "^[1;0;10;20;1&w"),
    (PaletteColor, "^]4;-2;?\x07", "^]4;-2;rgb:14a7/195f/1efb\x07"),
    (PaletteColor, r"^]5;0;?;1;?^\", r"^]5;0;rgb:00/00/00^\"),
    (DynamicColor, "^]708;?\x07", "^]708;rgb:00/00/00\x07"),
    (DynamicColor, r"^]10;?;?^\", r"^]11;rgba:0000/0000/0000/CCCC^\"),
    (ColorStack, "^[#R", "^[?0;0#Q"),
    (ColorScheme, "^[?996n", "^[?997;1n"),
    (Font, "^]50;?\x07", "^]50;xft:DejaVu Sans Mono\x07"),
    (Font, "", "^[1W"),
    (Clipboard, "^]52;pc;?\x07", "^]52;c;aGk+/w==\x07"),
    (Clipboard, r"^]5522;id=1:type=read;Lg==^\", r"^]5522;type=read:status=DONE^\"),
    (PointerShape, r"^]22;?__current__^\", r"^]22;crosshair^\"),
    (KittyKeyboard, "^[?u", "^[?31u"),
    (KittyGraphics, r"^_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA^\", r"^_Gi=99,I=13;OK^\"),
    (KittyColor, r"^]21;foreground=?;cursor=?^\", r"^]21;foreground=rgb:ff/00/00;cursor=^\"),
    (KittyNotification, r"^]99;i=1:p=?;^\", r"^]99;i=1:p=?;a=focus,report^\"),
    (KittyCursors, "^[> q", "^[>-1;1;2;3 q"),
    (KittyCursors, "^[>-2 q", "^[>-2;1:2:7:1;2:2:7:3;3:2:7:5:7:7;-1:2:4:5 q"),
    (KittyCommand, "", r#"^P@kitty-cmd{"ok":true}^\"#),
    (ItermCellSize, "^]1337;ReportCellSize\x07", r"^]1337;ReportCellSize=22.0;10.0;1.0^\"),
    (ItermVariable, "^]1337;ReportVariable=Zm9v\x07", "^]1337;ReportVariable=YmFy\x07"),
    (ItermCapabilities, "^]1337;Capabilities\x07", "^]1337;Capabilities=T3MSc7\x07"),
    (ProgramStatus, r"^]7501;?^\", r"^]7501;?^\"),
    (Glyph, r"^_25a1;q;cp=e0a0^\", r"^_25a1;q;cp=e0a0;status=system^\"),
    (OtherOsc, "^]702;?\x07", "^]702;rxvt-unicode;urxvt;9;3\x07"),
    (OtherOsc, r"^]666;vte.cwd?^\", r"^]666^\"),
    (OtherOsc, r"^]72;i=1:t=q^\", r"^]72;t=q:i=1;^\"),
    (OtherOsc, "^]3;?WM_NAME\x07", "^]3;vim\x07"),
    (Answerback, "^Ptmux;\x05^\\", ""),
];

pub(crate) fn bytes(example: &str) -> Vec<u8> {
    example.replace('^', "\x1b").into_bytes()
}

#[test]
fn each_example_has_its_own_kind_and_only_while_that_is_recognised() {
    for &(kind, _, example) in EXAMPLES.iter().filter(|example| !example.2.is_empty()) {
        let filter = asked(ReplyFilter::new(), &[CursorPosition, Rendition]);
        let transcript = at_every_split(bytes(example), &filter);
        assert_eq!(transcript.kinds(), [kind], "{transcript:?}");
        assert_eq!(transcript.items()[0].part, Part::Whole, "{transcript:?}");
        assert_eq!(transcript.output().is_empty(), kind.class() == Class::Reply);

        let transcript = at_every_split(bytes(example), &filter.clone().with_kind(kind, false));
        assert_eq!(transcript.kinds(), [Typed], "{transcript:?}");
    }
}

#[test]
fn each_query_asks_for_its_kind() {
    for &(kind, query, _) in EXAMPLES.iter().filter(|example| !example.1.is_empty()) {
        let transcript = check_laws(bytes(query), QueryScanner::new);
        assert_eq!(transcript.kinds(), [QueryKind::Query(kind)], "{transcript:?}");
        assert_eq!(transcript.output(), b"");
        assert_eq!(QueryKind::of(&bytes(query)), QueryKind::Query(kind));
        assert_eq!(QueryKind::of(&bytes(&format!("{query}a"))), QueryKind::Passed);
    }
}

#[test]
fn every_row_has_an_example() {
    let replies: Vec<_> = EXAMPLES.iter().map(|&(kind, _, reply)| (kind, bytes(reply))).collect();
    let queries: Vec<_> = EXAMPLES.iter().map(|&(kind, query, _)| (kind, bytes(query))).collect();
    for (rows, examples) in [(REPLIES, replies), (QUERIES, queries)] {
        for row in rows.iter().filter(|row| row.kind != Typed) {
            let start =
                Regex::new(&format!(r"(?-u)\A\x1b\x{:02x}{}", row.opener, row.pattern)).unwrap();
            assert!(
                examples.iter().any(|(kind, bytes)| *kind == row.kind && start.is_match(bytes)),
                "{row:?}"
            );
        }
    }
}

#[test]
fn every_kind_has_a_name_of_its_own_and_a_row() {
    assert_eq!(
        Kind::all().map(|kind| kind.name()).collect::<HashSet<_>>().len(),
        Kind::all().count()
    );
    let rowless = Kind::all().filter(|&kind| REPLIES.iter().all(|row| row.kind != kind));
    assert_eq!(rowless.collect::<Vec<_>>(), [Pasted, Answerback]);
}
