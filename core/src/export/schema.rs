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
    let id = match (attempt(outline, rules, true, quota, report), rules.strict) {
        (Ok(fitted), _) => return Some(fitted),
        (Err(obstacle), Some(strict)) => {
            let message = format_args!("the tool goes out non-strict: {obstacle}");
            report.at(Code::ExportNotStrict, (outline, obstacle.site(), ""), message);
            // Rebuilding costs about the same under the other rules.
            let may_rebuild = !matches!(obstacle, Obstacle::TooCostly);
            match attempt(outline, &strict.otherwise.rules(), may_rebuild, quota, report) {
                Ok(fitted) => return Some(fitted),
                Err(_) => strict.otherwise.as_str(),
            }
        }
        (Err(_), None) => rules.id,
    };
    let message = format_args!("the tool is left out: fitting it to {id} costs too much");
    report.at(Code::ExportTooCostly, (outline, ROOT, ""), message);
    None
}

/// Adds to `report` only if it succeeds.
fn attempt(
    outline: &Outline,
    rules: &Rules,
    may_rebuild: bool,
    quota: &mut Quota,
    report: &mut Report,
) -> Result<Fitted, Obstacle> {
    if rules.strict.is_some() && quota.tools == 0 {
        return Err(Obstacle::OverQuota("strict tools"));
    }
    let mut found = survey(outline, rules);
    let patchable = |code| {
        matches!(
            code,
            Code::ExportItemsMissing | Code::ExportPropertiesMissing | Code::ExportBooleanSchema
        )
    };
    let fitted = if rules.envelope.is_mcp() {
        Fitted { schema: patch(outline, false), strict: false, calls: None }
    } else if rules.subset.is_none()
        && found.findings().iter().all(|finding| patchable(finding.code()))
        && !(rules.needs_items && filling_would_loosen(outline))
        && refers_only_to_definitions(outline)
    {
        Fitted {
            schema: patch(outline, !filling_would_loosen(outline)),
            strict: false,
            calls: None,
        }
    } else if !may_rebuild {
        return Err(Obstacle::TooCostly);
    } else {
        let (schema, calls) = rebuild(outline, rules, &mut found)?;
        Fitted { schema, strict: rules.strict.is_some(), calls }
    };
    if fitted.strict {
        // The limits on size can be judged only now.
        let outline = Outline::new("inputSchema", &fitted.schema);
        let left = survey(&outline, rules);
        if let Some(finding) = left.findings().first() {
            return Err(Obstacle::Refused(finding.message().to_owned()));
        }
        quota.take(&outline).map_err(Obstacle::OverQuota)?;
    }
    report.absorb(found);
    Ok(fitted)
}

/// Converters between a host and its provider lose the target of any other reference.
fn refers_only_to_definitions(outline: &Outline) -> bool {
    outline.targets().all(|target| {
        outline.parent(target) == ROOT
            && matches!(outline.keyword(target), None | Some(Keyword::Defs | Keyword::Definitions))
    })
}
