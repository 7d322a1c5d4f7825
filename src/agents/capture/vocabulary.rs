//! Tells from a name what kind of thing it names.

use bstr::ByteSlice;

use crate::agents::shared::json::words;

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
    ends_in(key, TAGS)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the last word of `name` is in `list`.
fn ends_in(name: &[u8], list: &str) -> bool {
    words(name).last().is_some_and(|last| is_among(last, list))
}

/// After a secret's name, these words name a fact about it.
const FACTS: &str = "\
    at budget changed command count counts created delta description details dir enabled endpoint \
    env error expiration expired expires expiry field file files format helper hint id ids index \
    kind label len length limit limits list manager max method min mode name names path pattern \
    policy prefix prompt provider ref regex required scope scopes size sock source state status \
    store time timeout title ttl type uri url usage used var version";

/// Whether this key, inside a secret's object, only describes the secret.
pub(super) fn is_about_a_secret(key: &[u8]) -> bool {
    ends_in(key, FACTS)
}

/// Whether the value of this key or assignment is a secret: `apiKey` or `GH_TOKEN_2`,
/// but not `apiKeySource`, `input_tokens` or a bare `key`.
pub(super) fn is_secret_key(key: &[u8]) -> bool {
    const ENDINGS: &str = "secret password passwd passphrase apikey accesskey secretkey \
        privatekey authorization cookie credential psk presharedkey";
    const KINDS_OF_KEY: &str = "api access secret private signing encryption auth license master \
        account client app service ssh deploy subscription admin anthropic openai gemini google \
        azure aws stripe preshared";
    const KINDS_OF_TOKEN: &str = "api access auth bearer refresh oauth secret";
    const COPIES: &str = "value string str raw old new prod production dev test staging backup v";

    let is_upper_case = !key.iter().any(u8::is_ascii_lowercase);
    let words = words(key);
    let words = words.iter().map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    // Agents count tokens and tests pass, so those words need more to go on.
    let mut ends_name = true;
    for (at, &word) in words.iter().enumerate().rev() {
        let kind = words[..at].last();
        let is_secret = match word {
            "key" | "keys" => kind.is_some_and(|it| is_upper_case || is_among(it, KINDS_OF_KEY)),
            "tokens" => ends_name && kind.is_some_and(|it| is_among(it, KINDS_OF_TOKEN)),
            "pass" | "pw" | "pwd" => ends_name || is_upper_case && kind.is_some(),
            _ if is_run_together_password(word.as_bytes()) => true,
            _ if word.ends_with("token") => ends_name || is_upper_case || kind.is_some(),
            _ => {
                let singular = word.strip_suffix('s').unwrap_or(word);
                ENDINGS.split(' ').any(|ending| singular.ends_with(ending))
            }
        };
        if is_secret || is_among(word, FACTS) {
            return is_secret;
        }
        ends_name &= is_among(word, COPIES);
    }
    false
}

/// Whether `name` is one that programs give to a password and that no sentence has, such as
/// `requirepass`, `rootpw` or `masterauth`.
pub(super) fn is_run_together_password(name: &[u8]) -> bool {
    const STARTS: &str = "admin auth bind db key login mail master proxy require root smtp store \
        truststore keystore user";
    let name = name.trim_start_with(|c| c == '-').to_ascii_lowercase();
    let mut starts =
        ["pass", "pw", "pwd"].iter().filter_map(|end| name.strip_suffix(end.as_bytes()));
    name == b"masterauth" || starts.any(|start| is_among(&start.to_str_lossy(), STARTS))
}

/// Whether this secret's name is that of a password, which may be plain words.
pub(super) fn is_password_key(key: &[u8]) -> bool {
    key.to_ascii_lowercase().contains_str("pass") || is_run_together_password(key)
}

/// A bare `key` or `auth` names many things, so its value must also look random.
pub(super) fn is_vague_secret(key: &[u8], value: &[u8]) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_alphabetic];
    value.len() >= 16
        && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte))
        && classes.iter().all(|is| value.iter().any(is))
        && matches!(&words(key)[..], [word] if is_among(word, "key auth"))
}

/// Whether `word` mixes letters and digits as no number, version, path, name in code or pair does.
pub(super) fn looks_random(word: &[u8]) -> bool {
    let has_mixed_run = word.split(|byte| b"-_".contains(byte)).any(|run| {
        run.len() >= 6
            && run.iter().any(u8::is_ascii_alphabetic)
            && run.iter().any(u8::is_ascii_digit)
    });
    word.len() >= 7
        && has_mixed_run
        && !b"/$<".contains(&word[0])
        && word.find_byteset(b" .:(\\\"").is_none()
        && !word.trim_end_with(|c| c == '=').contains(&b'=')
}

/// Whether the value of this key identifies a customer, as that of `account_uuid` does.
pub(super) fn is_account_key(key: &[u8]) -> bool {
    matches!(&words(key)[..], [.., owner, id]
        if is_among(id, "id uuid") && is_among(owner, "account organization organisation org tenant user"))
}

/// Whether the value of this key is the same in all deltas of one stream, and may differ in others.
pub(super) fn names_a_stream(key: &[u8]) -> bool {
    is_tag_key(key)
        || match &words(key)[..] {
            [.., last] if is_among(last, "index update") => true,
            // These others are new in each event.
            [.., owner, id] => id == "id" && !is_among(owner, "event parent request"),
            _ => false,
        }
}

/// Whether the value of this key is a name, an id or the like, which is never streamed.
pub(super) fn is_label_key(key: &[u8]) -> bool {
    const LABELS: &str = "api command cwd id ids jsonrpc method model name path provider signature \
        source time timestamp title url uuid version";
    ends_in(key, LABELS)
}

/// Whether this names a header whose value has several words, all of them secret.
pub(super) fn is_secret_header(name: &[u8]) -> bool {
    ends_in(name, "authorization cookie")
}

/// `PWD` is a password in a connection string, and a folder in a shell.
pub(super) fn is_working_folder(name: &[u8], value: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"pwd") && value.starts_with(b"/")
}

/// Whether `next`, which follows a secret's `name` in a list, is its value and not another name.
pub(super) fn could_be_the_secret_of(name: &[u8], next: &[u8]) -> bool {
    if name.starts_with(b"-") {
        return !next.starts_with(b"--");
    }
    next.iter().any(|byte| !byte.is_ascii_alphabetic() && !b"_-.".contains(byte))
}

/// Whether a secret might also turn up by chance, inside a longer word or number.
pub(super) fn could_be_a_word(value: &[u8]) -> bool {
    value.len() < 12
        && (value.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_')
            || value.iter().all(u8::is_ascii_digit))
}

/// Whether an environment variable or an option looks as if it holds a secret.
pub(super) fn is_secret_variable(name: &[u8]) -> bool {
    const HINTS: &str = "key keys secrets pass pw pat auth dsn jwt";
    // These say where a secret is kept, or how it is used.
    const ABOUT: &str = "file path dir sock url type mode method source helper";
    let words = words(name);
    let is_hint =
        |word: &String| is_among(word, HINTS) || word != "pwd" && is_secret_key(word.as_bytes());
    let is_database_password = words.len() > 1 && name.ends_with(b"_PWD");
    is_database_password || words.iter().any(is_hint) && !ends_in(name, ABOUT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_keys_are_told_from_their_neighbours() {
        for key in ["apiKey", "x-api-key", "Authorization", "refresh_token", "STRIPE_KEY"] {
            assert!(is_secret_key(key.as_bytes()), "{key}");
        }
        for key in [
            "apiKeySource",
            "input_tokens",
            "key",
            "sort_key",
            "author",
            "",
            "session_id",
            "token_usage",
            "total_token_usage",
            "tokens",
            "PASSWORD_FILE",
        ] {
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
