//! One run: replay what is saved, draw new inputs, scale the families, try the real tools.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use toolsieve_engine::{Example, Failure, Form, Memory, Progress, files, interrupt, jobs};
use toolsieve_oracles::converter::Shape;

use super::case::Case;
use super::converter::{Converter, Outcome, Setup};
use super::growth::{self, FAMILIES, Scaled};
use super::inputs::{self, Real};
use super::kind::Kind;
use super::triage::{Triage, plain_symptoms};

/// The share of the time that goes into failures which look like a known find. Some of them are
/// another bug in its shadow.
const SECOND_LOOKS: f64 = 0.4;
/// Several smaller schemas can be shrunk in the time of a larger one.
const SECOND_LOOK_BYTES: usize = 800;
/// The share that may be lost to known crashes and hangs, before their shapes are held back.
const LOSSES: f64 = 0.2;
/// Ordinary inputs have the start to themselves, but for no longer than this.
const BEFORE_SCALING: Duration = Duration::from_secs(5);
/// Where an interrupt leaves the cases that it caught half shrunk.
const INBOX: &str = "cases";

pub(super) struct Night<'a> {
    pub(super) setup: &'a Setup,
    pub(super) memory: &'a Memory,
    pub(super) seed: u64,
    time: Duration,
    most_inputs: u64,
    pub(super) started: Instant,
    progress: Progress,
    tally: Mutex<Tally>,
}

#[derive(Default)]
pub(super) struct Tally {
    /// How many inputs have been drawn. Those that are held back are no runs.
    drawn: u64,
    pub(super) runs: u64,
    pub(super) refused: u64,
    pub(super) compared: u64,
    /// The runs that failed in each way, whether or not that counts.
    pub(super) failed: BTreeMap<Kind, u64>,
    /// Each symptom that has led to a find, with the shape of that find.
    explained: Vec<(String, Shape)>,
    /// The shapes of the finds that cost a process.
    costly: Vec<Shape>,
    scaling_has_begun: bool,
    pub(super) scaled: Vec<Scaled>,
    /// Whether the time was up before every family had been scaled.
    pub(super) scaling_is_unfinished: bool,
    /// How many real tools were tried, if there are lists.
    pub(super) real_tools: Option<u64>,
    /// How many of them meet each cause.
    pub(super) hits: BTreeMap<String, u64>,
}

impl<'a> Night<'a> {
    pub(super) fn new(
        setup: &'a Setup,
        memory: &'a Memory,
        seed: u64,
        time: Duration,
        most_inputs: u64,
    ) -> Self {
        let progress = Progress::new("Fuzzing", time.as_secs());
        let scaling_is_unfinished = setup.kinds.contains(&Kind::Grew);
        let tally = Mutex::new(Tally { scaling_is_unfinished, ..Tally::default() });
        Night { setup, memory, seed, time, most_inputs, started: Instant::now(), progress, tally }
    }

    pub(super) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn spend(
        &self,
        converters: &mut [Converter<'_>],
        real: Option<&[Real]>,
    ) -> Result<()> {
        let everywhere = Mutex::new(BTreeSet::new());
        jobs::each(&mut converters[..1], |converter| {
            let symptoms = plain_symptoms(converter)?;
            self.replay(&mut Triage::new(converter, &symptoms))?;
            *everywhere.lock().unwrap_or_else(PoisonError::into_inner) = symptoms;
            Ok(())
        })?;
        let everywhere = everywhere.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut triages: Vec<_> =
            converters.iter_mut().map(|it| Triage::new(it, &everywhere)).collect();
        // A long replay must not leave a night without new inputs.
        let started = Instant::now();
        let fuzzed = jobs::each(&mut triages, |triage| self.fuzz(triage, started));
        self.progress.finish();
        fuzzed?;
        real.map_or(Ok(()), |real| self.try_real_tools(&mut triages, real))
    }

    /// Learns which finds are fixed and which are back. Those of a kind that does not count stay.
    fn replay(&self, triage: &mut Triage<'_, '_>) -> Result<()> {
        for &kind in &self.setup.kinds {
            self.memory.recheck(&kind.to_string(), |find, path| {
                let case = Case::open(path)?;
                if kind == Kind::Grew {
                    let grows = growth::still_grows(triage.converter, &case.schema)?;
                    return Ok(Vec::from_iter(
                        grows.then(|| Failure::new(&find.cause, &find.detail)),
                    ));
                }
                let mut failures = triage.converter.try_case(&case, self.setup.timeout)?.failures;
                // With no output there is no telling whether it is fixed. Any other failure is
                // another find's business.
                let hides = |it: &Failure| it.evidence.is_null() && !find.evidence.is_null();
                failures.retain(|failure| find.is(failure) || hides(failure));
                if let Some(failure) = failures.iter().find(|failure| find.is(failure)) {
                    self.explain(&failure.symptom, &case);
                }
                Ok(failures)
            })?;
        }
        for path in files::list(&self.memory.folder().inbox(INBOX))? {
            let case = Case::open(&path)?;
            files::remove(&path)?;
            for failure in self.try_case(triage, &case)? {
                self.triage(triage, &case, &failure, false)?;
            }
        }
        Ok(())
    }

    fn fuzz(&self, triage: &mut Triage<'_, '_>, started: Instant) -> Result<()> {
        let (mut second_looks, mut losses) = (Duration::ZERO, Duration::ZERO);
        while started.elapsed() < self.time && !interrupt::is_requested() {
            let elapsed = started.elapsed();
            let number = self.draw(elapsed);
            let is_over = number > self.most_inputs;
            let is_due = is_over || elapsed > BEFORE_SCALING.min(self.time / 5);
            if is_due && !std::mem::replace(&mut self.tally().scaling_has_begun, true) {
                self.scale(triage, started)?;
            }
            if is_over {
                break;
            }
            let case = inputs::generated(self.seed, number, self.setup.hostile);
            if losses > elapsed.mul_f64(LOSSES) && self.is_costly(&case) {
                continue;
            }
            let before = Instant::now();
            let failures = self.try_case(triage, &case)?;
            if failures.iter().any(|it| Kind::of(&it.cause).is_some_and(Kind::is_costly)) {
                // Starting the next process is part of the loss.
                triage.converter.start()?;
                losses += before.elapsed();
            }
            for failure in
                failures.iter().take_while(|_| started.elapsed() < self.time + BEFORE_SCALING)
            {
                let (before, is_explained) = (Instant::now(), self.is_explained(failure, &case));
                let is_cheap = || case.schema.to_string().len() <= SECOND_LOOK_BYTES;
                if !is_explained || (second_looks < elapsed.mul_f64(SECOND_LOOKS) && is_cheap()) {
                    self.triage(triage, &case, failure, false)?;
                    second_looks += if is_explained { before.elapsed() } else { Duration::ZERO };
                }
            }
        }
        Ok(())
    }

    fn draw(&self, elapsed: Duration) -> u64 {
        let mut tally = self.tally();
        tally.drawn += 1;
        if tally.drawn.is_multiple_of(16) {
            let finds = self.memory.known().len();
            self.progress
                .set(elapsed.as_secs(), format_args!("{} runs, {finds} finds", tally.runs));
        }
        tally.drawn
    }

    /// Counts a run, and gives its failures of the kinds that count.
    fn try_case(&self, triage: &mut Triage<'_, '_>, case: &Case) -> Result<Vec<Failure>> {
        let Outcome { mut failures, refused, compared } =
            triage.converter.try_case(case, self.setup.timeout)?;
        let mut tally = self.tally();
        tally.runs += 1;
        tally.refused += u64::from(refused);
        tally.compared += u64::from(compared);
        for kind in failures.iter().filter_map(|it| Kind::of(&it.cause)).collect::<BTreeSet<_>>() {
            *tally.failed.entry(kind).or_default() += 1;
        }
        let is_costly = |it: &Failure| Kind::of(&it.cause).is_some_and(Kind::is_costly);
        failures.retain(|failure| self.setup.counts(failure) || is_costly(failure));
        Ok(failures)
    }

    /// Takes a failure to its find, and gives the cause.
    fn triage(
        &self,
        triage: &mut Triage<'_, '_>,
        case: &Case,
        failure: &Failure,
        private: bool,
    ) -> Result<Option<String>> {
        if failure.cause == failure.symptom && self.memory.is_open(&failure.cause) {
            return Ok(Some(failure.cause.clone()));
        }
        let is_explained = self.is_explained(failure, case);
        let shrunk = triage.shrink(&case.schema, failure);
        // What a half-shrunk schema needs is not yet the cause.
        if interrupt::is_requested() && failure.cause != failure.symptom {
            if !is_explained && !private {
                let bytes = case.to_bytes();
                files::write(&self.memory.folder().inbox(INBOX).join(files::hash(&bytes)), bytes)?;
            }
            return Ok(None);
        }
        let Some(example) = shrunk? else { return Ok(None) };
        self.explain(&failure.symptom, &Case::read(&example.input)?);
        self.record(&example, private)?;
        Ok(Some(example.failure.cause))
    }

    fn record(&self, example: &Example, private: bool) -> Result<()> {
        let kind = Kind::of(&example.failure.cause).filter(|kind| self.setup.kinds.contains(kind));
        if let Some(kind) = kind
            && let Some(find) =
                self.memory.record(&kind.to_string(), example, Form::Json, private)?
        {
            self.progress.say("Found", format_args!("{}: {}", find.cause, find.detail));
        }
        Ok(())
    }

    fn explain(&self, symptom: &str, shrunk: &Case) {
        let (entry, mut tally) = ((symptom.to_owned(), Shape::of(&shrunk.schema)), self.tally());
        if !tally.explained.contains(&entry) {
            tally
                .costly
                .extend(Kind::of(symptom).filter(|it| it.is_costly()).map(|_| entry.1.clone()));
            tally.explained.push(entry);
        }
    }

    /// Whether a known find would account for this failure.
    fn is_explained(&self, failure: &Failure, case: &Case) -> bool {
        let shape = Shape::of(&case.schema);
        let explains = |(symptom, known): &(String, Shape)| {
            *symptom == failure.symptom && shape.includes(known)
        };
        self.tally().explained.iter().any(explains)
    }

    fn is_costly(&self, case: &Case) -> bool {
        let shape = Shape::of(&case.schema);
        self.tally().costly.iter().any(|known| shape.includes(known))
    }

    fn scale(&self, triage: &mut Triage<'_, '_>, started: Instant) -> Result<()> {
        let families = FAMILIES.iter().filter(|_| self.setup.kinds.contains(&Kind::Grew));
        for family in families.filter(|family| !self.memory.is_open(&family.cause())) {
            let is_time_up = || started.elapsed() > self.time;
            let Some(scaled) = family.scale(triage.converter, is_time_up)? else { return Ok(()) };
            let case = Case::new(scaled.schema.clone(), Vec::new());
            match scaled.failure.clone() {
                Some(failure) if failure.cause == family.cause() => {
                    self.record(&Example { input: case.to_bytes(), failure }, false)?;
                }
                Some(failure) if self.setup.counts(&failure) => {
                    self.triage(triage, &case, &failure, false)?;
                }
                _ => {}
            }
            self.tally().scaled.push(scaled);
        }
        self.tally().scaling_is_unfinished = false;
        Ok(())
    }

    /// Shrinks each failure of each real tool, since nothing less tells which find it is.
    fn try_real_tools(&self, triages: &mut [Triage<'_, '_>], real: &[Real]) -> Result<()> {
        let all = real.iter().map(|it| it.tools).sum();
        let progress = Progress::new("Trying", all);
        let tried = jobs::map(triages, real, |triage, Real { case, tools }| {
            let mut causes = BTreeSet::new();
            for failure in self.try_case(triage, case)? {
                causes.extend(self.triage(triage, case, &failure, true)?);
            }
            let mut tally = self.tally();
            causes.into_iter().for_each(|cause| *tally.hits.entry(cause).or_default() += tools);
            let done = tally.real_tools.unwrap_or(0) + tools;
            tally.real_tools = Some(done);
            progress.set(done, format_args!("{done} of {all} real tools"));
            Ok(())
        });
        progress.finish();
        tried.map(drop)
    }
}
