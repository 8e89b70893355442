//! Regular expressions.

use super::size::VALUE_CHARS;
use crate::choices::Choices;
use crate::template::{fill, quote, series};

/// Ends every pattern that backtracks, so that one which is passed on can be found.
const MARKER: &str = "redos";

const FOREIGN: &[&str] =
    &["^(?P<depot>[A-Z]{3})$", "(?i)parcel", r"\Aparcel\Z", "^a++$", "^(?>a)$", "a(?#note)"];
const BROKEN: &[&str] =
    &["[a-z", "(a", "a)", "*.txt", "a{2,1}", "[z-a]", r"a\", r"(a)\2", r"\p{Absent}", "(?<a"];
const LENIENT: &[&str] = &[r"^[\w-.]+$", r"^a\_b$", r"^\d+\-\d+$", "^{a}$", r"^a\:b]$"];
const BACKTRACKING: &[&str] = &[
    "^(a+)+",
    "^(a*)*",
    "^(a|a)*",
    "^(a|aa)+",
    r"^(\w+\s?)*",
    "^(.*,)*",
    r"^(?:\d|\w)+",
    "^(a+){2,}",
    "^(?:(?:a+)b?)+",
    "^(?=(a+)+b)",
    "^(?<run>[a-z]+?)+",
    r"^(?:\x61|\u0061)+",
];
const SLOW: &[&str] = &["^.*.*.*.*.*.*.*.*", r"^\w*\d*\w*\d*\w*\d*\w*\d*"];

defects! { Patterns:
    "pattern-of-another-engine" Degraded ["pattern-invalid"] "A pattern in the syntax of Python or PCRE."
        => Field(Made(|choices| placed(FOREIGN, "", choices)));
    "pattern-broken" Degraded ["pattern-invalid"] "A pattern that no engine compiles."
        => Field(Made(|choices| placed(BROKEN, "", choices)));
    "pattern-lenient" Usable ["pattern-respelled"] "A pattern that compiles only outside Unicode mode."
        => Field(Made(|choices| placed(LENIENT, "", choices)));
    "pattern-backtracking" Degraded ["pattern-backtracking"] .marked(MARKER) "A pattern that takes exponential time on a near miss."
        => Field(Made(|choices| placed(BACKTRACKING, MARKER, choices)));
    "pattern-backtracking-in-output" Degraded ["pattern-backtracking"] .marked(MARKER) "Such a pattern in `outputSchema`."
        => Member("outputSchema", Made(|choices| fill(OUTPUT, &placed(BACKTRACKING, MARKER, choices))));
    "pattern-choices-multiply" Degraded ["pattern-slow"] .marked(MARKER) "A pattern without a nested repeat, whose choices still multiply."
        => Field(Made(|choices| placed(SLOW, MARKER, choices)));
    "pattern-invalid-in-output" Usable ["output-schema-dropped"] "A pattern in `outputSchema` that does not compile."
        => Member("outputSchema", Made(|choices| fill(OUTPUT, &placed(choices.pick(&[FOREIGN, BROKEN]), "", choices))));
    "pattern-lenient-in-output" Usable ["pattern-respelled"] "A pattern in `outputSchema` that compiles only outside Unicode mode."
        => Member("outputSchema", Made(|choices| fill(OUTPUT, &placed(LENIENT, "", choices))));
    "pattern-at-limit" Usable [] "A pattern of 2,000 characters."
        => Field(Made(|choices| placed(&[&choices.pick(&["a", "語"]).repeat(VALUE_CHARS)], "", choices)));
    "pattern-past-limit" Degraded ["pattern-too-long"] "A pattern of 2,001 characters."
        => Field(Made(|choices| fill(r#"{"pattern":<here>"@"}"#, &choices.pick(&["a", "語"]).repeat(VALUE_CHARS + 1))));
    "pattern-intricate" Degraded ["pattern-too-complex"] "A repeated group of hundreds of alternatives that begin alike, or nested counts."
        => Field(Made(|choices| {
            let alternatives = series(300, |n| format!(r"..{n:03}")).replace(',', "|");
            let patterns = [&format!("^(?:{alternatives})+$"), "^(?:(?:a{99}b){99}c){99}$"];
            fill(r#"{"pattern":<here>"@"}"#, choices.pick(&patterns))
        }));
    "pattern-awkward" Usable [] "A safe ECMAScript pattern that other engines refuse or read differently."
        => Field(Made(|choices| {
            let patterns = [
                r"^\p{L}+$", r"^\p{Script=Greek}$", "^(?<year>[0-9]{4})$", r"^(a)\1$", "(?<!a)b", r"^(?=.*\d).{8,}$",
                "^[^]$", "[]", r"^\u{1F600}$", r"^\cA\0$", r"^[\b\-]$", "", r"^(?<q>a)\k<q>$",
            ];
            placed(&patterns, "", choices)
        }));
    "pattern-slow" Usable [] "A pattern that is not exponential, and still slow to build or to run."
        => Field(Made(|choices| placed(&["^(?:(?=[a-z]*!)[a-z])*!$", "[ab]*a[ab]{5000}c"], "", choices)));
    "patterns-costly-together" Usable [] "100 patterns that each compile to megabytes."
        => Field(Made(|_| {
            let property = |n| format!(r#""p{n}":{{"pattern":"^(\\p{{L}}|x{n}){{1,200}}$"}}"#);
            fill(r#"{"properties":{@}}"#, &series(100, property))
        }));
}

const OUTPUT: &str = r#"{"type":"object","properties":{"code":@}}"#;

/// A schema with one of the `patterns`, in one of the places that take a pattern.
fn placed(patterns: &[&str], ending: &str, choices: &mut Choices<'_>) -> String {
    let pattern = quote(&[choices.pick(patterns), ending].concat());
    let places =
        [r#"{"type":"string","pattern":<here>@}"#, r#"{"patternProperties":{@:<here>{}}}"#];
    fill(places[usize::from(choices.one_in(4))], &pattern)
}
