//! Streamable HTTP in front of a server, in memory. It can refuse, break streams and restart.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use toolsieve_wire::client::Responder;

use super::*;

/// Statuses that say "not now", with 0 for a lost connection and 200 for a stream that breaks.
pub(super) const PASSING: [u16; 6] = [429, 0, 200, 408, 502, 503];
pub(super) const LASTING: [u16; 4] = [400, 403, 413, 500];
const STREAM: &str = "text/event-stream";
const JSON: &str = "application/json";

#[derive(Default)]
pub(super) struct Site {
    is_modern: bool,
    /// The type of what answers a request.
    content_type: &'static str,
    session: u32,
    has_session: bool,
    /// Its status for a session that it does not know.
    forgotten: u16,
    /// The next request with this method gets this status.
    pub(super) refusal: Option<(&'static str, u16)>,
    pub(super) has_refused: bool,
    /// Each request that is not answered, with its stream. A `GET` is null.
    open: Vec<(Value, UnboundedSender<String>)>,
}

impl Site {
    pub(super) fn before(
        server: DuplexStream,
        is_modern: bool,
        style: u64,
    ) -> (Arc<Mutex<Site>>, Responder) {
        let content_type = [STREAM, JSON, "Text/Event-Stream; charset=utf-8"][style as usize % 3];
        let site = Site { is_modern, content_type, forgotten: 404, ..Site::default() };
        let site = Arc::new(Mutex::new(site));
        let ((reader, mut writer), (inbox, mut queue)) = (split(server), unbounded_channel());
        let (routing, answering) = (Arc::clone(&site), Arc::clone(&site));
        tokio::spawn(async move {
            let mut lines = BufReader::new(reader).lines();
            loop {
                tokio::select! {
                    biased;
                    Some(line) = queue.recv() => drop(writer.write_all(format!("{line}\n").as_bytes()).await),
                    Ok(Some(line)) = lines.next_line() => routing.lock().unwrap().route(line),
                    else => break,
                }
            }
        });
        let responder = move |request: http::Request<Vec<u8>>| {
            let (mut site, (stream, chunks)) = (answering.lock().unwrap(), unbounded_channel());
            let body = envelope(&String::from_utf8_lossy(request.body()));
            let content_type = if is_for_listening(&body) { STREAM } else { site.content_type };
            let status = site.take(&request, body, stream, &inbox);
            let mut response = http::Response::builder().header("content-type", content_type);
            if site.has_session {
                response = response.header("mcp-session-id", site.session);
            }
            response.status(status).body(chunks).ok()
        };
        (site, Arc::new(responder))
    }

    pub(super) fn restart(&mut self, forgotten: u16) {
        (self.session, self.has_session, self.forgotten) = (self.session + 1, false, forgotten);
        self.open.clear();
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.has_session || self.open.iter().any(|(_, stream)| !stream.is_closed())
    }

    /// Hands a request to the server, with its headers as a further member, and gives the status.
    fn take(
        &mut self,
        request: &http::Request<Vec<u8>>,
        body: Value,
        stream: UnboundedSender<Vec<u8>>,
        inbox: &UnboundedSender<String>,
    ) -> u16 {
        let text = String::from_utf8_lossy(request.body());
        let headers = request.headers().iter();
        let headers =
            Value::from_iter(headers.map(|(key, it)| (key.to_string(), it.to_str().ok())));
        let method = body["method"].as_str().unwrap_or(request.method().as_str());
        let is_open = |id: &Value| self.open.iter().any(|(open, _)| open["id"] == *id);
        let session = headers.get("mcp-session-id");
        match method {
            _ if session.is_some_and(|it| *it != *self.session.to_string()) => {
                return self.forgotten;
            }
            _ if session.is_none() && self.has_session && method != "initialize" => return 400,
            _ if self.refusal.is_some_and(|(refused, _)| refused == method) => {
                self.has_refused = method == "tools/call";
                let _ = stream.send(format!(": {PRIVATE}\n").into());
                return self.refusal.take().map_or(0, |(_, status)| status);
            }
            "notifications/cancelled" if !is_open(&body["params"]["requestId"]) => return 202,
            "ping" => return 200,
            // The server is told, which is one message too many unless the guard is ending.
            "initialize" | "DELETE" if self.has_session => {
                self.has_session = false;
                let _ = inbox.send(peer::notification("the session is ended", &json!({})));
                return 200;
            }
            "initialize" => self.has_session = !self.is_modern,
            _ => {}
        }
        if let Some(members) = text.strip_suffix('}') {
            let _ = inbox.send(format!(r#"{members},"headers":{}}}"#, headers));
        }
        if method != "GET" && (body["id"].is_null() || body["method"].is_null()) {
            return 202;
        }
        // Since 2026-07-28, closing a stream is the way to cancel.
        let cancel = peer::cancellation(&body["id"]);
        let (inbox, (feed, mut lines)) =
            (self.is_modern.then(|| inbox.clone()), unbounded_channel::<String>());
        let is_plain = self.content_type == JSON && !is_for_listening(&body);
        let frame = if is_plain { ["", ""] } else { ["data: ", "\n\n"] };
        self.open.push((body, feed));
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    biased;
                    line = lines.recv() => stream.send([frame[0], &line?, frame[1]].concat().into()).ok()?,
                    () = stream.closed() => return inbox?.send(cancel).ok(),
                }
            }
        });
        200
    }

    /// A response ends the stream of its request. All else goes on the first that is for listening.
    fn route(&mut self, line: String) {
        let message = envelope(&line);
        let is_response = message["method"].is_null() && message["jsonrpc"] == "2.0";
        let id = message["id"].to_string().trim_matches('"').parse().ok();
        let found = self.open.iter().position(|(request, stream)| match is_response {
            true => request["id"].as_f64() == id,
            false => is_for_listening(request) && !stream.is_closed(),
        });
        let Some(found) = found else { return };
        let _ = self.open[found].1.send(line);
        if is_response {
            self.open.remove(found);
        }
    }
}

fn is_for_listening(request: &Value) -> bool {
    request.is_null() || request["method"] == "subscriptions/listen"
}

/// What routes a message, even one that is no JSON past its id.
fn envelope(line: &str) -> Value {
    let start = || format!("{}}}", Vec::from_iter(line.splitn(3, ',').take(2)).join(",")).parse();
    line.parse().or_else(|_| start()).unwrap_or_default()
}
