//! A call fits a pattern if, and only if, regress, an ECMAScript engine, finds a match.

use regress::{Regex, backends};
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_generators::{Alphabet, Choices, Pattern};

use super::atoms::compile;
use super::texts::Texts;
use super::{NEWER_UNICODE, checker, key_checker, turns_on_the_version};
use crate::{Tally, Violation, ensure};

/// Beside any atom, those at the halves of a surrogate pair, which no drawn character is.
const ALPHABET: Alphabet = Alphabet {
    atom: |choices| {
        let halves = [r"[^\uD800-\uDFFF]", r"[b-\uDBFF]", r"[\uDC00-\u{1F600}]"];
        choices.rarely(12, &halves).map_or_else(|| (Alphabet::WHOLE.atom)(choices), Into::into)
    },
    most_count: 70,
    ..Alphabet::WHOLE
};
const TEXTS: usize = 20;

/// Builds a pattern and some texts from a stream of choices, and compares the answers.
pub fn check(choices: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let seed = crate::values::seed_of(choices);
    let mut choices = Choices::new(choices);
    let [start, end] =
        [["^", "", "^"], ["$", "", "$"]].map(|it| Pattern::Assertion(choices.pick(&it)));
    // The smallest patterns are those for which code has shortcuts.
    let depths = choices.pick(&[&[3, 2][..], &[3, 2], &[2], &[1], &[1, 0], &[0, 1]]);
    let parts = depths.iter().map(|&depth| Pattern::draw(&ALPHABET, depth, &mut choices));
    let tree = Pattern::Sequence([start].into_iter().chain(parts).chain([end]).collect());
    if nests_empty_loops(&tree) {
        return tally.skip("regress may never end");
    }
    let pattern = tree.write(&mut choices);
    let Some(check) = checker(&pattern) else { return tally.skip("not passed on") };
    // The fuzzer's bytes would not last for all the texts.
    let choices = &mut Choices::from_seed(seed);
    // A key takes an automaton, which is slow to build.
    let (engine, check_key) =
        (compile(&pattern), choices.one_in(3).then(|| key_checker(&pattern)).flatten());
    let texts = Texts::of(&tree, choices);
    for _ in 0..TEXTS {
        let text = texts.draw(choices);
        let check = check(&text);
        let matches = matches(&engine, &text, check.outcome() == Outcome::Accepted);
        let is_disputed = matches != (check.outcome() == Outcome::Accepted);
        if is_disputed && turns_on_the_version(&pattern, &text) {
            tally.skip(NEWER_UNICODE)?;
            continue;
        }
        compare(&check, matches, &format!("{pattern} on {text}"), tally)?;
        if let Some(check) = check_key.as_ref().map(|check| check(&text)) {
            compare(&check, matches, &format!("{pattern} on the key {text}"), tally)?;
        }
    }
    Ok(())
}

/// Whether it has a repeat in a repeat, one of whose bodies may take nothing.
fn nests_empty_loops(pattern: &Pattern) -> bool {
    fn bodies(pattern: &Pattern) -> impl Iterator<Item = &Pattern> {
        pattern.parts().into_iter().filter_map(|part| match part {
            Pattern::Repeat(body, ..) => Some(&**body),
            _ => None,
        })
    }
    bodies(pattern).any(|outer| bodies(outer).any(|it| can_be_empty(outer) || can_be_empty(it)))
}

fn can_be_empty(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Atom(_) => false,
        Pattern::Assertion(_) | Pattern::Look(..) => true,
        Pattern::Sequence(parts) => parts.iter().all(can_be_empty),
        Pattern::Choice(branches) => branches.iter().any(can_be_empty),
        Pattern::Repeat(body, least, _) => *least == 0 || can_be_empty(body),
    }
}

/// regress's quick backend loses count in nested repeats, so its slow one settles a dispute.
fn matches(engine: &Regex, text: &str, claimed: bool) -> bool {
    let slowly = || backends::find::<backends::PikeVMExecutor>(engine, text, 0).next().is_some();
    if engine.find(text).is_some() == claimed { claimed } else { slowly() }
}

fn compare(check: &Check, matches: bool, what: &str, tally: &mut Tally) -> Result<(), Violation> {
    if check.problems().iter().any(|problem| matches!(problem.cause(), Cause::Bound(_))) {
        return tally.skip("past the bound");
    }
    let accepted = check.outcome() == Outcome::Accepted;
    ensure!(matches || !accepted, "accepts-a-misfit", "{what}");
    ensure!(accepted || !matches, "refuses-a-fit", "{what}: {check}");
    tally.pass()
}

#[test]
fn nested_repeats_are_judged_as_v8_judges_them() {
    let engine = compile("^(?:(?:a+)+){2}$");
    assert_eq!([matches(&engine, "aa", true), matches(&engine, "a", true)], [true, false]);
}

#[test]
fn either_wrong_answer_trips_it() {
    let check = checker("a").unwrap();
    let cause = |text, matches| {
        compare(&check(text), matches, "", &mut Tally::default()).unwrap_err().cause()
    };
    assert_eq!([cause("a", false), cause("b", true)], ["/accepts-a-misfit", "/refuses-a-fit"]);
}

#[test]
fn only_a_property_of_a_newly_assigned_character_turns_on_the_version() {
    assert!(turns_on_the_version(r"\P{ID_Continue}", "a\u{18d09}"));
    assert!(
        !turns_on_the_version(r"\p{L}", "é\u{10ffff}") && !turns_on_the_version(".", "\u{18d09}")
    );
}
