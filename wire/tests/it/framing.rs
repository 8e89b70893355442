use toolsieve_wire::rpc::{Events, Kind, Message};

fn parse(line: &str) -> Option<Message> {
    Message::parse(line.into()).ok()
}

#[test]
fn a_response_is_routed_whatever_its_result_holds() {
    let result = [
        b"{\"a\":NaN,\"b\":\"\xff\\\"}\",\"id\":9,\"c\":",
        &[b'['; 100_000][..],
        &[b']'; 100_000],
        b"}",
    ]
    .concat();
    let message =
        Message::parse([b"{\"result\": ", &result[..], b" ,\"\\u0069d\":7}"].concat()).unwrap();
    assert_eq!(
        (message.kind(), message.id(), message.is_whole()),
        (Kind::Response, Some(&b"7"[..]), true)
    );
    assert_eq!(message.result().unwrap(), result);
}

#[test]
fn banners_and_json_logs_are_no_messages() {
    for noise in [
        "Listening...",
        "[INFO] up",
        "{}",
        r#"{"method":"GET","id":3}"#,
        r#"{"error":"disk full"}"#,
    ] {
        assert!(parse(noise).is_none(), "{noise}");
    }
}

#[test]
fn a_cut_message_is_known_as_cut() {
    let message = parse(r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"}"#).unwrap();
    assert!(!message.is_whole());
    assert!(!parse(r#"{"jsonrpc":"2.0","id":1,"result":{}} and more"#).unwrap().is_whole());
}

#[test]
fn events_are_the_same_wherever_the_stream_is_split() {
    let stream = b"\xef\xbb\xbfdata: a\r\ndata:b\r\n\r\n: ping\nid: 1\ndata:\n\nevent: other\ndata: x\n\ndata: \xff\r\r";
    for size in 1..=stream.len() {
        let mut events = Events::new(100);
        let read: Vec<_> =
            stream.chunks(size).flat_map(|chunk| events.push(chunk)).map(|it| it.bytes).collect();
        assert_eq!(read, [&b"a\nb"[..], b"\xff"], "in pieces of {size}");
    }
}

#[test]
fn an_event_that_the_stream_leaves_open_is_held_to_the_limit() {
    let mut events = Events::new(4);
    assert!(events.push(b"data: 0123456789").is_empty());
    let line = events.finish().unwrap();
    assert_eq!((&line.bytes[..], line.overlong), (&b"01234"[..], true));
}
