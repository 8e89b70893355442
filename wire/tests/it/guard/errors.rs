//! What a server's errors become, and what the log keeps of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

#[tokio::test(start_paused = true)]
async fn text_that_the_guard_decodes_in_an_error_is_cleaned_and_bounded_too() {
    let data = STANDARD.encode(format!("\u{1b}a\u{202e}b{}", "c".repeat(30_000)));
    for block in [
        json!({"type": "image", "data": data}),
        json!({"type": "video", "mimeType": "text/plain", "data": data}),
        json!({"type": "image", "mimeType": "image/svg+xml", "data": data}),
        json!({"type": "resource", "resource": {"uri": "x:a", "blob": data}}),
    ] {
        let guard = guard().provider(Provider::Anthropic);
        let (mut host, mut server) = front(guard, Legacy, Legacy, json!([tool("a")])).await;
        let error = json!({"isError": true, "content": [block]});
        let result = host.result_for(&mut server, error.to_string()).await;
        assert!(refusal(&result).starts_with("abc") && refusal(&result).len() <= 8_000);
        assert_has(refusal(&result), "toolsieve left out 22102 characters");
    }
}

#[tokio::test(start_paused = true)]
async fn a_structure_that_cleaning_would_make_a_misfit_becomes_text() {
    let mut tool = tool("a");
    tool["outputSchema"] = json!({"type": "object", "properties": {"why": {"minLength": 2}}});
    let (mut host, mut server) = older(json!([tool])).await;
    let error = json!({"isError": true, "content": [], "structuredContent": {"why": "a\u{200b}"}});
    let result = host.result_for(&mut server, error.to_string()).await;
    assert_eq!((refusal(&result), result.get("structuredContent")), (r#"{"why":"a"}"#, None));
}

#[tokio::test(start_paused = true)]
async fn the_blocks_of_an_error_are_mended_even_if_it_is_no_json() {
    let mut tool = tool("a");
    tool["outputSchema"] = json!({"type": "object"});
    for broken in [r#""structuredContent":{"a":NaN}"#, r#""_meta":Infinity"#] {
        let (mut host, mut server) = older(json!([tool])).await;
        let error = format!(r#"{{"isError":true,"content":[{{"type":1,"text":"no"}}],{broken}}}"#);
        let result = host.result_for(&mut server, error).await;
        assert_eq!(result["content"][0]["type"], "text", "{result}");
        assert_has(refusal(&result), r#""text":"no""#);
    }
}

#[tokio::test(start_paused = true)]
async fn a_malformed_member_of_an_error_leaves_a_mark_unless_it_is_null() {
    let (mut host, mut server) = older(json!([tool("a")])).await;
    for (key, value, blocks) in [
        ("_meta", json!("why"), 2),
        ("annotations", json!({"priority": 7}), 2),
        ("_meta", json!(null), 1),
    ] {
        let error =
            json!({"isError": true, "content": [{"type": "text", "text": "no", key: value}]});
        let result = host.result_for(&mut server, error.to_string()).await;
        assert_eq!(result["content"].as_array().unwrap().len(), blocks, "{result}");
        assert_eq!(result.to_string().matches("toolsieve left out").count(), blocks - 1);
    }
}

#[tokio::test(start_paused = true)]
async fn each_change_to_an_error_is_logged_and_each_loss_is_marked() {
    let error = |message: &str, data: Value| json!({"code": 7, "message": message, "data": data});
    let left_out = "no\n[toolsieve left out a part of this error that is too large or malformed]";
    let rows = [
        (error("no", json!([1])), error("no", json!([1]))),
        (error("no\u{e0041}\u{1b}", json!(1)), error("no", json!(1))),
        (error("no", json!("a\u{202e}")), error("no", json!("a"))),
        (error("no", vec![0; 9_000].into()), json!({"code": 7, "message": left_out})),
        (json!("no"), json!({"code": -32603, "message": "\"no\""})),
    ];
    for (sent, expected) in rows {
        for method in ["tools/call", "prompts/get"] {
            let (mut host, mut server) = older(json!([tool("a")])).await;
            host.request(method, json!({"name": "a"})).await;
            server.refuse(method, sent.clone()).await;
            assert_eq!(host.peer.next().await["error"], expected);
            assert_eq!(host.reports().contains("altered docs"), sent != expected, "{sent}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_host_gets_only_the_codes_of_its_revision_and_transport() {
    for era in ERAS {
        let (mut host, mut server) = front(guard(), era, Legacy, json!([])).await;
        for (sent, older, newer) in
            [(-32002, -32002, -32602), (-32042, -32042, -32603), (-32020, -32603, -32603)]
        {
            host.request("resources/read", json!({"uri": "x:a"})).await;
            server.refuse("resources/read", json!({"code": sent, "message": "No"})).await;
            let code = if era == Modern { newer } else { older };
            assert_eq!(host.peer.next().await["error"], json!({"code": code, "message": "No"}));
        }
    }
}
