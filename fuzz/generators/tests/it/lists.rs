use std::collections::HashSet;

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::{any, prop, prop_assert, proptest};
use proptest::test_runner::{TestError, TestRunner};
use serde_json::Value;
use toolsieve_generators::{Defect, Entry, Family, Generator, List, Status, Verdict, shrink};

use crate::{holds, is_json, seeded};

fn with(name: &str) -> Generator {
    Generator::new().defect(Defect::named(name).unwrap())
}

fn defects_in(list: &List) -> impl Iterator<Item = &'static Defect> {
    let planted = list.entries().iter().flat_map(Entry::planted).map(|planted| planted.defect());
    planted.chain(list.defects().iter().copied())
}

fn parsed(list: &List, entry: &Entry) -> Option<Value> {
    serde_json::from_slice(&list.bytes()[entry.span()]).ok()
}

fn broken(list: &List) -> &Entry {
    list.entries().iter().find(|entry| !entry.planted().is_empty()).unwrap()
}

#[test]
fn each_defect_has_a_name_of_its_own_and_can_be_asked_for() {
    let mut names = HashSet::new();
    for defect in Defect::all() {
        assert!(names.insert(defect.name()), "{defect:?} is declared twice");
        assert!(defects_in(&with(defect.name()).generate(1)).any(|found| found == defect));
    }
}

#[test]
fn seeds_alone_reach_nearly_every_defect_and_huge_lists_are_rare() {
    let mut unseen: Vec<_> = Defect::all().collect();
    let mut huge = 0;
    for list in (0..3_000).map(List::from_seed) {
        defects_in(&list).for_each(|seen| unseen.retain(|&defect| defect != seen));
        huge += usize::from(list.bytes().len() > 250_000);
    }
    assert!(unseen.len() < 10, "{unseen:?}");
    assert!((1..30).contains(&huge), "{huge}");
}

#[test]
fn pointers_lead_to_values_and_markers_are_in_their_entries() {
    for list in (0..1_000).map(|seed| Generator::new().small().generate(seed)) {
        for entry in list.entries() {
            let Some(tool) = parsed(&list, entry) else {
                assert!(!entry.is_healthy(), "{list:?}");
                continue;
            };
            // serde_json reads another value under such a key, which is the defect.
            if entry.planted().iter().any(|planted| planted.defect().name() == "key-reserved") {
                continue;
            }
            for planted in entry.planted() {
                assert!(tool.pointer(planted.pointer()).is_some(), "{planted:?} in {list:?}");
            }
            assert!(entry.markers().all(|marker| tool.to_string().contains(marker)), "{list:?}");
        }
        let names = || list.entries().iter().filter_map(Entry::name);
        for healthy in list.entries().iter().filter(|entry| entry.is_healthy()) {
            assert_eq!(names().filter(|&name| Some(name) == healthy.name()).count(), 1);
        }
    }
}

#[test]
fn defects_are_planted_deep_and_together() {
    let generator = with("enum-empty").defect(Defect::named("type-alias").unwrap()).tools(1);
    let lists: Vec<List> = (0..50).map(|seed| generator.generate(seed)).collect();
    let mut depths = HashSet::new();
    for list in &lists {
        let [entry] = list.entries() else { panic!("{list:?}") };
        assert_eq!((entry.planted().len(), entry.verdict()), (2, Verdict::Degraded));
        depths.insert(entry.planted()[0].pointer().matches('/').count());
    }
    assert!(depths.contains(&4) && depths.iter().any(|&depth| depth > 15), "{depths:?}");
}

#[test]
fn only_the_chosen_families_are_planted() {
    let generator = Generator::new().families(&[Family::Names, Family::Text]).small();
    let families = |seed| defects_in(&generator.generate(seed)).map(Defect::family).collect();
    let seen: HashSet<Family> = (0..100).flat_map::<Vec<_>, _>(families).collect();
    assert_eq!(seen, HashSet::from([Family::Names, Family::Text]));
}

#[test]
fn sizes_lie_exactly_at_and_one_past_their_limits() {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    for list in (0..30).map(|seed| with("depth-past-limit").generate(seed)) {
        assert_eq!(depth(&parsed(&list, broken(&list)).unwrap()), 65);
    }
    assert_eq!(broken(&with("tool-size-at-limit").generate(1)).span().len(), 1 << 20);
    assert_eq!(broken(&with("tool-size-past-limit").generate(1)).span().len(), (1 << 20) + 1);
    assert_eq!(with("list-size-at-limit").generate(1).bytes().len(), 16 << 20);
    let crowd = with("tools-past-limit").generate(1);
    assert_eq!((crowd.entries().len(), crowd.status()), (10_000, Status::Partial));
}

#[test]
fn more_tools_than_the_limit_make_a_partial_list() {
    let list = Generator::new().valid().tools(10_001).arbitrary(&mut Unstructured::new(&[]));
    assert_eq!((list.entries().len(), list.problem()), (10_000, Some("list-too-many-tools")));
}

#[test]
fn a_seed_always_gives_the_same_list() {
    assert_eq!(List::from_seed(5), List::from_seed(5));
    assert_ne!(List::from_seed(5), List::from_seed(6));
    insta::assert_debug_snapshot!(with("invalid-utf8").tools(2).generate(5));
}

#[test]
fn proptest_shrinks_to_a_list_that_reads_at_a_glance() {
    let outcome =
        TestRunner::new(seeded(2_000)).run(&Generator::new().small().strategy(), |list| {
            prop_assert!(defects_in(&list).all(|defect| defect.name() != "enum-empty"));
            Ok(())
        });
    let Err(TestError::Fail(_, smallest)) = outcome else { panic!("{outcome:?}") };
    insta::assert_debug_snapshot!(smallest);
}

#[test]
fn the_shrinker_keeps_generated_json_valid() {
    for list in (0..30).map(|seed| with("enum-empty").generate(seed)) {
        let small = shrink(list.bytes(), 500, |bytes| {
            assert!(is_json(bytes));
            holds(bytes, r#""enum":[]"#)
        });
        assert_eq!(String::from_utf8(small).unwrap(), r#"{"enum":[]}"#);
    }
}

#[test]
fn no_input_gives_one_healthy_tool() {
    let list = List::arbitrary(&mut Unstructured::new(&[])).unwrap();
    assert!(matches!(list.entries(), [entry] if entry.is_healthy()));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_input_gives_a_list_that_prints_with_no_control_characters(
        input in prop::collection::vec(any::<u8>(), 0..400),
    ) {
        let list = List::arbitrary(&mut Unstructured::new(&input)).unwrap();
        let printed = format!("{list:?}");
        prop_assert!(printed.chars().all(|c| c == '\n' || !c.is_control()));
    }
}
