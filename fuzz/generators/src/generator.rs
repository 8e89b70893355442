//! Decides what goes into a list.

use arbitrary::Unstructured;
use proptest::strategy::Strategy;

use crate::choices::Choices;
use crate::defects::Bulk;
use crate::plan::{EntryPlan, Plan, Planting};
use crate::strategy::Lists;
use crate::{Defect, Family, List};

const MAX_TOOLS: usize = 6;
const MAX_DEFECTS_IN_A_TOOL: usize = 3;
/// One list in this many may hold a large defect, and one in `HUGE_ODDS` a huge one.
const LARGE_ODDS: u64 = 4;
const HUGE_ODDS: u64 = 32;

/// Makes lists: valid tools first, then defects planted in some of them.
///
/// ```
/// use toolsieve_generators::{Defect, Generator, Verdict};
///
/// let defect = Defect::named("required-not-array").unwrap();
/// let list = Generator::new().defect(defect).tools(3).generate(7);
///
/// let broken: Vec<_> = list.entries().iter().filter(|entry| !entry.is_healthy()).collect();
/// assert_eq!(broken.len(), 1);
/// assert_eq!(broken[0].verdict(), Verdict::Degraded);
/// assert!(broken[0].planted()[0].pointer().ends_with("/required"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    families: Option<Vec<Family>>,
    demanded: Vec<&'static Defect>,
    tools: Option<usize>,
    small: bool,
}

impl Generator {
    /// Lists of one to six tools, each list with defects from its own random subset of the families.
    pub fn new() -> Self {
        Generator::default()
    }

    /// Plants no defects at random.
    pub fn valid(self) -> Self {
        self.families(&[])
    }

    /// Draws each list's families from these only.
    pub fn families(mut self, families: &[Family]) -> Self {
        self.families = Some(families.to_vec());
        self
    }

    /// Plants this defect in every list, and none at random.
    ///
    /// Several may be asked for. Only one can be of the list around the entries: the last one counts.
    pub fn defect(mut self, defect: &'static Defect) -> Self {
        if !self.demanded.contains(&defect) {
            self.demanded.push(defect);
        }
        self
    }

    /// Makes lists of this many tools. Defects that need more entries add them.
    pub fn tools(mut self, count: usize) -> Self {
        self.tools = Some(count);
        self
    }

    /// Plants no defect at random that takes more than about 20 KB.
    pub fn small(mut self) -> Self {
        self.small = true;
        self
    }

    /// The list for `seed`: the same on every platform, for one version of this crate.
    pub fn generate(&self, seed: u64) -> List {
        self.plan(&mut Choices::from_seed(seed)).build()
    }

    /// The list for a fuzzer's input. Any bytes will do; none give one small healthy tool.
    pub fn arbitrary(&self, input: &mut Unstructured<'_>) -> List {
        Choices::from_input(input, |choices| self.plan(choices)).build()
    }

    /// These lists for proptest. Shrinking drops entries and defects, lifts the defects that remain
    /// and simplifies their tools, so that expectations stay right.
    pub fn strategy(&self) -> impl Strategy<Value = List> + use<> {
        Lists(self.clone())
    }

    pub(crate) fn plan(&self, choices: &mut Choices<'_>) -> Plan {
        let hostile = !choices.is_spent();
        let mut pool = self.pool(choices);
        let count = self.tools.unwrap_or_else(|| 1 + choices.below(MAX_TOOLS));
        let mut plan = Plan { counted: self.tools.is_some(), ..Plan::default() };
        // Such a defect can hide every entry, so most lists have none.
        if count > 0 && choices.one_in(4) {
            plan.around = draw(&mut pool, Defect::is_of_the_list, choices);
        }
        for _ in 0..count {
            let mut entry = EntryPlan::default();
            while entry.plantings.len() < MAX_DEFECTS_IN_A_TOOL && choices.one_in(2) {
                let suits =
                    |defect: &Defect| !defect.is_of_the_list() && entry.has_room_for(defect);
                let Some(planting) = draw(&mut pool, suits, choices) else { break };
                entry.plantings.push(planting);
            }
            let length = choices.pick(&[0, 8, 16, 32, 64, 64, 128, 128]);
            entry.tape = choices.tape(length);
            plan.entries.push(entry);
        }
        if hostile
            && count > 0
            && plan.is_valid()
            && let Some(planting) = draw(&mut pool, |_| true, choices)
        {
            plan.place(planting, choices);
        }
        for &defect in &self.demanded {
            plan.place(Planting { demanded: true, ..planting(defect, choices) }, choices);
        }
        plan
    }

    /// The defects that one list may draw from.
    fn pool(&self, choices: &mut Choices<'_>) -> Vec<&'static Defect> {
        let bulk = match choices.luck() {
            _ if self.small => Bulk::Small,
            luck if luck % HUGE_ODDS == 0 => Bulk::Huge,
            luck if luck % LARGE_ODDS == 0 => Bulk::Large,
            _ => Bulk::Small,
        };
        let allowed = self.families.as_deref().unwrap_or(Family::ALL);
        if allowed.is_empty() || !self.demanded.is_empty() {
            return Vec::new();
        }
        // Swarm testing: with fewer kinds in a list, each is met more often and masked less.
        let always = choices.pick(allowed);
        let others = choices.below(1 << Family::ALL.len());
        let on =
            allowed.iter().filter(|&&family| family == always || others >> family as u8 & 1 == 1);
        on.flat_map(|&family| Defect::of(family)).filter(|defect| defect.bulk <= bulk).collect()
    }
}

/// Takes a defect out of the pool: planted twice, it could give two tools one name.
fn draw(
    pool: &mut Vec<&'static Defect>,
    suits: impl Fn(&Defect) -> bool,
    choices: &mut Choices<'_>,
) -> Option<Planting> {
    let defect = *choices.pick_where(pool, |defect| suits(defect))?;
    pool.retain(|&other| !std::ptr::eq(other, defect));
    Some(planting(defect, choices))
}

fn planting(defect: &'static Defect, choices: &mut Choices<'_>) -> Planting {
    let depth = choices.pick(&[0, 0, 0, 1, 1, 2, 4, 10]);
    Planting { defect, depth, tape: choices.tape(16), demanded: false }
}

impl EntryPlan {
    fn has_room_for(&self, defect: &Defect) -> bool {
        self.plantings.iter().all(|planting| planting.defect.goes_with(defect))
    }
}

impl Plan {
    fn is_valid(&self) -> bool {
        self.around.is_none() && self.entries.iter().all(|entry| entry.plantings.is_empty())
    }

    /// Finds a place for a defect, in a new entry if need be.
    fn place(&mut self, planting: Planting, choices: &mut Choices<'_>) {
        let of_the_list = planting.defect.is_of_the_list();
        let count = self.entries.len();
        let first = choices.below(count.max(1));
        let mut places = (first..count).chain(0..first);
        let place = places.find(|&n| of_the_list || self.entries[n].has_room_for(planting.defect));
        let place = place.unwrap_or_else(|| {
            self.entries.push(EntryPlan::default());
            count
        });
        if of_the_list {
            self.around = Some(planting);
        } else {
            self.entries[place].plantings.push(planting);
        }
    }
}
