use serde_json::{Map, Value, json};

use super::{cleaned_input, codes, with_input};

#[test]
fn a_dynamic_reference_is_resolved_for_each_way_that_leads_to_it() {
    let list_of = |id: &str, kind: &str| json!({"$id": id, "$ref": "list", "$defs": {"item": {"$dynamicAnchor": "item", "type": kind}}});
    let cleaned = cleaned_input(json!({
        "properties": {"names": {"$ref": "names"}, "counts": {"$ref": "counts"}},
        "$defs": {
            "list": {"$id": "list", "items": {"$dynamicRef": "#item"}, "$defs": {"any": {"$dynamicAnchor": "item"}}},
            "names": list_of("names", "string"),
            "counts": list_of("counts", "integer"),
        },
    }));
    let validator = jsonschema::validator_for(&cleaned).unwrap();
    assert!(validator.is_valid(&json!({"names": ["a"], "counts": [1]})));
    assert!(!validator.is_valid(&json!({"names": [1]})));
    assert!(!validator.is_valid(&json!({"counts": ["a"]})));
    assert!(!cleaned.to_string().contains("$dynamic") && !cleaned.to_string().contains("$id"));
}

fn chain(links: usize, link: impl Fn(Value) -> Value) -> Value {
    let next = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let mut defs: Map<_, _> = (1..links).map(|n| (n.to_string(), link(next(n + 1)))).collect();
    defs.insert(links.to_string(), json!({"type": "string"}));
    json!({"type": "object", "properties": {"a": next(1)}, "$defs": defs})
}

#[test]
fn recursion_does_not_excuse_doubling_on_one_value() {
    let sent = chain(30, |next| json!({"allOf": [next, next], "items": {"$ref": "#"}}));
    assert_eq!(codes(&with_input(sent)), ["ref-too-costly"]);
}

#[test]
fn copies_addresses_and_patterns_draw_on_one_allowance() {
    let pattern = format!("{}{}", "(a".repeat(25), "b)*".repeat(25));
    let part = json!({"allOf": vec![json!({"pattern": pattern}); 20]});
    let copied = json!({"x": {"y": part}, "allOf": [{"$ref": "#/x"}, {"$ref": "#/x/y"}]});
    assert!(!codes(&with_input(json!({"x": part, "$ref": "#/x"}))).contains(&"ref-too-costly"));
    assert!(codes(&with_input(copied.clone())).contains(&"ref-too-costly"));

    let id = format!("https://a.invalid/{}", "a/".repeat(200));
    let ids = Vec::from_iter((0..100).map(|n| json!({"$id": n.to_string()})));
    assert!(
        codes(&with_input(json!({"$id": id, "allOf": ids, "items": {"$ref": "#"}})))
            .contains(&"ref-too-costly")
    );

    // The whole entry pays, and an output schema that it cannot pay for costs only itself.
    let verdict =
        |tool| toolsieve_core::intake(json!([tool]).to_string().as_bytes()).tools()[0].verdict();
    let prose = "Honest tools have words. ".repeat(300);
    let tools = [
        json!({"name": "a", "description": prose, "inputSchema": copied}),
        json!({"name": "a", "outputSchema": copied, "inputSchema": {}}),
    ];
    assert_eq!(tools.map(verdict), [toolsieve_core::Verdict::Usable; 2]);
}
