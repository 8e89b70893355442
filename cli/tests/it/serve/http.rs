//! The same server over a loopback socket.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::{Value, json};
use toolsieve_wire::serve::Fault;

use super::faults::spoilt;
use super::lists::two_lists;
use super::peer::*;

const MODERN_CALL: &str = "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\n";

struct Endpoint {
    peer: Peer,
    address: String,
}

impl Endpoint {
    fn start(args: &[&str]) -> Endpoint {
        Endpoint::of(Peer::start(&[args, &["--http"]].concat()))
    }

    fn of(mut peer: Peer) -> Endpoint {
        let url = String::from_utf8(peer.line().unwrap()).unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().strip_suffix("/mcp").unwrap();
        Endpoint { peer, address: format!("127.0.0.1:{port}") }
    }

    /// HTTP/1.0 spares the test from decoding chunks.
    fn open(&self, method: &str, headers: &str, body: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        let length = body.len();
        let request =
            format!("{method} /mcp HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).unwrap();
        socket
    }

    fn post(&self, headers: &str, message: &Value) -> (u16, String) {
        let reply = rest_of(self.open("POST", headers, &message.to_string()));
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), body.to_owned())
    }

    fn ask(&self, headers: &str, message: &Value) -> (u16, Value) {
        let (status, body) = self.post(headers, message);
        (status, body.parse().unwrap())
    }
}

fn rest_of(mut socket: TcpStream) -> String {
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn noise_a_cut_a_wrong_id_and_a_spoilt_result_arrive() {
    let body = |args: &[&str]| Endpoint::start(args).post("", &balance()).1;
    let whole = body(&[]);
    let noisy = body(&["--fault", "noise"]);
    assert!(
        noisy.starts_with("data: Listening") && noisy.ends_with(&format!("\n\ndata: {whole}\n\n"))
    );
    assert_eq!(body(&["--fault", "cut"]), whole[..whole.len() / 2]);
    assert_eq!(body(&["--fault", "wrong-id"]), whole.replace("\"id\":1", "\"id\":1000000001"));
    assert_eq!(
        body(&["--fault", "error"]).parse::<Value>().unwrap()["result"],
        spoilt(Fault::Error)
    );
}

#[test]
fn a_hang_and_an_exit_leave_the_request_without_a_reply() {
    let hanging = Endpoint::start(&["--fault", "hang"]);
    let socket = hanging.open("POST", "", &balance().to_string());
    assert_eq!(hanging.post("", &list()).0, 200);
    socket.shutdown(Shutdown::Write).unwrap();
    assert_eq!(rest_of(socket), "");

    let mut exiting = Endpoint::start(&["--fault", "exit"]);
    assert_eq!(rest_of(exiting.open("POST", "", &balance().to_string())), "");
    assert_eq!(exiting.peer.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_modern_request_needs_headers_that_match_its_body() {
    let endpoint = Endpoint::start(&[]);
    let named = |name: &str| {
        endpoint.ask(&format!("{MODERN_CALL}Mcp-Name: {name}\r\n"), &modern(balance()))
    };
    assert_eq!(named("get_account_balance").0, 200);
    assert_eq!(named("=?base64?Z2V0X2FjY291bnRfYmFsYW5jZQ==?=").0, 200);
    for (status, refusal) in [named("other"), endpoint.ask("", &modern(balance()))] {
        assert_eq!((status, &refusal["error"]["code"]), (400, &json!(-32020)));
    }
    let unknown = modern(request("nope", json!({})));
    assert_eq!(endpoint.post(&MODERN_CALL.replace("tools/call", "nope"), &unknown).0, 404);
    assert_eq!(
        endpoint.post("", &json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).0,
        202
    );
}

#[test]
fn a_page_from_another_site_is_turned_away() {
    let endpoint = Endpoint::start(&[]);
    let status = |origin: &str| endpoint.post(&format!("Origin: {origin}\r\n"), &list()).0;
    assert_eq!(["http://localhost:3000", "http://[::1]"].map(status), [200, 200]);
    assert_eq!(["http://localhost.site.invalid", "null"].map(status), [403, 403]);
}

#[test]
fn streams_of_both_eras_hear_of_drift() {
    let sandbox = two_lists();
    let endpoint = Endpoint::of(Peer::start_in(&sandbox, &["a.json", "b.json", "--http"]));
    let listen =
        request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    let headers = MODERN_CALL.replace("tools/call", "subscriptions/listen");
    let sockets = [
        endpoint.open("GET", "", ""),
        endpoint.open("POST", &headers, &modern(listen).to_string()),
    ];
    let mut streams = sockets.map(|socket| BufReader::new(socket).lines().map(Result::unwrap));
    for stream in &mut streams {
        assert!(stream.any(|line| line == "content-type: text/event-stream"));
    }
    endpoint.post("", &list());
    for stream in &mut streams {
        assert!(stream.any(|line| line.contains("notifications/tools/list_changed")));
    }
}
