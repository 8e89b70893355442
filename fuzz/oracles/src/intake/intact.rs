//! Guarantee 3, for all that constrains nothing: it is passed on as it was sent, unless a finding
//! points at it. Prose loses only what a person does not see, and what is past its limit.

use toolsieve_core::{Code, Finding, Limit, Profile};

use super::judged::Judged;
use crate::reference::NOTHING_TO_JUDGE;
use crate::reference::json::{Json, Spelling};
use crate::reference::schema::{holds_by_name, holds_schemas, is_under, step};
use crate::reference::text::is_invisible;
use crate::{Tally, Violation, ensure};

const PROSE: [&str; 3] = ["description", "title", "$comment"];
#[rustfmt::skip]
const ANNOTATIONS: [&str; 9] = [
    "default", "examples", "format", "deprecated", "readOnly", "writeOnly", "contentEncoding",
    "contentMediaType", "x-mcp-header",
];
/// Each part of these is kept or dropped by itself.
const COLLECTIONS: [&str; 5] = ["annotations", "execution", "_meta", "icons", "examples"];
/// These cost nothing that lies under their pointers.
#[rustfmt::skip]
const HARMLESS: [Code; 6] = [
    Code::RootTypeRepaired, Code::KeywordLegacy, Code::PropertyNameUnusual, Code::PatternRespelled,
    Code::WordingOverride, Code::WordingSecrets,
];

/// A value that constrains nothing, with its pointer and the key that says what it is.
type Note<'a> = (String, String, &'a Json);

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if judged.subject.profile != Profile::Standard {
        return Ok(());
    }
    for entry in judged.fresh(tally) {
        let (Ok(sent), Some((kept, _)), 0) =
            (entry.sent(), entry.kept(), entry.tool.omitted_findings())
        else {
            tally.skip(NOTHING_TO_JUDGE)?;
            continue;
        };
        let (most, mut kept) = (judged.subject.limits.get(Limit::ProseChars), notes(kept));
        for (pointer, key, value) in notes(sent) {
            let is_about_it = |it: &&Finding| {
                let is_gone = it.code() == Code::OutputSchemaDropped;
                let at = if is_gone { "/outputSchema" } else { it.pointer() };
                !HARMLESS.contains(&it.code()) && (is_under(at, &pointer) || is_under(&pointer, at))
            };
            let is_prose =
                PROSE.iter().any(|it| key.strip_prefix("annotations/").unwrap_or(&key) == *it);
            let only_cleans = |it: &Finding| {
                let cleans = [Code::TextInvisible, Code::TextHidden, Code::TextTooLong];
                is_prose && it.pointer() == pointer && cleans.contains(&it.code())
            };
            let findings = Vec::from_iter(entry.findings().iter().filter(is_about_it));
            let is_it = |(_, other, found): &Note<'_>| match (value, found) {
                (Json::Text(sent), Json::Text(kept)) if !findings.is_empty() => {
                    // A flag is spelt in seven characters, and a cut does not part them.
                    let is_cut = sent.chars().count() > most
                        && kept.chars().count() + if sent.contains('🏴') { 6 } else { 0 } >= most;
                    let (sent, kept) = (seen(sent), seen(kept));
                    *other == key && (sent == kept || (is_cut && sent.starts_with(&kept)))
                }
                _ => *other == key && value == *found,
            };
            if findings.iter().copied().all(only_cleans) {
                let (found, value) = (kept.iter().position(is_it), value.spell(Spelling::Compact));
                ensure!(found.is_some(), "lost", "{value} at {pointer} of {entry}");
                found.filter(|_| findings.is_empty()).map(|at| kept.remove(at));
            }
        }
        tally.pass()?;
    }
    Ok(())
}

/// What a person sees of a text, whatever stands beside each character.
fn seen(text: &str) -> String {
    let is_seen = |c: &char| (c.is_ascii() || c.is_alphanumeric()) && !is_invisible(*c);
    text.chars().filter(is_seen).collect()
}

/// The members of an object or the items of an array, each with its step of a pointer.
fn entries(json: &Json) -> Vec<(&str, String, &Json)> {
    match json {
        Json::Object(members) => members.iter().map(|(key, it)| (&**key, step(key), it)).collect(),
        Json::Array(items) => (0..).zip(items).map(|(at, it)| ("", format!("/{at}"), it)).collect(),
        _ => Vec::new(),
    }
}

fn notes(tool: &Json) -> Vec<Note<'_>> {
    let (mut notes, mut unread) = (Vec::new(), vec![(String::new(), tool)]);
    while let Some((owner, holder)) = unread.pop() {
        for (key, step, value) in entries(holder) {
            let (pointer, is_tool) = (owner.clone() + &step, owner.is_empty());
            let inside =
                || entries(value).into_iter().map(|(a, b, c)| (a, pointer.clone() + &b, c));
            if if is_tool { key.ends_with("putSchema") } else { holds_schemas(key) } {
                match holds_by_name(key) || matches!(value, Json::Array(_)) {
                    true => unread.extend(inside().map(|(_, pointer, it)| (pointer, it))),
                    false => unread.push((pointer, value)),
                }
            } else if !(is_tool || PROSE.contains(&key) || ANNOTATIONS.contains(&key)) {
            } else if COLLECTIONS.contains(&key) {
                notes.extend(inside().map(|(part, at, it)| (at, format!("{key}/{part}"), it)));
            } else {
                notes.push((pointer, key.to_owned(), value));
            }
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_default_or_a_letter_that_is_lost_beside_a_finding_trips_it() {
        let list = tool_with(r#""x":1,"items":{"default":[7],"title":"a\u200bb"}"#);
        let causes = [
            trip(Oracle::Intact, &list, |it, pages| miswriting(it, pages, "[7]", "[]")),
            trip(Oracle::Intact, &list, |it, pages| miswriting(it, pages, "ab", "a")),
        ];
        assert_eq!(causes, ["intact/lost"; 2]);
    }
}
