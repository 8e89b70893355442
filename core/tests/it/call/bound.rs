//! Schemas and values that make a bare validator slow or overflow its stack. Each must end, on a
//! small stack, with the right answer or the name of a bound. The benches have their times.

use serde_json::{Map, Value, json};
use toolsieve_core::Intake;
use toolsieve_core::call::{Bound, Cause, Outcome, limitations};

use super::taking;

#[derive(Debug, PartialEq)]
enum End {
    Fits,
    Misfit,
    Past(Bound),
}

/// Checks `value` against `schema`, which may refer to `definitions`.
fn end_with(definitions: Value, schema: Value, value: &Value) -> End {
    let entry =
        taking(json!({"type": "object", "properties": {"a": schema}, "$defs": definitions}));
    let arguments = format!(r#"{{"a":{value}}}"#);
    let small = std::thread::Builder::new().stack_size(512 << 10);
    let check =
        small.spawn(move || entry.check_call(arguments.as_bytes())).unwrap().join().unwrap();
    match (check.outcome(), check.problems().first().map(|problem| problem.cause())) {
        (Outcome::Accepted, None) => End::Fits,
        (Outcome::Refused, Some(Cause::Misfit)) => End::Misfit,
        (Outcome::Refused, Some(Cause::Bound(bound))) => {
            assert!(check.to_string().contains(bound.name()));
            End::Past(bound)
        }
        _ => panic!("{check:?}"),
    }
}

fn end(schema: Value, value: &Value) -> End {
    end_with(json!({}), schema, value)
}

fn to(index: usize) -> Value {
    json!({"$ref": format!("#/$defs/{index}")})
}

/// Definitions that each lead to the next.
fn chain(links: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let linked = (0..links).map(|index| (index.to_string(), link(to(index + 1))));
    linked.chain([(links.to_string(), last)]).collect()
}

fn nest(depth: usize, innermost: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(innermost, |inner, _| wrap(inner))
}

fn arrays(depth: usize, innermost: Value) -> Value {
    nest(depth, innermost, |inner| Value::Array(vec![inner]))
}

#[test]
fn a_recursive_union_that_doubles_at_each_level() {
    let branch = json!({"type": "array", "items": to(0)});
    let end = |depth| {
        end_with(json!({"0": {"anyOf": [branch, branch]}}), to(0), &arrays(depth, json!(1)))
    };
    assert_eq!(end(14), End::Misfit);
    assert_eq!(end(40), End::Past(Bound::CheckSteps));
}

#[test]
fn references_that_double() {
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let definitions =
            chain(15, |next| json!({keyword: [next, next]}), json!({"type": "string"}));
        assert_eq!(end_with(definitions.clone(), to(0), &json!(1)), End::Misfit);
        let many = json!(vec![1; 100]);
        assert_eq!(
            end_with(definitions, json!({"items": to(0)}), &many),
            End::Past(Bound::CheckSteps)
        );
    }
}

#[test]
fn nested_unevaluated_keywords() {
    for (keyword, value) in
        [("unevaluatedProperties", json!({"b": 1})), ("unevaluatedItems", json!([1]))]
    {
        let schema = |depth| {
            nest(depth, json!({keyword: true}), |inner| json!({"anyOf": [inner], keyword: false}))
        };
        assert_eq!(end(schema(3), &value), End::Fits);
        assert_eq!(end(schema(18), &value), End::Past(Bound::CheckSteps));
    }
}

#[test]
fn a_recursive_chain_of_references_and_a_deep_value() {
    let end = |links, depth, innermost| {
        let definitions = chain(links, |next| next, json!({"type": "array", "items": to(0)}));
        end_with(definitions, to(0), &arrays(depth, innermost))
    };
    assert_eq!(end(5, 120, json!([])), End::Fits);
    assert_eq!(end(5, 120, json!(1)), End::Misfit);
    assert_eq!(end(10, 120, json!(1)), End::Past(Bound::CheckDepth));
    assert_eq!(end(100, 120, json!([])), End::Past(Bound::CheckDepth));
    assert_eq!(end(1, 200, json!([])), End::Past(Bound::ValueDepth));
}

#[test]
fn a_long_chain_of_references_through_items() {
    let end =
        |links| end_with(chain(links, |next| json!({"items": next}), json!({})), to(0), &json!([]));
    assert_eq!(end(1_500), End::Fits);
    assert_eq!(end(10_000), End::Past(Bound::CompileSteps));
}

#[test]
fn the_deepest_schema_that_intake_admits() {
    let schema = nest(58, json!({"type": "string"}), |inner| json!({"items": inner}));
    assert_eq!(end(schema, &arrays(58, json!(1))), End::Misfit);
    let shallow = nest(7, json!({"type": "string"}), |inner| json!({"items": inner}));
    assert_eq!(end(shallow, &arrays(7, json!(1))), End::Misfit);
}

#[test]
fn unique_items_that_differ_only_in_their_nesting() {
    let shape =
        |bits: usize| -> Value { (0..12).map(|bit| arrays(bits >> bit & 1, json!([]))).collect() };
    let mut items: Vec<Value> = (0..4_096).map(shape).collect();
    assert_eq!(end(json!({"uniqueItems": true}), &json!(items)), End::Fits);
    items.push(shape(77));
    assert_eq!(end(json!({"uniqueItems": true}), &json!(items)), End::Misfit);
}

#[test]
fn a_large_enum_against_many_items() {
    let of = |member: fn(usize) -> Value| {
        let members: Value = (0..5_000).map(member).collect();
        end(json!({"items": {"enum": members}}), &json!(vec![member(4_999); 20_000]))
    };
    assert_eq!(of(|n| json!({"n": n})), End::Past(Bound::CheckSteps));
    assert_eq!(of(|n| json!(n.to_string())), End::Fits);
}

#[test]
fn patterns_that_are_costly_to_compile() {
    let patterns = (0..100).map(|n| format!(r"^(\p{{L}}|0{n}){{1,200}}$"));
    let all: Value = patterns.clone().map(|pattern| json!({"pattern": pattern})).collect();
    assert_eq!(end(json!({"allOf": all}), &json!("é")), End::Fits);
    let keys: Map<_, _> = patterns.map(|pattern| (pattern, json!({}))).collect();
    let past = End::Past(Bound::CompileSteps);
    assert_eq!(end(json!({"patternProperties": keys}), &json!({})), past);
    assert_eq!(end(json!({"pattern": "a{100000000}b"}), &json!("")), past);
}

#[test]
fn patterns_that_are_costly_to_match() {
    for (pattern, length) in [("^(?:(?=[a-z]*!)[a-z])*!$", 40_000), ("[ab]*a[ab]{5000}c", 100_000)]
    {
        let text = "a".repeat(length) + "!";
        let past = End::Past(Bound::CheckSteps);
        assert_eq!(end(json!({"pattern": pattern}), &json!(text)), past);
        assert_eq!(end(json!({"propertyNames": {"pattern": pattern}}), &json!({&text: 1})), past);
        assert_eq!(end(json!({"patternProperties": {pattern: {}}}), &json!({&text: 1})), past);
    }
    let (pattern, text) = (r"(a).*\1b", "a".repeat(60));
    let past = End::Past(Bound::Backtracks);
    assert_eq!(end(json!({"patternProperties": {pattern: {}}}), &json!({text: 1})), past);
}

#[test]
fn long_names_and_many_are_far_from_the_bound_under_keys_that_look_around() {
    let name = |n: usize| format!("{}{n}", ["x-", "page "][n % 2]);
    let mut names: Map<_, _> = (0..5_000).map(|n| (name(n), json!(n % 2))).collect();
    names.insert("a".repeat(5_000), 1.into());
    for key in ["^(?!x-)", r"[a-z]+\b(?<!x)"] {
        let schema =
            json!({"patternProperties": {key: {"const": 1}}, "additionalProperties": {"const": 0}});
        assert_eq!(end(schema, &names.clone().into()), End::Fits, "{key}");
    }
}

#[test]
fn ordinary_patterns_are_far_from_the_bound() {
    let email = r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$";
    let rows = [
        (email, "first.last@mail.invalid".to_owned()),
        (r"^(?!-)(?:[a-z0-9-]{1,63}\.)*[a-z]+(?<!-)$", "a.long.host-name.invalid".to_owned()),
        (r"^(?=.*\d)(?=.*[a-z])[a-z\d]{8,64}$", "passw0rd".to_owned()),
        (r"^[\p{L} ]{1,2000}$", "é".repeat(2_000)),
        (r"^(?:(?!\.\.)[a-z/.])*$", "a/b.c/".repeat(50)),
        (r"^(?:(?!\.\.)[^!])+$", "dir/".repeat(10_000)),
        (
            r"^(?=.*\d)(\d+y)?(\d+w)?(\d+d)?(?=\d|$)(\d+h)?(\d+(\.\d+)?s)?$",
            "1y10d12h1.5s".to_owned(),
        ),
        (
            "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
            "QUJD".repeat(1_000_000),
        ),
        (r"^[^!]{1,100000000}$", "é".repeat(2_000)),
        ("^[A-Za-z0-9+/]*={0,2}$", "QUJD".repeat(100_000)),
        (r"^((?<=\B)|é)\1😀😀😀$", "éé😀😀😀".to_owned()),
    ];
    for (pattern, text) in rows {
        assert_eq!(end(json!({"pattern": pattern}), &json!(text)), End::Fits, "{pattern}");
        assert_eq!(end(json!({"pattern": pattern}), &json!(text + "!")), End::Misfit, "{pattern}");
    }
}

#[test]
fn a_large_ordinary_value_pays_for_itself_and_gets_its_pointer() {
    let row = json!({"properties": {"id": {"anyOf": [{"type": "integer"}, {"type": "null"}]}, "tags": {"uniqueItems": true}}});
    let entry = taking(json!({"type": "object", "properties": {"rows": {"items": row}}}));
    let mut rows = vec![json!({"id": 1, "tags": ["a", "b"]}); 30_000];
    assert_eq!(entry.check_arguments(&json!({"rows": rows})).outcome(), Outcome::Accepted);
    rows[29_999]["id"] = json!("x");
    assert_eq!(
        entry.check_arguments(&json!({"rows": rows})).problems()[0].pointer(),
        "/rows/29999/id"
    );
}

#[test]
fn more_values_than_the_bound_are_not_parsed() {
    let entry = taking(json!({"type": "object", "additionalProperties": true}));
    let check = entry.check_call(format!(r#"{{"a":[{}0]}}"#, "0,".repeat(1_000_000)).as_bytes());
    assert_eq!(check.problems()[0].cause(), Cause::Bound(Bound::Values));
}

#[test]
fn what_the_bound_may_refuse_is_told_beforehand() {
    let told = |field: Value| {
        let list = json!([{"name": "t", "inputSchema": {"properties": {"a": field}}}]);
        let findings = limitations(&Intake::new().read_value(&list).tools()[0]);
        findings.iter().map(|it| format!("{} {}", it.code(), it.pointer())).collect::<String>()
    };
    let scans = "^(?:(?=[a-z]*!)[a-z])*!$";
    let may_be_refused = "call-may-be-refused /inputSchema/properties/a/pattern";
    assert_eq!(told(json!({"pattern": scans})), may_be_refused);
    assert_eq!(
        end(json!({"pattern": scans}), &json!("a".repeat(3_999) + "!")),
        End::Past(Bound::CheckSteps)
    );
    assert_eq!(told(json!({"pattern": r"^(.).*\1$"})), may_be_refused);
    assert_eq!(told(json!({"pattern": "a{100000000}b"})), "call-too-costly /inputSchema");
    assert_eq!(told(json!({"pattern": scans, "maxLength": 100})), "");
    assert_eq!(told(json!({"pattern": r"^(?!.*\.\.)(?:(?!//).)+$"})), "");
}

#[test]
fn a_branch_without_a_condition_costs_nothing() {
    let (costly, text) = (json!({"pattern": r"^(.*)(.*)\1\2!"}), json!("a".repeat(5_000)));
    assert!(matches!(end(json!({"if": true, "then": costly}), &text), End::Past(_)));
    assert_eq!(end(json!({"then": costly, "else": costly}), &text), End::Fits);
}
