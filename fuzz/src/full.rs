//! The targets that assert the laws.

mod adapters;
mod c_interface;
mod case;
mod peek;
mod reply_filter;
mod saved;
mod softwrap;

use case::Case;
use ttysieve_relay_laws as relay;

use crate::Target;

/// Every target that is not a light one.
pub const FULL: &[&[(&str, Target)]] = &[
    adapters::TARGETS,
    peek::TARGETS,
    reply_filter::TARGETS,
    softwrap::TARGETS,
    &[
        ("c_interface", c_interface::run),
        ("history", relay::fuzz_history),
        ("hub", relay::fuzz_hub),
        ("hub_noise", relay::fuzz_hub_with_noise),
        ("keys", relay::fuzz_keys),
        ("modes", relay::fuzz_modes),
        ("saved", saved::run),
        ("screen", ttysieve_screen_laws::fuzz_screen),
        ("sharing", relay::fuzz_sharing),
        ("tokenizer", tokenizer),
    ],
];

/// The tokenizer agrees with vte, and with itself at any split.
fn tokenizer(data: &[u8]) {
    let Case { stream, options: [len, ..], .. } = Case::new(data);
    let len = if len == 0 { 4096 } else { len.into() };
    ttysieve_scan_laws::check_against_vte(stream);
    ttysieve_scan_laws::check_splits(stream, len);
}
