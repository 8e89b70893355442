//! A tool's arguments by their paths, wherever in the schema they are declared.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::Definition;
use crate::call::resolve;

/// Recursion and shared definitions make the paths endless, so only the nearest are compared.
const MAX_DEPTH: usize = 4;
const MAX_PATH_BYTES: usize = 512;
const MAX_WORK: usize = 20_000;

type Path = Vec<String>;
const ITEM: &str = "[]";

#[derive(Default)]
struct Field {
    required: bool,
    /// Hashes of the descriptions that apply to it.
    wording: BTreeSet<u64>,
}

pub(super) struct Fields {
    all: BTreeMap<Path, Field>,
    /// Paths up to this length have all been found.
    known_depth: usize,
}

struct Place<'s> {
    schema: &'s Value,
    path: Path,
    /// Whether the schema applies whatever branch is taken.
    certain: bool,
}

impl Fields {
    pub(super) fn of(definition: &Definition) -> Fields {
        let tool = definition.to_value();
        let root = &tool["inputSchema"];
        let mut fields = Fields { all: BTreeMap::new(), known_depth: MAX_DEPTH };
        let mut seen = HashSet::new();
        let mut work = 0;
        let mut pending = VecDeque::from([Place { schema: root, path: Vec::new(), certain: true }]);
        // A path is finished before any longer one is begun.
        while let Some(place) = pending.pop_front() {
            if work > MAX_WORK {
                fields.known_depth = fields.known_depth.min(place.path.len().saturating_sub(1));
                break;
            }
            if seen.insert((std::ptr::from_ref(place.schema), place.path.clone(), place.certain)) {
                work += fields.note(&place);
                in_place(root, &place).for_each(|next| pending.push_front(next));
                if pending.len() < MAX_WORK {
                    pending.extend(inside(&place));
                } else {
                    fields.known_depth = fields.known_depth.min(place.path.len());
                }
            }
            work += 1;
        }
        fields
    }

    /// Returns the work that it took.
    fn note(&mut self, place: &Place<'_>) -> usize {
        let description = place.schema["description"].as_str();
        let hash = |text: &str| {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            hasher.finish()
        };
        self.all.entry(place.path.clone()).or_default().wording.extend(description.map(hash));
        let required = place.schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        for path in required.iter().filter_map(|name| longer(&place.path, name.as_str()?)) {
            self.all.entry(path).or_default().required |= place.certain;
        }
        required.len() + description.map_or(0, |text| text.len() / 256)
    }

    /// Each field with its counterpart in `other`, where `other` has its parent and would know it.
    fn beside<'f>(
        &'f self,
        other: &'f Fields,
    ) -> impl Iterator<Item = (String, &'f Field, Option<&'f Field>)> {
        let depth = self.known_depth.min(other.known_depth);
        let comparable = move |path: &Path| {
            path.len() <= depth
                && path.split_last().is_none_or(|(_, parent)| other.all.contains_key(parent))
        };
        let fields = self.all.iter().filter(move |(path, _)| comparable(path));
        fields
            .map(|(path, field)| (path.join(".").replace(".[]", ITEM), field, other.all.get(path)))
    }

    pub(super) fn newly_required<'f>(&'f self, before: &'f Fields) -> impl Iterator<Item = String> {
        let fields = self.beside(before);
        fields
            .filter(|(_, new, old)| new.required && !old.is_some_and(|old| old.required))
            .map(|(path, ..)| path)
    }

    pub(super) fn removed<'f>(&'f self, before: &'f Fields) -> impl Iterator<Item = String> {
        before
            .beside(self)
            .filter(|(path, _, new)| new.is_none() && !path.ends_with(ITEM))
            .map(|(path, ..)| path)
    }

    pub(super) fn reworded<'f>(&'f self, before: &'f Fields) -> impl Iterator<Item = String> {
        let fields = self.beside(before);
        let reworded =
            fields.filter(|(_, new, old)| old.is_some_and(|old| old.wording != new.wording));
        reworded.map(|(path, ..)| if path.is_empty() { "inputSchema".into() } else { path })
    }
}

fn longer(path: &Path, step: &str) -> Option<Path> {
    let bytes = path.iter().map(String::len).sum::<usize>() + step.len();
    (path.len() < MAX_DEPTH && bytes <= MAX_PATH_BYTES)
        .then(|| [path.as_slice(), &[step.to_owned()]].concat())
}

fn in_place<'s>(root: &'s Value, place: &Place<'s>) -> impl Iterator<Item = Place<'s>> {
    let schema = place.schema;
    let listed = move |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let target = schema["$ref"].as_str().and_then(|reference| resolve(root, reference));
    let certain = target.into_iter().chain(listed("allOf")).map(|schema| (schema, place.certain));
    // `anyOf: [X, null]` is how an optional X is written.
    let objects =
        listed("anyOf").chain(listed("oneOf")).filter(|branch| branch["type"] != "null").count();
    let branches = listed("anyOf")
        .chain(listed("oneOf"))
        .map(move |branch| (branch, place.certain && objects == 1));
    let conditional =
        schema.get("then").into_iter().chain(schema.get("else")).map(|schema| (schema, false));
    certain.chain(branches).chain(conditional).map(|(schema, certain)| Place {
        schema,
        path: place.path.clone(),
        certain,
    })
}

fn inside<'s>(place: &Place<'s>) -> impl Iterator<Item = Place<'s>> {
    let properties = place.schema["properties"].as_object().into_iter().flatten();
    let properties = properties.map(|(name, schema)| (name.as_str(), schema));
    let children = properties.chain(place.schema.get("items").map(|schema| (ITEM, schema)));
    children.filter_map(|(step, schema)| {
        Some(Place { schema, path: longer(&place.path, step)?, certain: place.certain })
    })
}
