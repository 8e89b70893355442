//! Chooses how an input schema goes out: as it is, or rebuilt.

use super::patch::{filling_would_loosen, patch};
use super::quota::Quota;
use super::rebuild::{CallMap, Obstacle, rebuild};
use super::report::Report;
use super::rules::Rules;
use super::survey::survey;
use crate::Code;
use crate::model::{Json, Keyword, Outline, ROOT};

/// An input schema that a provider accepts.
pub(super) struct Fitted {
    pub schema: Json,
    pub strict: bool,
    /// `None` if calls need no mapping.
    pub calls: Option<CallMap>,
}

/// `None` if the tool has to be left out.
pub(super) fn fit(
    outline: &Outline,
    rules: &Rules,
    quota: &mut Quota,
    report: &mut Report,
) -> Option<Fitted> {
    let fitted = match rules.strict {
        None => loosely(outline, rules, true, report).ok_or(rules.id),
        Some(strict) => strictly(outline, rules, quota, report).or_else(|obstacle| {
            let message = format_args!("the tool goes out non-strict: {obstacle}");
            report.at(Code::ExportNotStrict, (outline, obstacle.site(), ""), message);
            // Rebuilding costs about the same under the other rules.
            let may_rebuild = !matches!(obstacle, Obstacle::TooCostly);
            let rules = strict.otherwise.rules();
            loosely(outline, &rules, may_rebuild, report).ok_or(rules.id)
        }),
    };
    let Err(id) = fitted else { return fitted.ok() };
    let message = format_args!("the tool is left out: fitting it to {id} costs too much");
    report.at(Code::ExportTooCostly, (outline, ROOT, ""), message);
    None
}

/// Adds to `report` only if it succeeds.
fn strictly(
    outline: &Outline,
    rules: &Rules,
    quota: &mut Quota,
    report: &mut Report,
) -> Result<Fitted, Obstacle> {
    if quota.tools == 0 {
        return Err(Obstacle::OverQuota("strict tools"));
    }
    let mut changes = Report::default();
    let (schema, calls) = rebuild(outline, rules, &mut changes)?;
    // The limits on size can be judged only now.
    let rebuilt = Outline::new("inputSchema", &schema);
    if let Some(finding) = survey(&rebuilt, rules).findings().first() {
        return Err(Obstacle::Refused(finding.message().to_owned()));
    }
    quota.take(&rebuilt).map_err(Obstacle::OverQuota)?;
    report.absorb(survey(outline, rules));
    report.absorb(changes);
    Ok(Fitted { schema, strict: true, calls })
}

/// The same outside strict mode, where only the cost can be in the way.
fn loosely(
    outline: &Outline,
    rules: &Rules,
    may_rebuild: bool,
    report: &mut Report,
) -> Option<Fitted> {
    let mut found = survey(outline, rules);
    let patchable = |code| {
        matches!(
            code,
            Code::ExportItemsMissing | Code::ExportPropertiesMissing | Code::ExportBooleanSchema
        )
    };
    let (schema, calls) = if rules.envelope.is_mcp() {
        (patch(outline, false), None)
    } else if rules.subset.is_none()
        && found.findings().iter().all(|finding| patchable(finding.code()))
        && !(rules.needs_items && filling_would_loosen(outline))
        && refers_only_to_definitions(outline)
    {
        (patch(outline, !filling_would_loosen(outline)), None)
    } else if may_rebuild {
        rebuild(outline, rules, &mut found).ok()?
    } else {
        return None;
    };
    report.absorb(found);
    Some(Fitted { schema, strict: false, calls })
}

/// Converters between a host and its provider lose the target of any other reference.
fn refers_only_to_definitions(outline: &Outline) -> bool {
    outline.targets().all(|target| {
        outline.parent(target) == ROOT
            && matches!(outline.keyword(target), None | Some(Keyword::Defs | Keyword::Definitions))
    })
}
