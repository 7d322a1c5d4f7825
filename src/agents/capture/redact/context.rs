//! What the keys and neighbours of a JSON value say about it.

use crate::agents::capture::find::Find;
use crate::agents::capture::pem::PrivateKey;
use crate::agents::capture::vocabulary::{
    could_be_the_secret_of, is_about_a_secret, is_account_key, is_secret_key, is_tag_key,
    is_vague_secret, is_working_folder,
};

/// No name is longer.
const MAX_NAME_LEN: usize = 128;

/// One open object or array.
#[derive(Default)]
pub(super) struct Collection {
    is_array: bool,
    /// The current key. The elements of an array go by the array's key.
    key: Vec<u8>,
    has_secret_key: bool,
    has_tag_key: bool,
    /// Some key further out is a secret's.
    is_inside_secret: bool,
    /// As `{"name":"API_KEY"}` does.
    names_a_secret: bool,
    /// What stands under `value`, which may come before the name.
    values: Vec<Find>,
    strings: usize,
    /// The last element, if it names the next: `"--api-key"`, or the first of a pair.
    label: Option<Vec<u8>>,
    private_key: PrivateKey,
}

impl Collection {
    pub(super) fn object(&self) -> Self {
        Self { is_inside_secret: self.is_inside_secret || self.has_secret_key, ..Self::default() }
    }

    pub(super) fn array(&self) -> Self {
        let mut array = Self { is_array: true, ..self.object() };
        array.set_key(&self.key);
        array
    }

    pub(super) fn set_key(&mut self, key: &[u8]) {
        self.key = key[key.len().saturating_sub(MAX_NAME_LEN)..].to_vec();
        // A path that ends in `token` names no token.
        self.has_secret_key = !key.contains(&b'/') && is_secret_key(key);
        self.has_tag_key = is_tag_key(key);
    }

    pub(super) fn has_tag_key(&self) -> bool {
        self.has_tag_key
    }

    pub(super) fn has_account_key(&self) -> bool {
        is_account_key(&self.key)
    }

    /// Takes the next string, and says whether all of it is secret.
    pub(super) fn takes_secret_string(&mut self, text: &[u8]) -> bool {
        let is_name = text.len() <= MAX_NAME_LEN
            && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte));
        let mut is_secret = self.has_secret_key && !is_working_folder(&self.key, text)
            || self.is_inside_secret && !self.has_tag_key && !is_about_a_secret(&self.key);
        is_secret |= is_vague_secret(&self.key, text);
        if self.is_array {
            is_secret |= self.label.take().is_some_and(|name| could_be_the_secret_of(&name, text));
            is_secret |= self.private_key.continues(text);
            let could_label = is_name && (self.strings == 0 || text.starts_with(b"-"));
            self.label = (could_label && is_secret_key(text)).then(|| text.to_vec());
            self.strings += 1;
        } else if self.has_key(&["name", "key", "header", "variable"]) {
            self.names_a_secret |= is_name && is_secret_key(text);
        }
        is_secret
    }

    /// Other numbers inside a secret's object are counts and times.
    pub(super) fn holds_secret_number(&self) -> bool {
        self.has_secret_key || self.is_inside_secret && self.has_key(&["value"])
    }

    /// Keeps `find` for [`Self::close`], if a name beside it could make it a secret.
    pub(super) fn offer(&mut self, find: Find) {
        if self.has_key(&["value"]) {
            self.values.push(find);
        }
    }

    /// The values that turned out to be secrets.
    pub(super) fn close(self) -> Vec<Find> {
        if self.names_a_secret { self.values } else { Vec::new() }
    }

    fn has_key(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.key.eq_ignore_ascii_case(key.as_bytes()))
    }
}
