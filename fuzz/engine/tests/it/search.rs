//! The loop: what it explains, what it shrinks, and what it makes of chance and of time.

use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;
use toolsieve_engine::{
    Cost, Example, Failure, Input, Interrupted, Limits, Mode, Outcome, Role, Search, Shrinker,
    Subject,
};

use crate::world::{World, bug, dropping_letters, limits, lines, night, open, play, text};

/// A subject that is a function of the input's text and the mode.
struct Function<F>(F);

impl<F: FnMut(&str, Mode) -> Result<Option<Failure>>> Subject for Function<F> {
    fn run(&mut self, input: &Input, mode: Mode) -> Result<Outcome> {
        self.0(&text(input), mode).map(Outcome::of)
    }

    fn shrinker(&self) -> Shrinker {
        dropping_letters()
    }
}

fn searched(limits: Limits, subject: &mut dyn Subject, inputs: &[&str]) -> Search {
    let (search, mut inputs) = (Search::new(limits), inputs.iter().map(|it| Input::new("", *it)));
    search.run(subject, || inputs.next()).unwrap();
    search
}

fn found(subject: &mut dyn Subject, inputs: &[&str]) -> Vec<String> {
    lines(&searched(limits(), subject, inputs).finds())
}

#[test]
fn an_input_that_meets_a_known_bug_is_searched_for_another() {
    let mut world = World(vec![bug("a", "raised@x"), bug("b", "raised@x"), bug("c", "loosened")]);
    assert_eq!(
        found(&mut world, &["abcd"]),
        ["new raised@x a", "new raised@x b", "new loosened c"]
    );
}

#[test]
fn the_gist_of_a_message_is_the_same_whatever_it_quotes() {
    let gist = |detail, input: &str| Failure::new("raised", detail).gist(input.as_bytes());
    let first = gist("No schema at '#/defs/Item', line 7", r##"{"ref": "#/defs/Item"}"##);
    assert_eq!(first, gist("No schema at 'urn:x', line 9", r#"{"$schema": "urn:x"}"#));
    assert_ne!(gist("'bool' has no get", "true"), gist("'list' has no get", "[]"));
}

#[test]
fn only_what_the_base_passes_counts() {
    let mut base = World(vec![bug("a", "loosened by a"), bug("c", "raised")]);
    let mut head = World(vec![bug("a", "loosened by a"), bug("b", "loosened"), bug("c", "lost")]);
    let brought = ["a", "ab", "bc", "b"].map(|text| {
        let run = |world: &mut World| world.run(&Input::new("", text), Mode::Search).unwrap();
        run(&mut head).since(&run(&mut base)).failures.len()
    });
    assert_eq!(brought, [0, 0, 0, 1]);
}

#[test]
fn what_hangs_only_under_the_short_deadline_is_taken_back() {
    let mut slow = Function(|text: &str, mode| {
        let least = if mode == Mode::ShrinkHang { 1 } else { 4 };
        Ok((text.len() >= least).then(|| Failure::new("hung", "").costing(Cost::Deadline)))
    });
    assert_eq!(found(&mut slow, &[&"a".repeat(32)]), ["new hung aaaa"]);
}

#[test]
fn a_hang_that_does_not_come_again_is_set_aside() {
    let mut hang = Some(Failure::new("hung", "").costing(Cost::Deadline));
    let search = searched(limits(), &mut Function(|_: &str, _| Ok(hang.take())), &["a"]);
    assert_eq!((search.finds().len(), search.tally().set_aside["hung"]), (0, 1));
}

#[test]
fn a_bug_of_chance_or_of_state_is_one_find_that_says_so() {
    let inputs = ["abc", "bcd", "cde", "def"].repeat(100);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut by_chance = |one_in| {
        let mut subject = Function(|text: &str, _| {
            Ok((rng.u8(..one_in) == 0)
                .then(|| Failure::new(format!("loosened by {}", text.len()), "")))
        });
        searched(limits(), &mut subject, &inputs).finds()
    };
    let mut by_state = Function(|text: &str, mode| {
        Ok((mode != Mode::Alone && text.contains('d')).then(|| Failure::new("loosened by d", "")))
    });
    for finds in [by_chance(50), by_chance(3), searched(limits(), &mut by_state, &inputs).finds()] {
        assert!(finds.len() == 1 && finds[0].unrepeatable.is_some(), "{:?}", lines(&finds));
    }
}

#[test]
fn a_failure_that_a_cache_hides_the_second_time_is_repeatable() {
    let mut seen = std::collections::HashSet::new();
    let mut cached = Function(|text: &str, mode| {
        let is_first = seen.insert((text.to_owned(), mode == Mode::Alone));
        Ok((is_first && text.contains('d')).then(|| Failure::new("raised", "")))
    });
    let finds = searched(limits(), &mut cached, &["abc", "bcd"]).finds();
    assert_eq!((lines(&finds), finds[0].unrepeatable), (vec!["new raised d".into()], None));
}

#[test]
fn an_unrepeatable_find_is_fixed_only_by_a_long_quiet_spell() {
    let dir = TempDir::new().unwrap();
    let once = || {
        let mut failure = Some(Failure::new("crashed", ""));
        Function(move |_: &str, _| Ok(failure.take()))
    };
    assert_eq!(night(&dir, &mut once(), &["a"; 5]), ["new crashed/unrepeatable a"]);
    assert_eq!(night(&dir, &mut World(vec![]), &["b"; 40]), ["known crashed/unrepeatable a"]);
    assert_eq!(night(&dir, &mut World(vec![]), &["b"; 10]), ["fixed crashed/unrepeatable a"]);
    assert_eq!(night(&dir, &mut once(), &["c"]), ["regressed crashed/unrepeatable a"]);
}

#[test]
fn an_unrepeatable_find_may_move_but_stands_for_no_other() {
    let dir = TempDir::new().unwrap();
    let once = |cause, message| {
        let mut failure = Some(Failure::new(cause, message));
        night(&dir, &mut Function(|_: &str, _| Ok(failure.take())), &["a"]).remove(0)
    };
    assert_eq!(once("raised/Key@f", "no key"), "new raised/Key@f a");
    assert_eq!(once("raised/Key@g", "no key"), "known raised/Key@f a");
    assert_eq!(once("raised/Zero@g", "no key"), "new raised/Zero@g a");
    assert_eq!(once("raised/Key@h", "cache is cold"), "new raised/Key@h a");
}

#[test]
fn a_run_that_does_not_look_for_a_find_does_not_fix_it() {
    let (dir, sound) = (TempDir::new().unwrap(), &mut World(vec![]));
    let mut once = Some(Failure::new("crashed", ""));
    let mut both = Function(|text: &str, _| {
        Ok(once.take().or((text == "g").then(|| Failure::new("grew", ""))))
    });
    night(&dir, &mut both, &["a", "g"]);
    for is_looked_at in [true, false] {
        let memory = open(&dir);
        memory.search.replay(sound, |find, _| is_looked_at && find.unrepeatable.is_none()).unwrap();
        memory.search.doubt_fixes(|_| is_looked_at);
        memory.search.conclude(|_| 1_000).unwrap();
        memory.end_night(1, true).unwrap();
        assert_eq!(lines(&memory.search.finds()), ["known crashed/unrepeatable a", "known grew g"]);
    }
}

#[test]
fn with_no_time_to_shrink_a_bug_is_still_reported_and_the_rest_is_counted() {
    let mut world = World(vec![bug("a", "loosened by a"), bug("b", "loosened by b")]);
    let search =
        searched(Limits { shrinking: Duration::ZERO, ..limits() }, &mut world, &["ax", "bxy"]);
    assert_eq!(lines(&search.finds()), ["new loosened by a ax"]);
    assert_eq!(search.finds()[0].lead().role, Role::Unshrunk);
    assert_eq!(Vec::from_iter(search.unexplained().iter().map(|it| text(&it.input))), ["bxy"]);

    world.0.push(bug("c", "loosened by a"));
    let failure = Failure::new("loosened by a", "");
    search.settle(&mut world, Example { input: Input::new("", "cx"), failure }).unwrap();
    assert_eq!(lines(&search.finds()), ["new loosened by a a", "new loosened by a c"]);
}

#[test]
fn an_input_whose_shrinking_was_interrupted_waits_for_the_next_night() {
    let dir = TempDir::new().unwrap();
    let mut interrupted = Function(|text: &str, _| {
        anyhow::ensure!(text.len() > 2, Interrupted);
        Ok(Some(Failure::new("loosened", "")))
    });
    let memory = open(&dir);
    assert!(play(&memory, &mut interrupted, &["abcd"]).unwrap_err().is::<Interrupted>());
    memory.end_night(1, false).unwrap();
    drop(memory);
    assert_eq!(night(&dir, &mut World(vec![bug("c", "loosened")]), &[]), ["new loosened c"]);
    assert_eq!(dir.path().join("folder/inbox/t").read_dir().unwrap().count(), 0);
}
