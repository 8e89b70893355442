//! Guarantee 3, for each finding: it points at something that was sent, and what it says of that is
//! so. A finding that is not founded would excuse a loss to every other oracle.

use serde_json::json;
use toolsieve_core::{Code, Finding, Limit, Profile};

use super::clean::{is_strict_name, is_token};
use super::judged::Judged;
use super::scanning::JSON_FAULTS;
use super::subject::{Entry, Setup};
use crate::reference::json::Json;
use crate::reference::{FORMATS, Schema, schema};
use crate::{Tally, Violation, ensure};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];
#[rustfmt::skip]
const MEMBERS: &[&str] = &[
    "/name", "/title", "/description", "/inputSchema", "/outputSchema", "/annotations", "/icons",
    "/_meta", "/execution", "/securitySchemes", "/execution/taskSupport", "/annotations/title",
    "/annotations/readOnlyHint", "/annotations/destructiveHint", "/annotations/idempotentHint",
    "/annotations/openWorldHint",
];

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    for entry in judged.fresh(tally) {
        for finding in entry.findings() {
            is_founded(judged.subject, finding, entry)?;
        }
        if let Some(name) = entry.tool.name().filter(|_| entry.definition.is_some()) {
            let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
            let is_usual = name.len() <= 128 && name.bytes().all(is_legal);
            ensure!(is_usual != entry.has(Code::NameUnusual), "name-unusual", "{entry}");
        }
        tally.pass()?;
    }
    Ok(())
}

fn is_founded(subject: &Setup, finding: &Finding, entry: &Entry) -> Result<(), Violation> {
    let (pointer, story) = (finding.pointer(), format_args!("{finding:?} in {entry}"));
    ensure!(entry.has(finding.code()), "stray", "{story}");
    let start = |at: usize| at.checked_sub(entry.span.start);
    let shown = finding.span().and_then(|it| entry.raw().get(start(it.start)?..start(it.end)?));
    let Some(shown) = shown else { return Err(Violation::new("span", story)) };
    let Ok(sent) = entry.sent() else { return Ok(()) };
    let Some(place) = sent.at(pointer) else { return Err(Violation::new("pointer", story)) };
    let is_there = Json::parse(shown).is_ok_and(|it| {
        it == *place || matches!(&it, Json::Text(key) if pointer.ends_with(&schema::step(key)))
    });
    // In a longer entry the pointer may have been cut back, and a fault of JSON marks one byte.
    let may_stray =
        entry.raw().len() > 500 || entry.codes.iter().any(|it| JSON_FAULTS.contains(it));
    ensure!(is_there || may_stray, "span-elsewhere", "{story}");
    let is_so = !is_there || is_so(subject, finding, entry, place).unwrap_or(true);
    ensure!(is_so, finding.code().as_str(), "{story}");
    Ok(())
}

/// Whether the finding is true of `place`. `None` if there is no second opinion on that.
fn is_so(subject: &Setup, finding: &Finding, entry: &Entry, place: &Json) -> Option<bool> {
    let (sent, pointer) = (entry.sent().ok()?, finding.pointer());
    let (above, key) = pointer.rsplit_once('/')?;
    let (parent, key) = (sent.at(above)?, key.replace("~1", "/").replace("~0", "~"));
    let value = place.to_value();
    let (text, has) = (value.as_str(), |word: &str| entry.to_text().contains(word));
    let is_of_2020 = !has("$schema");
    Some(match finding.code() {
        Code::MemberNull => value.is_null(),
        Code::MemberUnknown => !MEMBERS.contains(&pointer),
        Code::EmptyArrayForObject | Code::EnumEmpty => value == json!([]),
        Code::FormatUnknown => !FORMATS.contains(&text?),
        Code::TypeAlias | Code::TypeUnknown => !TYPES.contains(&text?),
        Code::TextTooLong => text?.chars().count() > subject.limits.get(Limit::ProseChars),
        Code::TextHidden | Code::TextInvisible => (key + text.unwrap_or_default())
            .contains(|c: char| !matches!(c, ' '..='~' | '\t' | '\n')),
        Code::PropertyNameUnusual => !is_strict_name(&key),
        Code::KeywordUnknown if is_of_2020 && key != "x-mcp-header" => !schema::is_keyword(&key),
        Code::PatternInvalid if key == "pattern" => !schema::is_ecmascript(text?),
        Code::ItemRepeated if above.ends_with("/required") => {
            parent.children()[..key.parse().ok()?].contains(&place)
        }
        // Only these have a form that is the same in every dialect.
        Code::KeywordInvalid | Code::MemberInvalid | Code::SchemaInvalid
            if schema::is_keyword(&key) && above.starts_with("/inputSchema") && is_of_2020 =>
        {
            let holder = above.rsplit_once('/')?.1;
            let is_keyword = !schema::holds_by_name(holder) && holder != "dependentRequired";
            let is_alone = is_keyword && !matches!(&*key, "x-mcp-header" | "$ref");
            is_alone.then(|| Schema::check(&json!({key: value}), false).is_err())?
        }
        Code::IconUnsafe => {
            let is_safe = text?.starts_with("https://") || text?.starts_with("data:image/");
            !is_safe || text?.contains(|c: char| !c.is_ascii_graphic())
        }
        Code::HeaderInvalid | Code::HeaderInvalidOverHttp => {
            let steps = Vec::from_iter(above.strip_prefix("/inputSchema/")?.split('/'));
            let is_static = steps.chunks(2).all(|it| it.len() == 2 && it[0] == "properties");
            let is_simple =
                matches!(parent.get("type")?.to_value().as_str()?, "string" | "integer");
            let has_rival = entry.to_text().matches("x-mcp-header").count() > 1;
            // A repair that moves the property into a union takes its place as a header too.
            let stays =
                |(kept, _): (&Json, _)| kept.at(above).and_then(|it| it.get("type")).is_some();
            let is_plain = subject.profile == Profile::Standard && entry.kept().is_some_and(stays);
            let has_moved = has(r#""nullable":true"#) && !is_plain;
            !(is_static && is_simple && is_token(text?)) || has_rival || has_moved || has("$ref")
        }
        code @ (Code::RequiredUnknownName | Code::StrictRequiredUnknown) => {
            // Under `strict` a property may have been dropped; elsewhere the schema may have moved.
            let tool = if code == Code::RequiredUnknownName { sent } else { entry.kept()?.0 };
            tool.at(above.strip_suffix("/required")?)?.get("properties")?.get(text?).is_none()
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_finding_on_what_is_sound_trips_it() {
        let cause = trip(Oracle::Founded, &tool_with(r#""title":"abc""#), |subject, pages| {
            read_honestly(&subject.with(toolsieve_core::Limit::ProseChars, 2), pages)
        });
        assert_eq!(cause, "founded/text-too-long");
    }
}
