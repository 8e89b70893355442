//! Says what was sent instead of a list.

use crate::Code;
use crate::inert::{excerpt, shortened};
use crate::json::skim;

/// `bytes` starts at the first byte that is not white space.
pub(super) fn describe(bytes: &[u8]) -> (Code, String) {
    let member = |object, name| skim::member(object, name).map(|value| &object[value]);
    let found = |what: &str| (Code::ListNotFound, what.to_owned());
    if toolsieve_text::decode::utf16(bytes).is_some() {
        return found("UTF-16 text, where MCP requires UTF-8");
    }
    if let Some(error) = member(bytes, "error").filter(|&error| error != b"null") {
        let message = member(error, "message")
            .and_then(|message| serde_json::from_slice::<String>(message).ok());
        let message = shortened(&message.unwrap_or_else(|| start_of(error)), 300);
        let number =
            member(error, "code").map(|code| format!(" (code {})", excerpt(&start_of(code))));
        return (Code::ListErrorResponse, message + &number.unwrap_or_default());
    }
    let result = member(bytes, "result");
    if let Some(tools) = member(result.unwrap_or(bytes), "tools").or_else(|| member(bytes, "tools"))
    {
        return found(&format!("`tools` that is {}, not an array", kind(tools)));
    }
    match result {
        Some(result) => found(&format!("a response whose result is {}", value(result))),
        None if bytes.is_empty() => found("nothing"),
        None if member(bytes, "inputSchema").is_some() => {
            found("a single tool, without a list around it")
        }
        None if member(bytes, "mcpServers").is_some() => found("a host's configuration of servers"),
        None => found(&value(bytes)),
    }
}

fn value(bytes: &[u8]) -> String {
    let without = if bytes.starts_with(b"{") { " without `tools`" } else { "" };
    format!("{}{without}: `{}`", kind(bytes), excerpt(start_of(bytes).trim_end()))
}

fn kind(bytes: &[u8]) -> &'static str {
    match bytes.trim_ascii_end() {
        [b'{', ..] => "an object",
        [b'[', ..] => "an array",
        [b'"', ..] => "a string",
        [b'<', ..] => "HTML or XML",
        b"null" => "null",
        b"true" | b"false" => "a boolean",
        other if serde_json::from_slice::<f64>(other).is_ok() => "a number",
        _ => "text that is not JSON",
    }
}

fn start_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(400)])
        .split_ascii_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
