//! The values in a reply or a query, for `--explain`.

use serde_json::{Map, Value};
use ttysieve_reply_filter::Parameters;

/// Adds the values that a whole reply or query carries.
pub(crate) fn explain_parameters(sequence: &[u8], keys: &mut Map<String, Value>) {
    let parameters = Parameters::of(sequence);
    if parameters.numbers().next().is_some() {
        keys.insert("numbers".to_owned(), parameters.numbers().collect());
    }
    if !parameters.text().is_empty() {
        keys.insert("text".to_owned(), String::from_utf8_lossy(parameters.text()).into());
    }
}
