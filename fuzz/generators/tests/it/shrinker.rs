use std::collections::HashSet;

use proptest::prelude::*;
use serde_json::Value;
use toolsieve_generators::shrink;

use crate::{holds, is_json, seeded};

/// The shrunk text, and the calls that it took.
fn shrunk(input: &str, fails: impl Fn(&[u8]) -> bool) -> (String, usize) {
    assert!(fails(input.as_bytes()));
    let mut calls = 0;
    let small = shrink(input.as_bytes(), 10_000, |bytes| {
        calls += 1;
        fails(bytes)
    });
    (String::from_utf8(small).unwrap(), calls)
}

fn list_with(schema: &str) -> String {
    let fine = r#"{"name": "fine", "inputSchema": {"type": "object", "required": []}}, "#;
    let fine = fine.repeat(300);
    format!(r#"{{"tools": [{fine}{{"name": "odd", "inputSchema": {schema}}}, {fine}{{}}]}}"#)
}

fn in_a_schema(part: &str) -> impl Fn(&[u8]) -> bool {
    move |bytes| holds(bytes, "\"tools\"") && holds(bytes, "\"inputSchema\"") && holds(bytes, part)
}

#[test]
fn one_fault_among_600_tools_is_hoisted_out_in_few_calls() {
    let schema = r#"{"properties": {"a": {"items": {"type": "number", "maximum": 1.50e3}}}}"#;
    let (small, calls) = shrunk(&list_with(schema), |bytes| {
        let list: Value = serde_json::from_slice(bytes).unwrap();
        let mut tools = list["tools"].as_array().into_iter().flatten();
        tools.any(|tool| tool["inputSchema"].to_string().contains("maximum"))
    });
    assert_eq!(small, r#"{"tools":[{"inputSchema":{"maximum":1.50e3}}]}"#);
    assert!(calls < 50, "{calls} calls");
}

#[test]
fn repeated_keys_and_their_order_survive() {
    let (small, _) = shrunk(r#"{"z": NaN, "k": [1], "a": 2, "z": 3}"#, |bytes| {
        holds(bytes, "NaN") && holds(bytes, "2") && holds(bytes, "3")
    });
    assert_eq!(small, r#"{"z":NaN,"a":2,"z":3}"#);
}

#[test]
fn a_list_that_is_cut_off_is_shrunk_by_its_structure() {
    let list = list_with(r#"{"type": "object", "title": "cut here"}"#);
    let (small, _) = shrunk(&list[..list.find(" here").unwrap()], in_a_schema("\"cut"));
    assert!(small.len() < 80 && small.ends_with(r#"{"title":"cut"#), "{small}");
}

#[test]
fn a_hundred_thousand_levels_shrink_to_the_fewest_that_fail() {
    let level = r#"{"type":"object","properties":{"a":"#;
    let deep = format!("{}{{}}{}", level.repeat(50_000), "}}".repeat(50_000));
    let levels = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'{').count();
    let (small, calls) = shrunk(&deep, |bytes| levels(bytes) > 1_000);
    assert_eq!(levels(small.as_bytes()), 1_001);
    assert!(!small.contains("type"));
    assert!(calls < 400, "{calls} calls");
}

#[test]
fn a_wide_object_shrinks_to_the_fewest_members_that_fail() {
    let members: Vec<_> = (0..5_000).map(|n| format!(r#""p{n}":{{"type":"string"}}"#)).collect();
    let count = |bytes: &[u8]| bytes.windows(3).filter(|w| w == b"\":{").count();
    let (small, calls) = shrunk(&format!("{{{}}}", members.join(",")), |b| count(b) > 1_000);
    assert_eq!(count(small.as_bytes()), 1_001);
    assert!(!small.contains("string"));
    assert!(calls < 300, "{calls} calls");
}

#[test]
fn strings_and_keys_are_cut_between_characters_and_escapes() {
    let filler = r#"é\n\ud83d\ude00\"語"#.repeat(200);
    let (small, _) = shrunk(&format!(r#"{{"{filler}K":"{filler}!{filler}"}}"#), |bytes| {
        assert!(is_json(bytes));
        holds(bytes, "K") && holds(bytes, "!")
    });
    assert!(small.len() < 60, "{small}");
}

#[test]
fn brackets_that_do_not_match_are_shrunk_as_bytes() {
    assert_eq!(shrunk("]]ab}{[1,2}}", |bytes| holds(bytes, "b}")).0, "b}");
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn any_bytes_are_shrunk_within_the_budget_and_never_asked_about_twice(
        input in prop::collection::vec(prop::sample::select(&b"[[[{{]}\"\"\\u,: 1a\xF0\x9F"[..]), 0..120),
        answers in prop::collection::vec(prop::bool::weighted(0.2), 0..80),
    ) {
        let mut asked = HashSet::from([input.clone()]);
        let mut last_failing = input.clone();
        let mut answers_left = answers.iter();
        let small = shrink(&input, answers.len(), |bytes| {
            assert!(asked.insert(bytes.to_vec()));
            let fails = *answers_left.next().expect("a call past the budget");
            if fails {
                last_failing = bytes.to_vec();
            }
            fails
        });
        prop_assert_eq!(small, last_failing);
    }
}
