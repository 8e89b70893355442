//! A subject that is made of switchable bugs. Its inputs are letters.

use anyhow::Result;
use tempfile::TempDir;
use toolsieve_engine::{
    Budget, Example, Failure, Find, Folder, Identity, Input, Limits, Memory, Mode, Outcome,
    Shrinker, Subject,
};

#[derive(Clone, Debug)]
pub(crate) struct Bug {
    /// It strikes if the input has all of these letters.
    pub(crate) trigger: String,
    pub(crate) cause: String,
    /// It stops the run, as an exception does.
    pub(crate) is_fatal: bool,
}

pub(crate) fn bug(trigger: &str, cause: &str) -> Bug {
    Bug { trigger: trigger.into(), cause: cause.into(), is_fatal: cause.starts_with("raised") }
}

impl Bug {
    pub(crate) fn strikes(&self, input: &[u8]) -> bool {
        self.trigger.bytes().all(|letter| input.contains(&letter))
    }
}

/// The bugs that are switched on, in the order in which the code comes to them.
pub(crate) struct World(pub(crate) Vec<Bug>);

impl Subject for World {
    fn run(&mut self, input: &Input, _: Mode) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for bug in self.0.iter().filter(|bug| bug.strikes(&input.bytes)) {
            let failure = Failure::new(&bug.cause, format!("it met {}", text(input)));
            if !outcome.failures.iter().any(|other| other.is_like(&failure)) {
                outcome.failures.push(failure);
            }
            if bug.is_fatal {
                return Ok(Outcome { failures: outcome.failures, ..Outcome::stopped(None) });
            }
        }
        Ok(outcome)
    }

    fn shrinker(&self) -> Shrinker {
        dropping_letters()
    }

    fn identify(&self, Example { input, failure }: &Example) -> Identity {
        let (needs, mark) = (self.features(input), format!("{} {}", failure.cause, text(input)));
        Identity { needs, marks: vec![mark], ..Identity::default() }
    }

    fn features(&self, input: &Input) -> Vec<String> {
        text(input).chars().map(String::from).collect()
    }

    fn without(&self, input: &Input, needs: &[String]) -> Option<Vec<u8>> {
        Some(text(input).replace(needs.first()?, "").into())
    }
}

pub(crate) fn dropping_letters() -> Shrinker {
    Box::new(|probe| {
        for index in (0..probe.smallest().input.bytes.len()).rev() {
            let mut less = probe.smallest().input.bytes.clone();
            less.remove(index);
            probe.attempt(&less);
        }
    })
}

pub(crate) fn text(input: &Input) -> String {
    String::from_utf8_lossy(&input.bytes).into_owned()
}

pub(crate) fn limits() -> Limits {
    Limits::untimed(Budget::runs(999))
}

pub(crate) fn open(dir: &TempDir) -> Memory {
    let accepted = dir.path().join("accepted.json");
    Memory::open(&Folder::claim(dir.path().join("folder")).unwrap(), Some(&accepted), limits())
        .unwrap()
}

/// One whole run, with each find as `STATUS CAUSE INPUT`.
pub(crate) fn night(dir: &TempDir, subject: &mut dyn Subject, inputs: &[&str]) -> Vec<String> {
    let memory = open(dir);
    play(&memory, subject, inputs).unwrap();
    memory.search.conclude(|_| inputs.len() as u64).unwrap();
    memory.end_night(1, true).unwrap();
    lines(&memory.search.finds())
}

pub(crate) fn play(memory: &Memory, subject: &mut dyn Subject, inputs: &[&str]) -> Result<()> {
    let mut inputs = inputs.iter().map(|input| Input::new("t", *input));
    memory.search.replay(subject, |_, _| true)?;
    memory.empty_inbox(subject, "t")?;
    memory.search.run(subject, || inputs.next())
}

pub(crate) fn lines(finds: &[Find]) -> Vec<String> {
    let line = |find: &Find| {
        format!("{} {} {}", find.status, find.failure().cause, text(&find.lead().example.input))
    };
    finds.iter().map(line).collect()
}
