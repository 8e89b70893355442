use serde_json::{Value, json};
use toolsieve_core::{Code, Intake, Limit, Limits, Status, Verdict, decode, intake};

const PING: &str = r#"{"name":"ping","inputSchema":{"type":"object"}}"#;
const PONG: &str = r#"{"name":"pong","inputSchema":{"type":"object"}}"#;

#[test]
fn broken_json_costs_one_tool_on_a_small_stack() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let faults: [&[u8]; 6] =
        [b"NaN", br#""\ud800""#, b"\"\xff\"", br#"{"a":1,"\u0061":2}"#, b"1e999", deep.as_bytes()];
    for fault in faults {
        let sent = [
            format!(r#"[{PING},{{"name":"bad","x":"#).as_bytes(),
            fault,
            format!("}},{PONG}]").as_bytes(),
        ]
        .concat();
        let read = move || {
            let list = intake(&sent);
            assert_eq!(list.tools()[1].findings().len(), 1);
            assert_ne!(list.tools()[1].fingerprint(), list.tools()[0].fingerprint());
            list
        };
        let list =
            std::thread::Builder::new().stack_size(512 << 10).spawn(read).unwrap().join().unwrap();
        let seen: Vec<_> =
            list.tools().iter().map(|tool| (tool.name().unwrap(), tool.verdict())).collect();
        assert_eq!(
            seen,
            [("ping", Verdict::Usable), ("bad", Verdict::Unusable), ("pong", Verdict::Usable)]
        );
    }
}

#[test]
fn the_deepest_schema_that_can_be_allowed_fits_the_promised_stack() {
    let depth = Limit::Depth.ceiling();
    let pattern = "(".repeat(32) + "ab" + &")+c".repeat(32);
    let schema = r#"{"items":"#.repeat(depth - 3)
        + &json!({"pattern": pattern}).to_string()
        + &"}".repeat(depth - 3);
    let sent = format!(r#"[{{"name":"t","inputSchema":{{"type":"object","items":{schema}}}}}]"#);
    let settings = Intake::new().limits(Limits::default().with(Limit::Depth, usize::MAX));
    let read = move || settings.read(sent.as_bytes()).tools()[0].verdict();
    let verdict =
        std::thread::Builder::new().stack_size(512 << 10).spawn(read).unwrap().join().unwrap();
    assert_eq!(verdict, Verdict::Usable);
}

#[test]
fn a_list_cut_anywhere_keeps_its_complete_entries() {
    let sent = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":[{PING},{PONG}]}}}}"#);
    let ends = [PING, PONG].map(|entry| sent.find(entry).unwrap() + entry.len());
    for cut in 0..sent.len() {
        let list = intake(&sent.as_bytes()[..cut]);
        assert_eq!(
            list.usable().count(),
            ends.iter().filter(|&&end| end <= cut).count(),
            "cut at {cut}"
        );
        assert_eq!(list.status(), if cut < ends[0] { Status::Failed } else { Status::Partial });
    }
}

#[test]
fn broken_json_beside_the_tools_is_reported_and_costs_none() {
    for member in [&b"\"a\":NaN"[..], b"\"a\":\"\xC3\"", b"\"\\q\":1", b"\"\x01\":1"] {
        let list = intake(&[b"{", member, format!(r#","tools":[{PING}]}}"#).as_bytes()].concat());
        assert_eq!(
            (list.usable().count(), list.problem().map(|problem| problem.code())),
            (1, Some(Code::ListMalformed))
        );
    }
}

#[test]
fn what_is_no_list_is_named() {
    for (sent, named) in [
        (&b""[..], "nothing"),
        (b"<html>", "HTML"),
        (b"42", "a number"),
        (b"hello\x1b", r"text that is not JSON: `hello\u{1b}`"),
        (b"\xff\xfe[\0]\0", "UTF-16"),
        (br#"{"tools":{}}"#, "`tools` that is an object"),
        (br#"{"result":{"prompts":[]}}"#, "a response whose result is an object without `tools`"),
        (br#"{"mcpServers":{}}"#, "configuration"),
        (PING.as_bytes(), "a single tool"),
        (
            br#"{"error":{"code":-32601,"message":"no such method"}}"#,
            "no such method (code -32601)",
        ),
    ] {
        let list = intake(sent);
        assert_eq!(list.status(), Status::Failed);
        assert!(list.problem().unwrap().message().contains(named), "{:?}", list.problem());
    }
}

#[test]
fn a_tool_knows_its_page_and_its_place_in_the_whole_list() {
    let mut pages = Intake::new().pages();
    pages.push(format!(r#"{{"tools":[{PING}],"nextCursor":""}}"#).as_bytes());
    pages.push(format!("[{PONG}]").as_bytes());
    let list = pages.finish();
    assert_eq!((list.tools()[1].index(), list.tools()[1].page()), (1, 1));
}

#[test]
fn a_value_too_deep_to_serialise_costs_one_tool() {
    let mut deep = (0..100_000).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
    let mut list = Value::Array(vec![serde_json::from_str(PING).unwrap(), deep]);
    let verdicts: Vec<_> =
        Intake::new().read_value(&list).tools().iter().map(|tool| tool.verdict()).collect();
    assert_eq!(verdicts, [Verdict::Usable, Verdict::Unusable]);
    // Dropping it whole would recurse too.
    deep = list[1].take();
    while deep.is_array() {
        deep = deep[0].take();
    }
}

#[test]
fn the_fingerprint_is_sha256_of_the_canonical_form() {
    // printf '{"a":"é\\n","b":[1.0],"name":"t"}' | sha256sum
    let expected = "sha256:7251cab46036bb2082f125bbd9e941ca46211de05c572b2b552ad3b8774ae3bc";
    let list = intake(br#"[{ "name": "t", "b": [ 1.0 ], "\u0061": "\u00e9\u000a" }]"#);
    assert_eq!(list.tools()[0].fingerprint().to_string(), expected);
    assert_eq!(expected.parse(), Ok(list.tools()[0].fingerprint()));
    assert!("sha256:00".parse::<toolsieve_core::Fingerprint>().is_err());
}

#[test]
fn saved_files_decode_to_the_same_bytes() {
    let text = "[\"é😀\"]";
    let units = || text.encode_utf16();
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for saved in [
        [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
        [b"\xFF\xFE", &little[..]].concat(),
        [b"\xFE\xFF", &big[..]].concat(),
        little,
        big,
    ] {
        assert_eq!(decode(&saved), text.as_bytes());
    }
    assert_eq!(decode(b"\xFF\xFEa\0\x00\xD8b\0c"), &b"a\xFFb\xFF"[..]);
}
