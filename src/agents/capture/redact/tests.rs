//! Every name and secret here is made up.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::agents::capture::find::replace;

const SECRET: &str = "hush \"n\\ow\" 42é";

pub(in crate::agents::capture) fn redactor(user: &str) -> Redactor {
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
    let finds = redactor.text(line.as_bytes());
    redactor.count(&finds);
    String::from_utf8(replace(line.as_bytes(), &finds)).unwrap().replace("<redacted-", "<")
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
    let (redactor, mut key) = (redactor("marisol"), PrivateKey::default());
    let mut redact =
        |line: &str| replace(line.as_bytes(), &redactor.line(line.as_bytes(), &mut key));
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
fn a_value_goes_from_the_lines_below_its_name() {
    check_marked(
        "<secret>",
        &[
            "password:\n  «hunter»\nuser: bo",
            "Password:\r\n«correct horse»\r\nWelcome",
            "Enter the password for bo:\n\n```\n«hunter»\n```",
            "Your token is:\n«Zq9-madeup» and no more",
            "**API key**\nsome words\nAPI_KEY\n«zq9madeup»",
            "db:\n  secret: |\n    «one: two»\n    «three»\n  port: 1",
            "api_keys:\n- «a»\n- '«b»'\nnext: 1",
            "password:\n  type: plain\n  value: «Zq9»",
            "x {\"password\":\n  \"«Zq9»\",\n  \"a\": 1",
            "const TOKEN =\n  \"«Zq9»\";",
            "login --password \\\n  «Zq9» --now",
            "     7→password:\n     8→  «hunter»\n     9→user: bo",
            "password:\nuser: bo\nAPI_KEY=\nLANG=C\nif password:\n    return",
        ],
    );
}

#[test]
fn a_value_goes_to_its_true_end() {
    check_marked(
        "<secret>",
        &[
            "password: «correct horse battery» # old\ntoken: «abcdef»\npass: «hunter»\npass: 12",
            "PGPASSWORD=«Zq9» psql -l",
            "SECRET=\"«one\ntwo»\"\nsecret = '''«a'b\nc»''' x",
            "token: \"«cut»\nname: \"bo\"",
            "passwords: [«ab, cd»] x",
            "mysql -u bo -p«Zq9» db; sshpass -p '«Zq9»' ssh -p 22; curl -s -u bo:«Zq9» x",
            r#"key=«0123456789abcdefZ» key=name {"auth":"«bWFkZTp1cDEyMzQ1Ng==»"}"#,
            r#"{"key":"«0123456789abcdefZ»","a":{"key":"enter"}}"#,
            "my_«sk-madeUp0123456789» x«ghp_madeUp0123456789»",
        ],
    );
}

#[test]
fn wrapping_base64_and_hex_hide_nothing() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let long = BASE64_STANDARD.encode(format!("{} {SECRET} and more", "text ".repeat(10)));
    check_marked(
        "<secret>",
        &[
            "use «Db!pas»\r\n  «s99x» now",
            "use «sk-proj-made»\n«Up01234567»\nDone",
            &format!("a «{}» b", BASE64_STANDARD.encode("bo:Db!pass99x")),
            &format!("a «{}» b", hex::encode(SECRET)),
            &format!("out\n«{}\n{}»\n$", &long[..76], &long[76..]),
            &BASE64_STANDARD.encode("nothing private in this"),
        ],
    );
}

#[test]
fn addresses_accounts_and_joined_names_go() {
    check_marked("<host>", &["at «10.1.2.3». http://«192.0.2.7»:80/ [«2001:db8::1»]"]);
    check_marked(
        "<host>",
        &["127.0.0.1 0.0.0.0 v1.2.3.4 Chrome/120.0.0.0 1.2.3.4.5 a::b 12:30:45"],
    );
    check_marked("<user>", &["«marisol»2 dev«Marisol» marisolar", r#"{"account_uuid":"«a1»"}"#]);
    check_marked("<home>", &["«/srv/home/bob»/x projects/«-home-bob»-app"]);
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
    let (redactor, mut key) = (redactor("marisol"), PrivateKey::default());
    let lines = ["-----BEGIN EC PRIVATE KEY-----", "AAAA", "-----END EC PRIVATE KEY-----", "after"];
    let redacted =
        lines.map(|line| replace(line.as_bytes(), &redactor.line(line.as_bytes(), &mut key)));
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

#[test]
fn a_secret_goes_after_its_name_in_a_sentence_or_a_statement() {
    check_marked(
        "<secret>",
        &[
            "the password is «Vx7qLm29». machine h login a password «hunter22»",
            "| token | «Vx7qLm29» |, ENV API_TOKEN «Vx7qLm29», API key: «Vx7qLm29»",
            "Your API key:\n```\n«Vx7qLm29»\n```",
            "<password>«\n  Zq9\n»</password>",
            "WITH PASSWORD '«a b»'; IDENTIFIED BY '«abc»'",
            "echo «abc» | docker login --password-stdin",
            "the password is required, token count 12345678, PASS test1234, secret v1.2.3-beta12",
            "token gpt-4o-mini, credentials /etc/app2024, password min_len=12345, cookie `sid`",
        ],
    );
}

#[test]
fn a_column_goes_below_a_telling_header() {
    check_marked(
        "<secret>",
        &[
            "name,password,note\r\nbo,«hunter»,a\r\n\"c,y\",\"«a,\"\"b»\",\"two\nlines\"\r\nd,«secret»\r\nDone",
            "id\tAPI key\n1\t«abc»\n2\t\n3\t«a\"b»\n4\t«c»",
            "token;user\r«abc»;bo\rDone",
            "user, password\nbo, «a»,«b»",
            "| User | Secret access key |\n|---|---|\n| bo | «abc» |\n\nThat is all, then.",
            "     1\tuser,pass\n     2\tbo,«abc»",
            "email, Client Secret, role\na, «abc», b",
            "a.csv:user,password\na.csv:bo,«abc»",
            "name,value\nAPI_KEY,«Vx7qLm29»",
            "model,input_tokens,token_type\na,12,b",
            "Check the password, then go on\nNext, run it\nreturn token, err\nreturn a, b",
            "     1\tlet token\n     2\tlet other",
        ],
    );
}

#[test]
fn a_password_goes_from_the_arguments_of_a_command() {
    check_marked(
        "<secret>",
        &[
            "htpasswd -b .htpasswd bo «hunter» && ls; htpasswd -c -B -C 10 -b 'a b' bo '«a b»'",
            "htpasswd -nbBC 10 \"\" «hunter» | tr -d x; htpasswd -b -n bo \\\n  «hunter» > f",
            "htpasswd -c f bo && htpasswd -n bo > f",
            "bo:«$apr1$madeUp01$0123456789madeUp012345»",
            "ldapsearch -x -w «abc» -b x; unzip -P «abc» f; smbclient //h/s -U bo%«abc» -L",
            "openssl rsa -passin pass:«abc» -in f; openssl passwd -6 -salt x «abc»",
            "echo '«bo:a b»' | sudo chpasswd; rabbitmqctl add_user bo «abc»",
            "keytool -list -storepass «changeit» -v",
        ],
    );
}

#[test]
fn a_directive_loses_its_argument() {
    check_marked(
        "<secret>",
        &[
            "port 6379\nrequirepass «foobared»\n# masterauth \"«a b»\"\nrootpw\t«secret»\nbindpw «x»",
            "CONFIG SET requirepass «abc»\nredis-server --requirepass «abc» --masterauth «abc»",
            "sentinel auth-pass main «abc»\nuser bo on >«abc» ~*\nmachine h login bo password «abc»",
            "12:  password «abc»\n13:secret «abc»",
            "  auth_pass «1111»\n  password «hunter» # old\ntls-key-file-pass «abc»\npsk=«abc»",
            "proxy_pass http://app;\nssl_secret_key /etc/a.key\ntoken expired\n# pass 12\nbypass it",
            "Password incorrect\npassword must be long\nset the API_KEY variable",
        ],
    );
}

#[test]
fn a_dump_goes_behind_a_prefix_and_rows_of_numbers_stay() {
    check_marked(
        "<dump>",
        &["«     7→00000000: 6162  ab»\n«db-1  | 0000000   a   b»\nDone", "« 61 62 63 0a»"],
    );
    let texts = [
        "10 11 12 13 14 15 16 17 18 19 20\n 4  5  6  7  8  9 10\n2019 2020 2021 2022 2023 2024 2025 2026",
        "1.000000 2.000000\nabc1230 add a bed\n0000000000001130 T main\nrow 000010 of a log\n000020 of a log",
    ];
    check("marisol", &texts.map(|text| (text, text)));
}
