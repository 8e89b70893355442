//! The far end of a stream, played line by line by a test.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{
    AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf, duplex, split,
};
use tokio::time::timeout;
use toolsieve_wire::client::{Client, Options};
use toolsieve_wire::serve::{FaultServer, List};

/// Longer than any deadline under test. Where the clock is paused, it costs nothing.
const PATIENCE: Duration = Duration::from_secs(3_600);

pub(crate) type Streams = (ReadHalf<DuplexStream>, WriteHalf<DuplexStream>);

pub(crate) struct Peer {
    reader: BufReader<ReadHalf<DuplexStream>>,
    writer: WriteHalf<DuplexStream>,
}

/// A peer, and the streams for whoever is to talk to it.
pub(crate) fn peer() -> (Peer, Streams) {
    let (ours, theirs) = duplex(4 << 20);
    let (reader, writer) = split(ours);
    (Peer { reader: BufReader::new(reader), writer }, split(theirs))
}

/// The streams of a fault server that now runs.
pub(crate) fn started(server: FaultServer) -> Streams {
    let (ours, theirs) = duplex(4 << 20);
    let (reader, writer) = split(theirs);
    tokio::spawn(server.serve(reader, writer));
    split(ours)
}

/// The streams of a server that lists these tools.
pub(crate) fn serving(tools: &Value) -> Streams {
    started(FaultServer::lists(List::new(tools.to_string().as_bytes()), []))
}

/// A client, and the older server that it has shaken hands with.
pub(crate) async fn connected(options: Options) -> (Client, Peer) {
    let (mut server, (reader, writer)) = peer();
    let (client, _) = tokio::join!(Client::over("docs", reader, writer, options), server.greet());
    (client.unwrap(), server)
}

impl Peer {
    pub(crate) async fn write(&mut self, bytes: impl AsRef<[u8]>) {
        // The other side may rightly have hung up.
        let _ = self.writer.write_all(bytes.as_ref()).await;
    }

    pub(crate) async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n")).await;
    }

    pub(crate) async fn notify(&mut self, what: &str, params: Value) {
        self.send(json!({"method": format!("notifications/{what}"), "params": params})).await;
    }

    pub(crate) async fn hang_up(&mut self) {
        self.writer.shutdown().await.unwrap();
    }

    pub(crate) async fn line(&mut self) -> String {
        let mut line = String::new();
        timeout(PATIENCE, self.reader.read_line(&mut line)).await.expect("silence").unwrap();
        line
    }

    pub(crate) async fn next(&mut self) -> Value {
        let line = self.line().await;
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"))
    }

    pub(crate) async fn expect(&mut self, method: &str) -> Value {
        let message = self.next().await;
        assert_eq!(message["method"], method, "{message}");
        message
    }

    pub(crate) async fn reply(&mut self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result})).await;
    }

    pub(crate) async fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.expect(method).await;
        self.reply(&request, result).await;
        request
    }

    /// Answers with a result that `serde_json` would not write.
    pub(crate) async fn answer_raw(&mut self, method: &str, result: impl AsRef<[u8]>) -> Value {
        let request = self.expect(method).await;
        let end = format!(",\"jsonrpc\":\"2.0\",\"id\":{}}}\n", request["id"]);
        self.write([b"{\"result\":", result.as_ref(), end.as_bytes()].concat()).await;
        request
    }

    pub(crate) async fn refuse(&mut self, method: &str, error: Value) {
        let request = self.expect(method).await;
        self.send(json!({"id": request["id"], "error": error})).await;
    }

    /// Opens as a server of 2025-11-25 does, and gives the client's `initialize`.
    pub(crate) async fn greet(&mut self) -> Value {
        let mut request = self.next().await;
        if request["method"] == "server/discover" {
            self.send(json!({"id": request["id"], "error": unknown_method()})).await;
            request = self.expect("initialize").await;
        }
        self.reply(&request, greeting("2025-11-25")).await;
        self.expect("notifications/initialized").await;
        request
    }
}

pub(crate) fn greeting(version: &str) -> Value {
    let capabilities =
        json!({"tools": {}, "resources": {"subscribe": true}, "tasks": {}, "logging": []});
    json!({"protocolVersion": version, "capabilities": capabilities, "instructions": "Be\u{202e} brief."})
}

pub(crate) fn discovery() -> Value {
    json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}, "resources": {"subscribe": true}}})
}

pub(crate) fn unknown_method() -> Value {
    json!({"code": -32601, "message": "Method not found"})
}

/// A healthy tool with one optional string, `text`.
pub(crate) fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}}})
}

pub(crate) fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
