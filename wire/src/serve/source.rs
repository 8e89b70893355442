//! Where the true answers come from.

use std::sync::Arc;

use serde_json::Value;

use super::protocol::Answer;
use super::upstream::Upstream;
use super::{List, ledger};
use crate::raw;
use crate::rpc::{self, Message, code};

pub(super) enum Source {
    /// The built-in ledger.
    Ledger(Arc<List>),
    /// Given lists, one after another. Their tools echo their arguments.
    Lists(Vec<Arc<List>>),
    /// A real server.
    Upstream(Upstream),
}

impl Source {
    pub(super) fn capabilities(&self) -> Vec<u8> {
        match self {
            Source::Upstream(upstream) => upstream.capabilities(),
            Source::Lists(lists) if lists.len() > 1 => {
                br#"{"tools":{"listChanged":true}}"#.to_vec()
            }
            _ => br#"{"tools":{}}"#.to_vec(),
        }
    }

    /// Whether another list comes after the one at `position`.
    pub(super) fn drifts_from(&self, position: usize) -> bool {
        matches!(self, Source::Lists(lists) if position + 1 < lists.len())
    }

    pub(super) async fn list(&self, position: usize) -> Arc<List> {
        match self {
            Source::Ledger(list) => Arc::clone(list),
            Source::Lists(lists) => Arc::clone(&lists[position]),
            Source::Upstream(upstream) => Arc::new(upstream.list().await),
        }
    }

    pub(super) async fn call(&self, position: usize, tool: &str, request: &Message) -> Answer {
        match self {
            Source::Upstream(upstream) => upstream.forward(request, Some(tool)).await,
            Source::Ledger(list) if list.tool(tool).is_some() => {
                Ok(ledger::call(tool, arguments(request)).to_string().into_bytes())
            }
            Source::Lists(lists) if lists[position].tool(tool).is_some() => {
                Ok(echo(arguments(request)))
            }
            _ => Err(rpc::failure(code::INVALID_PARAMS, &format!("Unknown tool: {tool}"))),
        }
    }

    pub(super) fn neighbour(&self, request: &Message) -> Option<Value> {
        matches!(self, Source::Ledger(_)).then(|| ledger::neighbour(arguments(request)))?
    }

    /// Answers a request that is about neither tools nor the connection.
    pub(super) async fn other(&self, request: &Message) -> Answer {
        if let Source::Upstream(upstream) = self
            && !matches!(
                request.method(),
                "server/discover" | "initialize" | "subscriptions/listen"
            )
        {
            return upstream.forward(request, None).await;
        }
        let message = format!("Method not found: {}", request.method());
        Err(rpc::failure(code::METHOD_NOT_FOUND, &message))
    }
}

pub(super) fn arguments(call: &Message) -> &[u8] {
    raw::get(call.params(), "arguments").unwrap_or(b"{}")
}

fn echo(arguments: &[u8]) -> Vec<u8> {
    let text = ledger::text(&String::from_utf8_lossy(arguments)).to_string();
    raw::object(&[("content", &raw::array([text])), ("structuredContent", arguments)])
}
