//! The honest part of the server: handshakes, versions and subscriptions, in both eras.

use serde_json::json;

use crate::revision::meta;
use crate::rpc::{self, Message, code};
use crate::{Revision, raw};

const SERVER_INFO: &str =
    concat!(r#"{"name":"toolsieve-serve","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);
const LIST_CHANGED: &str = "notifications/tools/list_changed";

/// A `result` or an `error` member, as JSON text.
pub(super) type Answer = Result<Vec<u8>, Vec<u8>>;

/// The revisions that a server speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Era {
    /// Whichever the client opens with.
    #[default]
    Both,
    /// Only 2026-07-28, which is stateless.
    Modern,
    /// Only those that open with `initialize`.
    Legacy,
}

impl Era {
    /// Whether `request` is to be answered in the modern form; or the error that refuses it.
    pub(super) fn admit(self, request: &Message) -> Result<bool, Vec<u8>> {
        let in_meta = |key| raw::at(request.params(), &["_meta", key]);
        match (self, claimed_version(request)) {
            (Era::Legacy, _) | (Era::Both, None) => Ok(false),
            (_, Some(version))
                if !Revision::from_name(&version).is_some_and(Revision::is_modern) =>
            {
                Err(self.unsupported(&version))
            }
            (_, Some(_)) if in_meta(meta::CAPABILITIES).is_some() => Ok(true),
            (_, None) if request.method() == "initialize" => {
                Err(self.unsupported(&offered_version(request).unwrap_or_default()))
            }
            _ => {
                let needs = format!("`_meta` needs {} and {}", meta::VERSION, meta::CAPABILITIES);
                Err(rpc::failure(code::INVALID_PARAMS, &needs))
            }
        }
    }

    pub(super) fn discover(self, capabilities: &[u8]) -> Vec<u8> {
        raw::object(&[
            ("supportedVersions", &raw::array(self.versions().map(raw::quote))),
            ("capabilities", capabilities),
            ("_meta", &raw::object(&[(meta::SERVER_INFO, SERVER_INFO.as_bytes())])),
        ])
    }

    fn versions(self) -> impl Iterator<Item = &'static str> {
        let spoken = move |revision: &&Revision| self == Era::Both || revision.is_modern();
        Revision::ALL.iter().rev().filter(spoken).map(|revision| revision.as_str())
    }

    fn unsupported(self, requested: &str) -> Vec<u8> {
        let supported: Vec<_> = self.versions().collect();
        let message = format!("Unsupported protocol version; use {}", supported.join(" or "));
        let data = json!({"supported": supported, "requested": requested}).to_string();
        raw::with(&rpc::failure(code::UNSUPPORTED_VERSION, &message), "data", data.as_bytes())
    }
}

/// The version that a modern request names in its `_meta`.
pub(super) fn claimed_version(request: &Message) -> Option<String> {
    raw::at(request.params(), &["_meta", meta::VERSION]).and_then(raw::string)
}

fn offered_version(initialize: &Message) -> Option<String> {
    raw::get(initialize.params(), "protocolVersion").and_then(raw::string)
}

pub(super) fn initialize(request: &Message, capabilities: &[u8]) -> Vec<u8> {
    let offered = offered_version(request).and_then(|name| Revision::from_name(&name));
    let agreed =
        offered.filter(|revision| !revision.is_modern()).unwrap_or(Revision::LATEST_LEGACY);
    raw::object(&[
        ("protocolVersion", &raw::quote(agreed.as_str())),
        ("capabilities", capabilities),
        ("serverInfo", SERVER_INFO.as_bytes()),
    ])
}

/// The response to `request`. A modern result gets the members that it must have and lacks, in
/// front of its own bytes.
pub(super) fn respond(request: &Message, id: &[u8], answer: &Answer, modern: bool) -> Vec<u8> {
    let result = match answer {
        Ok(result) => result,
        Err(error) => return rpc::error_object(id, error),
    };
    let Some(rest) = result.strip_prefix(b"{").filter(|_| modern) else {
        return rpc::result(id, result);
    };
    let method = request.method();
    let cacheable =
        method.ends_with("list") || matches!(method, "server/discover" | "resources/read");
    let required = [("resultType", "\"complete\""), ("ttlMs", "0"), ("cacheScope", "\"private\"")];
    let mut members: Vec<Vec<u8>> = required[..if cacheable { 3 } else { 1 }]
        .iter()
        .filter(|(key, _)| raw::get(result, key).is_none())
        .map(|(key, value)| format!("\"{key}\":{value}").into_bytes())
        .collect();
    let closing = if rest.trim_ascii_start().starts_with(b"}") {
        rest
    } else {
        members.push(rest.to_vec());
        &[]
    };
    rpc::result(id, &[b"{", &members.join(&b',')[..], closing].concat())
}

/// A `subscriptions/listen` request that was accepted.
pub(super) struct Subscription {
    pub(super) id: Vec<u8>,
    wants_changes: bool,
}

impl Subscription {
    pub(super) fn new(id: &[u8], request: &Message) -> Subscription {
        let wish = raw::at(request.params(), &["notifications", "toolsListChanged"]);
        Subscription { id: id.to_vec(), wants_changes: wish == Some(b"true") }
    }

    pub(super) fn acknowledgement(&self) -> Vec<u8> {
        let agreed = if self.wants_changes { r#"{"toolsListChanged":true}"# } else { "{}" };
        let params = raw::with(&self.params(), "notifications", agreed.as_bytes());
        rpc::notification("notifications/subscriptions/acknowledged", &params)
    }

    pub(super) fn list_changed(&self) -> Option<Vec<u8>> {
        self.wants_changes.then(|| rpc::notification(LIST_CHANGED, &self.params()))
    }

    fn params(&self) -> Vec<u8> {
        raw::object(&[("_meta", &raw::object(&[(meta::SUBSCRIPTION, &self.id)]))])
    }
}

/// The notification that a legacy client gets without asking.
pub(super) fn legacy_list_changed() -> Vec<u8> {
    rpc::notification(LIST_CHANGED, b"{}")
}

/// What the transport is to do about one request.
pub(super) enum Delivery {
    Message(Vec<u8>),
    /// Lines or events, of which the last is the answer.
    Several(Vec<Vec<u8>>),
    Subscribe(Subscription),
    Hang,
    Exit,
}

impl Delivery {
    pub(super) fn answer(&self) -> Option<&Vec<u8>> {
        match self {
            Delivery::Message(message) => Some(message),
            Delivery::Several(messages) => messages.last(),
            Delivery::Subscribe(_) | Delivery::Hang | Delivery::Exit => None,
        }
    }
}
