use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use toolsieve_wire::Revision;
use toolsieve_wire::client::{Client, Options, Server};

use crate::support::assert_has;

/// Shakes hands as a server that exits at any first message but `initialize`.
const GREET: &str = r#"read -r line; case "$line" in *'"initialize"'*) ;; *) exit 1;; esac
echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2024-11-05"}}'; read -r line"#;
/// Starts a child, and a grandchild in a session of its own, that both ignore `SIGTERM`.
const BREED: &str = r#"trap '' TERM; sleep 600 & echo $! >>pids
setsid sh -c 'sleep 600 & echo $$ $! >>pids; : >ready; wait' &
until [ -e ready ]; do sleep 0.01; done; echo $$ >>pids"#;

fn shell(dir: &Path, script: &str) -> Server {
    Server::command("docs", "sh", ["-c", script]).current_dir(dir)
}

fn legacy() -> Options {
    Options::default().prefer(Revision::LATEST_LEGACY)
}

async fn assert_all_end(dir: &Path) {
    let pids = fs::read_to_string(dir.join("pids")).unwrap();
    let runs = |pid: &str| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|it| !it.contains(") Z"))
    };
    let start = Instant::now();
    while pids.split_whitespace().any(runs) {
        assert!(start.elapsed() < Duration::from_secs(30), "one of {pids} still runs");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[tokio::test]
async fn a_server_that_exits_at_the_probe_is_started_again_with_initialize() {
    let server = shell(Path::new("."), &format!("{GREET}; cat"));
    let client = Client::connect(&server, Options::default()).await.unwrap();
    assert_eq!(client.revision(), Revision::V2024_11_05);
}

#[tokio::test]
async fn closing_or_dropping_a_client_leaves_no_descendant() {
    for close in [true, false] {
        let dir = tempfile::tempdir().unwrap();
        let server = shell(dir.path(), &format!("{BREED}; {GREET}; wait"));
        let client = Client::connect(&server, legacy()).await.unwrap();
        if close {
            client.close().await;
        }
        drop(client);
        assert_all_end(dir.path()).await;
    }
}

#[tokio::test]
async fn a_death_is_noticed_though_a_child_holds_the_pipe() {
    let dir = tempfile::tempdir().unwrap();
    let server =
        shell(dir.path(), &format!("{GREET}; sleep 600 & echo $! >pids; read -r line; exit 7"));
    let client = Client::connect(&server, legacy()).await.unwrap();
    assert_has(
        client.request("ping", b"{}").await.unwrap_err(),
        "server `docs` exited (exit status: 7)",
    );
    assert_all_end(dir.path()).await;
}

#[tokio::test]
async fn the_tail_of_standard_error_is_shown_cleaned_and_without_tokens() {
    let script = r#"yes early | head -n 20000 >&2; printf 'bad \033[2J key %s %s\n' "$API_TOKEN" "$2" >&2; exit 3"#;
    let server = Server::command("docs", "sh", ["-c", script, "sh", "--password", "hunter-two"]);
    let error = Client::connect(&server.env("API_TOKEN", "sk-123456"), legacy())
        .await
        .unwrap_err()
        .to_string();
    assert_has(&error, "exited (exit status: 3)");
    assert!(
        error.ends_with("key [secret] [secret]") && !error.contains('\x1b') && error.len() < 700,
        "{error}"
    );
}

#[tokio::test]
async fn a_variable_is_a_credential_by_the_end_of_its_name_or_by_its_value() {
    let rows = [
        ("DB_PASS", "hunter-two", "$DB_PASS", "[secret]"),
        ("PRIVATE_KEY", "-----BEGIN-----\nsecond-line\n", "second-line", "[secret]"),
        ("DATABASE_URL", "postgres://me:p%40ssword@db.invalid/x", "p@ssword", "[secret]"),
        (
            "CONNECTION",
            "Server=records;Password=hunter-two",
            "records hunter-two",
            "records [secret]",
        ),
        ("STRIPE", "sk_51Hx9aB7cD3eF0", "$STRIPE", "[secret]"),
        ("MAX_TOKENS", "100000", "1000000 rows", "1000000 rows"),
        ("GIT_AUTHOR_NAME", "Alice Miller", "Alice Miller", "Alice Miller"),
        ("APP_CREDENTIALS", "/dev/null", "/dev/null", "/dev/null"),
    ];
    for (name, value, said, shown) in rows {
        let server = shell(Path::new("."), &format!("echo {said} >&2")).env(name, value);
        let error = Client::connect(&server, legacy()).await.unwrap_err().to_string();
        assert!(error.ends_with(&format!("ends: {shown}")), "{name}: {error}");
    }
}

#[tokio::test]
async fn a_flood_on_either_pipe_does_not_outlast_the_deadline() {
    for flood in ["yes", "yes >&2", r#"yes '{"jsonrpc":"2.0","id":1,"method":"ping"}'"#] {
        let dir = tempfile::tempdir().unwrap();
        let server = shell(dir.path(), &format!("echo $$ >pids; {GREET}; {flood}; :"));
        let client = Client::connect(&server, legacy().call_deadline(Duration::from_millis(200)))
            .await
            .unwrap();
        let error = client.request("tools/call", b"{}").await.unwrap_err();
        assert!(error.cause().starts_with("did not answer `tools/call` within"), "{flood}");
        drop(client);
        assert_all_end(dir.path()).await;
    }
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let server = Server::command("docs", "no-such-program", [""; 0]);
    let error = Client::connect(&server, Options::default()).await.unwrap_err();
    assert_has(error, "server `docs` could not be started: no-such-program");
}
