use serde_json::{Map, Value, json};
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::intake;
use toolsieve_generators::Sample;

use super::sites::{Site, below, edit_all, sites};
use super::*;

fn with(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}})
}

fn closed(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}, "required": ["a"], "additionalProperties": false})
}

fn causes(judge: &Judge, schema: &Value, output: &Value) -> Vec<String> {
    judge.judge(schema, &[], output).faults.iter().map(|fault| fault.cause(schema)).collect()
}

fn editing(edit: impl Fn(&mut Map<String, Value>)) -> impl Fn(&Value) -> Value {
    move |schema| {
        let mut output = schema.clone();
        edit_all(&mut output, &mut |keywords| edit(keywords));
        output
    }
}

/// The cause that is left when `schema` is shrunk for as long as it is loosened.
fn shrunk(convert: impl Fn(&Value) -> Value, schema: Value) -> String {
    shrunk_while(&Judge::new(), |fault| fault.change == Change::Loosened, convert, schema)
}

fn shrunk_while(
    judge: &Judge,
    is_held: fn(&Fault) -> bool,
    convert: impl Fn(&Value) -> Value,
    mut schema: Value,
) -> String {
    let fault = |schema: &Value| {
        judge.judge(schema, &[], &convert(schema)).faults.into_iter().find(is_held)
    };
    while let Some(next) =
        simpler(schema.clone()).find(|it| is_valid_schema(it) && fault(it).is_some())
    {
        schema = next;
    }
    fault(&schema).unwrap().cause(&schema)
}

#[test]
fn intakes_translation_of_any_dialect_means_the_same() {
    let mut compared = 0;
    for sample in (0..60).map(Sample::from_seed) {
        let schema = serde_json::from_str(sample.schema()).unwrap();
        assert!(is_valid_schema(&schema), "{schema}");
        let tool = intake(sample.list()).usable().next().unwrap().to_value();
        let verdict = Judge::new().whole_tool(true).judge(&schema, &[], &tool);
        assert!(verdict.faults.is_empty(), "{schema}: {:?}", verdict.faults);
        compared += usize::from(verdict.compared);
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn a_change_of_meaning_comes_with_its_witness() {
    let tuple = with(json!({"type": "array", "prefixItems": [{"type": "string"}], "items": false}));
    let verdict = Judge::new().judge(&tuple, &[], &with(json!({"type": "array", "items": false})));
    let [fault] = &verdict.faults[..] else { panic!("{verdict:?}") };
    assert_eq!((fault.change, &fault.value), (Change::Narrowed, &Some(json!({"a": ["a"]}))));
}

#[test]
fn what_is_no_schema_or_leads_nowhere_is_invalid() {
    let schema = with(json!({"type": "string"}));
    for (output, cause) in [
        (json!(null), "invalid/no-schema"),
        (with(json!({"type": "STRING"})), "invalid/malformed/type"),
        (with(json!({"$ref": "#/$defs/gone"})), "invalid/dangling-reference"),
        (with(json!({"$ref": "https://elsewhere.invalid/"})), "invalid/dangling-reference"),
        (with(json!({"$ref": "#/properties/a"})), "invalid/reference-loop"),
        (with(json!({"pattern": "(?=a)", "minLength": -1})), "invalid/malformed/minLength"),
    ] {
        assert_eq!(causes(&Judge::new(), &schema, &output), [cause], "{output}");
        assert!(!is_valid_schema(&output));
    }
}

#[test]
fn no_fair_reading_of_an_output_is_held_against_it() {
    let mut draft_7 = with(json!({"items": [{"type": "string"}]}));
    let undeclared = draft_7.clone();
    draft_7["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    let (nullable, listed) = (
        with(json!({"type": "string", "nullable": true})),
        with(json!({"type": ["string", "null"]})),
    );
    let mut beside = with(json!({"$ref": "#/definitions/a", "const": 1}));
    (beside["$schema"], beside["definitions"]) = (draft_7["$schema"].clone(), json!({"a": {}}));
    let anything = with(json!({}));
    for (schema, output) in
        [(&draft_7, &undeclared), (&beside, &anything), (&nullable, &listed), (&listed, &nullable)]
    {
        let verdict = Judge::new().judge(schema, &[], output);
        assert!(verdict.compared && verdict.faults.is_empty(), "{schema}: {verdict:?}");
    }
    let openai = Judge::new().provider(Provider::OpenAi);
    assert_eq!(causes(&openai, &listed, &nullable), ["narrowed/type-list"]);
}

#[test]
fn dependencies_may_be_heeded_or_ignored_unless_an_old_draft_is_declared() {
    let mut schema = with(json!({"dependencies": {"b": ["c"], "d": {"required": ["e"]}}}));
    let heeded =
        json!({"dependentRequired": {"b": ["c"]}, "dependentSchemas": {"d": {"required": ["e"]}}});
    let changes = |schema: &Value, output: Value| {
        let values = [json!({"a": {"b": 0}}), json!({"a": {"c": 0}}), json!({"a": {"d": 0}})];
        let faults = Judge::new().judge(schema, &values, &with(output)).faults;
        faults.first().map(|fault| fault.change)
    };
    assert_eq!(changes(&schema, heeded), None);
    assert_eq!(changes(&schema, json!({})), None);
    assert_eq!(
        changes(&schema, json!({"dependentRequired": {"c": ["b"]}})),
        Some(Change::Narrowed)
    );
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    assert_eq!(changes(&schema, json!({})), Some(Change::Loosened));
}

#[test]
fn what_strict_mode_forces_is_excused_and_nothing_else() {
    let strict = Judge::new().provider(Provider::OpenAiStrict);
    let schema = with(json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true}));
    let fitted = closed(json!({"type": ["array", "null"], "items": {"type": "string"}}));
    assert_eq!(causes(&strict, &schema, &fitted), [""; 0]);
    assert_eq!(causes(&Judge::new(), &schema, &fitted).len(), 4);

    let schema = with(json!({"type": "integer", "maximum": 3}));
    for (output, cause) in [
        (closed(json!({"type": "integer", "maximum": 3})), "narrowed/maximum"),
        (closed(json!({"type": ["integer", "null"]})), "loosened/maximum"),
        (
            json!({"type": "object", "properties": {}, "additionalProperties": false}),
            "narrowed/maximum",
        ),
    ] {
        assert_eq!(causes(&strict, &schema, &output), [cause], "{output}");
    }
    let [mut optional, mut fitted] = [with, closed].map(|around| around(json!({"type": "null"})));
    optional["$schema"] = json!("http://json-schema.org/draft-04/schema#");
    fitted["$schema"] = optional["$schema"].clone();
    assert_eq!(causes(&strict, &optional, &fitted), [""; 0]);

    let plain = with(json!({"type": "string"}));
    let refused = ["refused-by-provider/object-open", "refused-by-provider/optional"];
    assert_eq!(causes(&strict, &plain, &plain), refused);
}

#[test]
fn every_providers_form_is_read_and_its_own_export_passes() {
    let schema = json!({"type": "object", "required": ["a"], "properties": {
        "a": {"type": ["integer", "null"], "minimum": 1},
        "b": {"type": "array", "items": {"enum": ["x", "y"]}, "minItems": 1},
        "c": {"type": "object", "properties": {"d": {"const": "z"}}},
    }});
    let list = intake(json!([tool_with(&schema)]).to_string().as_bytes());
    for &provider in Provider::ALL {
        let export = Exporter::new(provider).export(list.usable().map(|tool| (tool.name(), tool)));
        let judge = Judge::new().provider(provider).whole_tool(true);
        let verdict = judge.judge(&schema, &[], &serde_json::from_str(&export.to_json()).unwrap());
        assert!(verdict.compared && verdict.faults.is_empty(), "{provider}: {verdict:?}");
        let spoilt = serde_json::from_str(&export.to_json().replace(r#""y""#, r#""x!""#)).unwrap();
        assert_eq!(judge.judge(&schema, &[], &spoilt).faults.len(), 2, "{provider}");
    }
}

#[test]
fn googles_spelling_is_read_as_a_schema() {
    let schema = with(json!({"anyOf": [{"type": "array", "maxItems": 1}, {"type": "null"}]}));
    let answer = |most| {
        let property = json!({"any_of": [{"type": "ARRAY", "max_items": most}], "nullable": true});
        let parameters = json!({"type": "OBJECT", "properties": {"a": property}, "title": null});
        json!({"function_declarations": [{"name": "sample", "parameters": parameters}]})
    };
    let judge = Judge::new().whole_tool(true);
    assert_eq!(
        [causes(&judge, &schema, &answer("1")).len(), causes(&judge, &schema, &answer("2")).len()],
        [0, 1]
    );
}

#[test]
fn a_dropped_keyword_is_named_wherever_it_stood() {
    let convert = editing(|keywords| drop(keywords.remove("maxLength")));
    let leaf = json!({"type": "string", "maxLength": 3, "description": "Short."});
    let mut referred = with(json!({"type": "array", "items": {"$ref": "#/definitions/a~1b"}}));
    referred["definitions"] = json!({"a/b": {"anyOf": [leaf, {"type": "null"}]}});
    for schema in [with(leaf.clone()), with(json!({"additionalProperties": leaf})), referred] {
        assert_eq!(shrunk(&convert, schema), "loosened/maxLength");
    }
}

#[test]
fn a_bug_that_any_keyword_shows_has_one_cause() {
    let convert = editing(|keywords| {
        if keywords.contains_key("anyOf") {
            keywords.retain(|keyword, _| keyword == "anyOf");
        }
    });
    for (keyword, value) in
        [("maxLength", json!(1)), ("multipleOf", json!(2)), ("enum", json!([1]))]
    {
        let schema =
            with(json!({"anyOf": [{"type": "string"}, {"type": "number"}], keyword: value}));
        assert_eq!(shrunk(&convert, schema), "loosened/anyOf", "{keyword}");
    }
}

#[test]
fn a_bug_where_two_schemas_meet_has_one_cause_whatever_makes_them_meet() {
    let close_each_object = editing(|keywords| {
        if keywords.get("type").is_some_and(|it| it == "object") {
            keywords.insert("additionalProperties".into(), false.into());
        }
    });
    let (strict, object) =
        (Judge::new().provider(Provider::OpenAiStrict), json!({"type": "object"}));
    for meeting in [
        json!({"if": {"type": "string"}, "else": object}),
        json!({"dependentSchemas": {"a": object}}),
        json!({"not": {"not": object}}),
        json!({"allOf": [object]}),
    ] {
        let mut inner = with(json!({"type": "string"}));
        inner.as_object_mut().unwrap().extend(meeting.as_object().unwrap().clone());
        let is_held = |fault: &Fault| fault.symptom() == "narrowed by additionalProperties";
        let cause = shrunk_while(&strict, is_held, &close_each_object, with(inner));
        assert_eq!(cause, "narrowed/anyOf", "{meeting}");
    }
}

#[test]
fn an_array_that_is_overlooked_has_one_cause_wherever_it_stood() {
    let strict = Judge::new().provider(Provider::OpenAiStrict);
    // It gives each array its `items`, but does not look into a container that has no type.
    let convert = |schema: &Value| {
        let (all, mut output) = (sites(schema), schema.clone());
        let is_overlooked = |site: &Site| {
            let mut around = all.iter().filter(|it| below(&site.pointer, &it.pointer).is_some());
            around.any(|it| !it.has("type") && (it.has("properties") || it.has("items")))
        };
        for site in all.iter().filter(|it| it.schema["type"] == "array" && !is_overlooked(it)) {
            let array = output.pointer_mut(&site.pointer).and_then(Value::as_object_mut).unwrap();
            array.entry("items").or_insert(json!({"type": "string"}));
        }
        output
    };
    let array = json!({"type": "array"});
    for untyped in [json!({"items": array}), json!({"properties": {"a": array}})] {
        let cause = shrunk_while(&strict, |it| it.rule == "items-missing", convert, with(untyped));
        assert_eq!(cause, "refused-by-provider/items-missing/untyped");
    }
}
