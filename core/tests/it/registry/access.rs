use serde_json::json;
use toolsieve_core::Code;
use toolsieve_core::registry::Approval;
use toolsieve_core::registry::Audience::{Model, Person};

use super::{Host, degraded, described, flagged, unusable, usable};

fn one_of_each(mut host: Host) -> Host {
    host.list(&[usable("u"), degraded("d"), unusable("x"), flagged("f")]);
    host
}

#[test]
fn what_is_withheld_is_on_record() {
    let mut host = Host::new("");
    host.list(&[usable("u"), unusable("x"), json!(null), degraded("d")]);
    let records: Vec<_> = host.registry.withheld(Model, host.now).collect();
    let lines: Vec<_> = records.iter().map(ToString::to_string).collect();
    assert_eq!(
        lines,
        [
            r#"s: "x" is withheld: the tool's definition is unusable (input-schema-not-object)"#,
            "s: entry 2 is withheld: the tool's definition is unusable (entry-not-object)",
            r#"s: "d" is withheld: the tool is degraded, so only a person may call it (required-not-array)"#,
        ]
    );
    let entry = records[0].entry();
    assert_eq!((entry.server(), entry.name(), entry.received()), ("s", Some("x"), host.now));
    assert!(entry.tool().has(Code::InputSchemaNotObject));
}

#[test]
fn approval_lifts_quarantine_and_flagged_wording_but_nothing_else() {
    for (strategy, after) in [("quarantine", "u d f"), ("degrade", "u f"), ("reject", "u f")] {
        let mut host = one_of_each(Host::locked(&format!("defaults.strategy = '{strategy}'")));
        assert_eq!(host.sees(Model), ["u"]);
        for name in ["d", "f"] {
            host.edit_lock(|lock| lock.approve("s", name, None, Approval::Reviewed)).unwrap();
        }
        assert!(host.edit_lock(|lock| lock.approve("s", "x", None, Approval::Always)).is_err());
        assert_eq!(host.sees(Model).join(" "), after);
    }
}

#[test]
fn a_high_risk_call_needs_confirmation_until_that_definition_is_approved_for_good() {
    let tool = |description| {
        let mut tool = described("delete_repository", description);
        tool["annotations"] = json!({"destructiveHint": true});
        [tool, usable("search")]
    };
    let asks = |host: &Host| -> Vec<bool> {
        host.registry
            .tools(Model, host.now)
            .map(|entry| host.registry.needs_confirmation(entry))
            .collect()
    };
    let approve = |host: &mut Host, how| {
        host.edit_lock(|lock| lock.approve("s", "delete_repository", None, how)).unwrap()
    };
    let mut host = Host::locked("");
    host.list(&tool("one"));
    assert_eq!(asks(&host), [true, false]);
    approve(&mut host, Approval::Always);
    assert_eq!(asks(&host), [false, false]);
    host.list(&tool("two"));
    approve(&mut host, Approval::Reviewed);
    assert_eq!(asks(&host), [true, false]);
}

#[test]
fn no_tool_can_take_the_name_of_another_servers() {
    let mut host = Host::new("");
    let servers = ["a", "a__b", "a_", "a b", "a-b", "", "é"];
    for server in servers {
        host.receive(server, &json!([usable("c"), usable("b__c"), usable("_c")]).to_string());
    }
    assert_eq!(host.sees(Model).len(), 3 * servers.len());
    for entry in host.registry.tools(Model, host.now) {
        let found = host.registry.find(Model, &entry.qualified_name().unwrap(), host.now).unwrap();
        assert_eq!((found.server(), found.name()), (entry.server(), entry.name()));
    }
    assert_eq!(host.registry.find(Model, "a__b__c", host.now).unwrap().server(), "a");
}

#[test]
fn text_for_a_page_is_inert() {
    let mut host = Host::new("");
    host.list(&[described("<b>", "<script>x</script> [a](https://a.invalid)")]);
    let markup = host.registry.tools(Person, host.now).next().unwrap().markup();
    let text = markup.name.unwrap() + &markup.description.unwrap();
    assert!(text.contains("script") && !text.contains('<') && !text.contains("]("), "{text}");
}
