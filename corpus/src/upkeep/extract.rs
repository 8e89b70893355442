//! The tool list in a file that came with a bug report.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde_json::value::RawValue;
use toolsieve_core::{Status, Tool, decode, intake, skim};

/// An object with one of these is taken for a schema.
const KEYWORDS: [&str; 8] =
    ["$schema", "$ref", "$defs", "type", "properties", "allOf", "anyOf", "oneOf"];

/// The list that a file is or holds, and in the latter case what the file is.
pub fn list_in(file: &[u8]) -> Result<(Vec<u8>, Option<String>)> {
    let file = decode(file);
    let whole = intake(&file);
    let first_line = file.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_log = whole.status() != Status::Ok && intake(first_line).status() == Status::Ok;
    if whole.status() != Status::Failed && !is_log {
        return Ok((file.into_owned(), None));
    }
    let members = serde_json::from_slice::<BTreeMap<String, &RawValue>>(&file).unwrap_or_default();
    let wrapped = |before: &str, after: &str, what: &str| {
        let list = [before.as_bytes(), file.trim_ascii(), after.as_bytes()].concat();
        Ok((list, Some(what.to_owned())))
    };
    if members.contains_key("name") || members.contains_key("inputSchema") {
        return wrapped(r#"{"tools":["#, "]}", "one tool");
    }
    if KEYWORDS.iter().any(|&keyword| members.contains_key(keyword)) {
        return wrapped(r#"{"tools":[{"name":"a","inputSchema":"#, "}]}", "a schema");
    }
    let mut lists = lists_in_a_log(&file);
    lists.dedup();
    let what = match lists.len() {
        1 => "a log with one list".to_owned(),
        count => format!("a log with {count} lists, and this is the one with the gravest finding"),
    };
    let gravest = |list: &Vec<u8>| {
        let list = intake(list);
        (
            list.tools().iter().map(Tool::verdict).max(),
            list.tools().iter().flat_map(Tool::codes).count(),
        )
    };
    match (lists.into_iter().max_by_key(gravest), whole.problem()) {
        (Some(list), _) => Ok((list, Some(what))),
        (None, problem) => {
            let said = problem.map(|it| format!(" (intake says: {})", it.message()));
            bail!("it holds no tool list, tool or schema{}", said.unwrap_or_default())
        }
    }
}

/// Each array that follows `"tools":`, in any text: lines of JSON-RPC, events, HTTP or Markdown.
fn lists_in_a_log(log: &[u8]) -> Vec<Vec<u8>> {
    // An event may spread one message over several lines.
    let lines = log.split_inclusive(|&byte| byte == b'\n');
    let log =
        lines.map(|line| line.strip_prefix(b"data:").unwrap_or(line)).collect::<Vec<_>>().concat();
    let (mut rest, mut lists) = (&log[..], Vec::new());
    while !rest.is_empty() {
        let value = rest.strip_prefix(br#""tools""#).map(<[u8]>::trim_ascii_start);
        let value = value.and_then(|it| it.strip_prefix(b":")).map(<[u8]>::trim_ascii_start);
        rest = match value.filter(|value| value.starts_with(b"[")) {
            Some(value) => {
                // What is reported is often no valid JSON, and may be cut off.
                let (array, rest) =
                    value.split_at(skim::value_end(value, 0).unwrap_or(value.len()));
                lists.push([br#"{"tools":"#, array, b"}"].concat());
                rest
            }
            None => &rest[1..],
        };
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: &str = r#"{"type":"object","required":"]\"","maximum":1.50}"#;
    const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"capabilities":{"tools":{}}}}"#;

    #[test]
    fn the_list_is_taken_out_of_what_a_report_holds() {
        let tool = format!(r#"{{"name":"a","inputSchema":{SCHEMA}}}"#);
        let list = format!(r#"{{"tools":[{tool}]}}"#);
        let answer = format!(r#"{{"jsonrpc":"2.0","id":2,"result":{list}}}"#);
        for file in [
            format!("{HELLO}\n{answer}\n"),
            format!("{answer}\n{HELLO}\n"),
            format!("\u{feff}12:00 [info] <- {HELLO}\r\n12:01 [info] <- {answer} {{meta}}\r\n"),
            format!("HTTP/1.1 200 OK\r\n\r\nevent: message\r\ndata: {answer}\r\n\r\n"),
            format!("data: {}\n\n", answer.replace(r#""tools":"#, "\"tools\":\ndata: ")),
            format!("{HELLO}\n{{\"result\":{{\"tools\":[]}}}}\n{answer}\n"),
            format!("It fails:\n```json\n{list}\n```\n"),
            format!("{tool}\n"),
            SCHEMA.to_owned(),
        ] {
            let (found, what) = list_in(file.as_bytes()).unwrap();
            assert_eq!(String::from_utf8(found).unwrap(), list, "{file}");
            assert!(what.is_some());
        }
        assert_eq!(list_in(answer.as_bytes()).unwrap(), (answer.into(), None));
    }

    #[test]
    fn a_file_without_one_is_refused() {
        for file in [HELLO, "{}", "", "Traceback (most recent call last):"] {
            let error = list_in(file.as_bytes()).unwrap_err().to_string();
            assert!(
                error.starts_with("it holds no tool list, tool or schema (intake says"),
                "{error}"
            );
        }
    }
}
