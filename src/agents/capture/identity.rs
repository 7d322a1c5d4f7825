//! What this account and machine could give away.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use nix::unistd::{Uid, User};
use percent_encoding::percent_decode;

use super::vocabulary::{could_be_a_word, is_secret_variable};

/// A shorter value would match all over the text, and guards nothing.
const MIN_SECRET_LEN: usize = 4;
/// A shorter line of a long secret counts only if it is one word that nobody else would write.
const MIN_SECRET_LINE_LEN: usize = 16;

/// Exact texts to keep out of a recording.
#[derive(Default)]
pub(super) struct Identity {
    pub(super) homes: Vec<Vec<u8>>,
    pub(super) users: Vec<Vec<u8>>,
    pub(super) hosts: Vec<Vec<u8>>,
    /// Each value, after the name of the variable or option that holds it.
    pub(super) secrets: Vec<(String, Vec<u8>)>,
}

impl Identity {
    /// Reads the environment, the account's entry and the words of `command`.
    pub(super) fn of_this_process(command: &[OsString]) -> Self {
        let mut identity = Self::default();
        for (name, value) in std::env::vars_os() {
            identity.add_variable(name.as_bytes(), value.as_bytes());
        }
        identity.add_command(command);
        identity.add_host(rustix::system::uname().nodename().to_bytes());
        if let Ok(Some(User { name, gecos, dir, .. })) = User::from_uid(Uid::current()) {
            identity.add_account(name.as_bytes(), gecos.as_bytes(), dir.as_os_str().as_bytes());
        }
        identity
    }

    pub(super) fn add_variable(&mut self, name: &[u8], value: &[u8]) {
        self.add_url_passwords(name, value);
        match name {
            b"HOME" => self.add_home(value),
            b"USER" | b"LOGNAME" | b"USERNAME" | b"SUDO_USER" => add(&mut self.users, value),
            b"HOSTNAME" | b"HOST" => self.add_host(value),
            _ if is_secret_variable(name) => self.add_secret(name, value),
            _ => {}
        }
    }

    /// Finds `NAME=value`, `--name=value` and `--name value`.
    fn add_command(&mut self, command: &[OsString]) {
        let is_name = |name: &[u8]| {
            name.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
        };
        for (at, word) in command.iter().map(|word| word.as_bytes()).enumerate() {
            let next = command.get(at + 1).map(|next| next.as_bytes());
            let pair = word.split_once_str("=").or_else(|| {
                next.filter(|next| word.starts_with(b"--") && !next.starts_with(b"-"))
                    .map(|next| (word, next))
            });
            if let Some((name, value)) = pair.filter(|(name, _)| is_name(name)) {
                self.add_variable(name, value);
            } else {
                self.add_url_passwords(b"a URL's password", word);
            }
        }
    }

    /// Finds `://user:password@` and `://token@`, whatever the variable is called.
    fn add_url_passwords(&mut self, name: &[u8], value: &[u8]) {
        for rest in value.split_str("://").skip(1) {
            let authority = &rest[..rest.find_byteset(b"/ \n").unwrap_or(rest.len())];
            let Some((login, _)) = authority.rsplit_once_str("@") else { continue };
            let password = login.split_once_str(":").map(|(_, password)| password);
            if let Some(password) = password.or((!could_be_a_word(login)).then_some(login)) {
                self.add_secret(name, password);
                self.add_secret(name, &Vec::from_iter(percent_decode(password)));
            }
        }
    }

    fn add_account(&mut self, name: &[u8], about: &[u8], home: &[u8]) {
        add(&mut self.users, name);
        let full_name = about.split_str(",").next().filter(|name| name.contains(&b' '));
        add(&mut self.users, full_name.unwrap_or_default());
        self.add_home(home);
    }

    fn add_home(&mut self, home: &[u8]) {
        let home = home.trim_end_with(|c| c == '/');
        if !home.starts_with(b"/") {
            return;
        }
        add(&mut self.homes, home);
        if let Ok(real) = Path::new(std::ffi::OsStr::from_bytes(home)).canonicalize() {
            add(&mut self.homes, real.as_os_str().as_bytes().trim_end_with(|c| c == '/'));
        }
        if let Some((parent, name)) = home.rsplit_once_str("/")
            && (parent.ends_with(b"/home") || parent.ends_with(b"/Users"))
        {
            add(&mut self.users, name);
        }
    }

    fn add_host(&mut self, host: &[u8]) {
        // HOST is often an address to listen on.
        if host == b"localhost" || !host.iter().any(u8::is_ascii_alphabetic) {
            return;
        }
        add(&mut self.hosts, host);
        add(&mut self.hosts, host.split_str(".").next().unwrap_or_default());
    }

    fn add_secret(&mut self, name: &[u8], value: &[u8]) {
        let value = value.trim_ascii();
        let is_switch = ["true", "false", "none", "null"]
            .iter()
            .any(|switch| value.eq_ignore_ascii_case(switch.as_bytes()));
        if value.len() < MIN_SECRET_LEN || is_switch {
            return;
        }
        // Printed raw, a value of several lines reaches the file line by line.
        let lines = value.lines().map(<[u8]>::trim_ascii);
        let lines = lines.filter(|line| {
            let is_word =
                line.iter().all(|byte| byte.is_ascii_graphic() && !b"\",:".contains(byte));
            line.len() >= MIN_SECRET_LINE_LEN
                || line.len() >= MIN_SECRET_LEN && is_word && !could_be_a_word(line)
        });
        let as_in_a_form = value.replace(" ", "+");
        for text in lines.chain([value, &as_in_a_form]) {
            if !self.secrets.iter().any(|(_, known)| known == text) {
                self.secrets.push((name.to_str_lossy().into_owned(), text.to_vec()));
            }
        }
    }
}

fn add(texts: &mut Vec<Vec<u8>>, text: &[u8]) {
    if !text.is_empty() && !texts.iter().any(|known| known == text) {
        texts.push(text.to_vec());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_gives_its_name_full_name_and_home() {
        let mut identity = Identity::default();
        identity.add_account(b"zq", b"Zed Quill,,,", b"/no/such/");
        assert_eq!(identity.users, [&b"zq"[..], b"Zed Quill"]);
        assert_eq!(identity.homes, [b"/no/such"]);
    }

    #[test]
    fn a_command_gives_the_secrets_in_its_words() {
        let mut identity = Identity::default();
        let command = "env A_TOKEN=made-up-1 x --api-key made-up-2 --password=made-up-3 --max 9999";
        identity.add_command(&command.split(' ').map(OsString::from).collect::<Vec<_>>());
        let values: Vec<_> = identity.secrets.iter().map(|(_, value)| value).collect();
        assert_eq!(values, [b"made-up-1", b"made-up-2", b"made-up-3"]);
    }
}
