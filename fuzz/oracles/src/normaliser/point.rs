//! What a list must keep while it is shrunk.

use std::collections::HashSet;

use toolsieve_core::{Code, Severity, Tool, intake};

/// A longer string is worth shortening, even if a finding is about it.
const LONGEST_POINT: usize = 100;

/// Whether `candidate` is dangerous only in the ways that `original` is.
///
/// Intake refuses the icon `""` as it does `"javascript:alert(1)"`, but only one of them shows
/// why. So a short string that a dangerous finding is about must stay whole, or go with its finding.
pub fn keeps_the_point(original: &[u8], candidate: &[u8]) -> bool {
    let before = dangers(original);
    dangers(candidate)
        .into_iter()
        .all(|(code, string)| before.contains(&(code, string)) || before.contains(&(code, None)))
}

/// Each dangerous finding, with the short string that it is about, if there is one.
fn dangers(bytes: &[u8]) -> HashSet<(Code, Option<&[u8]>)> {
    let list = intake(bytes);
    let findings = list.tools().iter().flat_map(Tool::findings);
    let dangerous = findings.filter(|finding| finding.severity() == Severity::Dangerous);
    let is_point = |text: &&[u8]| text.starts_with(b"\"") && text.len() <= LONGEST_POINT;
    dangerous
        .map(|it| (it.code(), it.span().and_then(|span| bytes.get(span)).filter(is_point)))
        .collect()
}
