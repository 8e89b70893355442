//! Where the bound on a check would refuse ordinary values, told before any call is made.

use super::Bound;
use super::bound::STEPS_PER_BYTE;
use super::bound::graph::{Graph, is_plainly_cheap};
use super::pattern::Pattern;
use crate::model::{Json, Model, Outline, ROOT};
use crate::{Code, Finding, Tool};

/// The characters of an ordinary string, such as a paragraph or a long path, and of a key.
const STRING_CHARS: usize = 4_000;
const KEY_CHARS: usize = 100;
/// Findings for one schema.
const LISTED: usize = 10;

/// The places in a tool's schemas that can make a check refuse an ordinary value, although it fits.
///
/// Nothing is compiled. Pointers lead into the definition, and an unusable tool has no findings.
///
/// ```
/// let list = toolsieve_core::intake(br#"[{"name": "a", "inputSchema":
///     {"type": "object", "properties": {"quoted": {"pattern": "^(.).*\\1$"}}}}]"#);
/// let findings = toolsieve_core::call::limitations(&list.tools()[0]);
/// assert_eq!(findings[0].pointer(), "/inputSchema/properties/quoted/pattern");
/// ```
pub fn limitations(tool: &Tool) -> Vec<Finding> {
    let Some(definition) = tool.definition() else { return Vec::new() };
    let _span =
        tracing::trace_span!(target: "toolsieve_core::intake", "limitations", index = tool.index())
            .entered();
    if is_plainly_cheap(definition.as_json()) {
        return Vec::new();
    }
    // A report asks this of every tool, and has no use for their models afterwards.
    let model = Model::of(definition.as_json());
    let schemas = [(Some(&model.input), "call"), (model.output.as_ref(), "result")];
    let findings =
        schemas.into_iter().filter_map(|(outline, what)| Some(of_schema(outline?, what)));
    tool.locate(findings.flatten().collect())
}

fn of_schema(outline: &Outline, what: &str) -> Vec<Finding> {
    let graph = match Graph::of(outline) {
        Ok(graph) => graph,
        Err(bound) => {
            let message = format!("every {what} is refused: the schema is past `{}`", bound.name());
            return vec![Finding::new(Code::CallTooCostly, outline.pointer(ROOT, ""), message)];
        }
    };
    let mut places = Vec::new();
    for node in &graph.nodes {
        let longest = outline.schema(node.site).get("maxLength").and_then(Json::as_f64);
        let chars = longest.map_or(STRING_CHARS, |longest| STRING_CHARS.min(longest as usize));
        let is_costly = node.pattern.as_deref().is_some_and(|it| may_refuse(it, chars));
        places.extend(is_costly.then_some((node.site, "pattern", "string", chars)));
        let keys = node.pattern_properties.iter().filter(|it| may_refuse(&it.0.pattern, KEY_CHARS));
        places.extend(keys.map(|&(_, id)| (graph.nodes[id].site, "", "key", KEY_CHARS)));
    }
    let finding = |(site, keyword, text, chars)| {
        let message = format!(
            "a {what} may be refused for a {text} of {chars} characters that fits this pattern"
        );
        Finding::new(Code::CallMayBeRefused, outline.pointer(site, keyword), message)
    };
    places.into_iter().take(LISTED).map(finding).collect()
}

fn may_refuse(pattern: &Pattern, chars: usize) -> bool {
    let steps = match pattern {
        Pattern::Metered(matcher) => matcher.most_steps_for(chars),
        Pattern::Estimated(it) if !it.is_faithful => return true,
        // A loop backtracks a few times for each character.
        Pattern::Estimated(it)
            if it.backtracks() && 4 * chars as u64 > Bound::Backtracks.value() =>
        {
            return true;
        }
        Pattern::Estimated(it) => it.steps(chars),
    };
    // A pattern runs twice: to be counted, and in the validator.
    steps.saturating_mul(2) > Bound::CheckSteps.value() + STEPS_PER_BYTE * chars as u64
}
