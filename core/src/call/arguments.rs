//! The check of a call's arguments.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::bound::graph::{Graph, ROOT};
use super::check::MAX_PROBLEMS;
use super::explain::{child, describe};
use super::keys::Key;
use super::quoting::{ROOM, in_quotes, list};
use super::rounding::Written;
use super::validator::Validator;
use super::{Bound, Cause, Check, Outcome, Problem, parse};
use crate::model::{self, Json, Keyword, Outline, Role, Text};

/// A compiled `inputSchema`.
pub(super) struct Arguments {
    validator: Validator,
    /// `None` if any argument may be sent.
    known: Option<Known>,
    /// Whether the validator refuses unknown arguments itself, which saves a pass over them.
    closed: bool,
}

impl Arguments {
    pub(super) fn compile(outline: &Outline, allow_unknown: bool) -> Result<Arguments, Problem> {
        let open = allow_unknown || allows_more(outline);
        let plain = is_plain(outline);
        let says_so = outline.schema(model::ROOT).get("additionalProperties").is_some();
        let close = !open && plain && !says_so && describes_its_arguments(outline);
        let validator = Validator::compile(outline, close)?;
        let known = (!open).then(|| Known::of(&validator.graph));
        Ok(Arguments { validator, known, closed: open || close || (plain && says_so) })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.validator.bytes()
    }

    #[inline]
    pub(super) fn check(&self, arguments: &Value, written: &Written) -> Check {
        match self.validator.fits(arguments, written) {
            Ok(true) if self.closed => Check::ACCEPTED,
            Ok(fits) => self.examine(arguments, fits),
            Err(problem) => Check::stopped_by(problem),
        }
    }

    pub(super) fn check_text(&self, json: &[u8]) -> Check {
        let check = |(value, written)| self.check(&value, &written);
        parse::value(json).map_or_else(Check::stopped_by, check)
    }

    pub(super) fn steps(&self, arguments: &Value) -> Option<u64> {
        self.validator.steps(arguments)
    }

    fn examine(&self, arguments: &Value, fits: bool) -> Check {
        let Some(members) = arguments.as_object() else {
            let message = format!("the arguments must be an object, not {}", describe(arguments));
            return Check::refused(Problem::new(Cause::Misfit, "", message));
        };
        let unknown = self.known.as_ref().map_or(Ok(Vec::new()), |known| known.problems(members));
        let mut problems = match unknown {
            Ok(problems) if fits && problems.is_empty() => return Check::ACCEPTED,
            Ok(problems) => problems,
            Err(bound) => return Check::refused(bound),
        };
        if !fits {
            let mut misfits = self.validator.problems(arguments);
            misfits.retain(|misfit| problems.iter().all(|told| told.pointer() != misfit.pointer()));
            problems.append(&mut misfits);
        }
        Check::new(Outcome::Refused, problems)
    }

    /// `json` with each refused argument decoded if it is JSON text, and left out if it is null,
    /// if it then fits. Everything else keeps its bytes.
    pub(super) fn repair(&self, json: &[u8]) -> Option<String> {
        let mut members = parse::members(json).ok()?;
        let texts: Vec<(String, Box<RawValue>)> = members
            .iter()
            .filter_map(|(name, member)| Some((name.clone(), encoded_structure(member)?)))
            .collect();
        let nulls = members.iter().filter(|(_, member)| member.get() == "null");
        let nulls = nulls.map(|(name, _)| (name.clone(), None));
        let decoded = texts.iter().map(|(name, decoded)| (name.clone(), Some(&**decoded)));
        let mut undecoded: Vec<_> = decoded.chain(nulls).collect();
        let (mut text, mut check) = (json.to_vec(), self.check_text(json));
        // One repair can show another to be needed, as by choosing the branch of a union.
        for _ in 0..4 {
            // A check lists only its first problems.
            let mut places = match check.outcome() {
                Outcome::Refused if !undecoded.is_empty() => {
                    self.validator.places(&parse::value(&text).ok()?.0)
                }
                _ => BTreeSet::new(),
            };
            places.extend(check.problems().iter().map(|problem| problem.pointer().to_owned()));
            let refused = |name: &str| places.contains(&child("", name));
            let before = undecoded.len();
            for (name, decoded) in undecoded.extract_if(.., |(name, _)| refused(name)) {
                match decoded {
                    Some(decoded) => members.insert(name, decoded),
                    None => members.remove(&name),
                };
            }
            if undecoded.len() == before {
                break;
            }
            let repaired = serde_json::to_string(&members).ok()?;
            check = self.check_text(repaired.as_bytes());
            if check.outcome() == Outcome::Accepted {
                return Some(repaired);
            }
            text = repaired.into_bytes();
        }
        None
    }
}

fn encoded_structure(member: &RawValue) -> Option<Box<RawValue>> {
    let text: String = serde_json::from_str(member.get()).ok()?;
    let structure = !text.trim_start().starts_with(['"', 'n']);
    // In valid JSON a line end can only be spacing, and it would break a line-framed transport.
    let valid = structure && serde_json::from_str::<&RawValue>(&text).is_ok();
    valid.then(|| RawValue::from_string(text.replace(['\n', '\r'], " ")).ok())?
}

/// Whether the root, or what it is a reference to, says that other properties are welcome.
fn allows_more(outline: &Outline) -> bool {
    // Intake has ruled out a loop of references.
    std::iter::successors(Some(model::ROOT), |&site| outline.target(site))
        .map(|site| outline.schema(site))
        .find_map(|schema| {
            schema.get("additionalProperties").or(schema.get("unevaluatedProperties"))
        })
        .is_some_and(|rest| *rest != Json::Bool(false))
}

/// Whether only the root itself names arguments, and no nested value shares its schema.
fn is_plain(outline: &Outline) -> bool {
    let names_more = |keyword: Keyword| {
        keyword.is_composition() && !matches!(keyword, Keyword::Not | Keyword::PatternProperties)
    };
    let members = outline.schema(model::ROOT).members().iter();
    !members.filter_map(|(name, _)| Keyword::from_name(name)).any(names_more)
        && outline.targets().all(|target| target != model::ROOT)
}

/// Whether the root has properties, and they cover what it requires.
fn describes_its_arguments(outline: &Outline) -> bool {
    let properties = outline.under(model::ROOT, Keyword::Properties);
    let described: BTreeSet<_> = properties.filter_map(|site| outline.key(site)).collect();
    let required = outline.schema(model::ROOT).items_of("required").iter();
    !described.is_empty() && required.filter_map(Json::as_text).all(|name| described.contains(name))
}

/// The arguments that a schema names, at its root or through its unions and references.
struct Known {
    names: BTreeSet<Text>,
    patterns: Vec<Arc<Key>>,
}

impl Known {
    fn of(graph: &Graph) -> Known {
        let mut known = Known { names: BTreeSet::new(), patterns: Vec::new() };
        let mut seen = BTreeSet::from([ROOT]);
        let mut pending = vec![ROOT];
        while let Some(node) = pending.pop().map(|id| &graph.nodes[id]) {
            known.names.extend(node.properties.keys().chain(&node.required).cloned());
            known.patterns.extend(node.pattern_properties.iter().map(|(key, _)| Arc::clone(key)));
            let naming = node.in_place.iter().filter(|&&(role, _)| role != Role::Not);
            pending.extend(naming.map(|&(_, id)| id).filter(|&id| seen.insert(id)));
        }
        known
    }

    fn problems(&self, arguments: &Map<String, Value>) -> Result<Vec<Problem>, Bound> {
        let mut problems = Vec::new();
        let mut steps = 0;
        for name in arguments.keys().filter(|name| !self.names.contains(name.as_str())) {
            if !self.matches(name, &mut steps)? {
                problems.push(self.unknown(name));
            }
            if problems.len() == MAX_PROBLEMS {
                break;
            }
        }
        Ok(problems)
    }

    fn matches(&self, name: &str, steps: &mut u64) -> Result<bool, Bound> {
        for key in &self.patterns {
            let (matches, spent) = key.pattern.run(name, Bound::CheckSteps.value() - *steps)?;
            *steps += spent;
            Bound::CheckSteps.admit(*steps)?;
            if matches {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn unknown(&self, name: &str) -> Problem {
        let advice = match (self.names.is_empty(), self.patterns.is_empty()) {
            (true, true) => "it takes none".to_owned(),
            (true, false) => "names must match its `patternProperties`".to_owned(),
            (false, _) => {
                format!("it takes {}", list(self.names.iter().map(|name| in_quotes(name)), ROOM))
            }
        };
        let message = format!("{} is not an argument of this tool; {advice}", in_quotes(name));
        Problem::new(Cause::UnknownArgument, &child("", name), message)
    }
}
