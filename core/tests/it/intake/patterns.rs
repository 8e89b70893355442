use serde_json::json;
use toolsieve_core::Risk;

use super::{codes, with_field};

fn judged(pattern: &str) -> &'static str {
    codes(&with_field(json!({"pattern": pattern}))).first().copied().unwrap_or("safe")
}

#[test]
fn patterns_with_few_ways_to_match_are_safe() {
    for pattern in [
        r"^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,}$",
        r"^((25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}\d+$",
        r"^([a-f0-9]{64},?)+$",
        r"\s+$",
        r"^\s*.*\s*$",
        ".*a.*b.*",
        "^arn:.+:.+:.+:.+$",
        r"^(?:\S+ ){3}\S+ \S+ \S+$",
        r"(?:(?=b)|\B)(?:(?=b)|\B)$",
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
        "(a|a)*",
        "(a|ab|b)*",
        "(a?b?)*",
        "(x(|)y)+",
        r"(.|\s)*",
        "(.*a){12}",
        "(a?){25}",
        "((a|a){8}){8}",
        "(a{9}b|aaaaaaaaab)+",
        r"(é|\p{L})+",
        r"([^é]|ü)+",
        r"(\u{1F600}|\ud83d\ude00)+",
    ] {
        assert_eq!(judged(pattern), "pattern-backtracking", "{pattern}");
    }
}

#[test]
fn choices_that_multiply_along_a_pattern_are_dangerous() {
    for pattern in [
        "a*a*a*a*a*b".to_owned(),
        "a?".repeat(30) + &"a".repeat(30),
        "(|)".repeat(30) + "a",
        r"(?:(?=b)|\B)".repeat(30) + "$",
        format!("^(?={}b)", "[ab]+".repeat(6)),
        format!("(?:^{}a|b)*", "(|)".repeat(30)),
    ] {
        assert_eq!(with_field(json!({"pattern": pattern})).risk(), Risk::High, "{pattern}");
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
