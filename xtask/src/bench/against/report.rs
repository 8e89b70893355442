//! A comparison as text for a terminal, and as Markdown for a pull request.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use toolsieve_benches::group;
use toolsieve_benches::table::aligned;
use toolsieve_benches::verdict::Verdict;
use toolsieve_text::inert::{markup, terminal};

use super::callgrind::Functions;
use super::difference::Difference;

const FUNCTIONS_SHOWN: usize = 5;

pub(super) fn text(differences: &[Difference]) -> String {
    let rows = differences.iter().map(|it| cells(it, terminal(&it.family).into_owned()));
    let rows = Vec::from_iter([head()].into_iter().chain(rows));
    format!("{}\n{}\n{}", aligned(&rows), headline(differences), culprits(differences))
}

/// The families that moved come first, and the others are folded away.
pub(super) fn markdown(differences: &[Difference], base: &str) -> String {
    let table = |rows: &[&Difference]| {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rows = rows.iter().map(|it| line(cells(it, markup(&it.family))));
        line(head()) + "|---|--:|--:|--:|--:|--:|---|\n" + &rows.collect::<String>()
    };
    let has_moved =
        |it: &&Difference| it.verdict() != Verdict::Within || it.cost().share() < -it.threshold;
    let (mut moved, steady): (Vec<_>, Vec<_>) = differences.iter().partition(has_moved);
    moved.sort_by_key(|it| Reverse(it.verdict()));
    let mut text = format!("## Latency against {}\n\n{}\n\n", markup(base), headline(differences));
    if !moved.is_empty() {
        text += &table(&moved);
    }
    // Indented, it is a block of code, whatever a function's name holds.
    text.extend(culprits(differences).lines().map(|line| format!("    {line}\n")));
    if !steady.is_empty() {
        let rows = table(&steady);
        text +=
            &format!("\n<details><summary>Unchanged families</summary>\n\n{rows}\n</details>\n");
    }
    text
}

fn head() -> Vec<String> {
    ["instructions per byte", "before", "after", "change", "threshold", "peak memory", ""]
        .map(str::to_owned)
        .into()
}

fn cells(difference: &Difference, name: String) -> Vec<String> {
    let cost = difference.cost();
    let marks = [(difference.cost_verdict(), "SLOWER"), (difference.peak_verdict(), "MORE MEMORY")];
    let marks = marks.into_iter().filter(|(verdict, _)| *verdict != Verdict::Within);
    let marks = marks.map(|(it, word)| if it == Verdict::Over { word } else { it.mark() });
    vec![
        name,
        format!("{:.2}", cost.before / difference.bytes()),
        format!("{:.2}", cost.after / difference.bytes()),
        format!("{:+.2}%", 100.0 * cost.share()),
        format!("{:.2}%", 100.0 * difference.threshold),
        format!("{:+.1}%", 100.0 * difference.peak().share()),
        Vec::from_iter(marks).join(", "),
    ]
}

fn headline(differences: &[Difference]) -> String {
    let count = |verdict| differences.iter().filter(|it| it.verdict() == verdict).count();
    let (all, worse, unsure) =
        (differences.len(), count(Verdict::Over), count(Verdict::Inconclusive));
    format!("Families compared: {all}. Regressions: {worse}. Inconclusive: {unsure}.")
}

/// The functions that grew, for each group apart, since one costly group would hide the others.
fn culprits(differences: &[Difference]) -> String {
    let mut groups: BTreeMap<&str, Functions> = BTreeMap::new();
    for slower in differences.iter().filter(|it| it.cost_verdict() == Verdict::Over) {
        slower.add_gains(groups.entry(group(&slower.family)).or_default());
    }
    let section = |(group, gains): (&&str, &Functions)| {
        let shares = shares(gains, FUNCTIONS_SHOWN);
        format!("\nThe functions that grew in {group}, with their share of the growth:\n{shares}")
    };
    groups.iter().filter(|(_, gains)| !gains.is_empty()).map(section).collect()
}

pub(super) fn shares(functions: &Functions, at_most: usize) -> String {
    let mut ranked: Vec<_> = functions.iter().filter(|(_, count)| **count > 0).collect();
    let total = ranked.iter().map(|(_, count)| **count).sum::<i64>() as f64;
    ranked.sort_by_key(|(_, count)| Reverse(**count));
    let shares = ranked.into_iter().map(|(name, count)| (name, *count as f64 / total * 100.0));
    let shown = shares.take(at_most).filter(|(_, share)| *share >= 0.5);
    shown.map(|(name, share)| format!("{share:7.1}%  {name}\n")).collect()
}

#[test]
fn a_slowdown_of_one_percent_is_reported_with_the_function_that_grew() {
    use super::difference::tests::difference;
    let families = [
        ("a/slower", 1_010, 9_000),
        ("b/same", 1_001, 9_000),
        ("c/<fat>", 900, 18_000),
        ("d/slower", 2_000, 0),
    ];
    let differences =
        families.map(|(family, cost, peak)| difference(family, &[[(1_000, 9_000), (cost, peak)]]));
    insta::assert_snapshot!(text(&differences) + &markdown(&differences, "abc1234 [x](y)"));
}
