//! Adds up what the validator may spend on one value, and stops as soon as that is too much.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::graph::{APPLY, Graph, Id, Node, ROOT};
use super::size::Size;
use super::{Bound, STEPS_PER_BYTE, STEPS_PER_VALUE};
use crate::call::keys::{self, Key, StandIns};
use crate::call::pattern::Pattern;
use crate::model::{Role, Text};

/// Up to this depth the validator runs on the caller's stack.
pub(crate) const SHALLOW: u64 = 24;
/// Steps for each value under `uniqueItems`.
const HASH: u64 = 60;
const LOOK_UP: u64 = 30;
const MARK: u64 = 100;
/// Steps to compile one byte of a stand-in.
const STAND_IN: u64 = 1_000;
// These two are priced by their memory: about a step for a byte.
const ERROR: u64 = 500;
const COPY: u64 = 300;

/// What the validator is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    Fits,
    FirstError,
    AllErrors,
}

/// What a question may cost the validator.
pub(crate) struct Spent {
    pub(crate) steps: u64,
    /// How deep it would recurse.
    pub(crate) depth: u64,
    /// If there are any, it has to be compiled again with them.
    pub(in crate::call) stand_ins: StandIns,
}

/// Whether the validator may be asked `question` about `value`.
pub(crate) fn afford(graph: &Graph, value: &Value, question: Question) -> Result<Spent, Bound> {
    walk(graph, value, question, None)
}

/// Shows `watch` each subschema with each part of `value` that it may be applied to.
pub(crate) fn meet(graph: &Graph, value: &Value, watch: Watch<'_>) -> Result<Spent, Bound> {
    walk(graph, value, Question::Fits, Some(watch))
}

type Watch<'w> = &'w mut dyn FnMut(Id, &Value);

fn walk<'g>(
    graph: &'g Graph,
    value: &Value,
    question: Question,
    watch: Option<Watch<'g>>,
) -> Result<Spent, Bound> {
    let pass = match question {
        Question::Fits => Pass::Decide,
        Question::FirstError => Pass::Search,
        Question::AllErrors => Pass::Report,
    };
    let mut walk = Walk {
        graph,
        watch,
        // Errors take memory, so a large value does not earn more of them.
        unmeasured: (question != Question::AllErrors).then_some(value),
        allowed: Bound::CheckSteps.value(),
        spent: 0,
        matches: if question == Question::Fits { 1 } else { 2 },
        deepest: 0,
        pending: Vec::new(),
        answers: BTreeMap::new(),
    };
    walk.visit(Task { id: ROOT, instance: Instance::Value(value), pass, depth: 1, path_bytes: 0 })?;
    while let Some(task) = walk.pending.pop() {
        walk.visit(task)?;
    }
    let stand_in = |(key, names): (&Text, _)| Some((key.clone(), keys::stand_in(names)?));
    let stand_ins: StandIns = walk.answers.iter().filter_map(stand_in).collect();
    walk.spend(stand_ins.values().map(|it| it.len() as u64 * STAND_IN).sum())?;
    // The rest of the schema has a bound of its own.
    let compiling = if stand_ins.is_empty() { 0 } else { graph.compiling.steps };
    Ok(Spent { steps: walk.spent + compiling, depth: walk.deepest, stand_ins })
}

/// One way in which the validator goes over a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Says yes or no.
    Decide,
    /// Notes what has been evaluated, for `unevaluated*`. It decides each branch anew.
    Mark,
    /// Stops at the first error.
    Search,
    /// Builds every error.
    Report,
    /// Builds every error of a union's branch, each with a copy of its value.
    Copy,
}

#[derive(Clone, Copy)]
enum Instance<'v> {
    Value(&'v Value),
    Key(&'v str),
}

#[derive(Clone, Copy)]
struct Task<'v> {
    id: Id,
    instance: Instance<'v>,
    pass: Pass,
    depth: u64,
    /// Bytes of the paths, in the value and in the schema, that an error here would hold.
    path_bytes: u64,
}

impl<'v> Task<'v> {
    fn to(self, id: Id, pass: Pass) -> Task<'v> {
        Task { id, pass, depth: self.depth + 1, ..self }
    }

    fn inside(self, instance: Instance<'v>, key_bytes: usize) -> Task<'v> {
        Task { instance, path_bytes: self.path_bytes + key_bytes as u64 + 1, ..self }
    }
}

struct Walk<'g, 'v> {
    graph: &'g Graph,
    watch: Option<Watch<'g>>,
    /// The whole value, until its size has been added to `allowed`. Small checks never need that.
    unmeasured: Option<&'v Value>,
    allowed: u64,
    spent: u64,
    /// How often a pattern runs on a string: details are asked for after a run that failed.
    matches: u64,
    deepest: u64,
    pending: Vec<Task<'v>>,
    /// For each key that needs a stand-in, the names that it has met and whether they match.
    answers: BTreeMap<Text, BTreeMap<&'v str, bool>>,
}

impl<'v> Walk<'_, 'v> {
    fn spend(&mut self, steps: u64) -> Result<(), Bound> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > self.allowed {
            self.allow_for_size();
        }
        if self.spent > self.allowed { Err(Bound::CheckSteps) } else { Ok(()) }
    }

    fn allow_for_size(&mut self) {
        let size = self.unmeasured.take().map(Size::of).unwrap_or_default();
        self.allowed += size.values * STEPS_PER_VALUE + size.bytes * STEPS_PER_BYTE;
    }

    fn push(&mut self, task: Task<'v>) -> Result<(), Bound> {
        self.pending.push(task);
        self.spend(APPLY)
    }

    /// Pays for an operation that recurses over all of `value`.
    fn traverse(&mut self, value: &Value, per_value: u64, task: Task<'v>) -> Result<(), Bound> {
        let size = Size::of(value);
        Bound::ValueDepth.admit(size.depth)?;
        self.deepest = self.deepest.max(task.depth + size.depth / 4);
        self.spend(size.steps(per_value))
    }

    fn visit(&mut self, mut task: Task<'v>) -> Result<(), Bound> {
        Bound::CheckDepth.admit(task.depth)?;
        self.deepest = self.deepest.max(task.depth);
        let node = &self.graph.nodes[task.id];
        self.spend(if task.pass == Pass::Mark { MARK } else { node.steps - APPLY })?;
        if matches!(task.pass, Pass::Report | Pass::Copy) {
            self.errors(node, task)?;
        }
        if let (Some(watch), Instance::Value(value)) = (&mut self.watch, task.instance) {
            watch(task.id, value);
        }
        match task.instance {
            Instance::Key(text) => self.string(node, text)?,
            Instance::Value(Value::String(text)) => self.string(node, text)?,
            Instance::Value(Value::Object(members)) => self.object(node, members, task)?,
            Instance::Value(array @ Value::Array(items)) => {
                if node.unique {
                    self.traverse(array, HASH, task)?;
                }
                self.array(node, items, task)?;
            }
            Instance::Value(_) => {}
        }
        if node.has_unevaluated() && task.pass != Pass::Mark {
            self.push(task.to(task.id, Pass::Mark))?;
        }
        for &(role, id) in &node.in_place {
            if role == Role::Reference {
                task.path_bytes += node.pointer_bytes + 5;
            }
            self.in_place(node, role, task.to(id, task.pass))?;
        }
        Ok(())
    }

    fn errors(&mut self, node: &Node, task: Task<'v>) -> Result<(), Bound> {
        let errors = 1 + node.required.len() as u64;
        let paths = task.path_bytes + node.pointer_bytes;
        self.spend(errors.saturating_mul(ERROR + paths) + node.quoted.steps(COPY))?;
        match task.instance {
            Instance::Value(value) if task.pass == Pass::Copy || node.has_unevaluated() => {
                // Each missing name has an error, and so a copy, of its own.
                let present = |name: &&Text| value.get(name.as_str()).is_some();
                let missing = node.required.iter().filter(|name| !present(name)).count();
                (0..=missing).try_for_each(|_| self.traverse(value, COPY, task))
            }
            _ => Ok(()),
        }
    }

    fn in_place(&mut self, parent: &Node, role: Role, task: Task<'v>) -> Result<(), Bound> {
        // Without a condition, the validator passes over these.
        let has_condition = || parent.in_place.iter().any(|it| it.0 == Role::If);
        if matches!(role, Role::Then | Role::Else) && !has_condition() {
            return Ok(());
        }
        if let (Role::Then | Role::Else, Some(tag), Instance::Value(value)) =
            (role, &parent.tag, task.instance)
            && tag.holds_for(value) != (role == Role::Then)
        {
            return Ok(());
        }
        let decide = Task { pass: Pass::Decide, ..task };
        match (task.pass, role) {
            (Pass::Decide, _) | (_, Role::Not) => self.push(decide),
            (Pass::Mark, _) => self.push(decide).and_then(|()| self.push(task)),
            (_, Role::If) => self.push(decide),
            (_, Role::Branch) => {
                self.push(decide).and_then(|()| self.push(Task { pass: Pass::Copy, ..task }))
            }
            _ => self.push(task),
        }
    }

    fn string(&mut self, node: &Node, text: &str) -> Result<(), Bound> {
        // Counting characters, or hashing for an enum.
        self.spend(text.len() as u64 / 4)?;
        let Some(pattern) = node.pattern.as_deref() else { return Ok(()) };
        if let Pattern::Metered(matcher) = pattern {
            let bytes = text.len() as u64 + 1;
            let most =
                matcher.most_steps().min(matcher.most_steps_per_byte().saturating_mul(bytes));
            // Running it to count its steps doubles them, so that is left for when it may matter.
            if most.saturating_mul(self.matches) <= STEPS_PER_VALUE + STEPS_PER_BYTE * bytes {
                return self.spend(most * self.matches);
            }
        }
        self.run(pattern, text).map(drop)
    }

    /// Matches here, and pays for that and for the validator's own matches. So a match that gives
    /// up ends the check, where the validator would repeat all of it up to 64 times.
    fn run(&mut self, pattern: &Pattern, text: &str) -> Result<bool, Bound> {
        self.allow_for_size();
        let runs = 1 + self.matches;
        let (matches, steps) = pattern.run(text, (self.allowed - self.spent) / runs)?;
        self.spend(steps * runs).map(|()| matches)
    }

    fn covers(&mut self, key: &Key, name: &'v str) -> Result<bool, Bound> {
        let matches = self.run(&key.pattern, name)?;
        if key.needs_stand_in {
            self.spend(MARK + name.len() as u64)?;
            self.answers.entry(key.source.clone()).or_default().insert(name, matches);
        }
        Ok(matches)
    }

    fn object(
        &mut self,
        node: &Node,
        members: &'v Map<String, Value>,
        task: Task<'v>,
    ) -> Result<(), Bound> {
        self.spend(node.required.len().min(members.len() + 1) as u64 * LOOK_UP)?;
        if node.exclusive().chain(node.overlapping()).next().is_none() {
            return Ok(());
        }
        for (key, member) in members {
            self.spend(LOOK_UP + key.len() as u64)?;
            let inner = task.inside(Instance::Value(member), key.len());
            let named = node.properties.get(key.as_str()).copied();
            let mut covered = named.is_some();
            for (pattern, id) in &node.pattern_properties {
                if self.covers(pattern, key)? {
                    covered = true;
                    self.descend(Some(*id), inner)?;
                }
            }
            self.descend(if covered { named } else { node.additional_properties }, inner)?;
            self.descend(node.property_names, task.inside(Instance::Key(key), key.len()))?;
            self.probe(node.unevaluated_properties.filter(|_| !covered), inner)?;
        }
        Ok(())
    }

    fn array(&mut self, node: &Node, items: &'v [Value], task: Task<'v>) -> Result<(), Bound> {
        let open_ended = node.items.or(node.contains).or(node.unevaluated_items).is_some();
        let reached = if open_ended || task.pass == Pass::Mark {
            items.len()
        } else {
            node.prefix_items.len()
        };
        for (index, item) in items.iter().enumerate().take(reached) {
            self.spend(1)?;
            let inner = task.inside(Instance::Value(item), 7);
            self.descend(node.prefix_items.get(index).copied().or(node.items), inner)?;
            self.probe(node.contains, inner)?;
            self.probe(node.unevaluated_items, inner)?;
        }
        Ok(())
    }

    /// Applies a subschema whose outcome marking does not need.
    fn descend(&mut self, id: Option<Id>, task: Task<'v>) -> Result<(), Bound> {
        match id {
            Some(id) if task.pass != Pass::Mark => self.push(task.to(id, task.pass)),
            _ => Ok(()),
        }
    }

    /// Applies a subschema that every pass only asks for yes or no.
    fn probe(&mut self, id: Option<Id>, task: Task<'v>) -> Result<(), Bound> {
        id.map_or(Ok(()), |id| self.push(task.to(id, Pass::Decide)))
    }
}
