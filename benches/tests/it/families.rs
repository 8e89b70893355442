use std::collections::BTreeSet;

use serde::de::IgnoredAny;
use toolsieve_benches::{Family, HEADLINES, SIZES, Selection, families, typical_list};
use toolsieve_core::{Verdict, intake};

fn named(test: impl Fn(&str) -> bool) -> Vec<Family> {
    let chosen: Vec<_> = families().into_iter().filter(|family| test(family.name())).collect();
    assert!(!chosen.is_empty());
    chosen
}

/// Whether the first tool of the family's list at `size` passes a limit.
fn passes_a_limit(family: &Family, size: usize) -> bool {
    let list = intake(&family.input(size).unwrap()[0]);
    list.tools()[0].codes().any(|code| code.limit().is_some())
}

#[test]
fn every_family_has_a_name_of_its_own() {
    let families = Selection::default().families().unwrap();
    let names: BTreeSet<_> = families.iter().map(Family::name).collect();
    assert_eq!(names.len(), families.len());
    assert!(HEADLINES.iter().all(|name| names.contains(name)));
}

#[test]
fn every_list_is_json_of_about_the_size_asked_for() {
    for family in named(|name| !["huge/entries-broken", "deep/never-closed"].contains(&name)) {
        let (name, size) = (family.name(), family.sizes[1.min(family.sizes.len() - 1)]);
        for list in family.input(size).unwrap_or_default() {
            assert!(serde_json::from_slice::<IgnoredAny>(&list).is_ok(), "{name}");
            assert!((size / 2..size * 3 / 2).contains(&list.len()), "{name}: {}", list.len());
        }
    }
}

#[test]
fn families_at_or_under_a_limit_are_not_refused_for_it() {
    for family in named(|name| name.ends_with("at-limit") || name.ends_with("under-limit")) {
        assert!(!passes_a_limit(&family, SIZES[1]), "{}", family.name());
    }
}

#[test]
fn families_past_a_limit_are_refused_for_it() {
    for family in named(|name| name.ends_with("past-limit")) {
        assert!(passes_a_limit(&family, SIZES[1]), "{}", family.name());
    }
}

#[test]
fn a_typical_list_has_usable_tools_of_the_sizes_seen_on_real_servers() {
    let list = intake(&typical_list(SIZES[2]));
    assert!(list.tools().iter().all(|tool| tool.verdict() == Verdict::Usable));
    let mut sizes: Vec<_> = list.tools().iter().map(|tool| tool.raw().len()).collect();
    sizes.sort_unstable();
    let (median, mean) = (sizes[sizes.len() / 2], SIZES[2] / sizes.len());
    assert!((450..700).contains(&median) && (850..1_200).contains(&mean), "{median}, {mean}");
}

#[test]
fn only_takes_a_family_or_a_group_and_refuses_any_other_name() {
    let only =
        |name: &str| Selection { only: vec![name.into()], ..Selection::default() }.families();
    assert_eq!(only("huge/tools").unwrap().len(), 1);
    assert_eq!(only("deep/not").unwrap().len(), 3);
    assert!(only("hug").is_err());
}

#[test]
fn the_yardstick_reads_a_list_in_every_form_that_intake_does() {
    let tools = r#"[{"name":"a","inputSchema":{"type":"object"}}]"#;
    let result = format!(r#"{{"tools":{tools}}}"#);
    let response = format!(r#"{{"result":{result},"jsonrpc":"2.0","id":1}}"#);
    let bytes = |list: &str| toolsieve_benches::peers::yardstick(&[list.into()]).map(|y| y.bytes);
    assert_eq!([tools, &result, &response].map(bytes), [Some(result.len()); 3]);
    assert_eq!(bytes(r#"{"tools":[{"name":7}]}"#), None);
}

#[test]
fn every_budget_names_a_family() {
    let budgets: toml::Table = include_str!("../../budgets.toml").parse().unwrap();
    let names = budgets["families"].as_table().unwrap().keys().cloned();
    let only = names.filter(|name| !toolsieve_benches::covers("real", name)).collect();
    toolsieve_benches::Selection { only, ..Default::default() }.families().unwrap();
}
