//! The small changes that leave the meaning of a schema, and the place of every part, as they are.

use crate::model::{Json, Keyword, Object, Outline, ROOT, Types};

/// Spells out boolean property schemas. With `fill`, also adds what the schema leaves implied.
pub(super) fn patch(outline: &Outline, fill: bool) -> Json {
    outline.edited(|site, schema| {
        let keyword = outline.keyword(site);
        if let &Json::Bool(accepts) = schema {
            let is_filled = fill && accepts && keyword == Some(Keyword::Items);
            return (keyword == Some(Keyword::Properties) || is_filled)
                .then(|| spelled_out(accepts));
        }
        let lacks = [
            ("properties", fill && site == ROOT && schema.get("properties").is_none()),
            ("items", fill && lacks_items(schema)),
        ];
        let mut filled = None;
        for (keyword, _) in lacks.into_iter().filter(|&(_, lacks)| lacks) {
            filled.get_or_insert_with(|| Object::of(schema)).push(keyword, Object::new());
        }
        filled.map(Json::from)
    })
}

/// Whether filling would add an `items`, which takes every item from an `unevaluatedItems`.
pub(super) fn filling_would_loosen(outline: &Outline) -> bool {
    outline.sites().any(|site| outline.keyword(site) == Some(Keyword::UnevaluatedItems))
        && outline.sites().any(|site| lacks_items(outline.schema(site)))
}

pub(super) fn spelled_out(accepts: bool) -> Json {
    let anything = Json::from(Object::new());
    if accepts { anything } else { Object::new().with("not", anything).into() }
}

fn lacks_items(schema: &Json) -> bool {
    let types = schema.get("type").and_then(Types::named);
    types.is_some_and(|types| types.has(Types::ARRAY)) && schema.get("items").is_none()
}
