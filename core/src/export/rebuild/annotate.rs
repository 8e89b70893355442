//! Puts annotations and constraints on a written schema, or into its description.

use smallvec::SmallVec;

use super::graph::Clause;
use super::{Budget, Obstacle};
use crate::export::rules::Rules;
use crate::model::{Json, Object, Text};

/// A longer value is not worth its room in a description.
const LONGEST_HINT: usize = 200;

/// What the provider has no keyword for is told to the model in words, as in `(maximum: 100)`.
#[inline]
pub(super) fn annotate(
    schema: &mut Object,
    keywords: &[Clause],
    rules: &Rules,
    budget: &mut Budget,
) -> Result<(), Obstacle> {
    if keywords.is_empty() { Ok(()) } else { add(schema, keywords, rules, budget) }
}

fn add(
    schema: &mut Object,
    keywords: &[Clause],
    rules: &Rules,
    budget: &mut Budget,
) -> Result<(), Obstacle> {
    if let Some(Json::Array(branches)) = schema.get("anyOf").filter(|_| rules.open_api) {
        // Nothing may stand beside a union there.
        let annotated = branches.iter().map(|branch| {
            let mut branch = Object::of(branch);
            annotate(&mut branch, keywords, rules, budget).map(|()| Json::from(branch))
        });
        let branches = annotated.collect::<Result<Vec<_>, _>>()?;
        schema.set("anyOf", branches);
        return Ok(());
    }
    let mut kept = Object::new();
    let (mut paragraphs, mut hints) = (SmallVec::<[Text; 2]>::new(), Vec::new());
    for (keyword, value) in keywords {
        let size = value.size();
        budget.spend(keyword.len() + size)?;
        match (&**keyword, value) {
            ("description", Json::String(text)) => paragraphs.push(text.clone()),
            // The nearest comes first, and overrides those behind references.
            _ if kept.get(keyword).is_some() && rules.keeps(keyword, value) => {}
            _ if rules.keeps(keyword, value) => kept.push(keyword.clone(), value.clone()),
            ("title" | "$comment", _) | (_, Json::Null | Json::Bool(false)) => {}
            _ if size <= LONGEST_HINT => hints.push(format!("{keyword}: {}", value.to_text())),
            _ => {}
        }
    }
    if !paragraphs.is_empty() || !hints.is_empty() {
        paragraphs.extend(schema.get("description").and_then(Json::as_text).cloned());
        paragraphs.extend((!hints.is_empty()).then(|| format!("({})", hints.join(", ")).into()));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.dedup();
        let text =
            if let [only] = &paragraphs[..] { only.clone() } else { paragraphs.join("\n").into() };
        kept.push("description", Json::String(text));
    }
    let mut names = kept.members().iter().map(|(name, _)| name);
    if schema.get("$ref").is_some() && !names.all(|name| rules.takes_beside_reference(name)) {
        let reference = Json::from(std::mem::take(schema));
        schema.push("anyOf", vec![reference]);
    }
    for (keyword, value) in kept {
        schema.set(&keyword, value);
    }
    Ok(())
}
