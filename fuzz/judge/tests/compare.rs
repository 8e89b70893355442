//! Pairs that differ in one place that is hard to reach, and pairs that only look different.

use serde_json::{Value, json};
use toolsieve_judge::{Comparison, Schema, Side, compare};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn text(keywords: Value) -> Value {
    json!({"type": "string", "allOf": [keywords]})
}

fn tree(leaf: Value) -> Value {
    let branch =
        json!({"type": "object", "required": ["next"], "properties": {"next": {"$ref": "#"}}});
    json!({"anyOf": [branch, leaf]})
}

#[test]
fn the_wider_of_two_schemas_has_the_only_witness() {
    let deep = |leaf| (0..40).fold(leaf, |inner, _| json!({"type": "array", "items": inner}));
    let email = r"^(?!\.)(?!.*\.\.)[\w.]+@[a-z]+\.[a-z]{2,}$";
    let rows = |most: u32| json!({"type": "array", "uniqueItems": true, "maxItems": most, "items": {"type": "object"}});
    let list = |items| {
        let list = json!({"$id": "list", "items": {"$dynamicRef": "#item"}, "$defs": {"a": {"$dynamicAnchor": "item"}}});
        json!({"$ref": "list", "$defs": {"list": list, "a": {"$dynamicAnchor": "item", "type": items}}})
    };
    let closed = |a| json!({"anyOf": [{"properties": {"a": a}}, {"properties": {"b": true}}], "unevaluatedProperties": false});
    for (narrow, wide) in [
        (
            text(json!({"pattern": email, "maxLength": 299})),
            text(json!({"pattern": email, "maxLength": 300})),
        ),
        (
            text(json!({"pattern": email})),
            text(json!({"pattern": email.replace(r"(?!.*\.\.)", "")})),
        ),
        (text(json!({"pattern": "^[а-ю]{1,999}$"})), text(json!({"pattern": "^[а-я]{1,999}$"}))),
        (text(json!({"pattern": r"^(a|b)\1$"})), text(json!({"pattern": "^[ab]{2}$"}))),
        (json!({"enum": ["a", "b"]}), text(json!({"pattern": "^[abc]$"}))),
        (text(json!({"maxLength": 1_000_000})), text(json!({}))),
        (rows(500), rows(501)),
        (json!({"maximum": 9007199254740992u64}), json!({"maximum": 9007199254740993u64})),
        (json!({"maximum": 1e308}), json!({})),
        (json!({"multipleOf": 0.01}), json!({"multipleOf": 0.001})),
        (json!({"exclusiveMinimum": 0.1}), json!({"minimum": 0.1})),
        (
            json!({"$schema": DRAFT_4, "minimum": 1, "exclusiveMinimum": true}),
            json!({"minimum": 1}),
        ),
        (
            json!({"$schema": DRAFT_7, "dependencies": {"a": ["b"]}}),
            json!({"dependencies": {"a": ["b"]}}),
        ),
        (deep(json!({"type": "integer"})), deep(json!({"type": "number"}))),
        (
            tree(json!({"const": [1, {"a": 2}]})),
            tree(json!({"enum": [[1, {"a": 2}], [1, {"a": 3}]]})),
        ),
        (
            json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        ),
        (
            json!({"if": {"required": ["a"]}, "then": {"minProperties": 9}}),
            json!({"if": {"required": ["a"]}, "then": {"minProperties": 8}}),
        ),
        (
            json!({"patternProperties": {"^x-": false}}),
            json!({"patternProperties": {r"^x-\d": false}}),
        ),
        (json!({"propertyNames": {"maxLength": 7}}), json!({"propertyNames": {"maxLength": 8}})),
        (
            json!({"contains": {"const": 1}, "maxContains": 3}),
            json!({"contains": {"const": 1}, "maxContains": 4}),
        ),
        (list("integer"), list("number")),
        (closed(json!({"type": "null"})), closed(json!(true))),
    ] {
        let found = compare(&narrow, &wide);
        let is_right =
            matches!(&found, Comparison::Different(it) if it.len() == 1 && it[0].fits == Side::B);
        assert!(is_right, "{narrow} and {wide}: {found:.300?}");
    }
}

#[test]
fn another_spelling_is_no_difference() {
    let hidden = json!({"$schema": DRAFT_7, "$ref": "#/definitions/a", "type": "null", "definitions": {"a": {"minimum": 1}}});
    for (a, b) in [
        (
            json!({"type": ["string", "null"]}),
            json!({"oneOf": [{"type": "null"}, {"type": "string"}]}),
        ),
        (
            json!({"type": "integer", "exclusiveMaximum": 3}),
            json!({"type": "integer", "maximum": 2.5}),
        ),
        (
            text(json!({"pattern": r"^\d{1,3}$"})),
            text(json!({"pattern": "^[0-9]+$", "maxLength": 3})),
        ),
        (
            json!({"$schema": DRAFT_7, "items": [true], "additionalItems": false}),
            json!({"maxItems": 1}),
        ),
        (hidden, json!({"minimum": 1.0, "format": "email"})),
        (tree(json!({"type": "boolean"})), tree(json!({"enum": [false, true]}))),
    ] {
        assert_eq!(compare(&a, &b), Comparison::NoDifferenceFound, "{a} and {b}");
    }
}

#[test]
fn what_could_not_be_looked_at_is_not_passed() {
    for (a, b) in [
        (tree(json!(false)), json!(false)),
        (text(json!({"maxLength": 1u64 << 40})), text(json!({}))),
        (text(json!({"pattern": "(?P<a>b)"})), text(json!({}))),
        (json!({"$ref": "#"}), json!({})),
    ] {
        assert!(matches!(compare(&a, &b), Comparison::NotCompared(_)), "{a} and {b}");
    }
}

#[test]
fn a_pattern_that_cannot_be_read_hides_no_sibling() {
    let with = |b| json!({"properties": {"a": {"pattern": "(?P<a>b)"}, "b": {"type": b}}});
    assert!(matches!(compare(&with("null"), &with("string")), Comparison::Different(_)));
}

#[test]
fn values_lie_on_both_sides_of_each_keyword() {
    let id = json!({"type": "string", "pattern": "^[0-9a-f]{8}$"});
    let schema = json!({"required": ["id"], "properties": {"id": id, "n": {"maximum": 1e6}, "e": {"not": false}}});
    let schema = Schema::new(schema).unwrap();
    for (n, fits) in [(1_000_000, true), (1_000_001, false)] {
        assert!(schema.values().contains(&(json!({"id": "aaaaaaaa", "n": n}), fits)));
    }
    let tried = ["maximum", "pattern", "required", "type"].map(|keyword| (keyword, true));
    assert_eq!(Vec::from_iter(schema.keywords()), tried);
}

#[test]
fn boon_does_not_confirm_a_wrong_answer() {
    let schema =
        json!({"items": {"pattern": "^(?!a)", "multipleOf": 0.01, "maximum": 9007199254740992u64}});
    let schema = Schema::new(schema).unwrap();
    for (item, fits) in [
        (json!("b"), true),
        (json!("a"), false),
        (json!(0.07), true),
        (json!(9007199254740993u64), false),
    ] {
        let value = json!([item]);
        assert!(schema.confirms(&value, fits) && !schema.confirms(&value, !fits), "{value}");
    }
}

#[test]
fn a_miss_lies_at_its_keyword_and_its_item_even_where_nothing_could_fit() {
    for (schema, pointer) in [
        (json!({"prefixItems": [true], "items": {"not": {}}}), "/items/not"),
        (json!({"prefixItems": [true], "items": false}), "/items"),
        (json!({"prefixItems": [true], "unevaluatedItems": false}), "/unevaluatedItems"),
        (
            json!({"$schema": DRAFT_7, "items": [true], "additionalItems": false}),
            "/additionalItems",
        ),
    ] {
        let misses = Schema::new(schema).unwrap().misses(&json!([0, 1, 2])).unwrap();
        let found = Vec::from_iter(misses.iter().map(|it| (&*it.pointer, &*it.place)));
        assert_eq!(found, [(pointer, "/1"), (pointer, "/2")]);
    }
}
