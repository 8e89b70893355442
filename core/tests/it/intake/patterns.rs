use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{codes, with_field};

fn judged(pattern: &str) -> &'static str {
    codes(&with_field(json!({"pattern": pattern}))).first().copied().unwrap_or("safe")
}

#[test]
fn patterns_from_real_schemas_are_safe() {
    for pattern in [
        r"^\d+(?:-\d+)*$",
        r"^(?!\.)(?!.*\.\.)[\w.+-]*@([a-z0-9][a-z0-9\-]*\.)+[a-z]{2,}$",
        r"^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,}$",
        r"^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$",
        r"^((25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}\d+$",
        r"^([a-f0-9]{64},?)+$",
        r"^\p{L}+(?:[\s'-]\p{L}+)*$",
        r"^([^，]+，)*$",
        r"^(\w+(,|$))+",
        r#"^"(?:[^"\\]|\\.)*"$"#,
        r"^(?<q>a)\k<q>\1\p{Script=Han}\u{1F600}\cA\0[\b]$",
    ] {
        assert_eq!(judged(pattern), "safe", "{pattern}");
    }
}

#[test]
fn a_repeated_group_with_two_ways_to_match_is_dangerous() {
    for pattern in [
        "^(a+)+$",
        "(a|a)*",
        "(a|ab|b)*",
        "(a?b?)*",
        "(a*)*",
        "(x(|)y)+",
        r"(\w+\s?)*",
        r"(.|\s)*",
        "(.*a){12}",
        "(a?){25}",
        "((a|a){8}){8}",
        "(?=(a+)+)",
        "(a{9}b|aaaaaaaaab)+",
        r"(é|\p{L})+",
        r"([^é]|ü)+",
        r"(\u{1F600}|\ud83d\ude00)+",
    ] {
        assert_eq!(judged(pattern), "pattern-backtracking", "{pattern}");
    }
}

#[test]
fn other_engines_syntax_is_invalid() {
    for pattern in [
        "(?P<a>b)", "(?i)a", r"a\Z", "a{,3}", "a{3,1}", "a**", "[z-a]", "[a", "(a", "a)", r"\2(a)",
        r"\p{Han}", "(?=a)*", "\\",
    ] {
        assert_eq!(judged(pattern), "pattern-invalid", "{pattern}");
    }
}

#[test]
fn a_pattern_too_costly_to_prove_is_dropped() {
    assert_eq!(judged("((a{99}b){99}c)+"), "pattern-too-complex");
    assert_eq!(judged(&("(".repeat(33) + &")".repeat(33))), "pattern-too-complex");
}

#[derive(Clone, Debug)]
enum Regex {
    Class(&'static str),
    Then(Box<Regex>, Box<Regex>),
    Or(Box<Regex>, Box<Regex>),
    Star(Box<Regex>),
    Plus(Box<Regex>),
}

impl Regex {
    fn written(&self) -> String {
        match self {
            Regex::Class(chars) => format!("[{chars}]"),
            Regex::Then(a, b) => a.written() + &b.written(),
            Regex::Or(a, b) => format!("({}|{})", a.written(), b.written()),
            Regex::Star(body) => format!("({})*", body.written()),
            Regex::Plus(body) => format!("({})+", body.written()),
        }
    }

    /// In how many ways, up to two, a backtracking engine matches each part `text[from..to]`.
    fn ways(&self, text: &str) -> Vec<Vec<usize>> {
        let table = |cell: &dyn Fn(usize, usize) -> usize| -> Vec<Vec<usize>> {
            (0..=text.len())
                .map(|from| {
                    (0..=text.len())
                        .map(|to| if from <= to { cell(from, to).min(2) } else { 0 })
                        .collect()
                })
                .collect()
        };
        let then = |a: &[Vec<usize>], b: &[Vec<usize>]| {
            table(&|from, to| (from..=to).map(|mid| a[from][mid] * b[mid][to]).sum())
        };
        match self {
            Regex::Class(chars) => {
                table(&|from, to| usize::from(to == from + 1 && chars.contains(&text[from..to])))
            }
            Regex::Then(a, b) => then(&a.ways(text), &b.ways(text)),
            Regex::Or(a, b) => {
                let (a, b) = (a.ways(text), b.ways(text));
                table(&|from, to| a[from][to] + b[from][to])
            }
            Regex::Plus(body) => then(&body.ways(text), &Regex::Star(body.clone()).ways(text)),
            Regex::Star(body) => {
                let (once, mut all) = (body.ways(text), table(&|from, to| usize::from(from == to)));
                for from in (0..text.len()).rev() {
                    let ways = |to| (from + 1..=to).map(|mid| once[from][mid] * all[mid][to]).sum();
                    let row: Vec<_> = (from + 1..=text.len()).map(|to| 2.min(ways(to))).collect();
                    all[from][from + 1..].copy_from_slice(&row);
                }
                all
            }
        }
    }
}

fn regex() -> impl Strategy<Value = Regex> {
    prop::sample::select(&["a", "b", "ab"][..]).prop_map(Regex::Class).prop_recursive(3, 5, 2, |inner| {
        prop_oneof![
            3 => (inner.clone(), inner.clone()).prop_map(|(a, b)| Regex::Then(a.into(), b.into())),
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| Regex::Or(a.into(), b.into())),
            1 => inner.clone().prop_map(|body| Regex::Star(body.into())),
            1 => inner.prop_map(|body| Regex::Plus(body.into())),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_verdict_agrees_with_counting_the_ways_to_match(body in regex()) {
        let pattern = Regex::Star(body.into());
        let mut texts = (0..256).map(|bits| format!("{bits:08b}").replace('0', "a").replace('1', "b"));
        let is_ambiguous = texts.any(|text| pattern.ways(&text)[0].contains(&2));
        prop_assert_eq!(judged(&pattern.written()), if is_ambiguous { "pattern-backtracking" } else { "safe" }, "{}", pattern.written());
    }
}
