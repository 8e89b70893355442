//! The shrink driver, and the subject that the other tests share.

use anyhow::Result;
use toolsieve_engine::{Budget, Example, Failure, Interrupted, Subject, group, shrink};

/// A subject that is a function of the input's text.
pub(crate) struct Text<F>(pub(crate) F);

impl<F: FnMut(&str) -> Result<Vec<Failure>>> Subject for Text<F> {
    fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        self.0(str::from_utf8(input)?)
    }
}

/// Fails once for each of these words that the input holds.
pub(crate) fn fearing(words: &'static [&'static str]) -> impl Subject {
    Text(move |text: &str| {
        let met = words.iter().filter(|word| text.contains(*word));
        Ok(met.map(|word| Failure::new(word, text)).collect())
    })
}

pub(crate) fn example(subject: &mut impl Subject, input: &str) -> Example {
    Example { input: input.into(), failure: subject.run(input.as_bytes()).unwrap().remove(0) }
}

fn shrunk(mut subject: impl Subject, input: &str, runs: usize) -> String {
    let example = example(&mut subject, input);
    String::from_utf8(shrink(&mut subject, example, Budget::runs(runs)).unwrap().input).unwrap()
}

#[test]
fn shrinking_keeps_to_one_failure_and_to_its_budget() {
    assert_eq!(shrunk(fearing(&["false", "null"]), "[null,1,false,2]", 99), "[false]");
    assert_eq!(shrunk(fearing(&["false", "null"]), "[null,1,false,2]", 0), "[null,1,false,2]");
}

#[test]
fn a_subject_can_refuse_candidates_and_offer_its_own() {
    struct Choosy;
    impl Subject for Choosy {
        fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
            fearing(&["null"]).run(input)
        }
        fn admits(&mut self, _: &Example, candidate: &[u8]) -> bool {
            candidate.contains(&b'7') || candidate.contains(&b'0')
        }
        fn simpler(&mut self, input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>>> {
            Box::new(std::iter::once(String::from_utf8_lossy(input).replace('7', "0,1").into()))
        }
    }
    assert_eq!(shrunk(Choosy, "[3,7,null,4]", 99), "[0,null]");
}

#[test]
fn what_hangs_only_under_the_short_deadline_is_taken_back() {
    struct Slow;
    fn hangs_from(items: usize, input: &[u8]) -> Result<Vec<Failure>> {
        let hangs = input.iter().filter(|&&byte| byte == b'1').count() >= items;
        Ok(Vec::from_iter(hangs.then(|| Failure::new("hung", "").hang())))
    }
    impl Subject for Slow {
        fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
            hangs_from(4, input)
        }
        fn run_briefly(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
            hangs_from(1, input)
        }
    }
    assert_eq!(shrunk(Slow, &format!("[{}1]", "1,".repeat(31)), 999), "[1,1,1,1]");
}

#[test]
fn an_interrupt_keeps_the_smallest_input_so_far() {
    let subject = Text(|text: &str| match text.len() {
        ..8 => Err(Interrupted.into()),
        _ => Ok(vec![Failure::new("any", "")]),
    });
    assert_eq!(shrunk(subject, "[1,2,3,4,5,6,7,8]", 99), "[5,6,7,8]");
}

#[test]
fn each_group_opens_with_its_smallest() {
    let groups =
        group(["bee", "apple", "be", "ant"], |word| word.chars().next(), |word| word.len());
    assert_eq!(groups, [["ant", "apple"], ["be", "bee"]]);
}
