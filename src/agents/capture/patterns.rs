//! Finds what is private by its form, whoever it belongs to.

use std::net::IpAddr;
use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::find::{Find, Private};

/// Well-known formats of keys. A prefix that could end a word must start one.
const KEY_FORMATS: [&str; 3] = [
    r"(?:\b|_)((?:sk|xai|pypi|xapp|tvly|pplx)-[\w-]{12,}|(?:npm|hf|gsk|[sr]k_test)_[A-Za-z0-9]{16,})",
    r"sk-ant-[\w-]{4,}|(?:sk-proj|glpat|xox[a-z])-[\w-]{12,}|(?:gh[pousr]|[sr]k_live|whsec)_[A-Za-z0-9]{16,}",
    r"github_pat_\w{20,}|(?:AKIA|ASIA)[A-Z0-9]{16,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
];

/// What comes before a password in the commands and settings that take one. A space is any gap between words,
/// `ARG` is one argument, and `…` is any number of them.
const COMMANDS: [&str; 15] = [
    r"(?:mysql\w*|mariadb|7z[ar]?|(?:un)?rar)… -p",
    r"(?:sshpass|(?:docker|podman|registry|az|oc) login|mongo\w*|user(?:add|mod))… -p(?: )?",
    r"(?:sqlcmd|(?:un)?zip|mosquitto_[ps]ub|ipmitool)… -P(?: )?",
    r#"(?:curl|smbclient)… (?:-[uU]|--(?:proxy-)?user)(?: )?["']?[^\s:%]*[:%]"#,
    r"(?:redis|valkey)-cli… -a ",
    r"ldap\w+… -w ",
    r"mysqladmin… password ",
    r"openssl… (?:-pass\w* pass:|-k )",
    r"openssl passwd(?: -salt ARG| -\w+)* ",
    // With `-n` there is no file before the user.
    r"htpasswd(?: -\w+| \d+)* -\w*n\w*(?: -\w+| \d+)* ARG ",
    r"(?:ht|mosquitto_)passwd(?: -\w+| \d+)* -\w*b\w*(?: -\w+| \d+)* ARG ARG ",
    r"rabbitmqctl… (?:add_user|change_password) ARG ",
    r"(?:wpa_passphrase|sentinel auth-pass) ARG ",
    r"(?i:(?:set)?user) ARG on… >",
    r"machine ARG login ARG password ",
];
const ARG: &str = r#"(?:'[^'\n]*'|"[^"\n]*"|[^\s|;&]+)"#;
const PASSWORD: &str = r#"(?:'([^'\n]+)'|"([^"\n]+)"|["']?([^\s"'|;&<>][^\s"']*))"#;

/// The rows of a dump by `od`, `xxd` or `hexdump`. They cut a secret at every row, in any base and
/// byte order, and nobody can check them by reading. So they all go, whatever they hold.
const DUMP: &str = r#"(?mxR) (?: ^
    (?:
        # An offset and a first group, behind any line number, time or name of a container,
        (?: [^\n"]{0,40} (?: \t | → | \|\  | \dZ\  ) )? \ *
        (?: 00 [[:xdigit:]]{3,5} 0 | 00 [[:xdigit:]]{6} : ) :? (?: \ [[:xdigit:]]{2,} \b | \ \ +\S )
        # or a row of bytes, of words or of characters, with a large offset or none.
      | (?: [[:xdigit:]]{6,8} :? )? \ ?
        (?: (?: \ (?:0x)? [[:xdigit:]]{2} ,? ){8}
          | (?: \ [[:xdigit:]]{2} ){4,7} $
          | (?: \ [[:xdigit:]]{4,6} ){8}
          | (?: \ [[:xdigit:]]{8} ){4}
          | (?: (?: \ {4} )* (?: \ {3} \S | \ {2} \S\S | \ \d{3} ) ){8} )
    ) .* (?: \r?\n )? )+
    # The last row may be short.
    (?: ^ (?: [[:xdigit:]]{6,8} :? )? (?: \ + (?: [[:xdigit:]]{2,8} | \S{1,3} | 0x\S+ ) )+ (?: \ \ .* )? $ )?
"#;

/// What may be an IP address, with the dots and letters around it that would show it not to be.
const ADDRESS: &str = r"(?:\w/)?[\w.]*\d\.\d+\.\d+\.\d[\w.]*|\w*(?::[[:xdigit:]]*){2,}\w*";

/// Where a pattern has groups, only the group that matched is private.
const PATTERNS: [(Private, &str); 14] = [
    (
        Private::Secret,
        r#"\becho (?:-n )?(?:'([^'\n]+)'|"([^"$\n]+)"|([^\s"'$]+)) *\|[^\n|]*(?:--password-stdin|passwd|sudo -S)"#,
    ),
    (Private::Secret, r#"(?i)\bidentified (?:with \w+ )?by (?:'([^'\n]+)'|"([^"\n]+)")"#),
    // A password's hash, as `htpasswd` and `/etc/shadow` have it.
    (Private::Secret, r"\$(?:apr1|argon2\w+|2[aby]|[156y])\$[\w./$+=,]{20,}"),
    // Tools name a folder after a path.
    (Private::Home, r"/(-(?:home|Users)-[A-Za-z0-9_]+)"),
    (Private::Secret, r"hooks\.slack\.com/services/([\w/]{16,})"),
    (Private::Secret, r"(?i)\bbearer +([\w.~+/-]{16,}=*|[a-z._-]{3,}\d[\w.~+/-]*=*)"),
    (Private::Secret, r#"://([^\s/:@"'\\]*:[^\s/"'\\]+)@"#),
    // A token in the place of the user, and a password with a slash, which no port has.
    (Private::Secret, r#"://([^\s/:@?#"'\\]+)@"#),
    (Private::Secret, r#"://([\w.-]*:\d*[A-Za-z+][^\s@"'\\]*)@"#),
    (Private::Email, r"(?u:[\w.%+-]+@[\w-]+(?:\.[\w-]+)*\.\p{Alphabetic}{2,})"),
    // Not `src/home/page`: the path starts here, or after an option or a mount point.
    (
        Private::Home,
        r"(?:\A|[^\w.~-])(?:-[A-Za-z]+|\.\.)?((?:/(?:mnt|media))?(?:/[\w-]+)?/home/(?u:[\w-]+(?:\.[\w-]+)*))",
    ),
    (
        Private::Home,
        r"(?:/Users/|(?i:\b[a-z]:\\+users\\+)|(?:\b[A-Za-z]:|/mnt/[a-z])/users/)(?u:[\w-]+(?:[.'][\w-]+)*)",
    ),
    // A name with spaces: its words have capitals, or a backslash shows where it ends.
    (
        Private::Home,
        r"(?:/|\b[A-Za-z]:\\+)(?i:users)[\\/]+[A-Z\x80-\xff][\w\x80-\xff.'-]*(?: [A-Z\xc3-\xd4][\w\x80-\xff.'-]*[\w\x80-\xff])+",
    ),
    (Private::Home, r"(?i)(\b[a-z]:\\+users\\+[\w\x80-\xff.'-]+(?: [\w\x80-\xff.'-]+){1,3})\\"),
];

static KEYS: LazyLock<[Regex; 3]> = LazyLock::new(|| KEY_FORMATS.map(ascii));

/// Compiles one of our own patterns, in which `\w` and the like mean ASCII.
pub(super) fn ascii(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("our patterns are valid")
}

/// Everything in `text` that has a private form.
pub(super) fn find(text: &[u8], finds: &mut Vec<Find>) {
    static OTHERS: LazyLock<Vec<(Private, Regex)>> = LazyLock::new(|| {
        let commands = COMMANDS.join("|").replace('…', "(?: ARG)*?").replace("ARG", ARG);
        let commands = format!(r"\b(?:{}){PASSWORD}", commands.replace(' ', r"(?: |\\\n)+"));
        let patterns = PATTERNS.into_iter().chain([(Private::Secret, commands.as_str())]);
        patterns.map(|(what, pattern)| (what, ascii(pattern))).collect()
    });
    for (what, pattern) in &*OTHERS {
        finds.extend(matches(pattern, text).map(|range| Find::new(range, *what)));
    }
    find_keys(text, finds);
    find_dumps(text, finds);
    find_addresses(text, finds);
}

pub(super) fn find_keys(text: &[u8], finds: &mut Vec<Find>) {
    let keys = KEYS.iter().flat_map(|pattern| matches(pattern, text));
    finds.extend(keys.map(|range| Find::new(range, Private::Secret)));
}

fn find_dumps(text: &[u8], finds: &mut Vec<Find>) {
    static DUMPS: LazyLock<Regex> = LazyLock::new(|| ascii(DUMP));
    for dump in DUMPS.find_iter(text) {
        let mut at = dump.start();
        for row in dump.as_bytes().lines_with_terminator() {
            finds.push(Find::new(at..at + row.trim_ascii_end().len(), Private::Dump));
            at += row.len();
        }
    }
}

fn find_addresses(text: &[u8], finds: &mut Vec<Find>) {
    static ADDRESSES: LazyLock<Regex> = LazyLock::new(|| ascii(ADDRESS));
    for found in ADDRESSES.find_iter(text) {
        let address = found.as_bytes().trim_end_with(|c| c == '.');
        let is_private = match address.to_str().ok().and_then(|text| text.parse().ok()) {
            Some(IpAddr::V4(v4)) => !v4.is_loopback() && !matches!(v4.octets()[0], 0 | 255),
            // Not `a::b` in code: a public or local address starts with four digits.
            Some(IpAddr::V6(v6)) => matches!(v6.segments()[0], 0x2000..0x4000 | 0xfc00..0xfec0),
            None => false,
        };
        let range = found.start()..found.start() + address.len();
        finds.extend(is_private.then(|| Find::new(range, Private::Host)));
    }
}

/// The private stretch of each match.
fn matches(pattern: &Regex, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let all = pattern.is_match(text).then(|| pattern.captures_iter(text)).into_iter().flatten();
    all.filter_map(|groups| Some(groups.iter().flatten().last()?.range()))
}
