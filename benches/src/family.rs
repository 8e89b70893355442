//! A family makes a job of any size.

use std::cell::RefCell;
use std::hint::black_box;
use std::iter::Sum;
use std::rc::Rc;

use toolsieve_core::{Intake, ToolList};

use crate::SIZES;
use crate::recipe::Recipe;

pub(crate) type Lists = Vec<Vec<u8>>;

/// Inputs of one shape, at any size.
pub struct Family {
    pub(crate) name: String,
    /// The sizes at which the family is measured.
    pub sizes: &'static [usize],
    pub(crate) recipe: Option<Recipe>,
    pub(crate) lists: Rc<dyn Fn(usize) -> Lists>,
    /// The work at a size, unless it is the intake of the lists.
    pub(crate) job: Option<Box<dyn Fn(usize) -> Job>>,
    /// Spares the peer that compiles a validator, which could take minutes or gigabytes.
    pub(crate) chokes_validators: bool,
    /// Work on the family's own lists that takes the place of rmcp on a typical list.
    pub(crate) yardstick: fn(&Lists) -> Option<Job>,
}

impl Family {
    /// Intake, on the lists that `make` gives for a size in bytes.
    pub fn lists(name: impl Into<String>, make: impl Fn(usize) -> Lists + 'static) -> Family {
        Family {
            name: name.into(),
            sizes: &SIZES,
            recipe: None,
            lists: Rc::new(make),
            job: None,
            chokes_validators: false,
            yardstick: |_| None,
        }
    }

    /// Intake, on the lists that a recipe stands for.
    pub fn recipe(name: impl Into<String>, recipe: impl Into<Recipe>) -> Family {
        let recipe = recipe.into();
        let copy = Some(recipe.clone());
        Family { recipe: copy, ..Family::lists(name, move |size| vec![recipe.list(size)]) }
    }

    /// Any other work. `prepare` gets a size in bytes, and is not measured.
    pub fn job(name: impl Into<String>, prepare: impl Fn(usize) -> Job + 'static) -> Family {
        Family { job: Some(Box::new(prepare)), ..Family::lists(name, |_| Vec::new()) }
    }

    /// Measures other work on the same lists. It builds trees, so it goes without the largest size.
    pub(crate) fn then(self, prepare: impl Fn(&Lists) -> Job + 'static) -> Family {
        let lists = Rc::clone(&self.lists);
        Family { job: Some(Box::new(move |size| prepare(&lists(size)))), ..self.at(&SIZES[..3]) }
    }

    pub(crate) fn at(self, sizes: &'static [usize]) -> Family {
        Family { sizes, ..self }
    }

    pub(crate) fn choking_validators(self) -> Family {
        Family { chokes_validators: true, ..self }
    }

    /// The group and the name, such as `huge/tools`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The recipe, if the family was made from one.
    pub fn as_recipe(&self) -> Option<&Recipe> {
        self.recipe.as_ref()
    }

    /// The lists of about `size` bytes in all. `None` if the family's work is not plain intake.
    pub fn input(&self, size: usize) -> Option<Lists> {
        self.job.is_none().then(|| (self.lists)(size))
    }

    /// The work to measure, on an input of about `size` bytes.
    pub fn prepare(&self, size: usize) -> Job {
        let intake = || Job::intake((self.lists)(size), Intake::new(), judge);
        self.job.as_ref().map_or_else(intake, |prepare| prepare(size))
    }
}

/// Work on a prepared input, which can be run again and again.
pub struct Job {
    /// The size of the input.
    pub bytes: usize,
    run: Box<dyn Fn()>,
    renew: Option<Box<dyn Fn()>>,
}

impl Job {
    /// `run`, on an input of `bytes` bytes. Dropping its result is part of the work.
    pub fn new<T>(bytes: usize, run: impl Fn() -> T + 'static) -> Job {
        Job { bytes, run: Box::new(move || drop(black_box(run()))), renew: None }
    }

    /// `run`, on each of `lists`.
    pub(crate) fn on_lists<T>(lists: Lists, run: impl Fn(&[u8]) -> T + 'static) -> Job {
        let bytes = lists.iter().map(Vec::len).sum();
        Job::new(bytes, move || lists.iter().for_each(|list| drop(black_box(run(list)))))
    }

    pub(crate) fn intake(lists: Lists, intake: Intake, run: fn(&Intake, &[u8]) -> ToolList) -> Job {
        Job::on_lists(lists, move |list| run(&intake, list))
    }

    /// `run`, on a state that it uses up. Making and dropping that state is not part of the work.
    pub(crate) fn using_up<S: 'static, T: 'static>(
        bytes: usize,
        make: impl Fn() -> S + 'static,
        run: fn(&mut S) -> T,
    ) -> Job {
        let state = Rc::new(RefCell::new(make()));
        let again = Rc::clone(&state);
        let job = Job::new(bytes, move || run(&mut state.borrow_mut()));
        Job { renew: Some(Box::new(move || drop(again.replace(make())))), ..job }
    }

    /// Does the work so many times, and adds up what `meter` makes of it.
    pub fn measure<M: Sum>(&self, runs: u64, mut meter: impl FnMut(&dyn Fn()) -> M) -> M {
        let Some(renew) = &self.renew else {
            return meter(&|| (0..runs).for_each(|_| (self.run)()));
        };
        (0..runs).inspect(|_| renew()).map(|_| meter(&self.run)).sum()
    }

    /// Does the work once, so that whatever is set up on first use is there.
    pub fn warm_up(&self) {
        (self.run)();
    }
}

/// What a host asks of intake: every verdict and every cleaned definition.
pub fn judge(intake: &Intake, list: &[u8]) -> ToolList {
    let list = intake.read(black_box(list));
    for tool in list.tools() {
        black_box((tool.verdict(), tool.definition().map(|definition| definition.as_json())));
    }
    list
}
