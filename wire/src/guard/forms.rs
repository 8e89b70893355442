//! The shapes of message that each era insists on.

use toolsieve_core::call::clean_error_data;
use toolsieve_core::inert;

use super::media::Audience;
use crate::raw;
use crate::rpc::{self, code};

const ERROR_CHARS: usize = 8_000;
const STRUCTURED: &str = "structuredContent";

/// A result that tells the model what went wrong.
pub(super) fn tool_error(text: &str) -> Vec<u8> {
    raw::object(&[("content", &raw::array([text_block(text)])), ("isError", b"true")])
}

pub(super) fn text_block(text: &str) -> Vec<u8> {
    raw::object(&[("type", b"\"text\""), ("text", &raw::quote(text))])
}

/// A server's JSON-RPC error, well formed, with its text cleaned and bounded.
pub(super) fn clean_error(error: &[u8]) -> Vec<u8> {
    let code = raw::get(error, "code").and_then(|code| serde_json::from_slice(code).ok());
    let message = raw::get(error, "message").and_then(raw::string);
    let message = message.or_else(|| clean_error_data(error));
    let message = message.unwrap_or_else(|| "The server's error is malformed.".to_owned());
    let message = inert::clean(&message, ERROR_CHARS);
    let cleaned = rpc::failure(code.unwrap_or(code::INTERNAL_ERROR), &message);
    match raw::get(error, "data").filter(|it| raw::is_sound(it)).and_then(clean_error_data) {
        Some(data) => raw::with(&cleaned, "data", data.as_bytes()),
        None => cleaned,
    }
}

/// `result` with the members that 2026-07-28 requires.
pub(super) fn modern(method: &str, mut result: Vec<u8>) -> Vec<u8> {
    if raw::get(&result, "resultType").is_none() {
        result = raw::with(&result, "resultType", b"\"complete\"");
    }
    let cacheable =
        method.ends_with("/list") || matches!(method, "server/discover" | "resources/read");
    if cacheable && !rpc::wants_input(&result) {
        if raw::get(&result, "ttlMs").is_none() {
            result = raw::with(&result, "ttlMs", b"0");
        }
        if !matches!(raw::get(&result, "cacheScope"), Some(b"\"public\"" | b"\"private\"")) {
            result = raw::with(&result, "cacheScope", b"\"private\"");
        }
    }
    result
}

/// A call's result with `content`, and for an older host with only an object as structured
/// content. `None` if it is so already.
pub(super) fn fit_structure(result: &[u8], audience: Audience) -> Option<Vec<u8>> {
    let structured = raw::get(result, STRUCTURED);
    let reshaped = match structured.filter(|_| !audience.revision.is_modern()) {
        None | Some([b'{', ..]) => None,
        Some(b"null") => Some(raw::without(result, STRUCTURED)),
        Some(other) => Some(raw::with(result, STRUCTURED, &raw::object(&[("result", other)]))),
    };
    if raw::get(result, "content").is_some_and(|it| it != b"null") || rpc::wants_input(result) {
        return reshaped;
    }
    let content = raw::array(structured.map(|json| text_block(&String::from_utf8_lossy(json))));
    Some(raw::with(reshaped.as_deref().unwrap_or(result), "content", &content))
}

/// Capabilities less tasks, whose results come by another way and so would pass unchecked.
pub(super) fn without_tasks(capabilities: &[u8]) -> Vec<u8> {
    let capabilities = raw::without(capabilities, "tasks");
    let Some(extensions) = raw::get(&capabilities, "extensions") else { return capabilities };
    raw::with(
        &capabilities,
        "extensions",
        &raw::without(extensions, "io.modelcontextprotocol/tasks"),
    )
}
