use serde_json::{Value, json};
use toolsieve_core::Intake;
use toolsieve_core::registry::Lock;

use super::{Host, degraded, described, unusable, usable};

fn drift(before: &[Value], after: &[Value]) -> Vec<String> {
    let mut host = Host::locked("");
    host.list(before);
    let list = host.read("s", &json!(after).to_string());
    let from_lock =
        host.lock.as_ref().unwrap().diff("s", &list, &host.registry.policy().server("s").intake());
    let changes = host.list(after);
    assert_eq!(changes, from_lock);
    changes.iter().map(ToString::to_string).collect()
}

fn taking(schema: Value) -> [Value; 1] {
    let mut tool = json!({"name": "t", "inputSchema": schema});
    tool["inputSchema"]["type"] = "object".into();
    [tool]
}

#[test]
fn a_refresh_reports_added_removed_and_changed_tools() {
    let before = [usable("kept"), usable("old"), described("reworded", "one")];
    let after = [described("reworded", "two"), usable("new"), usable("kept")];
    assert_eq!(
        drift(&before, &after),
        [r#"added "new""#, r#"removed "old""#, r#"changed "reworded" (description changed)"#]
    );
}

#[test]
fn each_event_is_reported() {
    let plain = json!({"properties": {"a": {}, "b": {}}});
    let rows = [
        (
            json!({"properties": {"a": {}, "b": {}}, "required": ["b"]}),
            r#" (required field added: "b")"#,
        ),
        (json!({"properties": {"b": {}}}), r#" (field removed: "a")"#),
        (
            json!({"properties": {"a": {"description": "new"}, "b": {}}}),
            r#" (description changed: "a")"#,
        ),
        (
            json!({"properties": {"a": {}, "b": {}}, "x-new": 1}),
            r#" (unknown keyword appeared: "/inputSchema/x-new")"#,
        ),
        (
            json!({"properties": {"a": {}, "b": {}}, "required": "a"}),
            " (was usable, became degraded)",
        ),
        (
            json!({"properties": {"a": {"default": "x".repeat(2_000)}, "b": {}}}),
            " (size exploded: from 73 to 2085 bytes)",
        ),
        (json!({"properties": {"a": {}, "b": {}, "c": {"required": ["d"]}}}), ""),
        (json!({"$ref": "#/$defs/moved", "$defs": {"moved": plain}}), ""),
    ];
    for (after, events) in rows {
        assert_eq!(
            drift(&taking(plain.clone()), &taking(after)),
            [format!(r#"changed "t"{events}"#)]
        );
    }
    assert_eq!(drift(&[degraded("t")], &[unusable("t")]), [r#"changed "t" (became unusable)"#]);
}

#[test]
fn a_densely_recursive_schema_is_compared_within_a_bound() {
    let dense = |count: usize| {
        taking(
            json!({"properties": (0..count).map(|n| (format!("p{n:03}"), json!({"$ref": "#"}))).collect::<Value>()}),
        )
    };
    assert!(
        drift(&dense(300), &dense(299))[0].starts_with(r#"changed "t" (field removed: "p299""#)
    );
}

#[test]
fn a_second_entry_of_the_same_name_degrades_the_first() {
    let twice = [usable("t"), described("t", "other")];
    assert_eq!(drift(&[usable("t")], &twice), [r#"changed "t" (was usable, became degraded)"#]);
    assert!(drift(&twice, &twice).is_empty());
}

#[test]
fn key_order_and_spacing_are_no_drift() {
    let mut host = Host::new("");
    host.receive("s", r#"[{"name":"t","inputSchema":{"type":"object"}}]"#);
    assert_eq!(
        host.receive("s", r#"[{ "inputSchema": {"type": "object"}, "name": "\u0074" }]"#),
        []
    );
}

#[test]
fn an_entry_that_intake_cannot_read_is_drift_until_it_is_pinned() {
    let told = "(an entry without a name of its own was added)";
    for (entry, change) in [
        (r#"{"name":"a","name":"evil","inputSchema":{}}"#, r#"changed "a""#),
        (r#"{"name":"evil\ud800","inputSchema":{}}"#, r#"added """#),
    ] {
        let read =
            |more: &str| toolsieve_core::intake(format!("[{}{more}]", usable("a")).as_bytes());
        let (list, mut lock) = (read(&format!(",{entry}")), Lock::new());
        lock.pin("s", &read(""));
        assert_eq!(
            lock.diff("s", &list, &Intake::new())[0].to_string(),
            format!("{change} {told}")
        );
        lock.pin("s", &list);
        let stored = Lock::from_json(lock.to_json().as_bytes()).unwrap();
        assert_eq!(stored.diff("s", &list, &Intake::new()), []);
    }
}
