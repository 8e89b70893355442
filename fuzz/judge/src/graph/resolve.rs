//! Dialects, identifiers and anchors: where a reference leads.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::schema::{self, step};
use crate::{Unread, deeper};

/// The address of a schema that gives itself none.
pub(crate) const BASE: &str = "https://tool.invalid/schema";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
}

impl Dialect {
    pub(crate) const ALL: [(Dialect, &str); 5] = [
        (Dialect::Draft4, "http://json-schema.org/draft-04/schema"),
        (Dialect::Draft6, "http://json-schema.org/draft-06/schema"),
        (Dialect::Draft7, "http://json-schema.org/draft-07/schema"),
        (Dialect::Draft2019, "https://json-schema.org/draft/2019-09/schema"),
        (Dialect::Draft2020, "https://json-schema.org/draft/2020-12/schema"),
    ];

    /// What a root declares, or else 2020-12.
    pub fn of(root: &Value) -> Result<Dialect, Unread> {
        Dialect::Draft2020.unless_declared(root)
    }

    pub(crate) fn at(address: &str) -> Option<Dialect> {
        let path = address.trim_end_matches('#').split_once("://")?.1;
        let known =
            Dialect::ALL.iter().find(|row| row.1.split_once("://").is_some_and(|it| it.1 == path));
        known.map(|row| row.0).or((path == "json-schema.org/schema").then_some(Dialect::Draft2020))
    }

    fn unless_declared(self, schema: &Value) -> Result<Dialect, Unread> {
        let declared = |address: &str| Dialect::at(address).ok_or(Unread::Dialect(address.into()));
        schema["$schema"].as_str().map_or(Ok(self), declared)
    }

    /// Up to draft-07, `$ref` hides the keywords beside it.
    pub(super) fn hides_siblings(self, schema: &Value) -> bool {
        self <= Dialect::Draft7 && schema["$ref"].is_string()
    }

    fn identifier(self, schema: &Value) -> Option<&str> {
        let keyword = if self == Dialect::Draft4 { "id" } else { "$id" };
        schema[keyword].as_str().filter(|_| !self.hides_siblings(schema))
    }
}

/// A schema with an address of its own.
pub(super) struct Resource {
    pointer: String,
    address: Option<Url>,
    pub(super) dialect: Dialect,
    anchors: HashMap<String, String>,
    /// The name and the pointer of each dynamic anchor. A recursive one has no name.
    pub(super) dynamic: Vec<(String, String)>,
}

/// The resources of one document. The first is the root.
pub(super) struct Resources {
    pub(super) all: Vec<Resource>,
    by_pointer: HashMap<String, usize>,
    by_address: HashMap<Url, usize>,
    /// The pointers of the subschemas that have a reference, used or not.
    pub(super) referring: Vec<String>,
}

pub(super) enum Target {
    Pointer(String),
    Meta(Dialect),
}

impl Resources {
    pub(super) fn of(root: &Value) -> Result<Resources, Unread> {
        let (all, by_pointer, by_address, referring) = Default::default();
        let mut resources = Resources { all, by_pointer, by_address, referring };
        resources.add(String::new(), None, Dialect::of(root)?);
        resources.scan(root, &mut String::new(), 0)?;
        Ok(resources)
    }

    fn add(&mut self, pointer: String, address: Option<Url>, dialect: Dialect) -> usize {
        self.by_pointer.insert(pointer.clone(), self.all.len());
        let (anchors, dynamic) = Default::default();
        self.all.push(Resource { pointer, address, dialect, anchors, dynamic });
        self.all.len() - 1
    }

    fn scan(&mut self, at: &Value, pointer: &mut String, mut within: usize) -> Result<(), Unread> {
        let Some(keywords) = at.as_object() else { return Ok(()) };
        let outer = self.all[within].dialect;
        let own = outer.unless_declared(at);
        let identifier = own.as_ref().unwrap_or(&outer).identifier(at).unwrap_or_default();
        let (address, fragment) = identifier.split_once('#').unwrap_or((identifier, ""));
        if !address.is_empty() {
            let address = self.join(within, address).ok_or(Unread::Ambiguous(identifier.into()))?;
            if !pointer.is_empty() {
                within = self.add(pointer.clone(), None, own?);
            }
            if self.by_address.insert(address.clone(), within).is_some() {
                return Err(Unread::Ambiguous(identifier.into()));
            }
            self.all[within].address = Some(address);
        }
        let resource = &mut self.all[within];
        let since =
            |dialect, keyword: &str| at[keyword].as_str().filter(|_| resource.dialect >= dialect);
        let dynamic = since(Dialect::Draft2020, "$dynamicAnchor");
        let old = Some(fragment).filter(|it| !it.is_empty() && resource.dialect <= Dialect::Draft7);
        for name in [old, since(Dialect::Draft2019, "$anchor"), dynamic].into_iter().flatten() {
            let before = resource.anchors.insert(name.into(), pointer.clone());
            if before.is_some_and(|it| it != *pointer) {
                return Err(Unread::Ambiguous(format!("#{name}")));
            }
        }
        let is_recursive = resource.dialect == Dialect::Draft2019
            && at["$recursiveAnchor"] == true
            && resource.pointer == *pointer;
        let dynamic = dynamic.or(is_recursive.then_some(""));
        resource.dynamic.extend(dynamic.map(|name| (name.to_owned(), pointer.clone())));
        if keywords.contains_key("$ref") || keywords.contains_key("$dynamicRef") {
            self.referring.push(pointer.clone());
        }
        let length = pointer.len();
        for (keyword, held) in keywords {
            for (key, inner) in schema::in_any_dialect(keyword, held) {
                pointer.extend(["/", keyword, &key.map(|key| step(&key)).unwrap_or_default()]);
                deeper(|| self.scan(inner, pointer, within))?;
                pointer.truncate(length);
            }
        }
        Ok(())
    }

    fn join(&self, within: usize, reference: &str) -> Option<Url> {
        let base = self.all[within].address.clone().or_else(|| BASE.parse().ok())?;
        base.join(reference).ok()
    }

    /// The resource that `pointer` lies in.
    pub(super) fn around(&self, mut pointer: &str) -> usize {
        while self.all.len() > 1 && !pointer.is_empty() {
            if let Some(&found) = self.by_pointer.get(pointer) {
                return found;
            }
            pointer = pointer.rsplit_once('/').unwrap_or_default().0;
        }
        0
    }

    pub(super) fn resolve(&self, mut within: usize, reference: &str) -> Option<Target> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if !address.is_empty() {
            let address = self.join(within, address)?;
            within = match self.by_address.get(&address) {
                Some(&found) => found,
                None if address.as_str() == BASE => 0,
                None => return Dialect::at(reference).map(Target::Meta),
            };
        }
        let (resource, fragment) =
            (&self.all[within], percent_decode_str(fragment).decode_utf8().ok()?);
        match fragment.is_empty() || fragment.starts_with('/') {
            true => Some(Target::Pointer(format!("{}{fragment}", resource.pointer))),
            false => resource.anchors.get(&*fragment).cloned().map(Target::Pointer),
        }
    }
}
