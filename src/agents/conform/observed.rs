//! Gathers the key paths of the events of one kind.

use std::collections::BTreeMap;

use super::shapes::{Field, Shape, Type};
use crate::agents::shared::json::{self, Decoded, Token};

/// Keys deeper than this are not recorded.
const MAX_DEPTH: usize = 16;
const MAX_KEY_LEN: usize = 64;
/// Stands for every key that is data.
const ANY_KEY: &str = "*";

/// The paths seen so far, as a tree.
#[derive(Debug, Default)]
pub(super) struct Observed {
    types: Vec<Type>,
    /// How many objects stood here.
    objects: u64,
    /// In how many of its parent's objects this key stood, and the last of them.
    present: u64,
    last_present_in: u64,
    keys: BTreeMap<String, Observed>,
    elements: Option<Box<Observed>>,
}

impl Observed {
    /// Adds one event, which must be valid JSON.
    pub(super) fn add(&mut self, event: &[u8]) {
        let mut tokens = json::tokens(event);
        if let Some(first) = tokens.next() {
            self.add_value(first, &mut tokens, event, false, MAX_DEPTH);
        }
    }

    fn add_value(
        &mut self,
        first: Token,
        rest: &mut impl Iterator<Item = Token>,
        text: &[u8],
        keys_are_data: bool,
        depth_left: usize,
    ) {
        let kind = match first {
            Token::Object => Type::Object,
            Token::Array => Type::Array,
            Token::Number(_) => Type::Number,
            Token::Boolean => Type::Boolean,
            Token::Null => Type::Null,
            _ => Type::String,
        };
        if !self.types.contains(&kind) {
            self.types.push(kind);
        }
        if !matches!(kind, Type::Object | Type::Array) {
            return;
        }
        let Some(depth_left) = depth_left.checked_sub(1) else { return skip_collection(rest) };
        self.objects += u64::from(kind == Type::Object);
        while let Some(token) = rest.next().filter(|token| *token != Token::Close) {
            let Token::Key(inside) = token else {
                self.elements
                    .get_or_insert_default()
                    .add_value(token, rest, text, false, depth_left);
                continue;
            };
            let key = Decoded::string(&text[inside]);
            let name = field_name(key.text()).filter(|_| !keys_are_data).unwrap_or(ANY_KEY);
            let child = self.keys.entry(name.to_owned()).or_default();
            child.present += u64::from(child.last_present_in != self.objects);
            child.last_present_in = self.objects;
            if let Some(value) = rest.next() {
                child.add_value(value, rest, text, names_a_map(name), depth_left);
            }
        }
    }

    pub(super) fn shape(&self) -> Shape {
        let mut shape = Shape::new();
        self.list("", &mut shape);
        shape
    }

    fn list(&self, path: &str, shape: &mut Shape) {
        let dot = if path.is_empty() { "" } else { "." };
        let keys = self.keys.iter().map(|(key, child)| {
            (format!("{path}{dot}{key}"), child, key != ANY_KEY && child.present == self.objects)
        });
        let elements = self.elements.iter().map(|child| (format!("{path}[]"), &**child, false));
        for (path, child, is_required) in keys.chain(elements) {
            child.list(&path, shape);
            shape.insert(path, Field { types: child.types.iter().copied().collect(), is_required });
        }
    }
}

fn skip_collection(rest: &mut impl Iterator<Item = Token>) {
    let mut open = 1_usize;
    while open > 0 {
        match rest.next() {
            Some(Token::Object | Token::Array) => open += 1,
            Some(Token::Close) => open -= 1,
            Some(_) => {}
            None => return,
        }
    }
}

/// The key, if a programmer chose it: an identifier that is no id.
fn field_name(key: &[u8]) -> Option<&str> {
    let is_identifier = key.first().is_some_and(|first| !first.is_ascii_digit())
        && key.len() <= MAX_KEY_LEN
        && key.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    str::from_utf8(key).ok().filter(|_| is_identifier && !looks_like_an_id(key))
}

/// Many digits, a counter as in `call_0`, or letters in random case.
fn looks_like_an_id(key: &[u8]) -> bool {
    let digits = key.iter().filter(|byte| byte.is_ascii_digit()).count();
    let numbers = key.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    let last_part = key.rsplit(|&byte| byte == b'_').next().unwrap_or_default();
    let is_counted = !last_part.is_empty() && last_part.iter().all(u8::is_ascii_digit);
    let capitals = last_part.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_long = last_part.len() >= if digits > 0 { 8 } else { 16 };
    let is_random = is_long && capitals < last_part.len() && capitals * 3 > last_part.len();
    digits > 3 || numbers > 2 || is_counted || is_random
}

/// Whether a key's name says that the keys under it are data, whatever they look
/// like: `models`, `modelUsage`, `by_type`, `responseHeaders`.
fn names_a_map(key: &str) -> bool {
    const PLURALS: [&str; 8] =
        ["models", "headers", "env", "states", "servers", "agents", "files", "answers"];
    let words = json::words(key.as_bytes());
    let has = |word: &str| words.iter().any(|has| has == word);
    words.last().is_some_and(|last| PLURALS.contains(&last.as_str()))
        || has("model") && has("usage")
        || has("by") && words.last().is_some_and(|last| last != "by")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(events: &[&str]) -> Vec<String> {
        let mut observed = Observed::default();
        events.iter().for_each(|event| observed.add(event.as_bytes()));
        observed.shape().iter().map(|(path, field)| format!("{path}: {field}")).collect()
    }

    #[test]
    fn a_key_is_required_if_every_object_had_it() {
        let found = paths(&[r#"{"a":[{"b":1,"c":"\ud83d"},{"b":null,"b":2}]}"#, r#"{"d":true}"#]);
        let expected = [
            "a: optional array",
            "a[]: optional object",
            "a[].b: number|null",
            "a[].c: optional string",
            "d: optional boolean",
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn keys_that_are_data_collapse() {
        let keys =
            ["/a/b", "a.rs", "gpt-5", "", "7", "call_0", "toolu_01LFbM5xKnJM", "a1b2c3", "é"];
        for key in keys.into_iter().chain(["call_xKqPzRtYwLmNbVcD"]) {
            assert_eq!(paths(&[&format!(r#"{{"{key}":1}}"#)]), ["*: optional number"], "{key}");
        }
        for map in ["modelUsage", "models", "by_type", "responseHeaders"] {
            let found = paths(&[&format!(r#"{{"{map}":{{"sonnet":{{"cost":1}}}}}}"#)]);
            assert_eq!(found[2], format!("{map}.*.cost: number"));
        }
    }

    #[test]
    fn field_names_with_digits_stay() {
        for key in
            ["base64", "sha256", "ephemeral_1h_input_tokens", "cacheCreationEphemeral5mInputTokens"]
        {
            assert_eq!(field_name(key.as_bytes()), Some(key));
        }
    }

    #[test]
    fn deep_nesting_is_cut_and_what_follows_is_kept() {
        let event = format!(r#"{{"a":{}{},"z":1}}"#, "[".repeat(100_000), "]".repeat(100_000));
        let found = paths(&[&event]);
        assert_eq!((found.len(), &*found[MAX_DEPTH]), (MAX_DEPTH + 1, "z: number"));
    }
}
