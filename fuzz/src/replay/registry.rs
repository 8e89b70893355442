use toolsieve_oracles::Counts;
use toolsieve_oracles::registry::{drift, proportion, stored};

use super::{assert_checked, on_cases, replay, seeded};
use crate::registry::registry;

#[test]
fn any_history_goes_as_the_model_has_it_and_any_policy_means_what_it_says() {
    let counts = seeded(300, 160, registry);
    assert_checked(&counts, "governed", 2_000);
    assert_checked(&counts, "settings", 300);
    assert_checked(&counts, "drift", 400);
}

#[test]
fn cases_cost_in_proportion_and_known_changes_to_them_are_reported() {
    let counts = on_cases(toolsieve_corpus::cases(), |list, counts| {
        counts.run("pinned", |tally| stored::pinned(list, tally))?;
        counts.run("drift", |tally| drift::check(list, tally))?;
        counts.run("added-entries", |tally| drift::added_entries(list, tally))?;
        counts.run("proportion", |tally| proportion::check(list, tally))
    });
    ["pinned", "drift", "added-entries"].iter().for_each(|it| assert_checked(&counts, it, 100));
    assert_checked(&counts, "proportion", 200);
}

#[test]
fn families_and_tools_that_compile_to_megabytes_cost_in_proportion() {
    let large = br#"[{"name":"a","inputSchema":{"type":"object","pattern":"a{500000}b"}}]"#;
    let families = toolsieve_benches::families();
    let lists =
        families.iter().filter_map(|family| family.as_recipe().and(family.input(1_200))?.pop());
    let mut counts = Counts::default();
    for list in lists.chain([large.to_vec()]) {
        let outcome = counts.run("proportion", |tally| proportion::check(&list, tally));
        outcome.unwrap_or_else(|broken| panic!("{}: {broken}", list.escape_ascii()));
    }
    assert_checked(&counts, "proportion", 100);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    let counts = replay("registry", registry);
    assert_checked(&counts, "governed", 200);
    assert_checked(&counts, "drift", 20);
    assert_checked(&counts, "lock-file", 1);
}
