//! Snapshots, by example.

use serde_json::{Value, json};
use ttysieve_softwrap::{Cursor, End, Matcher, Position, Row, Snapshot, WidthRule, Wrap};

use crate::{fixture, texts};

fn kept() -> Snapshot {
    Snapshot::from_json(&fixture("snapshots/v3.json")).unwrap()
}

fn value(snapshot: &Snapshot) -> Value {
    serde_json::from_str(&snapshot.to_json()).unwrap()
}

/// The minimal fixture, with these keys set.
fn with(keys: Value) -> Value {
    let mut json: Value = serde_json::from_slice(&fixture("snapshots/v3-minimal.json")).unwrap();
    json.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    json
}

fn read(json: &Value) -> Result<Snapshot, String> {
    Snapshot::from_json(json.to_string().as_bytes()).map_err(|error| error.to_string())
}

#[test]
fn the_kept_fixture_opens_and_survives_a_round_trip() {
    let snapshot = kept();
    assert_eq!((snapshot.pane(), snapshot.cols(), snapshot.rows()), (Some(7), 12, 4));
    assert_eq!(
        (snapshot.cursor(), snapshot.title()),
        (Some(Cursor::new(2, 3, true)), Some("harbour"))
    );
    assert_eq!((snapshot.is_truncated(), snapshot.truncated_reason()), (true, Some("row_window")));
    let lines = snapshot.logical_lines();
    assert_eq!(
        texts(&lines),
        ["$ ./tides", "see how the quick brown fox", "status: push refused", "$"]
    );
    assert!(lines[0].as_line().may_lack_start());
    assert_eq!(
        value(&snapshot),
        serde_json::from_slice::<Value>(&fixture("snapshots/v3.json")).unwrap()
    );
}

#[test]
fn a_byte_order_mark_crlf_and_a_stream_read_the_same() {
    let json = String::from_utf8(fixture("snapshots/v3.json")).unwrap();
    let saved = format!("\u{feff}{}", json.replace('\n', "\r\n"));
    assert_eq!(Snapshot::from_json(saved.as_bytes()).unwrap(), kept());
    let two = json + &kept().to_json();
    let stream = serde_json::Deserializer::from_str(&two).into_iter::<Snapshot>();
    assert_eq!(stream.map(Result::unwrap).collect::<Vec<_>>(), [kept(), kept()]);
}

#[test]
fn whole_numbers_may_have_a_point() {
    let json = with(json!({"schema_version": 3.0, "cols": 12.0, "soft_wrap": {"lines": [0.0]}}));
    assert_eq!(texts(&read(&json).unwrap().logical_lines()), ["status: push refused"]);
    assert!(read(&with(json!({"cols": 12.5}))).unwrap_err().contains("whole number"));
}

#[test]
fn unknown_keys_and_nulls_are_kept_at_every_level() {
    let json = with(json!({
        "pane": "%3", "cursor": {"x": 0, "y": 0, "visible": false, "shape": "bar"}, "scrollback": [],
        "soft_wrap": {"lines": [], "scrollback": [], "by": "tmux"}, "title": null, "truncated": null,
    }));
    let snapshot = read(&json).unwrap();
    assert_eq!((value(&snapshot), snapshot.pane()), (json, None));
    let mut changed = snapshot.with_title(Some("new".into()));
    changed.mark_truncated();
    assert_eq!(
        (&value(&changed)["title"], &value(&changed)["truncated"]),
        (&json!("new"), &json!(true))
    );
}

#[test]
fn unknown_values_come_back_as_they_were_written() {
    let values = r#"{"z":[1,-2,0.5,[],{},null],"b":{"y":1,"x":"é\" \\","y":true},"z2":18446744073709551615}"#;
    let (tidy, values) = (values, values.replace(',', " ,\r\n\t"));
    let json = format!(
        r#"{{"schema_version":3,"pane":0,"cols":1,"rows":1,"lines":[],"title":null,"title":"t",
        "cursor":{{"a":{values},"x":9,"x":0,"y":0,"visible":true}},"n":1,"n":{values}}}"#
    );
    let written = Snapshot::from_json(json.as_bytes()).unwrap().to_json();
    let cursor = format!(r#""cursor":{{"x":0,"y":0,"visible":true,"a":{tidy}}}"#);
    assert!(written.contains(&cursor), "{written}");
    assert!(written.ends_with(&format!(r#""title":"t","n":{tidy}}}"#)), "{written}");
}

/// At 12 times, 24 MB open within 400 MiB with room for the JSON itself.
#[test]
fn unknown_keys_take_a_small_multiple_of_their_size() {
    let keys: String = (0..30_000).map(|key| format!(r#""{key:x}":0,"#)).collect();
    let array = |item: &str| format!(r#""k":[{}0],"#, item.repeat(200_000 / item.len()));
    let nested = format!(r#""k":{{{keys}"":0}},"#);
    for unknown in [keys, nested, array("0,"), array(r#"{"":0},"#), array("[[]],"), array(r#""","#)]
    {
        for (top, cursor, wraps) in [(&*unknown, "", ""), ("", &*unknown, ""), ("", "", &*unknown)]
        {
            let json = format!(
                r#"{{{top}"schema_version":3,"pane":0,"cols":1,"rows":1,"lines":[],"scrollback":[],
                "cursor":{{{cursor}"x":0,"y":0,"visible":true}},
                "soft_wrap":{{{wraps}"lines":[],"scrollback":[]}}}}"#
            );
            let mut snapshot = None;
            let open = || snapshot = Snapshot::from_json(json.as_bytes()).ok();
            let times = allocation_counter::measure(open).bytes_max as usize / json.len();
            assert!(times <= 12, "{times} times for {}", &json[..60]);
            assert!(value(&snapshot.unwrap()) == serde_json::from_str::<Value>(&json).unwrap());
        }
    }
}

#[test]
fn a_float_under_an_unknown_key_keeps_every_bit() {
    let times: Vec<_> = (0..1000).map(|n| 1_798_188_317.0 + f64::from(n) / 997.0).collect();
    let written = read(&with(json!({"times": times}))).unwrap().to_json();
    assert!(written.contains(&json!(times).to_string()), "{written}");
}

#[test]
fn a_key_of_the_callers_own_is_set_and_read() {
    let snapshot = kept().with_key("folder", &"/tides").with_key("cols", &1);
    let again = Snapshot::from_json(snapshot.to_json().as_bytes()).unwrap();
    assert_eq!((again.key("folder"), again.key::<u8>("folder")), (Some("/tides"), None));
    assert_eq!(again.cols(), 12);
}

#[test]
fn unknown_wraps_are_not_the_same_as_none() {
    let wanted = Matcher::literal("push refused");
    for (keys, knows, end) in [
        (json!({}), false, End::Unknown),
        (json!({"soft_wrap": null}), false, End::Unknown),
        (json!({"soft_wrap": {}}), true, End::Newline),
        (json!({"soft_wrap": {"lines": [-1, 2, 1e30], "scrollback": [0]}}), true, End::Newline),
    ] {
        let mut snapshot = read(&with(keys)).unwrap();
        assert_eq!(
            (snapshot.knows_wraps(), snapshot.logical_lines()[0].as_line().end()),
            (knows, end)
        );
        assert!(snapshot.find(&wanted).is_none());
        snapshot.unwrap_lines();
        assert_eq!(
            (snapshot.lines().len(), value(&snapshot).get("soft_wrap").is_some()),
            (2, knows)
        );
    }
    assert!(!read(&with(json!({"lines": []}))).unwrap().knows_wraps());
}

#[test]
fn a_joined_line_belongs_to_the_array_that_it_ends_in() {
    let mut snapshot = kept();
    snapshot.unwrap_lines();
    assert!(snapshot.scrollback().eq(["$ ./tides"]));
    assert!(snapshot.lines().eq(["see how the quick brown fox", "status: push refused", "$"]));
    assert_eq!(value(&snapshot)["soft_wrap"], json!({"lines": [], "scrollback": []}));
    let mut again = Snapshot::from_json(snapshot.to_json().as_bytes()).unwrap();
    again.unwrap_lines();
    assert_eq!(again.to_json(), snapshot.to_json());
}

#[test]
fn windows_clip_only_history_and_keep_wraps_right() {
    let wraps = json!({"lines": [0], "scrollback": [1, 2]});
    let whole = read(&with(json!({"scrollback": ["a", "b", "c"], "soft_wrap": wraps}))).unwrap();
    for (tail, kept, wrapped, lacks_start) in [
        (0, json!(["a", "b", "c"]), json!([1, 2]), false),
        (5, json!(["a", "b", "c"]), json!([1, 2]), false),
        (4, json!(["b", "c"]), json!([0, 1]), false),
        (3, json!(["c"]), json!([0]), true),
        (1, json!([]), json!([]), true),
    ] {
        let mut snapshot = whole.clone();
        snapshot.keep_tail(tail);
        let json = value(&snapshot);
        assert_eq!((&json["scrollback"], &json["soft_wrap"]["scrollback"]), (&kept, &wrapped));
        assert_eq!((snapshot.lines().len(), &json["soft_wrap"]["lines"]), (2, &json!([0])));
        assert_eq!(snapshot.truncated_reason(), (1..5).contains(&tail).then_some("row_window"));
        assert_eq!(snapshot.logical_lines()[0].as_line().may_lack_start(), lacks_start);
    }
    for tail in [0, usize::MAX] {
        let mut long = read(&with(json!({"scrollback": vec![""; 10_500]}))).unwrap();
        long.keep_tail(tail);
        assert_eq!((long.scrollback().len(), long.is_truncated()), (Snapshot::MAX_TAIL - 2, true));
    }
}

#[test]
fn exact_rows_join_exactly_and_their_json_is_ambiguous() {
    let mut snapshot = Snapshot::new(5, 1).with_pane(2).with_cursor(Some(Cursor::new(2, 0, true)));
    snapshot.push_scrollback(Row::exact("abcd ", Wrap::Continues));
    snapshot.push_line(Row::exact("港   ", Wrap::Ends));
    assert_eq!(
        snapshot.to_json(),
        concat!(
            r#"{"schema_version":3,"pane":2,"cols":5,"rows":1,"cursor":{"x":2,"y":0,"visible":true},"#,
            r#""lines":["港"],"scrollback":["abcd"],"soft_wrap":{"lines":[],"scrollback":[0]},"truncated":false}"#
        )
    );
    let reread = Snapshot::from_json(snapshot.to_json().as_bytes()).unwrap();
    let finds = |snapshot: &Snapshot| {
        ["d 港", "d港"].map(|text| snapshot.find(&Matcher::literal(text)).is_some())
    };
    assert_eq!((finds(&snapshot), finds(&reread)), ([true, false], [true, true]));
}

#[test]
fn the_width_rule_reaches_the_joiner() {
    let json = with(json!({"cols": 3, "lines": ["👍🏽", "x"], "soft_wrap": {"lines": [0]}}));
    let snapshot = read(&json).unwrap().with_width_rule(WidthRule::Grapheme);
    assert_eq!(texts(&snapshot.logical_lines()), ["👍🏽 x"]);
}

#[test]
fn the_cursor_gives_a_prompt_its_space_back() {
    let found = kept().find(&Matcher::regex(r"^\$\s$").unwrap()).unwrap();
    assert_eq!(found.start(), Position { row: 6, col: 0 });
    assert!(kept().find(&Matcher::literal("$  ")).is_none());
}

#[test]
fn a_refusal_names_its_cause() {
    let wrapped: Vec<_> = (0..14_000).collect();
    let huge = json!({"cols": 10_000, "scrollback": vec![""; 14_000], "soft_wrap": {"scrollback": wrapped}});
    for (keys, cause) in [
        (
            json!({"schema_version": 4, "cols": "wide"}),
            "`schema_version` is 4, and only versions up to 3",
        ),
        (json!({"cols": 10_001}), "`cols` is 10001, past the limit of 10000"),
        (json!({"rows": 1e12}), "past the limit of 10000"),
        (json!({"cols": -1}), "`cols` must be a whole number from 0 up, not -1"),
        (json!({"pane": []}), "`pane` must be a number or a string, not an array"),
        (json!({"cursor": {"x": 1}}), "`cursor` has no `y`"),
        (json!({"cursor": 3}), "`cursor` must be an object or null, not 3"),
        (json!({"title": 3}), "`title` must be a string"),
        (json!({"truncated": "yes"}), "`truncated` must be true or false, not a string"),
        (json!({"lines": "a"}), "`lines` must be an array, not a string"),
        (json!({"lines": null}), "`lines` must be an array, not null"),
        (json!({"lines": ["a", 1]}), "entry 1 of `lines`"),
        (json!({"lines": vec![""; 10_001]}), "`lines` is past the limit of 10000 entries"),
        (json!({"soft_wrap": [0]}), "`soft_wrap` must be an object"),
        (json!({"soft_wrap": {"lines": ["0"]}}), "entry 0 of `soft_wrap.lines`"),
        (huge, "joins 14000 rows of 10000 columns, past the limit"),
    ] {
        let error = read(&with(keys)).unwrap_err();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
    assert!(
        read(&with(json!({"cols": 10_000, "rows": 10_000, "lines": vec![""; 10_000]}))).is_ok()
    );

    let too_long = vec![0; Snapshot::MAX_JSON_LEN + 1];
    for (json, cause) in [
        (&b"{\n \"lines\": [\"a\""[..], "EOF while parsing a list at line 2"),
        (br#"{"schema_version":3,"cols":1,"rows":1,"lines":[]}"#, "missing field `pane`"),
        (b"[]", "expected a snapshot object"),
        (b"\xff\xfe{\0", "UTF-16"),
        (&too_long, "past the limit of 67108864"),
    ] {
        let error = Snapshot::from_json(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}
