//! The fault server on Streamable HTTP. It keeps no sessions, which both eras allow.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{CONTENT_TYPE, ORIGIN};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures_util::stream::{self, Stream, StreamExt};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::engine::Engine;
use super::protocol::Delivery;
use super::{Ending, Era, REQUEST_BYTES, protocol};
use crate::rpc::{self, Kind, Message, code};
use crate::{Revision, raw};

const VERSION_HEADER: &str = "mcp-protocol-version";

#[derive(Clone)]
struct Endpoint {
    engine: Arc<Engine>,
    end: mpsc::UnboundedSender<io::Result<Ending>>,
}

pub(super) async fn serve(engine: Arc<Engine>, listener: TcpListener) -> io::Result<Ending> {
    let (end, mut ended) = mpsc::unbounded_channel();
    let router = Router::new()
        .route("/mcp", axum::routing::any(handle))
        .layer(DefaultBodyLimit::max(REQUEST_BYTES))
        .with_state(Endpoint { engine, end });
    tokio::select! {
        stopped = axum::serve(listener, router).into_future() => stopped.map(|()| Ending::ClientLeft),
        Some(ending) = ended.recv() => ending,
    }
}

async fn handle(
    State(endpoint): State<Endpoint>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if headers.get(ORIGIN).is_some_and(|origin| !is_loopback(origin.as_bytes())) {
        return (StatusCode::FORBIDDEN, "Only pages on this machine may connect.").into_response();
    }
    match method {
        Method::POST => endpoint.post(&headers, body).await,
        Method::GET if endpoint.engine.server.era != Era::Modern => {
            events(endpoint.changes(Some(protocol::legacy_list_changed())))
        }
        _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
    }
}

impl Endpoint {
    async fn post(self, headers: &HeaderMap, body: Bytes) -> Response {
        let Some(request) = Message::parse(body.into()).ok().filter(Message::is_whole) else {
            let refusal = rpc::error(b"null", code::PARSE_ERROR, "Not a JSON-RPC message");
            return json(StatusCode::BAD_REQUEST, refusal);
        };
        let (Kind::Request, Some(id)) = (request.kind(), request.id()) else {
            return StatusCode::ACCEPTED.into_response();
        };
        let era = self.engine.server.era;
        if let Some((code, problem)) = header_problem(era, headers, &request) {
            return json(StatusCode::BAD_REQUEST, rpc::error(id, code, &problem));
        }
        let admitted = era.admit(&request);
        let ending = match self.engine.accept(request).await {
            Ok(Delivery::Message(message)) => return json(status(&admitted, &message), message),
            Ok(Delivery::Several(messages)) => return events(stream::iter(messages)),
            Ok(Delivery::Subscribe(subscription)) => {
                let first = stream::iter([subscription.acknowledgement()]);
                return events(first.chain(self.changes(subscription.list_changed())));
            }
            Ok(Delivery::Hang) => None,
            Ok(Delivery::Exit) => Some(Ok(Ending::ExitFault)),
            Err(error) => Some(Err(error)),
        };
        if let Some(ending) = ending {
            // Nobody listens once the server has ended for another reason.
            let _ = self.end.send(ending);
        }
        std::future::pending().await
    }

    /// A stream that stays open, and gives `notification` each time the list changes.
    fn changes(&self, notification: Option<Vec<u8>>) -> impl Stream<Item = Vec<u8>> + use<> {
        let changes = stream::unfold(self.engine.position.subscribe(), |mut changes| async {
            changes.changed().await.ok().map(|()| ((), changes))
        });
        changes.filter_map(move |()| std::future::ready(notification.clone()))
    }
}

fn status(admitted: &Result<bool, Vec<u8>>, message: &[u8]) -> StatusCode {
    let code = || serde_json::from_slice(raw::at(message, &["error", "code"])?).ok();
    match admitted {
        Err(_) => StatusCode::BAD_REQUEST,
        Ok(true) if code() == Some(code::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Ok(_) => StatusCode::OK,
    }
}

/// The code and message that refuse a request whose headers do not match its body.
fn header_problem(era: Era, headers: &HeaderMap, request: &Message) -> Option<(i64, String)> {
    let header = |name| headers.get(name).and_then(|value| decode(value.to_str().ok()?));
    let Some(version) = protocol::claimed_version(request).filter(|_| era != Era::Legacy) else {
        let version = header(VERSION_HEADER)?;
        let is_legacy = Revision::from_name(&version).is_some_and(|known| !known.is_modern());
        let code = if era == Era::Legacy { code::INVALID_REQUEST } else { code::INVALID_PARAMS };
        return (!is_legacy).then(|| (code, format!("Not a request of version {version}")));
    };
    let name = match request.method() {
        "tools/call" | "prompts/get" => raw::get(request.params(), "name"),
        "resources/read" => raw::get(request.params(), "uri"),
        _ => None,
    };
    let expected = [
        (VERSION_HEADER, Some(version)),
        ("mcp-method", Some(request.method().to_owned())),
        ("mcp-name", name.and_then(raw::string)),
    ];
    let (wrong, _) =
        expected.into_iter().find(|(name, value)| value.is_some() && header(name) != *value)?;
    Some((
        code::HEADER_MISMATCH,
        format!("The header {wrong} is missing, or differs from the body"),
    ))
}

fn decode(header: &str) -> Option<String> {
    match header.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(header.to_owned()),
    }
}

fn is_loopback(origin: &[u8]) -> bool {
    let origin = Uri::try_from(origin).unwrap_or_default();
    let host = origin.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn json(status: StatusCode, message: Vec<u8>) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], message).into_response()
}

fn events(messages: impl Stream<Item = Vec<u8>> + Send + 'static) -> Response {
    let event =
        |message| Ok::<_, Infallible>([b"data: ", &rpc::one_line(message)[..], b"\n"].concat());
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(messages.map(event))).into_response()
}
