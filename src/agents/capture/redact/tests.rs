//! Every name and secret here is made up.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

const SECRET: &str = "hush \"n\\ow\" 42é";

fn redactor(user: &str) -> Redactor {
    let mut identity = Identity::default();
    let home = if user == "root" { "/root".to_owned() } else { format!("/srv/people/{user}/") };
    let variables = [
        ("USER", user),
        ("HOME", &home),
        ("HOSTNAME", "lugger7.example.net"),
        ("DEMO_TOKEN", SECRET),
        ("DEMO_PASSWORD", "result"),
        ("DATABASE_URL", "postgres://u:Db%21pass99x@db/x"),
        ("DEMO_PIN_SECRET", "481516"),
    ];
    for (name, value) in variables {
        identity.add_variable(name.as_bytes(), value.as_bytes());
    }
    Redactor::new(identity).unwrap()
}

fn redact(redactor: &mut Redactor, line: &str) -> String {
    let redacted = redactor.line(line.as_bytes(), &mut Carry::default());
    String::from_utf8(redacted).unwrap().replace("<redacted-", "<")
}

/// Checks plain text, and the same text inside up to three layers of JSON.
#[track_caller]
fn check(user: &str, cases: &[(&str, &str)]) {
    let mut redactor = redactor(user);
    for &(text, expected) in cases {
        let (mut text, mut expected) = (text.to_owned(), expected.to_owned());
        for _ in 0..4 {
            assert_eq!(redact(&mut redactor, &text), expected);
            (text, expected) = (json!({"t": text}).to_string(), json!({"t": expected}).to_string());
        }
    }
}

#[test]
fn homes_names_and_addresses_go() {
    check(
        "marisol",
        &[
            ("cd /srv/people/marisol/app", "cd <home>/app"),
            ("/home/bo/a:/Users/cy.d/b C:\\Users\\tom\\c", "<home>/a:<home>/b <home>\\c"),
            ("file:///home/bo", "file://<home>"),
            ("projects/-srv-people-marisol-app", "projects/<home>-app"),
            ("p=%2Fhome%2Fbo%2Fa", "p=<home>%2Fa"),
            ("Marisol's marisol_old", "<user>'s <user>_old"),
            ("marisol@lugger7:~$ ping LUGGER7.example.net", "<user>@<host>:~$ ping <host>"),
            ("to\nzoë+x@mail.example.org.", "to\n<email>."),
            ("\x1b[32mmarisol\x1b[0m \x1b[1ma@b.org", "\x1b[32m<user>\x1b[0m \x1b[1m<email>"),
            ("mari\x1b[31msol", "<user>"),
            ("bo@\x1b(B\x1b[mb.org", "<email>"),
            (r#"cut {"a":"x\nbo@b.org\nmarisol"#, r#"cut {"a":"x\n<email>\n<user>"#),
        ],
    );
}

#[test]
fn keys_and_tokens_go() {
    let filler = "madeUp0123456789madeUp0123456789";
    for prefix in ["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "xoxb-", "AIza", "npm_"] {
        check("marisol", &[(&format!("use\n{prefix}{filler}."), "use\n<secret>.")]);
    }
    check(
        "marisol",
        &[
            (&format!("x{SECRET}x"), "x<secret>x"),
            (concat!("AKIA", "MADEUP0123456789"), "<secret>"),
            ("eyJtYWRlIjoidXAifQ.eyJtYWRlIjoidXAifQ.c2ln", "<secret>"),
            ("-H 'Authorization: Basic bWFkZTp1cA==' x", "-H 'Authorization: <secret>' x"),
            ("Bearer made.up.1 x", "Bearer <secret> x"),
            ("pg://bo:p4ss@db/x", "pg://<secret>@db/x"),
            ("A_KEY=abc; db_password: 'a b'", "A_KEY=<secret>; db_password: '<secret>'"),
            ("x?a=1&access_token=abc&b=2", "x?a=1&access_token=<secret>&b=2"),
            ("run --api-key made-up-1 now", "run --api-key <secret> now"),
            ("a -----BEGIN PRIVATE KEY-----\nAA\n-----END PRIVATE KEY----- b", "a <secret> b"),
            (r#"{"apiKey":"a","n":"b"}"#, r#"{"apiKey":"<secret>","n":"b"}"#),
            (
                r#"{"cookie":["a",{"n":"b"},"c"]}"#,
                r#"{"cookie":["<secret>",{"n":"<secret>"},"<secret>"]}"#,
            ),
            (r#"{"pin":481516,"n":4815162}"#, r#"{"pin":0,"n":4815162}"#),
        ],
    );
}

/// Each case has what must go between `«` and `»`.
#[track_caller]
fn check_marked(placeholder: &str, cases: &[&str]) {
    let marked = regex::Regex::new("«[^»]*»").unwrap();
    for case in cases {
        let expected = marked.replace_all(case, placeholder);
        check("marisol", &[(&case.replace(['«', '»'], ""), &expected)]);
    }
}

#[test]
fn what_is_assigned_to_a_secret_name_goes_whole() {
    check_marked(
        "<secret>",
        &[
            r#"os.environ["API_KEY"] = "«Zq9»"; config['password'] = '«Zq9»'"#,
            r#"const apiKey: string = "«Zq9»"; const TOKEN: &str = "«Zq9»";"#,
            "password: str = '«Zq9»', secret: Optional[str] = b'«Zq9»'",
            "SECRET_KEY_BASE=«Zq9» GH_TOKEN_2=«Zq9» DB_PASS=«Zq9» api_key_eu=«Zq9» password2=«Zq9»",
            r#"pass: API_KEY=«Zq9» token:«x,password:"a b»""#,
            "Server=x;Pwd=«Zq9»;Port=1",
            r"password=«$ecret99» password=«-abc1» password=«ab&cd9» password=«ab;c,d'9\z» x",
            "password=«{ab9» password=«(ab9)» password=`«a b»` x=password=«Zq9»",
            r#"password: "«ab\"cd99»" x"#,
            r#"password = """«Zq9»""" x"#,
            "<password>«Zq9»</password> --token  «Zq9» x",
            r#"run ['--api-key', '«abc»'] setenv("API_KEY", "«Zq9»")"#,
            r#"api_keys = ["«a»", "«b»"], "c", log {"password":{"value":"«Zq9»"}} "d""#,
            "- name: API_KEY\n  value: «Zq9»\n- name: A\n  value: b",
            r#""a Cookie: «b=c»""#,
        ],
    );
}

#[test]
fn a_json_value_goes_by_its_outer_keys_and_its_neighbours() {
    check_marked(
        "<secret>",
        &[
            r#"{"password":{"type":"plain","value":"«Zq9»","n":12345},"a":"b"}"#,
            r#"{"api_keys":["«a»","«b»"],"secrets":{"a":["«b»"]}}"#,
            r#"[{"name":"API_KEY","value":"«a»"},{"value":"«a»","name":"GH_TOKEN"},{"name":"A","value":"b"}]"#,
            r#"["x","--api-key","«abc»","y"]"#,
            r#"{"headers":[["Authorization","«Zq9»"]],"required":["password","user_name"]}"#,
            r#"["«-----BEGIN PRIVATE KEY-----»","«AAAA»","«-----END PRIVATE KEY-----»","after"]"#,
        ],
    );
}

#[test]
fn headers_and_logins_in_urls_go_whole() {
    check_marked(
        "<secret>",
        &[
            "Authorization: «ApiKey Zq9»\r\nProxy-Authorization: «Bot abc»\nAccept: x",
            r#"> authorization: «Digest username="a", response="Zq9"»"#,
            r#"-H "Authorization: «AWS4-HMAC-SHA256 Credential=x/y, Signature=Zq9»" x"#,
            r#"Cookie: «a="Zq9"; b=Zq92»"#,
            "https://«Zq9madeup»@localhost/x https://«u:Zq9/up»@h/x http://h:80/@scope",
            "alone «Db!pass99x» and «Db%21pass99x»",
            "q=«hush%20%22n%5Cow%22%2042%C3%A9» q=«hush+%22n%5Cow%22+42%C3%A9»",
        ],
    );
}

#[test]
fn homes_go_in_every_spelling() {
    check_marked(
        "<home>",
        &[
            "-I«/home/bob»/x -isystem«/home/bob» «/var/home/bob»/x",
            r"«c:\users\bob» or «C:\Users\Bob Smith»\x or «d:\users\bob van dam»\x",
            r"«/Users/Bob Smith»/x, «C:\Users\Bob Smith», cp «/Users/bob» src/x",
        ],
    );
}

#[test]
fn a_mention_of_a_private_key_costs_only_its_own_line() {
    let (mut redactor, mut carry) = (redactor("marisol"), Carry::default());
    let mut redact = |line: &str| redactor.line(line.as_bytes(), &mut carry);
    for later in ["plain later line", "after"] {
        redact("grep: -----BEGIN PRIVATE KEY----- found");
        assert_eq!(redact(later), later.as_bytes());
    }
    redact("id.pem:1:-----BEGIN PRIVATE KEY-----");
    for body in [&"A".repeat(64), "AA==", "-----END PRIVATE KEY-----"] {
        assert_eq!(redact(&format!("id.pem:2:{body}")), b"<redacted-secret>");
    }
    check_marked("<secret>", &["see «-----BEGIN PRIVATE KEY----- here»\nlater line"]);
}

#[test]
fn lookalikes_stay() {
    let texts = [
        "https://example.org/home/page src/root task-0123456789abcdefgh",
        "PWD=/srv/x --- PASS: TestOne2 token::Kind token == x src/home/page token_count=12",
        "pkg@1.2.3 unexpected token: identifier, the bearer of news, TOKEN=$TOKEN",
        r#"{ "type" : "result", "apiKeySource":"none","input_tokens":12345,"x":1.0E3,"s":"\ud83d\/" }"#,
    ];
    check("marisol", &texts.map(|text| (text, text)));
}

#[test]
fn escapes_hide_nothing() {
    let line = r#"{"\/home\/bo":"m\u0061risol bo\u0040b.org \ud83d","marisol":1}"#;
    check("marisol", &[(line, r#"{"<home>":"<user> <email> \ud83d","<user>":1}"#)]);
}

#[test]
fn a_common_name_goes_only_where_it_reads_as_a_name() {
    check(
        "root",
        &[
            ("root\n", "<user>\n"),
            ("uid=0(root) root@x USER=root", "uid=0(<user>) <user>@x USER=<user>"),
            ("-rw- 1 root root 5 /root/a", "-rw- 1 <user> <user> 5 <home>/a"),
            ("the root cause in /rooted", "the root cause in /rooted"),
        ],
    );
    let event = r#"{"type":"user","role":"user","user":"x"}"#;
    check("user", &[(event, event), (r#"{"who":"user"}"#, r#"{"who":"<user>"}"#)]);
    check("type", &[(event, event)]);
    let event = r#"{"subtype":"error_max_turns","max_retries":1,"role":"max"}"#;
    check("max", &[(event, &event.replace("\"max\"", "\"<user>\""))]);
}

#[test]
fn a_private_key_goes_across_plain_lines() {
    let (mut redactor, mut carry) = (redactor("marisol"), Carry::default());
    let lines = ["-----BEGIN EC PRIVATE KEY-----", "AAAA", "-----END EC PRIVATE KEY-----", "after"];
    let redacted = lines.map(|line| redactor.line(line.as_bytes(), &mut carry));
    assert_eq!(redacted[..3], [b"<redacted-secret>"; 3]);
    assert_eq!(redacted[3], b"after");
}

#[test]
fn the_summary_counts_and_quotes_nothing() {
    let mut redactor = redactor("marisol");
    assert_eq!(redactor.summary(), "nothing");
    redact(&mut redactor, &format!("{SECRET} marisol marisol /srv/people/marisol"));
    assert_eq!(redactor.summary(), "home path (1), user name (2), value of DEMO_TOKEN (1)");
}

#[test]
fn json_stays_json_and_no_secret_survives() {
    let parts = [
        SECRET,
        " marisol ",
        "a@b.org",
        "/home/",
        "\\",
        "\"",
        "\n",
        "%2",
        "\x1b",
        "\x1b[1m",
        "token=",
        "\\u00",
        "[",
        "{",
        "}",
        "://",
        ":",
        "@",
        "😀",
        "Bearer ",
        "Cookie: ",
        "'",
        "--api-key",
        "-----BEGIN PRIVATE KEY-----",
    ];
    let text = prop::collection::vec(prop::sample::select(parts.to_vec()), 0..10);
    let text = text.prop_map(|parts| parts.concat());
    let redactor = std::cell::RefCell::new(redactor("marisol"));
    proptest!(ttysieve_testkit::strategy::seeded(256), |(key in text.clone(), value in text)| {
        let line = json!({"outer": json!({key: [value]}).to_string()}).to_string();
        let outer: Value = serde_json::from_str(&redact(&mut redactor.borrow_mut(), &line))?;
        let inner: BTreeMap<String, [String; 1]> =
            serde_json::from_str(outer["outer"].as_str().unwrap())?;
        for text in inner.iter().flat_map(|(key, [value])| [key, value]) {
            prop_assert!(!text.contains("hush") && !text.contains("marisol"), "{text}");
        }
    });
}
