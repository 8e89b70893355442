//! What the guard says of itself, to `initialize` and `server/discover`.

use toolsieve_core::{Limit, inert};

use super::requests::Request;
use super::session::Session;
use super::{Answer, forms};
use crate::revision::{IDENTITY, meta};
use crate::rpc::{self, code};
use crate::{Revision, raw};

pub(super) fn versions() -> Vec<u8> {
    raw::array(Revision::ALL.iter().rev().map(|revision| raw::quote(revision.as_str())))
}

/// With one server, the guard offers what that server does, and fails if it cannot be reached.
pub(super) async fn answer(session: &Session, request: &Request) -> Answer {
    let client = match session.sole() {
        Some(upstream) => Some(upstream.client().await.map_err(|cause| {
            rpc::failure(code::INTERNAL_ERROR, &format!("toolsieve guard: {cause}"))
        })?),
        None => None,
    };
    let theirs = client.as_ref().map_or(b"{}".as_slice(), |client| client.greeting());
    let capabilities = capabilities(raw::get(theirs, "capabilities").unwrap_or_default());
    let result = if request.message.method() == "initialize" {
        raw::object(&[
            ("protocolVersion", &raw::quote(request.terms.revision.as_str())),
            ("capabilities", &capabilities),
            ("serverInfo", IDENTITY),
        ])
    } else {
        raw::object(&[
            ("supportedVersions", &versions()),
            ("capabilities", &capabilities),
            ("_meta", &raw::object(&[(meta::SERVER_INFO, IDENTITY)])),
        ])
    };
    let Some(mut text) = raw::get(theirs, "instructions").and_then(raw::string) else {
        return Ok(result);
    };
    if !session.settings.observe {
        text = inert::clean(&text, Limit::ProseChars.default_value()).into_owned();
    }
    Ok(raw::with(&result, "instructions", &raw::quote(&text)))
}

/// A server's capabilities, less whatever has a shape that would make a host hang up.
fn capabilities(theirs: &[u8]) -> Vec<u8> {
    let mut ours = br#"{"tools":{"listChanged":true}}"#.to_vec();
    let theirs = forms::without_tasks(theirs);
    for key in ["resources", "prompts", "logging", "completions", "experimental", "extensions"] {
        let open_ended = matches!(key, "experimental" | "extensions");
        if let Some(value) = raw::get(&theirs, key).filter(|value| *value != b"null") {
            let value = raw::retain(value, |member| {
                if open_ended {
                    member.value[..].starts_with(b"{")
                } else {
                    matches!(member.value, b"true" | b"false")
                }
            });
            if raw::is_sound(&value) {
                ours = raw::with(&ours, key, &value);
            }
        }
    }
    ours
}
