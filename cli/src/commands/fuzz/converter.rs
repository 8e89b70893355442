//! A running converter, as the engine's subject: a schema goes in, and every way in which it fails
//! comes out.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_engine::{
    Adapter, Cost, Example, Failure, Form, Identity, Input, Mode, Outcome, Reply, Shrinker,
    Subject, excerpt,
};
use toolsieve_oracles::converter::{Judge, Kind, Shape, identify, is_valid_schema, without};

use super::answer::Answer;
use super::case::{Case, schema_of};
use super::roles::Role;
use super::{Setup, growth};

const MEMORY_BYTES: u64 = 1_000_000_000;
/// An output of this size is out of proportion to any input that is sent.
pub(super) const OUTPUT_BYTES: usize = 20_000_000;
/// The deadline while a hang is shrunk. The result is confirmed with the full one.
const BRIEFLY: Duration = Duration::from_millis(400);
/// A converter that starts within this time gets a new process for each find that is confirmed.
const QUICK_START: Duration = Duration::from_millis(200);
/// A larger source file is not read.
const SOURCE_BYTES: usize = 1 << 20;
/// The label of the runs whose meaning was judged.
pub(super) const COMPARED: &str = "compared";

pub(super) struct Converter<'a> {
    pub(super) setup: &'a Setup,
    pub(super) adapter: Adapter,
    /// A second process, which sees only shrunk cases, as their reproducers would.
    apart: Adapter,
    starts_quickly: bool,
    /// Whether any of its answers could be judged.
    was_judged: bool,
    /// For how many schemas it has been learnt which keywords were tried.
    sampled: u64,
    /// What it has said of itself when it started.
    pub(super) greeting: Answer,
    /// The text of its source files, as far as those are known.
    pub(super) sources: Vec<String>,
    /// How a validator fails on the plainest schema, once that is known.
    pub(super) habits: Option<Vec<Failure>>,
    /// The code before a change. Only what passes there can fail here.
    pub(super) base: Option<Box<Converter<'a>>>,
}

/// An answer that is still to be judged, or else all that came of the request.
pub(super) type Answered = Result<Answer, Outcome>;

/// How one input is put to the subject.
#[derive(Clone, Copy)]
pub(super) struct Asking {
    pub(super) deadline: Duration,
    pub(super) mode: Mode,
    pub(super) is_private: bool,
}

impl<'a> Converter<'a> {
    /// One that runs in `dir`, or else in the current folder.
    pub(super) fn new(setup: &'a Setup, dir: Option<&Path>, base: Option<Self>) -> Self {
        let greeting = setup.request(&json!({"type": "object", "properties": {}}), &Value::Null);
        let interpreter = setup.args.interpreter.as_deref();
        let adapter =
            || setup.program.adapter(interpreter, dir).memory(MEMORY_BYTES).greeting(&*greeting);
        let (adapter, apart, base) = (adapter(), adapter(), base.map(Box::new));
        let (starts_quickly, was_judged, sampled, greeting, sources, habits) = Default::default();
        Converter {
            setup,
            adapter,
            apart,
            starts_quickly,
            was_judged,
            sampled,
            greeting,
            sources,
            habits,
            base,
        }
    }

    pub(super) fn start(&mut self) -> Result<()> {
        let started = Instant::now();
        self.base.iter_mut().try_for_each(|base| base.adapter.launch()).context("in --base")?;
        self.greeting = Answer::read(&self.adapter.start()?)?;
        self.starts_quickly = started.elapsed() < QUICK_START;
        // Our own adapters give an error only if they cannot load the function.
        if let Some(error) =
            self.greeting.error.as_ref().filter(|_| self.setup.program.is_function())
        {
            bail!("{error}");
        }
        // A slow start is to take nothing from the time for shrinking.
        if !self.starts_quickly && self.setup.args.replay.is_none() {
            self.apart.start()?;
        }
        if self.setup.args.role == Role::Validator {
            let ((schema, values), deadline) = (Judge::habits(), self.setup.timeout());
            let asking = Asking { deadline, mode: Mode::Search, is_private: false };
            self.habits =
                Some(self.examine(&Case::new(schema, values), None, None, asking)?.failures);
        }
        self.greeting.sources.extend(self.setup.args.adapter.iter().map(PathBuf::from));
        let files = self.greeting.sources.iter().filter(|path| path.is_file());
        self.sources = files.flat_map(|it| crate::files::read_text(it, SOURCE_BYTES)).collect();
        self.base.iter_mut().try_for_each(|base| base.start()).context("in --base")
    }

    /// The one place where a schema becomes a request, and a line an answer.
    pub(super) fn ask(
        &mut self,
        schema: &Value,
        values: &Value,
        asking: Asking,
    ) -> Result<Answered> {
        let request = self.setup.request(schema, values);
        let adapter = if asking.mode == Mode::Alone { &mut self.apart } else { &mut self.adapter };
        let (symptom, detail, cost) =
            match adapter.ask_within(request.as_bytes(), asking.deadline, &|| true)? {
                Reply::Line(line) if line.len() < OUTPUT_BYTES.max(16 * request.len()) => {
                    let (answer, role) = (self.read(&line, schema, asking)?, self.setup.args.role);
                    let is_whole = answer.as_ref().ok().is_none_or(|it| it.serves(role));
                    ensure!(is_whole, "the adapter's answer is not a {role}'s: {}", excerpt(&line));
                    return Ok(answer);
                }
                Reply::Line(line) => ("grew", gave(line.len()), Cost::Process),
                Reply::OutOfMemory(how) => ("grew", how, Cost::Process),
                Reply::Crashed(how) => ("crashed", how, Cost::Process),
                Reply::Hung(how) => ("hung", how, Cost::Deadline),
            };
        Ok(Err(Outcome::stopped(named(schema, symptom, &detail).costing(cost))))
    }

    pub(super) fn read(&self, json: &[u8], schema: &Value, asking: Asking) -> Result<Answered> {
        let answer = Answer::read(json)?;
        if answer.is_refusal(&self.setup.args.refusals) {
            return Ok(Err(Outcome { refused: true, ..Outcome::default() }));
        }
        Ok(Err(Outcome::stopped(match (&answer.error, &answer.invalid) {
            (Some(error), _) => {
                let unquotable = if asking.is_private { schema.to_string() } else { String::new() };
                Failure::new(answer.cause(&unquotable), error)
            }
            (_, Some(why)) if self.setup.args.role == Role::Validator => {
                Failure::new("invalid/no-validator", why)
            }
            (_, Some(why)) => {
                named(schema, "invalid/not-json", &format!("the output is no JSON: {why}"))
            }
            _ => return Ok(Ok(answer)),
        })))
    }

    /// Runs an input, whatever the base makes of it. With `only`, no other value is asked about.
    fn try_out(&mut self, input: &Input, mode: Mode, only: Option<&Value>) -> Result<Outcome> {
        let (args, is_made_up) =
            (&self.setup.args, matches!(mode, Mode::Shrink | Mode::ShrinkHang));
        let is_fair = |case: &Case| !is_made_up || args.hostile || is_valid_schema(&case.schema);
        let Some(case) = Case::read(&input.bytes).ok().filter(is_fair) else {
            return Ok(Outcome::stopped(None));
        };
        let deadline = if mode == Mode::ShrinkHang { BRIEFLY } else { self.setup.timeout() };
        let asking = Asking { deadline, mode, is_private: input.private };
        // While a case is shrunk, it keeps to the values that it has.
        let seed = BuildHasherDefault::<DefaultHasher>::default().hash_one(&input.bytes);
        let seed = (!is_made_up).then_some(seed);
        let mut outcome = match args.hostile.then(|| self.ask(&case.schema, &Value::Null, asking)) {
            None => self.examine(&case, seed, only, asking)?,
            Some(answered) => answered?.err().unwrap_or_default(),
        };
        // To throw is a sound answer to a hostile schema.
        if args.hostile && outcome.failures.iter().all(|failure| failure.cost == Cost::Run) {
            outcome.unjudged.clear();
        }
        // To learn which keywords have values on both sides costs about as much as the run.
        let odds = if self.sampled < 200 { 4 } else { 64 };
        if seed.is_some_and(|it| it.is_multiple_of(odds)) && outcome.labels == [COMPARED] {
            self.sampled += 1;
            let label = |(keyword, is_tried)| {
                format!("{}tried {keyword}", if is_tried { "" } else { "un" })
            };
            let schema = toolsieve_judge::Schema::of(&case.schema);
            outcome.labels.extend(schema.iter().flat_map(|it| it.keywords()).map(label));
        }
        outcome.labels.extend(outcome.failures.iter().map(|it| format!("failed {}", it.kind())));
        outcome.failures.retain(|failure| self.setup.counts(failure));
        Ok(outcome)
    }
}

pub(super) fn gave(bytes: usize) -> String {
    format!("it gave {} MB of output", bytes / 1_000_000)
}

/// A failure that only its schema tells from others.
fn named(schema: &Value, symptom: &str, detail: &str) -> Failure {
    let needs = Shape::of(schema).name();
    let cause = format!("{symptom}/{}", if needs.is_empty() { "any" } else { &needs });
    Failure::new(cause, detail).with_symptom(symptom)
}

impl Subject for Converter<'_> {
    fn run(&mut self, input: &Input, mode: Mode) -> Result<Outcome> {
        let outcome = self.try_out(input, mode, None)?;
        self.was_judged |= outcome.unjudged.is_empty();
        // Beside a base that fails on everything, no input is a test.
        match self.base.as_mut().filter(|it| !it.was_judged || !outcome.failures.is_empty()) {
            Some(base) => Ok(outcome.since(&base.run(input, mode)?)),
            None => Ok(outcome),
        }
    }

    fn replay(&mut self, Example { input, failure }: &Example) -> Result<Outcome> {
        let (args, Failure { evidence, .. }) = (&self.setup.args, failure);
        let is_held_to =
            |it: Provider| evidence["for"].as_str().is_none_or(|was| was == it.as_str());
        let mut outcome = match Kind::of(failure.kind()) {
            Some(Kind::Grew) => growth::replay(self, &schema_of(input), failure)?,
            Some(Kind::RefusedByProvider) if !args.provider.is_some_and(is_held_to) => {
                Outcome::stopped(None)
            }
            // That the subject throws on another value says nothing about the one that was saved.
            _ => self.try_out(
                input,
                Mode::Search,
                evidence.get("value").filter(|it| it.is_object()),
            )?,
        };
        // A value that is still misjudged, though by another keyword, has not passed.
        let hides_it = |it: &Failure| {
            let value = &it.evidence["value"];
            let is_akin = it.kind() == failure.kind() && !it.is_like(failure);
            is_akin && !value.is_null() && *value == evidence["value"]
        };
        let refuses_all = outcome.refused && self.greeting.is_refusal(&args.refusals);
        if refuses_all || outcome.failures.iter().any(hides_it) {
            outcome.unjudged.push(failure.symptom.clone());
        }
        Ok(outcome)
    }

    fn restart(&mut self) {
        self.base.iter_mut().for_each(|base| base.restart());
        if self.starts_quickly {
            self.apart.restart();
        }
    }

    fn prepare(&mut self, Example { input, failure }: Example) -> Result<Example> {
        let case = Case::with_witness(schema_of(&input), &failure.evidence["value"]);
        Ok(Example { input: Input { form: Form::Json, ..input.with(case.to_bytes()) }, failure })
    }

    fn shrinker(&self) -> Shrinker {
        Box::new(super::shrink::shrink)
    }

    fn identify(&self, shrunk: &Example) -> Identity {
        identify(&schema_of(&shrunk.input), &shrunk.failure, &self.sources)
    }

    fn features(&self, input: &Input) -> Vec<String> {
        Shape::of(&schema_of(input)).features().map(str::to_owned).collect()
    }

    /// Another bug may need any one of `needs` too, so it is not always the same that goes.
    fn without(&self, input: &Input, needs: &[String]) -> Option<Vec<u8>> {
        let Case { schema, values, .. } = Case::read(&input.bytes).ok()?;
        let first = input.bytes.len().checked_rem(needs.len())?;
        let schema = needs[first..].iter().chain(needs).find_map(|need| without(&schema, need))?;
        Some(Case::new(schema, values).to_bytes())
    }

    /// What happens by chance cannot be laid to a change.
    fn may_be_noise(&self, failure: &Failure) -> bool {
        self.base.is_some() || failure.cost == Cost::Deadline
    }
}
