//! Mutations that keep a recipe JSON. libFuzzer's own, which work on bytes, get a share too.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use fastrand::Rng;
use toolsieve_benches::{Selection, families};

const KEYS: &str = "$anchor $comment $defs $dynamicAnchor $dynamicRef $id $recursiveRef $ref \
    $schema _meta additionalItems additionalProperties allOf annotations anyOf const contains \
    contentSchema default definitions dependencies dependentRequired dependentSchemas description \
    else enum examples format icons if items maximum multipleOf not nullable oneOf outputSchema \
    pattern patternProperties prefixItems properties propertyNames required sizes src then title \
    type unevaluatedItems unevaluatedProperties x-mcp-header";

const SCALARS: [&str; 7] = ["0", "<n>", "1e<n>", "true", "null", "{}", "[]"];

const TEXTS: &str = r"<n> <n> <n> <n> <n+1> a a string int <*a*> <*a*><n> # #a<n> #/$defs/<n> #/$defs/<n+1> #<*/not*> s<n> <*a/*>
    <*(a|*>b<*)**> (<*<n>|*>)+ [<*<n>-z*>]* <*\\d?*> <*\n*> <*\u0061*> <*é*> __proto__ https://a.invalid/<n>
    http://json-schema.org/draft-07/schema#";

static FAMILIES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    // The corpus's slowest recipes are among them, except on a machine without the checkout.
    let families = Selection::default().families().unwrap_or_else(|_| families());
    let recipes = families.iter().filter_map(|family| Some(family.as_recipe()?.text().to_owned()));
    BTreeSet::from_iter(recipes).into_iter().collect()
});

/// The next recipe to try, or `None` to leave this turn to libFuzzer.
pub(crate) fn mutate(recipe: &[u8], seed: u32) -> Option<Vec<u8>> {
    let rng = &mut Rng::with_seed(seed.into());
    match rng.u8(..16) {
        0 => rng.choice(&*FAMILIES).cloned(),
        1..4 => Some(format!(r#""inputSchema":{{{}}}"#, member(rng, 3)).into_bytes()),
        4..7 => add_member(recipe, rng),
        7..10 => replace_group(recipe, rng, |_, rng| value(rng, 2).into_bytes()),
        10..12 => replace_group(recipe, rng, wrap),
        _ => None,
    }
}

/// Numbered definitions that refer to each other, or that as many references lead to.
fn linked(rng: &mut Rng, depth: u8) -> String {
    let holder = word("$defs $defs definitions properties dependentSchemas x", rng);
    let (name, reference) = match rng.u8(..5) {
        0 => (r#""$anchor":"a<n>","#, r##""$ref":"#a"##.to_owned()),
        1 => (r#""$dynamicAnchor":"a<n>","#, r##""$dynamicRef":"#a"##.to_owned()),
        2 => (r#""$id":"s<n>","#, r#""$ref":"s"#.to_owned()),
        _ => ("", format!(r##""$ref":"#/{holder}/"##)),
    };
    let [inner, outer] =
        [(); 2].map(|()| format!(r#"{{{reference}{}"}}"#, word("<n> <n> <n+1> <outer> 0", rng)));
    let body = match rng.u8(..3) {
        0 => member(rng, depth - 1),
        1 => format!(r#""{}":{inner}"#, word("items not contains if", rng)),
        _ => format!(r#""{}":[<,2:{inner},>]"#, word("allOf prefixItems", rng)),
    };
    let list = word("allOf anyOf oneOf prefixItems", rng);
    format!(r#""{holder}":{{<,"<n>":{{{name}{body}}},>}},"{list}":[<,{outer},>]"#)
}

fn member(rng: &mut Rng, depth: u8) -> String {
    if depth > 0 && rng.u8(..4) == 0 {
        return linked(rng, depth);
    }
    format!(r#""{}":{}"#, word(KEYS, rng), value(rng, depth))
}

fn value(rng: &mut Rng, depth: u8) -> String {
    // A cap lets a repeat stop at a limit of intake, where the cost is often highest.
    let cap = ["", "", "", "", "", "2:", "100:", "1000:"][rng.usize(..8)];
    match rng.u8(..if depth == 0 { 3 } else { 10 }) {
        0 => SCALARS[rng.usize(..SCALARS.len())].to_owned(),
        1..3 => format!(r#""{}""#, word(TEXTS, rng)),
        3..6 => format!("[<,{cap}{},>]", value(rng, depth - 1)),
        6..8 => format!(r#"{{<,{cap}"{}<n>":{},>}}"#, word(TEXTS, rng), value(rng, depth - 1)),
        8 => format!(r#"{{"a":{}}}"#, value(rng, depth - 1)),
        _ => format!("{{{}}}", member(rng, depth - 1)),
    }
}

fn word(words: &'static str, rng: &mut Rng) -> &'static str {
    let words: Vec<_> = words.split_ascii_whitespace().collect();
    words[rng.usize(..words.len())]
}

fn add_member(recipe: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let inside = find(recipe, b"{", rng).map_or(0, |brace| brace + 1);
    let comma = if recipe.get(inside) == Some(&b'}') { "" } else { "," };
    Some([&recipe[..inside], (member(rng, 2) + comma).as_bytes(), &recipe[inside..]].concat())
}

fn wrap(group: &[u8], rng: &mut Rng) -> Vec<u8> {
    let key = word(KEYS, rng);
    let (before, after) = match rng.u8(..4) {
        0 => (format!(r#"{{"{key}":[<,"#), ",>]}"),
        1 => (format!(r#"{{"{key}":{{<,"<n>":"#), ",>}}"),
        2 => (format!(r#"<*50:{{"{key}":*>"#), "<*50:}*>"),
        _ => (format!(r#"{{"{key}":"#), "}"),
    };
    [before.as_bytes(), group, after.as_bytes()].concat()
}

/// Replaces one object or array, as far as its brackets tell.
fn replace_group(
    recipe: &[u8],
    rng: &mut Rng,
    replace: impl FnOnce(&[u8], &mut Rng) -> Vec<u8>,
) -> Option<Vec<u8>> {
    let start = find(recipe, b"{[", rng)?;
    let mut depth = 0;
    let closes = |byte: &u8| {
        depth += i32::from(b"{[".contains(byte)) - i32::from(b"}]".contains(byte));
        depth == 0
    };
    let end = start + recipe[start..].iter().position(closes)? + 1;
    Some([&recipe[..start], &replace(&recipe[start..end], rng), &recipe[end..]].concat())
}

fn find(recipe: &[u8], any_of: &[u8], rng: &mut Rng) -> Option<usize> {
    let places: Vec<_> = (0..recipe.len()).filter(|&at| any_of.contains(&recipe[at])).collect();
    rng.choice(places)
}
