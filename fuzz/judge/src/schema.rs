//! The structure of a schema as JSON. Unless it says otherwise, of 2020-12 with plain pointers.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use std::collections::HashMap;

use serde_json::Value;

use super::with_ample_stack;

/// Which value a keyword's subschemas are applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Same,
    Inner,
    /// None: the keyword only holds them.
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Holds {
    One,
    List,
    Map,
}

/// The keywords that hold subschemas.
pub const APPLICATORS: &[(&str, Holds, Reach)] = &[
    ("properties", Holds::Map, Reach::Inner),
    ("patternProperties", Holds::Map, Reach::Inner),
    ("items", Holds::One, Reach::Inner),
    ("contains", Holds::One, Reach::Inner),
    ("unevaluatedItems", Holds::One, Reach::Inner),
    ("additionalProperties", Holds::One, Reach::Inner),
    ("propertyNames", Holds::One, Reach::Inner),
    ("unevaluatedProperties", Holds::One, Reach::Inner),
    ("prefixItems", Holds::List, Reach::Inner),
    ("not", Holds::One, Reach::Same),
    ("if", Holds::One, Reach::Same),
    ("then", Holds::One, Reach::Same),
    ("else", Holds::One, Reach::Same),
    ("allOf", Holds::List, Reach::Same),
    ("anyOf", Holds::List, Reach::Same),
    ("oneOf", Holds::List, Reach::Same),
    ("dependentSchemas", Holds::Map, Reach::Same),
    ("contentSchema", Holds::One, Reach::Nothing),
    ("$defs", Holds::Map, Reach::Nothing),
    ("definitions", Holds::Map, Reach::Nothing),
];

fn applicator(keyword: &str) -> Option<(Holds, Reach)> {
    APPLICATORS.iter().find(|row| row.0 == keyword).map(|&(_, holds, reach)| (holds, reach))
}

#[rustfmt::skip]
const OTHER_KEYWORDS: &[&str] = &[
    "$ref", "$comment", "type", "enum", "const", "multipleOf", "maximum", "exclusiveMaximum",
    "minimum", "exclusiveMinimum", "maxLength", "minLength", "pattern", "maxItems", "minItems",
    "uniqueItems", "maxContains", "minContains", "maxProperties", "minProperties", "required",
    "dependentRequired", "format", "contentEncoding", "contentMediaType", "title", "description",
    "default", "deprecated", "readOnly", "writeOnly", "examples", "x-mcp-header",
];

/// Whether a cleaned schema may hold this keyword.
pub fn is_keyword(name: &str) -> bool {
    applicator(name).is_some() || OTHER_KEYWORDS.contains(&name)
}

/// Whether, in any dialect, the keyword holds subschemas by name.
pub fn holds_by_name(keyword: &str) -> bool {
    keyword == "dependencies" || matches!(applicator(keyword), Some((Holds::Map, _)))
}

/// Whether, in any dialect, the keyword holds subschemas.
pub fn holds_schemas(keyword: &str) -> bool {
    matches!(keyword, "dependencies" | "additionalItems") || applicator(keyword).is_some()
}

/// What may be subschemas in one keyword's value, each with its name or index if it has one.
pub fn in_any_dialect<'a>(keyword: &str, held: &'a Value) -> Vec<(Option<String>, &'a Value)> {
    match held {
        _ if !holds_schemas(keyword) => Vec::new(),
        Value::Object(named) if holds_by_name(keyword) => {
            named.iter().map(|(name, schema)| (Some(name.clone()), schema)).collect()
        }
        Value::Array(list) => {
            list.iter().enumerate().map(|(at, it)| (Some(at.to_string()), it)).collect()
        }
        _ => vec![(None, held)],
    }
}

/// The subschemas directly under `schema`.
pub fn children(schema: &Value) -> impl Iterator<Item = (Reach, &Value)> {
    let held = schema.as_object().into_iter().flatten();
    held.filter_map(|(keyword, it)| Some((applicator(keyword)?, it))).flat_map(
        |((holds, reach), it)| {
            let one = matches!(holds, Holds::One).then_some(it);
            one.into_iter()
                .chain(inside(it).filter(move |_| one.is_none()))
                .map(move |it| (reach, it))
        },
    )
}

/// `root` and every subschema in it.
pub fn all(root: &Value) -> Vec<&Value> {
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&schema) = found.get(next) {
        found.extend(children(schema).map(|(_, child)| child));
        next += 1;
    }
    found
}

/// An array's items or an object's values.
pub fn inside(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().into_iter().flatten();
    items.chain(value.as_object().into_iter().flat_map(|members| members.values()))
}

/// The JSON pointer in the `$ref` of `schema`, if that is one.
pub fn pointer_of(schema: &Value) -> Option<String> {
    let fragment = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
    let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8().ok()?;
    (pointer.is_empty() || pointer.starts_with('/')).then(|| pointer.into_owned())
}

/// What the `$ref` of `schema` points at.
pub fn target<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    root.pointer(&pointer_of(schema)?)
}

/// The way from `outer` down to `pointer`, which is empty if they are the same.
pub fn below<'a>(pointer: &'a str, outer: &str) -> Option<&'a str> {
    pointer.strip_prefix(outer).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The patterns that stand directly in `schema`.
pub fn patterns(schema: &Value) -> impl Iterator<Item = &str> {
    let keys = schema["patternProperties"].as_object().into_iter().flat_map(|map| map.keys());
    keys.map(String::as_str).chain(schema["pattern"].as_str())
}

/// The most references that apply in a row to one value, or `None` if they loop.
pub fn longest_chain(root: &Value) -> Option<usize> {
    let mut known = HashMap::new();
    let longer = |most: usize, schema| Some(chain_from(schema, root, &mut known)?.max(most));
    all(root).into_iter().try_fold(0, longer)
}

fn chain_from(
    schema: &Value,
    root: &Value,
    known: &mut HashMap<*const Value, Option<usize>>,
) -> Option<usize> {
    if let Some(&chain) = known.get(&std::ptr::from_ref(schema)) {
        return chain;
    }
    // Until its chain is known, coming back to a schema means a loop.
    known.insert(schema, None);
    let same = children(schema).filter(|(reach, _)| *reach == Reach::Same);
    let mut longest = 0;
    for (next, links) in same.map(|(_, it)| (it, 0)).chain(target(root, schema).map(|it| (it, 1))) {
        longest = longest.max(links + with_ample_stack(|| chain_from(next, root, known))?);
    }
    known.insert(schema, Some(longest));
    Some(longest)
}

/// Whether the pattern is valid in Unicode mode, in the edition of 2020 that JSON Schema names.
/// regress, an ECMAScript engine, decides.
pub fn is_ecmascript(pattern: &str) -> bool {
    let flags = regress::Flags { unicode: true, no_opt: true, ..Default::default() };
    let compiles = |it: &str| with_ample_stack(|| regress::Regex::with_flags(it, flags).is_ok());
    let anchored = repeated_boundaries_as_anchors(pattern);
    compiles(pattern)
        && has_whole_escapes(pattern)
        && has_only_older_groups(pattern)
        && (anchored == pattern || compiles(&anchored))
}

/// regress also takes the flags, as in `(?i:a)`, and the repeated names that came in 2025.
fn has_only_older_groups(pattern: &str) -> bool {
    static LITERAL: LazyLock<regress::Regex> =
        LazyLock::new(|| regress::Regex::new(r"\\[^]|\[(?:\\[^]|[^\]])*\]").expect("it is valid"));
    let (plain, mut names) = (LITERAL.replace_all(pattern, "_"), BTreeSet::new());
    plain.split("(?").skip(1).all(|rest| match rest.strip_prefix('<') {
        Some(name) => name.starts_with(['=', '!']) || names.insert(name.split('>').next()),
        None => rest.starts_with([':', '=', '!']),
    })
}

/// After the escape of a lead surrogate, regress passes over a `\u` that no number follows.
fn has_whole_escapes(pattern: &str) -> bool {
    let is_whole = |rest: &str| {
        rest.starts_with('{') || rest.bytes().take(4).filter(u8::is_ascii_hexdigit).count() == 4
    };
    pattern.split(r"\\").all(|part| part.split(r"\u").skip(1).all(is_whole))
}

/// regress lets `\b` and `\B` be repeated, which ECMAScript forbids. It does refuse `$+`.
fn repeated_boundaries_as_anchors(pattern: &str) -> String {
    let (mut out, mut chars) = (String::new(), pattern.chars());
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        match escaped {
            Some('b' | 'B') if chars.as_str().starts_with(['*', '+', '?', '{']) => out.push('$'),
            _ => out.extend([c].into_iter().chain(escaped)),
        }
    }
    out
}

/// Whether `pointer` is `ancestor`, or leads into it.
pub fn is_under(pointer: &str, ancestor: &str) -> bool {
    below(pointer, ancestor).is_some()
}

/// One step of a JSON pointer.
pub fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[test]
fn a_unicode_escape_needs_its_digits() {
    assert!(!is_ecmascript(r"\ud83d\u(a)"));
    assert!([r"\ud83d\ude00", r"\u{41}", r"\\u"].iter().all(|pattern| is_ecmascript(pattern)));
}

#[test]
fn a_word_boundary_cannot_be_repeated() {
    assert!([r"a\B+", r"\b{2}"].iter().all(|pattern| !is_ecmascript(pattern)));
    assert!([r"\ba+", r"[\b+]", r"\\b+"].iter().all(|pattern| is_ecmascript(pattern)));
}

#[test]
fn the_groups_of_later_editions_are_not_valid() {
    assert!(["(?i:a)", "(?-s:.)", "(?<n>a)|(?<n>b)"].iter().all(|it| !is_ecmascript(it)));
    assert!([r"\(?i:a", "[(?i:]", "(?<n>a)(?<m>b)(?<=c)(?<=c)"].iter().all(|it| is_ecmascript(it)));
}
