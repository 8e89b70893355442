//! What a schema must accept once it is repaired, written apart from the code that repairs.
//!
//! Each finding that may change a schema's values has a statement here, which rewrites the schema
//! at that finding's pointer and nowhere else. So no finding excuses more than its own place.

use serde_json::{Map, Value, json};
use toolsieve_core::{Code, Verdict};

use super::schema::{holds_by_name, holds_schemas, inside, is_keyword, step};
use super::spellings::{alias, respelled};
use super::text::descendants;
use crate::Violation;

/// Where the rewritten targets of references go, since rewriting moves what a pointer led to.
const TARGETS: &str = "x-targets";
/// A finding's pointer is cut back to about twice this.
const LONGEST_POINTER: usize = 500;

/// What a keyword that could not be kept is taken to have meant. Nobody knows, so a repaired
/// schema must accept what any reading does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// It was not there, and neither was a keyword that intake says it dropped along with it. This
    /// is the most that the repaired schema may accept.
    Absent,
    /// It held for every value, and evaluated every part of it.
    Always,
    /// It held for no value.
    Never,
}

/// Why a schema has no statement.
pub(crate) enum Obstacle {
    Unstated(&'static str),
    Broken(Violation),
}

/// `sent`, as its findings say it was repaired. Their pointers start at the schema.
pub(crate) fn meant(
    sent: &Value,
    findings: &[(Code, String)],
    is_input: bool,
    reading: Reading,
) -> Result<Value, Obstacle> {
    let dialect = sent["$schema"].as_str().unwrap_or_default();
    // A dialect that intake does not know is read as 2020-12.
    let is_known = findings.iter().all(|(code, _)| *code != Code::DialectUnknown);
    let dialect = if is_known { dialect } else { "" };
    let is_old = ["draft-04", "draft-06", "draft-07"].iter().any(|it| dialect.contains(it));
    let moves = findings.iter().any(|(code, _)| code.changes_values() || is_fault(*code));
    if moves && longest_pointer(sent) > LONGEST_POINTER {
        return Err(Obstacle::Unstated("too deep to point at"));
    }
    let mut rewriter =
        Rewriter { sent, findings, is_input, reading, dialect, is_old, moves, targets: Vec::new() };
    let references = descendants(sent).into_iter().flat_map(|it| [&it["$ref"], &it["$dynamicRef"]]);
    let mut references = references.filter_map(|it| rewriter.pointer(it));
    if rewriter.moves && references.any(|pointer| is_no_schema(sent, &pointer)) {
        return Err(Obstacle::Unstated("a reference to what is no schema"));
    }
    let mut root = rewriter.schema(sent, "", false)?;
    let mut targets = Vec::new();
    while let Some(pointer) = rewriter.targets.get(targets.len()).cloned() {
        targets.push(rewriter.schema(sent.pointer(&pointer).unwrap_or(sent), &pointer, true)?);
    }
    if let Some(members) = root.as_object_mut() {
        members.extend((!targets.is_empty()).then(|| (TARGETS.into(), targets.into())));
    }
    Ok(root)
}

fn longest_pointer(at: &Value) -> usize {
    let members = at.as_object().into_iter().flatten().map(|(key, it)| (step(key).len(), it));
    let items = at.as_array().into_iter().flatten().map(|it| (2, it));
    members.chain(items).map(|(step, it)| step + longest_pointer(it)).max().unwrap_or(0)
}

/// Whether the finding says that a constraint is lost.
pub(crate) fn is_fault(code: Code) -> bool {
    code.verdict() == Verdict::Degraded
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Nothing,
    One,
    Several,
}

fn holds(keyword: &str, value: &Value) -> Holds {
    match keyword {
        "items" if value.as_array().is_some_and(|tuple| !tuple.is_empty()) => Holds::Several,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" | "dependentRequired" => Holds::Several,
        _ if holds_by_name(keyword) => Holds::Several,
        _ if holds_schemas(keyword) => Holds::One,
        _ => Holds::Nothing,
    }
}

/// Whether `pointer` ends at a map of schemas, or in a keyword's data. The specification gives
/// such a reference no meaning, and a finding's pointer could then be about either reading.
fn is_no_schema(root: &Value, pointer: &str) -> bool {
    let (mut steps, mut at) = (pointer.split('/').skip(1), String::new());
    while let Some(keyword) = steps.next() {
        at.extend(["/", keyword]);
        match holds(keyword, root.pointer(&at).unwrap_or(root)) {
            Holds::One => {}
            Holds::Nothing => return is_keyword(keyword),
            Holds::Several => match steps.next() {
                Some(entry) => at.extend(["/", entry]),
                None => return true,
            },
        }
    }
    false
}

#[rustfmt::skip]
fn constrains_nothing(keyword: &str) -> bool {
    matches!(keyword,
        "title" | "description" | "$comment" | "default" | "examples" | "deprecated" | "readOnly"
        | "writeOnly" | "format" | "contentEncoding" | "contentMediaType" | "contentSchema" | "$defs"
        | "definitions" | "$schema" | "$id" | "id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor"
        | "$vocabulary" | "x-mcp-header" | "nullable")
}

/// Whether only a later dialect has the keyword, so that in this one it means nothing.
#[rustfmt::skip]
fn comes_after(dialect: &str, keyword: &str) -> bool {
    const ADDED_AFTER: [(&str, &[&str]); 4] = [
        ("draft-04", &["const", "contains", "propertyNames"]),
        ("draft-06", &["if", "then", "else"]),
        ("draft-07", &["dependentRequired", "dependentSchemas", "minContains", "maxContains",
            "unevaluatedItems", "unevaluatedProperties"]),
        ("2019-09", &["prefixItems"]),
    ];
    let mut later = ADDED_AFTER.iter().skip_while(|(name, _)| !dialect.contains(name));
    later.any(|(_, added)| added.contains(&keyword))
}

struct Rewriter<'a> {
    sent: &'a Value,
    findings: &'a [(Code, String)],
    is_input: bool,
    reading: Reading,
    dialect: &'a str,
    /// Whether `$ref` hides its siblings.
    is_old: bool,
    /// Whether rewriting may move a subschema.
    moves: bool,
    targets: Vec<String>,
}

/// One schema object while it is rewritten.
#[derive(Default)]
struct Draft {
    members: Map<String, Value>,
    /// Further schemas that the value must fit.
    also: Vec<Value>,
    /// The keywords that are lost, in whole or in part.
    lost: Vec<String>,
}

impl Rewriter<'_> {
    fn has(&self, code: Code, pointer: &str) -> bool {
        self.findings.iter().any(|found| found.0 == code && found.1 == pointer)
    }

    /// Whether a fault lies at `pointer` or, if `deep`, anywhere under it.
    fn is_faulty(&self, pointer: &str, deep: bool) -> bool {
        let is_there = |at: &str| {
            at.strip_prefix(pointer)
                .is_some_and(|it| it.is_empty() || (deep && it.starts_with('/')))
        };
        let counts = |code| is_fault(code) && code != Code::KeywordDropped;
        self.findings.iter().any(|(code, at)| counts(*code) && is_there(at))
    }

    fn schema(&mut self, sent: &Value, at: &str, is_copy: bool) -> Result<Value, Obstacle> {
        let Some(members) = sent.as_object() else {
            return Ok(match self.reading {
                _ if *sent == json!([]) || sent.is_null() && !self.is_faulty(at, false) => {
                    json!({})
                }
                Reading::Never if self.has(Code::SchemaInvalid, at) => json!({"not": {}}),
                _ if self.has(Code::SchemaInvalid, at) => json!({}),
                _ => sent.clone(),
            });
        };
        let mut draft = Draft::default();
        let has_ref = self.is_old && sent["$ref"].is_string();
        if self.moves && !at.is_empty() && (sent["$id"].is_string() || sent["id"].is_string()) {
            return Err(Obstacle::Unstated("a repair beside an embedded resource"));
        }
        for (keyword, value) in members {
            let is_hidden =
                has_ref && self.moves && keyword != "$ref" && !constrains_nothing(keyword);
            let is_repeat = is_copy && keyword.ends_with("nchor");
            if !is_hidden && !is_repeat {
                self.keyword(&mut draft, keyword, value, at, is_copy)?;
            }
        }
        self.modernise(&mut draft, sent, at);
        Ok(self.finish(draft, sent, at))
    }

    fn keyword(
        &mut self,
        draft: &mut Draft,
        keyword: &str,
        value: &Value,
        parent: &str,
        is_copy: bool,
    ) -> Result<(), Obstacle> {
        let at = &format!("{parent}{}", step(keyword));
        let holds = holds(keyword, value);
        let is_unset = value.is_null() && !matches!(keyword, "const" | "default");
        let is_dropped = self.reading == Reading::Absent && self.has(Code::KeywordDropped, at);
        let is_flag = keyword == "required" && self.has(Code::RequiredBoolean, at);
        let is_useless = constrains_nothing(keyword) && self.has(Code::MemberInvalid, at);
        if is_dropped || is_flag || is_useless || (is_unset && self.has(Code::MemberNull, at)) {
            return Ok(());
        }
        let is_whole = match holds {
            Holds::Nothing => !matches!(keyword, "required" | "enum") || !value.is_array(),
            _ => false,
        };
        let is_replaced = holds == Holds::One && self.has(Code::SchemaInvalid, at);
        // A reference is written anew, so hidden text in it costs no constraint.
        let is_lost = |(code, pointer): &(Code, String)| {
            pointer == at && is_fault(*code) && *code != Code::TextHidden
        };
        let is_rewritten = matches!(keyword, "$ref" | "$dynamicRef")
            && value.is_string()
            && !self.findings.iter().any(is_lost);
        if !is_replaced && !is_rewritten && self.is_faulty(at, is_whole) {
            if let ("$ref", true) = (keyword, self.has(Code::RefDangling, at)) {
                self.really_dangles(value)?;
            }
            draft.lost.push(keyword.to_owned());
            return Ok(());
        }
        let value = match (holds, keyword) {
            (Holds::One, _) => self.schema(value, at, is_copy)?,
            (Holds::Several, _) => self.entries(draft, keyword, value, at, is_copy)?,
            (_, "required" | "enum") if value.is_array() => {
                let kept = self.items(draft, keyword, value, at);
                let is_emptied = kept.is_empty() && (keyword == "required" || *value != json!([]));
                if is_emptied {
                    return Ok(());
                }
                kept.into()
            }
            (_, "type") => self.types(value, at)?,
            (_, "pattern") if self.has(Code::PatternRespelled, at) => {
                respelled(value.as_str().unwrap_or_default()).map_err(Obstacle::Broken)?.into()
            }
            (_, "$ref" | "$dynamicRef") => self.reference(value),
            _ => value.clone(),
        };
        draft.members.insert(keyword.to_owned(), value);
        Ok(())
    }

    fn entries(
        &mut self,
        draft: &mut Draft,
        keyword: &str,
        held: &Value,
        at: &str,
        is_copy: bool,
    ) -> Result<Value, Obstacle> {
        let Some(members) = held.as_object() else {
            let Some(list) = held.as_array() else { return Ok(held.clone()) };
            let item = |(index, item)| self.schema(item, &format!("{at}/{index}"), is_copy);
            let list: Vec<_> = list.iter().enumerate().map(item).collect::<Result<_, _>>()?;
            let is_map = list.is_empty() && self.has(Code::EmptyArrayForObject, at);
            return Ok(if is_map { json!({}) } else { list.into() });
        };
        let mut entries = Map::new();
        for (key, entry) in members {
            let at = &format!("{at}{}", step(key));
            if self.is_faulty(at, false) && !self.has(Code::SchemaInvalid, at) {
                draft.lost.push(keyword.to_owned());
                continue;
            }
            let key = match keyword == "patternProperties" && self.has(Code::PatternRespelled, at) {
                true => respelled(key).map_err(Obstacle::Broken)?,
                false => key.clone(),
            };
            let is_names =
                entry.is_array() && matches!(keyword, "dependencies" | "dependentRequired");
            let entry = match is_names {
                true => self.items(draft, keyword, entry, at).into(),
                false => self.schema(entry, at, is_copy)?,
            };
            entries.insert(key, entry);
        }
        Ok(entries.into())
    }

    /// The names or the members of a list that have no fault, each once.
    fn items(&self, draft: &mut Draft, keyword: &str, list: &Value, at: &str) -> Vec<Value> {
        let mut kept = Vec::new();
        for (index, item) in inside(list).enumerate() {
            let at = format!("{at}/{index}");
            if self.has(Code::EnumMemberTooLong, &at) {
                draft.lost.push(keyword.to_owned());
                return Vec::new();
            } else if self.is_faulty(&at, true) {
                draft.lost.push(keyword.to_owned());
            } else if keyword == "enum" || !kept.contains(item) {
                kept.push(item.clone());
            }
        }
        kept
    }

    /// `type-alias`: the schema accepts the values of the type that the alias names.
    fn types(&self, types: &Value, at: &str) -> Result<Value, Obstacle> {
        let listed = inside(types).enumerate().map(|(index, name)| (format!("{at}/{index}"), name));
        let names: Vec<_> =
            if types.is_array() { listed.collect() } else { vec![(at.into(), types)] };
        let mut meant = Vec::new();
        for (at, name) in names {
            let types = match self.has(Code::TypeAlias, &at) {
                true => alias(name).map_err(Obstacle::Broken)?,
                false => vec![name.clone()],
            };
            for name in types {
                if !meant.contains(&name) {
                    meant.push(name);
                }
            }
        }
        Ok(if types.is_array() || meant.len() > 1 { meant.into() } else { meant.remove(0) })
    }

    /// Where a pointer leads in what was sent. An address before it is the root's, or else the
    /// reference is lost or the schema has no statement.
    fn pointer(&self, reference: &Value) -> Option<String> {
        let fragment = reference.as_str()?.split_once('#')?.1.strip_prefix('/')?;
        let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8().ok()?;
        Some(format!("/{pointer}")).filter(|pointer| self.sent.pointer(pointer).is_some())
    }

    fn reference(&mut self, reference: &Value) -> Value {
        let Some(pointer) = self.pointer(reference).filter(|_| self.moves) else {
            return reference.clone();
        };
        let known = self.targets.iter().position(|known| *known == pointer);
        let index = known.unwrap_or(self.targets.len());
        self.targets.extend(known.is_none().then_some(pointer));
        format!("#/{TARGETS}/{index}").into()
    }

    /// A reference to a definition that is there, and has no fault in its name, does not dangle.
    fn really_dangles(&self, reference: &Value) -> Result<(), Obstacle> {
        let is_definition = |pointer: &String| {
            let (container, _) = pointer.rsplit_once('/').unwrap_or_default();
            matches!(container, "/$defs" | "/definitions" | "/properties")
                && reference.as_str().is_some_and(|it| it.starts_with('#'))
                && self.sent.pointer(pointer).is_some_and(Value::is_object)
                && self.sent.pointer(container).is_some_and(Value::is_object)
                && !self.is_faulty(pointer, false)
                && !self.is_faulty(container, false)
        };
        match self.pointer(reference).filter(is_definition) {
            Some(_) => {
                let detail = format_args!("{reference} leads to a schema in {}", self.sent);
                Err(Obstacle::Broken(Violation::new("dangles-not", detail)))
            }
            None => Ok(()),
        }
    }

    /// `keyword-legacy`: the schema accepts what the older draft's form meant in that draft.
    /// `required-boolean`: the parent requires each property whose flag is true.
    fn modernise(&self, draft: &mut Draft, sent: &Value, at: &str) {
        let is_legacy = |keyword: &str| self.has(Code::KeywordLegacy, &format!("{at}/{keyword}"));
        let members = &mut draft.members;
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if sent[flag].is_boolean() && (is_legacy(flag) || !members.contains_key(bound)) {
                let is_exclusive = members.remove(flag) == Some(json!(true));
                let bound = is_exclusive.then(|| members.remove(bound)).flatten();
                members.extend(bound.map(|bound| (flag.into(), bound)));
            }
        }
        if is_legacy("items") {
            let (tuple, rest) = (members.remove("items"), members.remove("additionalItems"));
            members.extend(tuple.map(|tuple| ("prefixItems".into(), tuple)));
            members.extend(rest.map(|rest| ("items".into(), rest)));
        }
        if let Some(Value::Object(entries)) =
            is_legacy("dependencies").then(|| members.remove("dependencies")).flatten()
        {
            for (name, entry) in entries {
                let keyword =
                    if entry.is_array() { "dependentRequired" } else { "dependentSchemas" };
                draft.also.push(json!({keyword: {name: entry}}));
            }
        }
        let kept = members.get("properties").and_then(Value::as_object);
        for name in kept.into_iter().flat_map(Map::keys) {
            let flag = format!("{at}/properties{}/required", step(name));
            if sent["properties"][name]["required"] == true
                && self.has(Code::RequiredBoolean, &flag)
            {
                draft.also.push(json!({"required": [name]}));
            }
        }
    }

    /// `root-type-repaired`: the schema accepts the objects that it accepted, and nothing else.
    /// `nullable`: with `true`, the schema accepts null and what it accepted; with `false`, no more.
    fn finish(&self, mut draft: Draft, sent: &Value, at: &str) -> Value {
        // A key that is cut out may be no keyword at all, such as `__proto__`.
        let is_known =
            |it: &str| is_keyword(it) || holds(it, sent) != Holds::Nothing || it.ends_with("Ref");
        // No dialect gives it a meaning without a tuple.
        let is_idle = |it: &str| it == "additionalItems" && !sent["items"].is_array();
        let constrains =
            |it: &str| !constrains_nothing(it) && !comes_after(self.dialect, it) && !is_idle(it);
        draft.lost.retain(|keyword| is_known(keyword) && constrains(keyword));
        for keyword in &draft.lost {
            match (self.reading, keyword.as_str()) {
                (Reading::Absent, _) => {}
                (Reading::Never, _) => draft.also.push(json!({"not": {}})),
                (_, "properties" | "patternProperties")
                    if !sent["properties"].is_object() || keyword != "properties" =>
                {
                    let patterns = draft.members.entry("patternProperties").or_insert(json!({}));
                    patterns.as_object_mut().map(|it| it.entry("").or_insert(json!({})));
                }
                (_, "prefixItems") => _ = draft.members.insert(keyword.clone(), json!([{}, {}])),
                (_, "$ref" | "$dynamicRef" | "allOf" | "anyOf" | "oneOf") => {
                    draft.also.push(json!({"additionalProperties": {}, "items": {}}));
                }
                _ => {}
            }
        }
        let mut members = draft.members;
        // What names the root goes on naming the whole, as `#` does.
        let head: Map<_, _> =
            ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor"]
                .into_iter()
                .filter(|_| at.is_empty())
                .filter_map(|keyword| members.remove_entry(keyword))
                .collect();
        if !draft.also.is_empty() {
            draft.also.extend(members.remove("allOf").map(|all| json!({"allOf": all})));
            members.insert("allOf".into(), draft.also.into());
        }
        let is_root = at.is_empty();
        let is_retyped =
            is_root && ["", "/type"].iter().any(|at| self.has(Code::RootTypeRepaired, at));
        let mut schema = Value::Object(members);
        if sent["nullable"] == true && self.has(Code::Nullable, &format!("{at}/nullable")) {
            schema = json!({"anyOf": [schema, {"type": "null"}]});
        }
        // The arguments are an object, whatever `nullable` says at their root.
        if is_retyped || (is_root && self.is_input && sent["nullable"] == true) {
            schema = json!({"type": "object", "allOf": [schema]});
        }
        schema.as_object_mut().into_iter().for_each(|members| members.extend(head.clone()));
        schema
    }
}
