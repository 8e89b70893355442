//! Compares the arguments of two input schemas, wherever in them they are declared.
//!
//! Both schemas are walked together, nearest fields first. What recursion or a shared definition
//! reaches along many paths is compared once, under the shortest.

use std::collections::VecDeque;

use smallvec::{SmallVec, smallvec};

use crate::IdSet;
use crate::model::{Json, Keyword, Outline, ROOT, Reach, Role, SiteId, Slot, Text};

/// Unions and references can still multiply the pairs to compare. So the walk may take one step
/// for each byte of the two definitions, and what lies further in is left out.
const STEPS_PER_BYTE: usize = 1;
/// Fields that are listed for each kind of change.
pub(super) const MAX_LISTED: usize = 50;
const MAX_PATH_BYTES: usize = 512;

/// The paths of the fields that differ, nearest first.
#[derive(Default)]
pub(super) struct Differences {
    pub(super) newly_required: Vec<String>,
    pub(super) removed: Vec<String>,
    pub(super) reworded: Vec<String>,
}

/// The way from a value to one inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step<'s> {
    Property(&'s str),
    Position(usize),
    Item,
    Member,
    Name,
}

/// The subschemas of one value, each with whether it applies whatever branch is taken.
type Places = SmallVec<[(SiteId, bool); 2]>;

/// One thing that a schema says about a value inside another.
#[derive(Clone, Copy)]
struct Mention<'s> {
    step: Step<'s>,
    /// A subschema for it, or `None` if it is named in `required`.
    site: Option<SiteId>,
    /// Whether that applies whatever branch is taken.
    is_certain: bool,
}

/// What a schema says about one value, once references and unions are followed. Its buffers serve
/// one value after another.
#[derive(Default)]
struct Described<'s> {
    wording: Vec<&'s Text>,
    /// Sorted by step.
    inside: Vec<Mention<'s>>,
    pending: Vec<(SiteId, bool)>,
    /// For each target, by whether it is certain: the number of the last value that reached it.
    reached: Vec<[u32; 2]>,
    values: u32,
}

struct Walk<'s> {
    steps_left: usize,
    /// For each path but the empty one, which is 0: the path before its last step, and that step.
    paths: Vec<(usize, Step<'s>)>,
    found: Differences,
}

/// `bytes` is the size of the two definitions together.
pub(super) fn compare(old: &Outline, new: &Outline, bytes: usize) -> Differences {
    let mut walk = Walk {
        steps_left: bytes * STEPS_PER_BYTE,
        paths: Vec::new(),
        found: Differences::default(),
    };
    walk.run(old, new);
    walk.found
}

impl<'s> Walk<'s> {
    /// `None` if the steps have run out.
    fn run(&mut self, old: &'s Outline, new: &'s Outline) -> Option<()> {
        let mut pending = VecDeque::from([(0, [smallvec![(ROOT, true)], smallvec![(ROOT, true)]])]);
        let mut seen = IdSet::default();
        let (mut was, mut is) = (Described::default(), Described::default());
        while let Some((path, [before, after])) = pending.pop_front() {
            let [before, after] = [past_references(old, before), past_references(new, after)];
            let is_leaf = |outline, places: &Places| places.iter().all(|it| is_leaf(outline, it.0));
            let can_repeat = !is_leaf(old, &before) || !is_leaf(new, &after);
            if can_repeat && !seen.insert(identity(&before, &after)) {
                continue;
            }
            self.describe(old, &before, &mut was)?;
            self.describe(new, &after, &mut is)?;
            if was.wording != is.wording {
                self.note(|found| &mut found.reworded, path, None);
            }
            let (mut before, mut after) = (&was.inside[..], &is.inside[..]);
            while let Some(step) =
                before.first().into_iter().chain(after.first()).map(|it| it.step).min()
            {
                let [old, new] = [&mut before, &mut after].map(|mentions| {
                    let count = mentions.iter().take_while(|it| it.step == step).count();
                    mentions.split_off(..count).unwrap_or_default()
                });
                if is_required(new) && !is_required(old) {
                    self.note(|found| &mut found.newly_required, path, Some(step));
                }
                match (old, new, step) {
                    ([_, ..], [_, ..], _) => {
                        self.paths.push((path, step));
                        pending.push_back((self.paths.len(), [places(old), places(new)]));
                    }
                    ([_, ..], [], Step::Property(_) | Step::Position(_)) => {
                        self.note(|found| &mut found.removed, path, Some(step))
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    fn describe(
        &mut self,
        outline: &'s Outline,
        places: &Places,
        described: &mut Described<'s>,
    ) -> Option<()> {
        let Described { wording, inside, pending, reached, values } = described;
        wording.clear();
        inside.clear();
        pending.extend_from_slice(places);
        *values += 1;
        while let Some((site, certain)) = pending.pop() {
            let schema = outline.schema(site);
            let description = schema.get("description").and_then(Json::as_text);
            self.spend(1 + description.map_or(0, |text| text.len() / 64))?;
            wording.extend(description);
            for name in schema.items_of("required").iter().filter_map(Json::as_str) {
                self.spend(1 + name.len() / 64)?;
                inside.push(Mention {
                    step: Step::Property(name),
                    site: None,
                    is_certain: certain,
                });
            }
            if let Some(target) = outline.target(site) {
                reached.resize(outline.sites().len(), [0; 2]);
                if std::mem::replace(&mut reached[target][usize::from(certain)], *values) != *values
                {
                    pending.push((target, certain));
                }
            }
            for (keyword, children) in outline.children(site) {
                let step = match keyword.reach() {
                    Reach::Nowhere | Reach::Same(Role::Not) => continue,
                    Reach::Same(role) => {
                        let always = role == Role::Part
                            || (role == Role::Branch && has_one_branch(outline, site));
                        pending.extend(children.map(|child| (child, certain && always)));
                        continue;
                    }
                    Reach::Property | Reach::Member => Step::Member,
                    Reach::Position | Reach::Item => Step::Item,
                    Reach::Name => Step::Name,
                };
                for child in children {
                    let slot = outline.slot(child);
                    let step = match (keyword.reach(), slot) {
                        (Reach::Property, Slot::Key(name)) => Step::Property(name),
                        (Reach::Position, Slot::Index(index)) => Step::Position(index),
                        _ => step,
                    };
                    self.spend(if let Slot::Key(key) = slot { 1 + key.len() / 64 } else { 1 })?;
                    let is_certain = certain && keyword != Keyword::Contains;
                    inside.push(Mention { step, site: Some(child), is_certain });
                }
            }
        }
        wording.sort_unstable();
        wording.dedup();
        inside.sort_unstable_by_key(|mention| mention.step);
        Some(())
    }

    fn note(
        &mut self,
        kind: fn(&mut Differences) -> &mut Vec<String>,
        mut path: usize,
        last: Option<Step<'s>>,
    ) {
        if kind(&mut self.found).len() == MAX_LISTED {
            return;
        }
        let mut steps = Vec::from_iter(last);
        while let Some(&(outer, step)) = path.checked_sub(1).map(|index| &self.paths[index]) {
            steps.push(step);
            path = outer;
        }
        kind(&mut self.found).push(written(steps.into_iter().rev()));
    }
}

fn is_required(mentions: &[Mention<'_>]) -> bool {
    mentions.iter().any(|mention| mention.site.is_none() && mention.is_certain)
}

fn places(mentions: &[Mention<'_>]) -> Places {
    let mut places = Places::with_capacity(mentions.len());
    for &Mention { site, is_certain, .. } in mentions {
        if let Some(site) = site {
            places.push((site, is_certain));
        }
    }
    places
}

/// A pair of values as one run of numbers, which is quick to hash.
fn identity(before: &Places, after: &Places) -> Vec<u32> {
    let number = |&(site, is_certain): &(SiteId, bool)| 2 * site as u32 + u32::from(is_certain);
    before.iter().map(number).chain([u32::MAX]).chain(after.iter().map(number)).collect()
}

/// A path as people write it, such as `filter.tags[].name`.
fn written<'s>(steps: impl Iterator<Item = Step<'s>>) -> String {
    let mut path = String::new();
    for (index, step) in steps.enumerate() {
        let dot = if index == 0 { "" } else { "." };
        match step {
            _ if path.len() >= MAX_PATH_BYTES => break,
            Step::Property(name) => {
                path.extend(dot.chars().chain(name.chars().take(MAX_PATH_BYTES)))
            }
            Step::Position(position) => path += &format!("[{position}]"),
            Step::Item => path += "[]",
            Step::Member => path.extend([dot, "*"]),
            Step::Name => path.extend([dot, "(names)"]),
        }
    }
    if path.is_empty() { "inputSchema".to_owned() } else { path }
}

/// A reference that stands alone is its target, so that every use of a definition is one pair.
fn past_references(outline: &Outline, mut places: Places) -> Places {
    for (site, _) in &mut places {
        let is_alone = outline.schema(*site).members().len() == 1;
        *site = outline.target(*site).filter(|_| is_alone).unwrap_or(*site);
    }
    places.sort_unstable();
    places.dedup();
    places
}

fn is_leaf(outline: &Outline, site: SiteId) -> bool {
    outline.target(site).is_none()
        && outline.children(site).next().is_none()
        && outline.schema(site).get("required").is_none()
}

/// `anyOf: [X, null]` is how an optional X is written.
fn has_one_branch(outline: &Outline, site: SiteId) -> bool {
    let branches = outline.under(site, Keyword::AnyOf).chain(outline.under(site, Keyword::OneOf));
    let type_of = |branch| outline.schema(branch).get("type").and_then(Json::as_str);
    branches.filter(|&branch| type_of(branch) != Some("null")).count() == 1
}
