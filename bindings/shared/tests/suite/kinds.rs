//! Writes the TypeScript types of the kinds, from the libraries' own lists.

use ttysieve_reply_filter::Label;

fn union(name: &str, doc: &str, names: impl Iterator<Item = &'static str>) -> String {
    let names: String = names.map(|name| format!("\n  | \"{name}\"")).collect();
    format!("\n/** {doc} Later releases may add some. */\nexport type {name} ={names};\n")
}

#[test]
fn the_typescript_kinds_are_those_of_the_libraries() {
    let replies = ttysieve_reply_filter::Kind::all().map(|kind| Label::name(&kind));
    let pieces = ttysieve_peek::Kind::ALL.iter().map(Label::name);
    let lines = (0..=u16::MAX).filter_map(ttysieve_softwrap::Kind::from_number);
    let dialects = ttysieve_peek::Dialect::ALL.iter().map(|dialect| dialect.name());
    let mut lines = Vec::from_iter(lines.map(|kind| Label::name(&kind)));
    lines.dedup();
    let source = [
        "// This file is generated: TTYSIEVE_UPDATE=1 cargo test -p ttysieve-bindings\n".into(),
        union("ReplyKind", "What a terminal may send.", replies),
        union("PeekKind", "What a piece of an agent's stream is.", pieces),
        union("LineKind", "What the unwrapper gives.", lines.into_iter()),
        union("Dialect", "The formats of agents' events.", dialects),
    ];
    crate::assert_current("js/src/kinds.ts", &source.concat());
}
