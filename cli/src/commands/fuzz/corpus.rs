//! The schemas that new inputs are mutated from, and that are kept from run to run.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toolsieve_core::{Verdict, intake};
use toolsieve_engine::{files, hash};
use toolsieve_generators::{Choices, is_keyword};
use toolsieve_judge::schema::children;
use toolsieve_oracles::converter::{Edit, edits};

use super::case::Case;

/// A larger schema is slow to judge, and an edit of it seldom meets what made it worth keeping.
const LARGEST_BYTES: usize = 2_000;
const MOST_KEPT: usize = 500;
/// Of one schema, only so many edits are looked at.
const MOST_EDITS: usize = 8;

#[derive(Default)]
pub(super) struct Corpus(Mutex<Schemas>);

/// Each as JSON.
#[derive(Default)]
struct Schemas {
    /// For each thing that the converter has done in this run, the smallest; and those of earlier runs.
    kept: Vec<String>,
    earlier: Vec<String>,
    /// Those of saved finds, and of the cases that come with toolsieve.
    given: Vec<String>,
    /// Those of other people's lists. What is made of them is never kept.
    private: Vec<String>,
    /// The place in `kept` of each such thing.
    effects: HashMap<String, usize>,
}

impl Corpus {
    fn schemas(&self) -> MutexGuard<'_, Schemas> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes what earlier runs have kept in `dir`, and the schemas of toolsieve's own cases.
    pub(super) fn open(&self, dir: &Path) -> Result<()> {
        for path in files::list(dir)? {
            let case = Case::read(&files::read(&path)?);
            let case = case.with_context(|| format!("cannot read {}", path.display()))?;
            self.schemas().earlier.push(case.schema.to_string());
        }
        for case in toolsieve_corpus::cases().iter().filter(|it| it.bytes().len() < LARGEST_BYTES) {
            // The others are built to be costly, and growth is measured apart.
            let list = intake(case.bytes());
            let usable = list.tools().iter().filter(|tool| tool.verdict() == Verdict::Usable);
            let tools = usable.flat_map(|tool| serde_json::from_slice::<Value>(tool.raw()));
            tools.for_each(|tool| self.add(&tool["inputSchema"], false));
        }
        Ok(())
    }

    pub(super) fn add(&self, schema: &Value, is_private: bool) {
        let (json, mut schemas) = (schema.to_string(), self.schemas());
        if json.len() <= LARGEST_BYTES && schema["properties"].is_object() {
            if is_private { &mut schemas.private } else { &mut schemas.given }.push(json);
        }
    }

    /// Keeps the smallest subschema that the converter has edited in each way near each keyword.
    /// That stands in for coverage, and does so in any language.
    pub(super) fn note(&self, schema: &Value, output: &Value) {
        let edits = edits(schema, output).into_iter().filter(|it| is_keyword(&it.name[1..]));
        for Edit { pointer, name, .. } in edits.take(MOST_EDITS) {
            let part = schema.pointer(&pointer).unwrap_or(schema);
            // The smaller it is, the more of its mutations meet what the converter works on.
            let mut alone = json!({"type": "object", "properties": {"a": part}});
            schema.get("$schema").into_iter().for_each(|it| alone["$schema"] = it.clone());
            let mut json = alone.to_string();
            if pointer.is_empty() || json.contains("ef\":") {
                json = schema.to_string();
            }
            let near = [part].into_iter().chain(children(part).map(|(_, child)| child));
            let keywords = near.filter_map(Value::as_object).flat_map(|it| it.keys());
            let Schemas { kept, effects, .. } = &mut *self.schemas();
            for keyword in keywords.filter(|it| json.len() <= LARGEST_BYTES && is_keyword(it)) {
                let place = *effects.entry(format!("{name} {keyword}")).or_insert(kept.len());
                match kept.get_mut(place) {
                    Some(old) if old.len() > json.len() => old.clone_from(&json),
                    Some(_) => {}
                    None => kept.push(json.clone()),
                }
            }
        }
    }

    /// A schema, and whether it is private.
    pub(super) fn pick(&self, choices: &mut Choices<'_>) -> Option<(String, bool)> {
        let Schemas { kept, earlier, given, private, .. } = &*self.schemas();
        let shelves =
            [(kept, false), (kept, false), (earlier, false), (given, false), (private, true)];
        let &(shelf, is_private) = choices.pick_where(&shelves, |(shelf, _)| !shelf.is_empty())?;
        let two = [(); 2].map(|()| &shelf[choices.below(shelf.len())]);
        Some((two.into_iter().min_by_key(|it| it.len())?.clone(), is_private))
    }

    /// Leaves in `dir` what this run has kept, and as many earlier schemas as there is room for.
    pub(super) fn save(&self, dir: &Path) -> Result<()> {
        let (schemas, mut stale) = (self.schemas(), files::list(dir)?);
        let kept = BTreeSet::from_iter(&schemas.kept);
        for json in kept.into_iter().chain(&schemas.earlier).take(MOST_KEPT) {
            let bytes = Case::new(serde_json::from_str(json)?, Vec::new()).to_bytes();
            let path = dir.join(hash(&bytes));
            stale.retain(|other| *other != path);
            if !path.exists() {
                files::write(&path, bytes)?;
            }
        }
        stale.iter().try_for_each(|path| files::remove(path))
    }
}

#[test]
fn the_smallest_schema_is_kept_for_each_effect_and_comes_back_in_the_next_run() {
    let with = |most: u64| json!({"type": "object", "properties": {"a": {"maxLength": most}}});
    let (corpus, dir) = (Corpus::default(), tempfile::tempdir().unwrap());
    for (schema, output) in [(1, 1), (40_000, 1_000), (2_000, 1_000), (3_000, 1_000)] {
        corpus.note(&with(schema), &with(output));
    }
    corpus.add(&with(7), true);
    corpus.save(dir.path()).unwrap();
    let next = Corpus::default();
    next.open(dir.path()).unwrap();
    assert_eq!(next.schemas().earlier, [with(2_000).to_string()]);
    assert!(next.schemas().given.len() > 20);
}
