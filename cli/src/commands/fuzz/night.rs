//! What one run hands the engine's loop: saved finds, growing schemas, new inputs and real tools.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use toolsieve_engine::{Example, Memory, Mode, Progress, Subject, interrupt, jobs};
use toolsieve_oracles::converter::Kind;

use super::Setup;
use super::case::{Case, TARGET, schema_of};
use super::converter::Converter;
use super::growth::{self, FAMILIES, Scaled};
use super::inputs::{self, Real};

pub(super) struct Night<'a> {
    pub(super) setup: &'a Setup,
    pub(super) memory: Memory,
    pub(super) seed: u64,
    /// The id of the find that `--replay` names.
    pub(super) only: Option<String>,
    pub(super) extra: Extra,
}

/// What a run learns beside its finds.
#[derive(Default)]
pub(super) struct Extra {
    pub(super) scaled: Vec<Scaled>,
    pub(super) scaling: Duration,
    /// Whether the time was up before every family had been scaled.
    pub(super) scaling_is_unfinished: bool,
    /// How many real tools were tried, if there are lists.
    pub(super) real_tools: Option<u64>,
    /// Those that meet the find with each id.
    pub(super) hits: BTreeMap<String, Vec<String>>,
}

impl Night<'_> {
    pub(super) fn spend(&mut self, jobs: &mut [Converter<'_>], real: &[Real]) -> Result<()> {
        let Night { setup: setup @ Setup { args, corpus, .. }, memory, only, .. } = &*self;
        jobs::each(&mut jobs[..1], |job| {
            // The finds of a kind that does not count stay as they are.
            memory.search.replay(job, |find, saved| {
                only.iter().all(|id| *id == find.id) && setup.counts(&saved.example.failure)
            })?;
            match args.replay {
                Some(_) => memory.search.catch_up(job),
                None => memory.empty_inbox(job, TARGET),
            }
        })?;
        if args.replay.is_some() {
            return Ok(());
        }
        let kept = memory.folder().inputs(TARGET);
        toolsieve_generators::learn(&jobs[0].sources);
        corpus.open(&kept)?;
        real.iter().for_each(|(schema, _)| corpus.add(schema, true));
        for saved in memory.search.finds().iter().flat_map(|find| &find.inputs) {
            corpus.add(&schema_of(&saved.example.input), saved.example.input.private);
        }
        self.search(jobs)?;
        self.setup.corpus.save(&kept)?;
        if real.is_empty() { Ok(()) } else { self.try_real_tools(jobs, real) }
    }

    /// One job scales the families, and then joins the others in drawing.
    fn search(&mut self, jobs: &mut [Converter<'_>]) -> Result<()> {
        let (Setup { args, corpus, .. }, search) = (self.setup, &self.memory.search);
        let (progress, drawn) =
            (Progress::new("Fuzzing", self.setup.time().as_secs()), AtomicU64::new(0));
        let draw = || {
            let (number, finds) = (drawn.fetch_add(1, Ordering::Relaxed) + 1, search.open_finds());
            progress.set(search.elapsed().as_secs(), format_args!("{number} runs, {finds} finds"));
            let is_due = args.runs.is_none_or(|most| number <= most) && !interrupt::is_requested();
            is_due.then(|| inputs::drawn(self.seed, number, args.hostile, corpus))
        };
        let mut extra = Extra::default();
        let unscaled = Mutex::new(Some(&mut extra).filter(|_| self.setup.wants(Kind::Grew)));
        let searched = jobs::each(jobs, |job| {
            let extra = unscaled.lock().ok().and_then(|mut it| it.take());
            extra.map_or(Ok(()), |extra| self.scale(job, extra))?;
            search.run(job, draw)
        });
        // A faster converter passes its saved schema, and still grows on a larger one.
        search.doubt_fixes(|find| {
            let mut group = FAMILIES.iter().filter(|it| it.cause() == find.failure().cause);
            group.any(|it| !extra.scaled.iter().any(|done| done.family.about == it.about))
        });
        self.extra = extra;
        searched
    }

    fn scale(&self, job: &mut Converter<'_>, extra: &mut Extra) -> Result<()> {
        let (search, time, started) = (&self.memory.search, self.setup.time(), Instant::now());
        let end = started + (time / 4).min(time.saturating_sub(search.elapsed()));
        let (finds, mut families) = (search.finds(), Vec::from_iter(FAMILIES));
        families.sort_by_key(|it| !finds.iter().any(|find| find.failure().cause == it.cause()));
        for family in families {
            if search.finds().iter().any(|it| it.is_open() && family.is_shown_by(it.failure())) {
                continue;
            }
            let scaled = family.scale(job, end)?;
            extra.scaling = started.elapsed();
            extra.scaling_is_unfinished |= scaled.is_none();
            let Some(scaled) = scaled else { continue };
            let input = Case::new(scaled.schema.clone(), Vec::new()).input(false);
            match scaled.outcome.failures.first() {
                Some(failure) if failure.cause == family.cause() => {
                    let on_base =
                        job.base.as_mut().map(|it| growth::replay(it, &scaled.schema, failure));
                    let before = on_base.transpose()?.unwrap_or_default();
                    for failure in scaled.outcome.clone().since(&before).failures {
                        search.record(job, Example { input: input.clone(), failure })?;
                    }
                }
                Some(_) => {
                    let failures = job.run(&input, Mode::Search)?.failures;
                    search.meet(job, input, failures)?;
                }
                None => {}
            }
            extra.scaled.push(scaled);
        }
        Ok(())
    }

    /// Takes each failure of each real tool to its find, to say which tools that hits.
    fn try_real_tools(&mut self, jobs: &mut [Converter<'_>], real: &[Real]) -> Result<()> {
        let progress = Progress::new("Trying", real.iter().map(|it| it.1.len() as u64).sum());
        let search = &self.memory.search;
        let tried = jobs::map(jobs, real, |job, (schema, tools)| {
            let input = Case::new(schema.clone(), Vec::new()).input(true);
            let (outcome, mut ids) = (job.run(&input, Mode::Search)?, BTreeSet::new());
            search.count(&outcome);
            for failure in outcome.failures {
                ids.extend(search.settle(job, Example { input: input.clone(), failure })?);
            }
            progress.add(tools.len() as u64, "real tools");
            Ok((ids, tools))
        })?;
        self.extra.real_tools = Some(tried.iter().map(|it| it.1.len() as u64).sum());
        for (ids, tools) in tried {
            ids.into_iter()
                .for_each(|id| self.extra.hits.entry(id).or_default().extend(tools.clone()));
        }
        Ok(())
    }
}
