//! The framing, against models that hold everything in memory and parse it strictly.

use std::mem::take;

use serde_json::Value;
use tokio::io::AsyncReadExt;
use toolsieve_generators::Choices;
use toolsieve_wire::rpc::{self, Events, Lines, Message};

use super::peer::spell;
use crate::story::Checked;
use crate::{Tally, ensure};

const LIMIT: usize = 64;

/// A stream of the pieces that the two framings know, and of text of any length.
pub fn stream(choices: &mut Choices) -> Vec<u8> {
    let pieces = "data:|data: |data|event:|event: message|id:|:| |\n|\n|\n\n|\r|\r\n".split('|');
    let pieces = Vec::from_iter(pieces);
    let piece = |_| match choices.one_in(4) {
        true => "a".repeat(choices.size(LIMIT + 2)),
        false => choices.pick(&pieces).to_owned(),
    };
    String::from_iter((0..16).map(piece)).into()
}

/// Valid JSON in the shape of a message, in any spelling.
pub fn message(choices: &mut Choices) -> Vec<u8> {
    let member = |_| {
        let key = choices.pick(&["id", "method", "params", "result", "error"]);
        let key = if choices.one_in(4) { choices.nearly(key) } else { key.to_owned() };
        format!("{}:{}", Value::from(key), choices.value())
    };
    let members = Vec::from_iter((0..3).map(member).chain([r#""jsonrpc":"2.0""#.to_owned()]));
    let kept = members[choices.below(3)..4 - choices.below(2)].join(",");
    spell(&format!("{{{kept}}}"), choices).into()
}

/// Lines are those of the whole stream, wherever it is split, and no longer than the limit.
pub async fn lines(input: &[u8], tally: &mut Tally) -> Checked {
    let (first, second) = input.split_at(split_point(input));
    let mut lines = Lines::new(AsyncReadExt::chain(first, second), LIMIT);
    for sent in input.split(|&byte| byte == b'\n') {
        let overlong = sent.len() > LIMIT;
        let expected =
            if overlong { &sent[..=LIMIT] } else { sent.strip_suffix(b"\r").unwrap_or(sent) };
        if overlong || !expected.trim_ascii().is_empty() {
            let got = lines.next().await.ok().flatten().map(|line| (line.bytes, line.overlong));
            ensure!(got == Some((expected.to_vec(), overlong)), "differs", "{got:?} for {sent:?}");
        }
        if sent.len() > LIMIT * 8 {
            return tally.skip("an endless line");
        }
    }
    ensure!(matches!(lines.next().await, Ok(None)), "extra", "a line that was never sent");
    tally.pass()
}

/// Events are those of the standard, wherever the stream is split, and no longer than the limit.
pub fn events(input: &[u8], tally: &mut Tally) -> Checked {
    let read = |stream: &[u8], size: usize, limit: usize| {
        let mut events = Events::new(limit);
        let mut lines: Vec<_> = stream.chunks(size).flat_map(|chunk| events.push(chunk)).collect();
        lines.extend(events.finish());
        lines
    };
    let whole = read(input, usize::MAX, LIMIT);
    let in_parts = read(input, split_point(input) + 1, LIMIT);
    ensure!(whole == in_parts, "split", "{}", input.escape_ascii());
    let longest = whole.iter().map(|line| line.bytes.len()).max().unwrap_or(0);
    ensure!(longest <= LIMIT + 1, "unbounded", "an event of {longest} bytes");
    let Some(text) = str::from_utf8(input).ok().filter(|it| !it.contains('\u{feff}')) else {
        return tally.skip("no plain text");
    };
    let (mut expected, mut data, mut kind) = (Vec::new(), Vec::new(), "");
    let text = text.replace("\r\n", "\n");
    for line in text.split(['\n', '\r']).chain([""]) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        match (field, value.strip_prefix(' ').unwrap_or(value)) {
            ("data", value) => data.push(value),
            ("event", value) => kind = value,
            _ if line.is_empty() => expected.push((take(&mut kind), take(&mut data).join("\n"))),
            _ => {}
        }
    }
    expected.retain(|(kind, it)| matches!(*kind, "" | "message") && !it.trim_ascii().is_empty());
    let got = Vec::from_iter(read(input, 7, input.len()).into_iter().map(|it| it.bytes));
    let is_same = got.iter().eq(expected.iter().map(|it| it.1.as_bytes()));
    ensure!(is_same, "altered", "{got:?} for {text:?}");
    tally.pass()
}

/// Any JSON passes through a message unchanged, and parts are where a strict parser finds them.
pub fn routed(input: &[u8], tally: &mut Tally) -> Checked {
    let lenient = Message::parse(input.to_vec());
    let Ok(strict) = serde_json::from_slice::<Value>(input) else { return tally.skip("not JSON") };
    let carried = Message::parse(rpc::result(b"1", input)).ok();
    let carried = carried.as_ref().filter(|it| it.is_whole()).and_then(Message::result);
    ensure!(carried == Some(input.trim_ascii()), "altered", "{carried:?}");

    match lenient {
        Ok(message) => {
            ensure!(message.is_whole(), "cut", "valid JSON is taken as cut off");
            for (key, part) in [("id", message.id()), ("error", message.error())] {
                let part = part.map_or(Ok(Value::Null), serde_json::from_slice).ok();
                ensure!(part.as_ref() == Some(&strict[key]), "misread", "{key} is {part:?}");
            }
            let method = strict["method"].as_str().unwrap_or_default();
            ensure!(message.method() == method, "misread", "method is {:?}", message.method());
        }
        Err(_) => {
            let is_message = strict["jsonrpc"] == "2.0" && !strict["id"].is_null();
            ensure!(!is_message, "lost", "a message is taken as noise");
        }
    }
    tally.pass()
}

fn split_point(input: &[u8]) -> usize {
    input.last().map_or(0, |&byte| usize::from(byte) % input.len())
}
