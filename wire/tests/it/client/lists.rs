use std::time::Duration;

use serde_json::json;
use toolsieve_core::{Intake, Limit, Limits, Status, ToolList};
use toolsieve_wire::client::{Client, Options};
use toolsieve_wire::serve::{Era, FaultServer, List};

use super::{names, problem};
use crate::support::{Peer, assert_has, connected, started, tool};

async fn list_with(
    options: Options,
    intake: Intake,
    script: impl AsyncFnOnce(&mut Peer),
) -> ToolList {
    let (client, mut server) = connected(options).await;
    let playing = async {
        script(&mut server).await;
        std::future::pending().await
    };
    tokio::select! {
        list = client.list(&intake) => list,
        list = playing => list,
    }
}

async fn list(script: impl AsyncFnOnce(&mut Peer)) -> ToolList {
    list_with(Options::default(), Intake::new(), script).await
}

#[tokio::test(start_paused = true)]
async fn entries_that_no_parser_takes_cost_only_themselves() {
    let deep =
        format!("{{\"name\":\"deep\",\"x\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let good = tool("good").to_string();
    let tools = [
        &b"{\"name\":\"nan\",\"x\":NaN}"[..],
        b"{\"name\":\"\xff\"}",
        deep.as_bytes(),
        good.as_bytes(),
    ];
    let result = [b"{\"tools\":[", &tools.join(&b',')[..], b"]}"].concat();
    let list = list(async |server| drop(server.answer_raw("tools/list", result).await)).await;
    assert_eq!((list.status(), names(&list)), (Status::Ok, vec!["good"]));
    assert_eq!(list.tools().iter().map(|tool| tool.raw()).collect::<Vec<_>>(), tools);
}

#[tokio::test(start_paused = true)]
async fn an_empty_cursor_is_followed_and_a_null_one_ends_the_list() {
    let list = list(async |server| {
        server
            .answer("tools/list", json!({"tools": [tool("a")], "nextCursor": "", "cacheScope": ""}))
            .await;
        let request =
            server.answer("tools/list", json!({"tools": [tool("b")], "nextCursor": null})).await;
        assert_eq!(request["params"]["cursor"], "");
    });
    let list = list.await;
    assert_eq!((list.status(), names(&list)), (Status::Ok, vec!["a", "b"]));
}

#[tokio::test(start_paused = true)]
async fn endless_empty_pages_meet_a_limit() {
    let intake = Intake::new().limits(Limits::default().with(Limit::Tools, 5));
    let list = list_with(Options::default(), intake, async |server| {
        for page in 0.. {
            server.answer("tools/list", json!({"tools": [], "nextCursor": page.to_string()})).await;
        }
    });
    assert_has(problem(&list.await), "more than 105 pages");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_drips_meets_the_deadline_and_keeps_its_earlier_pages() {
    let list = list(async |server| {
        server.answer("tools/list", json!({"tools": [tool("a")], "nextCursor": "2"})).await;
        loop {
            server.write(" ").await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });
    let list = list.await;
    assert_eq!((list.status(), names(&list)), (Status::Partial, vec!["a"]));
    assert_has(problem(&list), "server `docs` did not list its tools within 30s");
}

#[tokio::test(start_paused = true)]
async fn an_answer_under_the_wrong_id_is_not_taken_and_is_named() {
    let list = list(async |server| {
        server.send(json!({"id": 999, "result": {"tools": [tool("a")]}})).await
    })
    .await;
    assert_eq!(list.status(), Status::Failed);
    assert_has(problem(&list), "answers under a wrong id: 1 (the first: 999)");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_dies_midway_keeps_its_complete_entries() {
    let list = list(async |server| {
        server.expect("tools/list").await;
        server.write(format!(r#"{{"result":{{"tools":[{},{{"name":"b"#, tool("a"))).await;
        server.hang_up().await;
    });
    let list = list.await;
    assert_eq!((list.status(), names(&list)), (Status::Partial, vec!["a"]));
}

#[tokio::test(start_paused = true)]
async fn an_endless_line_meets_the_limit() {
    let list = list_with(Options::default().message_bytes(10_000), Intake::new(), async |server| {
        server.expect("tools/list").await;
        server.write("x".repeat(1 << 20)).await;
    });
    assert_has(problem(&list.await), "sent a message of more than 10000 bytes");
}

#[tokio::test(start_paused = true)]
async fn changes_are_followed_in_both_eras() {
    for era in [Era::Modern, Era::Legacy] {
        let [before, after] =
            ["a", "b"].map(|name| List::new(json!([tool(name)]).to_string().as_bytes()));
        let (reader, writer) = started(FaultServer::lists(before, [after]).era(era));
        let client = Client::over("docs", reader, writer, Options::default().follow_changes())
            .await
            .unwrap();
        assert_eq!(names(&client.list(&Intake::new()).await), ["a"]);
        tokio::time::timeout(Duration::from_secs(60), client.changed()).await.unwrap().unwrap();
        assert_eq!(names(&client.list(&Intake::new()).await), ["b"]);
    }
}
