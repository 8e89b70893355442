//! The shapes of message that each era insists on.

use super::media::Audience;
use crate::raw;
use crate::rpc::{self, code};

pub(super) const STRUCTURED: &str = "structuredContent";

/// A result that tells the model what went wrong.
pub(super) fn tool_error(text: &str) -> Vec<u8> {
    raw::object(&[("content", &raw::array([text_block(text)])), ("isError", b"true")])
}

pub(super) fn text_block(text: &str) -> Vec<u8> {
    raw::object(&[("type", b"\"text\""), ("text", &raw::quote(text))])
}

/// `result` with one more block, of this text.
pub(super) fn with_text(result: &[u8], text: &str) -> Vec<u8> {
    let (blocks, last) = (raw::get(result, "content").unwrap_or_default(), text_block(text));
    raw::with(result, "content", &raw::array(raw::elements(blocks).chain([&*last])))
}

/// `error` with a code that a host on stdio, of its era, may be sent.
pub(super) fn coded(error: Vec<u8>, modern: bool) -> Vec<u8> {
    let code = match rpc::code_of(&error) {
        Some(code::RESOURCE_NOT_FOUND) if modern => code::INVALID_PARAMS,
        Some(code::VISIT_REQUIRED) if modern => code::INTERNAL_ERROR,
        // These are about the guard's own request, which the host cannot mend.
        Some(code::HEADER_MISMATCH | code::UNSUPPORTED_VERSION) => code::INTERNAL_ERROR,
        _ => return error,
    };
    raw::with(&error, "code", code.to_string().as_bytes())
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
