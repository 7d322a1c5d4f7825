//! The names and numbers that callers store.

use ttysieve_reply_filter::{Class, Kind, QueryKind};

/// Every kind, in the order of its number. Names are only ever added at the end.
const RELEASED: &str = "
    typed pasted mouse paste_start paste_end cursor_position dec_cursor_position
    primary_attributes secondary_attributes tertiary_attributes status dec_status mode focus_in
    focus_out window_state window_position window_pixels screen_pixels cell_pixels window_cells
    screen_cells resize title icon_label title_stack version setting capability resource
    allowed_features key_options graphics_attribute rendition terminal_parameters macro_space
    checksum presentation_state terminal_state supplemental_set displayed_extent key_definition
    locator palette_color dynamic_color color_stack color_scheme font clipboard pointer_shape
    kitty_keyboard kitty_graphics kitty_color kitty_notification kitty_cursors kitty_command
    iterm_cell_size iterm_variable iterm_capabilities program_status glyph other_osc answerback
";

#[test]
fn every_kind_keeps_its_name_and_number() {
    let names: Vec<_> = RELEASED.split_whitespace().collect();
    assert_eq!(Kind::all().map(|kind| kind.to_string()).collect::<Vec<_>>(), names);
    for (number, name) in (0..).zip(&names) {
        let kind: Kind = name.parse().unwrap();
        assert_eq!((kind.number(), Kind::from_number(number)), (number, Some(kind)));
    }
    assert_eq!(Kind::from_number(names.len() as u16), None);
    assert!(Kind::all().is_sorted());
}

#[test]
fn classes_and_query_kinds_parse_as_they_are_displayed() {
    for class in [Class::Person, Class::Reply, Class::Framing] {
        assert_eq!(class.to_string().parse(), Ok(class));
    }
    for kind in Kind::all().map(QueryKind::Query).chain([QueryKind::Passed]) {
        assert_eq!(kind.to_string().parse(), Ok(kind));
    }
    assert_eq!(QueryKind::Query(Kind::Mode).to_string(), "query:mode");
    assert!("modes".parse::<Kind>().is_err() && "query".parse::<QueryKind>().is_err());
}
