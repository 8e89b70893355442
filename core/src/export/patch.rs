//! The small changes that leave the meaning of a schema, and the place of every part, as they are.

use super::json::{Json, Object};
use super::outline::{Holds, Outline, ROOT, SiteId, holds};
use super::types::Types;

/// Spells out boolean property schemas. With `fill`, also adds what the schema leaves implied.
pub(super) fn patch(outline: &Outline<'_>, fill: bool) -> Json {
    // Children are numbered after their parents, so going backwards needs no recursion.
    let mut patched = vec![Json::Null; outline.sites.len()];
    for site in (0..outline.sites.len()).rev() {
        let keyword = outline.sites[site].keyword;
        patched[site] = match outline.schema(site) {
            &Json::Bool(accepts)
                if keyword == "properties" || (fill && accepts && keyword == "items") =>
            {
                spelled_out(accepts)
            }
            Json::Object(_) => object(outline, site, &patched, fill),
            other => other.clone(),
        };
    }
    patched.swap_remove(ROOT)
}

/// Whether filling would add an `items`, which takes every item from an `unevaluatedItems`.
pub(super) fn filling_would_loosen(outline: &Outline<'_>) -> bool {
    outline.sites.iter().any(|site| site.keyword == "unevaluatedItems")
        && outline.sites.iter().any(|site| lacks_items(site.schema))
}

pub(super) fn spelled_out(accepts: bool) -> Json {
    let anything = Json::from(Object::new());
    if accepts { anything } else { Object::new().with("not", anything).into() }
}

fn object(outline: &Outline<'_>, site: SiteId, patched: &[Json], fill: bool) -> Json {
    let schema = outline.schema(site);
    let mut object = Object::new();
    for (keyword, value) in schema.members() {
        let children = &patched[outline.under(site, keyword)];
        let value = match holds(keyword, value) {
            None => value.clone(),
            Some(Holds::One) => children[0].clone(),
            Some(Holds::List) => Json::Array(children.into()),
            Some(Holds::Map) => {
                let keys = value.members().iter().map(|(key, _)| key.clone());
                Json::Object(keys.zip(children.iter().cloned()).collect())
            }
        };
        object.push(keyword.clone(), value);
    }
    if fill && site == ROOT && schema.get("properties").is_none() {
        object.push("properties", Object::new());
    }
    if fill && lacks_items(schema) {
        object.push("items", spelled_out(true));
    }
    object.into()
}

fn lacks_items(schema: &Json) -> bool {
    let types = schema.get("type").and_then(Types::named);
    types.is_some_and(|types| types.has(Types::ARRAY)) && schema.get("items").is_none()
}
