//! What an export's findings excuse: only what lies under their pointers.
//!
//! | Finding | What must still hold |
//! |---|---|
//! | `export-loosened` | The export accepts only what the server would without that keyword or subschema, or with `anyOf` for that `oneOf`. |
//! | `export-flattened` | Of the values that fit an alternative, it accepts only what the server does. |
//! | `export-narrowed` | It accepts each of the server's values that does not reach that subschema. |
//! | `export-ambiguous` | It accepts them all, and only the parts that reach that subschema come back changed, in the shape of some branch. |

use std::ptr;

use serde_json::Value;
use toolsieve_core::Code;

use toolsieve_judge::schema::{self, is_under};
use toolsieve_judge::{Miss, Schema};

/// Keywords that work together, so that one cannot be left out without the others.
const FAMILIES: &[&[&str]] = &[
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
    &["patternProperties", "additionalProperties"],
];

/// A finding's pointer ends before a step that could take it to this many bytes, once escaped.
const LONGEST_POINTER: usize = 1024;

/// The findings of one tool's export, with pointers that start at its `inputSchema`.
pub(super) struct Excuses {
    findings: Vec<(Code, String)>,
    /// The keywords that are left out.
    keywords: Vec<String>,
    /// The subschemas that are loosened as a whole.
    schemas: Vec<String>,
    /// The subschemas that have lost a property which no value fits, and so cannot require it.
    owners: Vec<String>,
}

impl Excuses {
    pub(super) fn new(root: &Value, findings: Vec<(Code, String)>) -> Excuses {
        let findings = with_long_pointers(root, findings);
        let all = schema::all(root);
        let is_schema =
            |at: &str| root.pointer(at).is_some_and(|it| all.iter().any(|&of| ptr::eq(of, it)));
        let (mut keywords, mut schemas, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (_, pointer) in findings.iter().filter(|found| found.0 == Code::ExportLoosened) {
            let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
            let is_keyword = !pointer.is_empty() && is_schema(parent);
            if is_keyword {
                let family = FAMILIES.iter().find(|family| family.contains(&last));
                let family = family.map_or(vec![last], |family| family.to_vec());
                keywords.extend(family.into_iter().map(|keyword| format!("{parent}/{keyword}")));
            }
            if is_schema(pointer)
                && (!is_keyword || matches!(last, "items" | "additionalProperties"))
            {
                schemas.push(pointer.clone());
            }
            let owner = match last {
                "additionalProperties" if is_keyword => Some(parent),
                _ => parent.strip_suffix("/properties").filter(|_| !is_keyword),
            };
            owners.extend(owner.map(str::to_owned));
        }
        Excuses { findings, keywords, schemas, owners }
    }

    pub(super) fn has(&self, code: Code) -> bool {
        self.pointers(code).next().is_some()
    }

    /// Whether some subschema is loosened as a whole.
    pub(super) fn loosen_a_part(&self) -> bool {
        !self.schemas.is_empty()
    }

    pub(super) fn pointers(&self, code: Code) -> impl Iterator<Item = &str> {
        self.findings.iter().filter(move |found| found.0 == code).map(|found| found.1.as_str())
    }

    /// Whether each of the `misses` of `value` was announced, or lies in a part that is ambiguous.
    ///
    /// If it `is_mapped`, one such miss excuses a whole union: no branch was right to map it by.
    pub(super) fn cover(
        &self,
        misses: &[Miss],
        server: &Schema,
        value: &Value,
        is_mapped: bool,
    ) -> bool {
        let meetings = server.meetings(value);
        let is_loosened = self.loosened(server, &meetings);
        let ambiguous = places(&meetings, self.pointers(Code::ExportAmbiguous));
        let is_flattened = self.has(Code::ExportFlattened);
        let is_announced = |miss: &Miss| {
            // What a flattened root shares among its alternatives is kept.
            let is_shared = miss.pointer == "/required" || is_under(&miss.pointer, "/properties");
            let is_about_the_whole = matches!(miss.keyword, "not" | "oneOf" | "uniqueItems");
            (is_flattened && !is_shared)
                || is_loosened(miss)
                || ambiguous.iter().any(|part| is_under(&miss.place, part))
                || (is_about_the_whole && ambiguous.iter().any(|part| is_under(part, &miss.place)))
        };
        let is_excused = |miss: &Miss| match miss.keyword {
            "anyOf" | "oneOf" if is_mapped => miss.any(&is_announced),
            _ => is_announced(miss),
        };
        misses.iter().all(|miss| miss.is_excused(&is_excused))
    }

    /// Whether `value` has the types, allowed values and required properties of some choice of
    /// branches. Those tell branches apart, however alike they look.
    pub(super) fn leave_a_shape(&self, server: &Schema, value: &Value) -> bool {
        let meetings = server.meetings(value);
        let is_loosened = self.loosened(server, &meetings);
        let is_unseen = |miss: &Miss| {
            let is_of_shape = matches!(miss.keyword, "type" | "const" | "enum" | "required");
            (miss.branches.is_empty() && !is_of_shape) || is_loosened(miss)
        };
        server.misses(value).into_iter().flatten().all(|miss| miss.is_excused(&is_unseen))
    }

    /// Tells whether `export-loosened` has announced a miss of the value with these `meetings`.
    fn loosened(&self, server: &Schema, meetings: &[(&str, String)]) -> impl Fn(&Miss) -> bool {
        // Several subschemas may describe one part of the value, and are exported as one.
        let of = |pointers: &[String]| places(meetings, pointers.iter().map(String::as_str));
        let (parts, owners) = (of(&self.schemas), of(&self.owners));
        move |miss| {
            let schemas = meetings.iter().filter(|it| it.1 == miss.place);
            let schemas = schemas.filter_map(|it| server.json.pointer(it.0));
            let unions = schemas.flat_map(|it| [it.get("anyOf"), it.get("oneOf")]).flatten();
            // A `oneOf` is left out only beside another union.
            let is_left_out = |keyword: &String| match keyword.ends_with("/oneOf") {
                true => {
                    miss.pointer == *keyword
                        && (miss.branches.is_empty() || unions.clone().count() > 1)
                }
                false => is_under(&miss.pointer, keyword),
            };
            self.keywords.iter().any(is_left_out)
                || parts.iter().any(|part| is_under(&miss.place, part))
                || (miss.keyword == "required" && owners.contains(&miss.place))
        }
    }

    /// The parts of `value` that the findings with this code may be about.
    pub(super) fn parts(&self, code: Code, server: &Schema, value: &Value) -> Vec<String> {
        if self.has(code) {
            places(&server.meetings(value), self.pointers(code))
        } else {
            Vec::new()
        }
    }
}

/// Adds the subschemas that a pointer stands for if it was cut short.
fn with_long_pointers(root: &Value, mut findings: Vec<(Code, String)>) -> Vec<(Code, String)> {
    let (mut unread, mut all) = (vec![(String::new(), root)], Vec::new());
    while let Some((pointer, at)) = unread.pop() {
        for (keyword, held) in at.as_object().into_iter().flatten() {
            for (key, child) in schema::in_any_dialect(keyword, held) {
                let steps = [Some(keyword), key.as_ref()].into_iter().flatten();
                unread.push((steps.fold(pointer.clone(), |to, it| to + &schema::step(it)), child));
            }
        }
        all.push(pointer);
    }
    for (code, cut) in findings.clone() {
        let has_no_room = |pointer: &&String| {
            let next = pointer.strip_prefix(&cut).and_then(|rest| rest.strip_prefix('/'));
            let next = next.and_then(|rest| rest.split('/').next());
            next.is_some_and(|it| {
                "/inputSchema".len() + cut.len() + 2 * it.len() >= LONGEST_POINTER
            })
        };
        findings.extend(all.iter().filter(has_no_room).map(|pointer| (code, pointer.clone())));
    }
    findings
}

/// The pointers to the parts of a value that the subschemas at `pointers` meet.
fn places<'a>(meetings: &[(&str, String)], pointers: impl Iterator<Item = &'a str>) -> Vec<String> {
    let wanted: Vec<&str> = pointers.collect();
    meetings.iter().filter(|(at, _)| wanted.contains(at)).map(|(_, place)| place.clone()).collect()
}
