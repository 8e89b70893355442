//! A family makes a job of any size.

use std::hint::black_box;

use toolsieve_core::Intake;

use crate::recipe::Recipe;
use crate::{SIZES, work};

/// Inputs of one shape, at any size.
pub struct Family {
    name: String,
    source: Source,
    pub(crate) sizes: &'static [usize],
    chokes_validators: bool,
}

enum Source {
    Recipe(Recipe),
    Lists(Box<dyn Fn(usize) -> Vec<Vec<u8>>>),
    Job(Box<dyn Fn(usize) -> Job>),
}

impl Family {
    fn new(name: impl Into<String>, source: Source) -> Family {
        Family { name: name.into(), source, sizes: &SIZES, chokes_validators: false }
    }

    /// Intake, on the lists that a [`Recipe`] stands for.
    pub fn recipe(name: impl Into<String>, recipe: impl AsRef<[u8]>) -> Family {
        Family::of(name, Recipe::parse(recipe.as_ref()))
    }

    pub(crate) fn of(name: impl Into<String>, recipe: Recipe) -> Family {
        Family::new(name, Source::Recipe(recipe))
    }

    /// Intake, on the lists that `make` gives for a size in bytes.
    pub fn lists(name: &str, make: impl Fn(usize) -> Vec<Vec<u8>> + 'static) -> Family {
        Family::new(name, Source::Lists(Box::new(make)))
    }

    /// Any other work. `prepare` gets a size in bytes, and is not measured.
    pub fn job(name: impl Into<String>, prepare: impl Fn(usize) -> Job + 'static) -> Family {
        Family::new(name, Source::Job(Box::new(prepare)))
    }

    /// Measures the family at these sizes, in place of [`SIZES`].
    #[must_use]
    pub fn at(self, sizes: &'static [usize]) -> Family {
        Family { sizes, ..self }
    }

    /// Spares the peer that compiles a validator, which could take minutes or gigabytes.
    #[must_use]
    pub fn choking_validators(self) -> Family {
        Family { chokes_validators: true, ..self }
    }

    /// The group and the name, such as `huge/tools`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The sizes at which the family is measured.
    pub fn sizes(&self) -> &'static [usize] {
        self.sizes
    }

    /// Whether [`choking_validators`](Self::choking_validators) was called.
    pub fn chokes_validators(&self) -> bool {
        self.chokes_validators
    }

    /// The recipe, if the family was made from one.
    pub fn as_recipe(&self) -> Option<&Recipe> {
        if let Source::Recipe(recipe) = &self.source { Some(recipe) } else { None }
    }

    /// The lists of about `size` bytes in all. `None` if the family's work is not plain intake.
    pub fn input(&self, size: usize) -> Option<Vec<Vec<u8>>> {
        match &self.source {
            Source::Recipe(recipe) => Some(vec![recipe.list(size)]),
            Source::Lists(make) => Some(make(size)),
            Source::Job(_) => None,
        }
    }

    /// The work to measure, on an input of about `size` bytes.
    pub fn prepare(&self, size: usize) -> Job {
        if let Source::Job(prepare) = &self.source {
            return prepare(size);
        }
        let intake = Intake::new();
        Job::on_lists(self.input(size).unwrap_or_default(), move |list| work::judge(&intake, list))
    }
}

/// Work on a prepared input, which can be run again and again.
pub struct Job {
    bytes: usize,
    run: Box<dyn Fn()>,
    base: Option<Box<Job>>,
}

impl Job {
    /// `run`, on an input of `bytes` bytes. Dropping its result is part of the work.
    pub fn new<T>(bytes: usize, run: impl Fn() -> T + 'static) -> Job {
        Job { bytes, run: Box::new(move || drop(black_box(run()))), base: None }
    }

    /// `run`, on each of `lists`.
    pub fn on_lists<T>(lists: Vec<Vec<u8>>, run: impl Fn(&[u8]) -> T + 'static) -> Job {
        let bytes = lists.iter().map(Vec::len).sum();
        Job::new(bytes, move || lists.iter().for_each(|list| drop(black_box(run(list)))))
    }

    /// Counts only the time that this job takes beyond `base`.
    #[must_use]
    pub fn on_top_of(self, base: Job) -> Job {
        Job { base: Some(Box::new(base)), ..self }
    }

    /// The size of the input.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The job whose time is taken off this one's.
    pub fn base(&self) -> Option<&Job> {
        self.base.as_deref()
    }

    /// Does the work once.
    pub fn run(&self) {
        (self.run)();
    }
}
