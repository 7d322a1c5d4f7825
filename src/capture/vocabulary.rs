//! Tells from a name what kind of thing it names.

use crate::conform::json::words;

/// Stock accounts, programs, and words that event formats use as keys and tags.
/// Such a name identifies nobody, and replacing it everywhere would wreck events.
const COMMON_WORDS: &str = "\
    account action add additions admin agent agents aliases allowed annotations answer anthropic \
    api app args arguments assistant attempt auto background bash behavior budget build cache \
    cached caller cancelled capabilities changes claude clear code codex command commands \
    compacting completed config connected connection container content cost create cwd data date \
    debian decision declined default delete deletions delta demo description destination dev \
    diagnostics diff dimensions display docker done edit effort email end error errors event \
    exists exit failed file filediff filenames filepath files foreground from gemini git guest \
    headers heartbeat home hook host idle image index info init input instruction interrupted \
    invalid item items iterations jsonrpc killed kind label lead length level lines linux loaded \
    local localhost lookup main manual matches message metadata method mode model models name \
    node note notice off opencode origin other outcome output parameters params parent part parts \
    patch path pattern pending pid ping plugins preview priority producer project prompt provider \
    query read reason reasoning refused rejected remedy report request requested requesting \
    response result role root rule rules runner running sandbox scope search sent server session \
    severity signature skills snapshot source spawned speed start state stats status stderr \
    stdout stop stopped subject subtype success summary system task tasks test text thinking time \
    timeout timestamp title todos todowrite tokens tool tools total trigger truncated type ubuntu \
    unset update url usage user uuid value version wait warning wording work worker workspace \
    write";

/// Whether a user or host name is too short or too common to replace on sight.
pub(super) fn is_common(name: &[u8]) -> bool {
    name.len() <= 2
        || COMMON_WORDS.split(' ').any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the value of this key is one of a format's own tags.
pub(super) fn is_tag_key(key: &[u8]) -> bool {
    const TAGS: &str =
        "kind level mode outcome reason role scope severity state status subtype tool trigger type";
    words(key).last().is_some_and(|last| TAGS.split(' ').any(|tag| tag == last))
}

/// Whether the value of this key or assignment is a secret: `apiKey`, but not
/// `apiKeySource`, `input_tokens` or a bare `key`.
pub(super) fn is_secret_key(key: &[u8]) -> bool {
    const ENDINGS: [&str; 10] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "apikey",
        "authorization",
        "cookie",
        "credential",
        "credentials",
    ];
    const KINDS_OF_KEY: [&str; 9] = [
        "api",
        "access",
        "secret",
        "private",
        "signing",
        "encryption",
        "auth",
        "license",
        "master",
    ];
    match &words(key)[..] {
        [.., kind, last] if last == "key" => {
            KINDS_OF_KEY.contains(&kind.as_str()) || !key.iter().any(u8::is_ascii_lowercase)
        }
        [.., last] => ENDINGS.iter().any(|ending| last.ends_with(ending)),
        [] => false,
    }
}

/// Whether an environment variable or an option looks as if it holds a secret.
pub(super) fn is_secret_variable(name: &[u8]) -> bool {
    const HINTS: [&str; 9] = ["key", "keys", "secrets", "pass", "pw", "pat", "auth", "dsn", "jwt"];
    // These say where a secret is kept, or how it is used.
    const ABOUT: [&str; 10] =
        ["file", "path", "dir", "sock", "url", "type", "mode", "method", "source", "helper"];
    let words = words(name);
    let is_hint = |word: &String| HINTS.contains(&word.as_str()) || is_secret_key(word.as_bytes());
    let is_database_password = words.len() > 1 && name.ends_with(b"_PWD");
    is_database_password
        || words.iter().any(is_hint)
            && !words.last().is_some_and(|last| ABOUT.contains(&last.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_keys_are_told_from_their_neighbours() {
        for key in ["apiKey", "x-api-key", "Authorization", "refresh_token", "STRIPE_KEY"] {
            assert!(is_secret_key(key.as_bytes()), "{key}");
        }
        for key in ["apiKeySource", "input_tokens", "key", "sort_key", "author", ""] {
            assert!(!is_secret_key(key.as_bytes()), "{key}");
        }
    }

    #[test]
    fn secret_variables_are_told_from_their_neighbours() {
        for name in ["ANTHROPIC_API_KEY", "PGPASSWORD", "MYSQL_PWD", "GH_TOKEN_2", "db_pass"] {
            assert!(is_secret_variable(name.as_bytes()), "{name}");
        }
        for name in ["PWD", "PATH", "SSH_AUTH_SOCK", "MAX_THINKING_TOKENS", "GIT_AUTHOR_DATE"] {
            assert!(!is_secret_variable(name.as_bytes()), "{name}");
        }
    }
}
