use serde_json::{Value, json};
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::intake;
use toolsieve_generators::Sample;

use super::*;

fn with(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}})
}

fn closed(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}, "required": ["a"], "additionalProperties": false})
}

fn of_tools() -> Judge {
    Judge { whole_tool: true, ..Judge::default() }
}

fn causes(judge: &Judge, schema: &Value, output: &Value) -> Vec<String> {
    judge.judge(schema, &[], output).faults.iter().map(|fault| fault.cause(schema)).collect()
}

#[test]
fn intakes_translation_of_any_dialect_means_the_same() {
    let mut compared = 0;
    for sample in (0..60).map(Sample::from_seed) {
        let schema = serde_json::from_str(sample.schema()).unwrap();
        assert!(is_valid_schema(&schema), "{schema}");
        let tool = intake(sample.list()).usable().next().unwrap().to_value();
        let verdict = of_tools().judge(&schema, &[], &tool);
        assert!(verdict.faults.is_empty(), "{schema}: {:?}", verdict.faults);
        compared += usize::from(verdict.compared);
    }
    assert!(compared > 50, "{compared}");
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
        assert_eq!(causes(&Judge::default(), &schema, &output), [cause], "{output}");
        assert!(!is_valid_schema(&output));
    }
}

#[test]
fn what_a_reference_reaches_must_be_valid_wherever_it_stands() {
    let draft = |number| format!("http://json-schema.org/draft-0{number}/schema#");
    let forms: [fn(Value) -> Value; 4] = [
        |it| json!({"properties": {"a": {"$ref": "#/default"}}, "default": it}),
        |it| json!({"properties": {"a": {"$id": "a", "$ref": "#/x/0"  , "x": [{"not": it}]}}}),
        |it| json!({"$dynamicRef": "#/x", "x": {"$ref": "#/const"}, "const": it}),
        |it| json!({"$defs": {"unused": {"$ref": "#/examples/0"}}, "examples": [it]}),
    ];
    let is_valid = |mut schema: Value| {
        schema["type"] = "object".into();
        is_valid_schema(&schema)
    };
    for form in forms {
        let parts = [json!({"title": "a"}), json!({"title": {}}), json!({"pattern": "("})];
        assert_eq!(parts.map(|it| is_valid(form(it))), [true, false, false], "{}", form(json!(0)));
    }
    let old =
        |it| json!({"$schema": draft(it), "not": {"$ref": "#/$defs/a"}, "$defs": {"a": true}});
    assert_eq!([4, 7].map(old).map(is_valid), [false, true]);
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
        let verdict = Judge::default().judge(schema, &[], output);
        assert!(verdict.compared && verdict.faults.is_empty(), "{schema}: {verdict:?}");
    }
    let joined = with(json!({"allOf": [{"type": "string"}], "nullable": true}));
    assert!(causes(&Judge::default(), &joined, &listed).is_empty());
    let openai = Judge::default().provider(Provider::OpenAi);
    assert_eq!(causes(&openai, &listed, &nullable), ["narrowed/type-list"]);
}

#[test]
fn dependencies_may_be_heeded_or_ignored_unless_an_old_draft_is_declared() {
    let mut schema = with(json!({"dependencies": {"b": ["c"], "d": {"required": ["e"]}}}));
    let heeded =
        json!({"dependentRequired": {"b": ["c"]}, "dependentSchemas": {"d": {"required": ["e"]}}});
    let changes = |schema: &Value, output: Value| {
        let values = [json!({"a": {"b": 0}}), json!({"a": {"c": 0}}), json!({"a": {"d": 0}})];
        let faults = Judge::default().judge(schema, &values, &with(output)).faults;
        faults.first().map(|fault| fault.kind)
    };
    assert_eq!(changes(&schema, heeded), None);
    assert_eq!(changes(&schema, json!({})), None);
    assert_eq!(changes(&schema, json!({"dependentRequired": {"c": ["b"]}})), Some(Kind::Narrowed));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    assert_eq!(changes(&schema, json!({})), Some(Kind::Loosened));
}

#[test]
fn what_strict_mode_forces_is_excused_and_nothing_else() {
    let strict = Judge::default().provider(Provider::OpenAiStrict);
    let schema = with(json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true}));
    let fitted = closed(json!({"type": ["array", "null"], "items": {"type": "string"}}));
    assert_eq!(causes(&strict, &schema, &fitted), [""; 0]);
    assert_eq!(causes(&Judge::default(), &schema, &fitted).len(), 4);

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
        let judge = of_tools().provider(provider);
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
    let judge = of_tools();
    assert_eq!(["1", "2"].map(|most| causes(&judge, &schema, &answer(most)).len()), [0, 1]);
}

#[test]
fn a_bound_that_becomes_a_double_is_a_find_only_if_that_rounds_it() {
    for (bound, finds) in [(i64::MIN, 0), (i64::MIN + 1, 1)] {
        let at_most = |bound: Value| with(json!({"type": "integer", "maximum": bound}));
        let [schema, output] = [bound.into(), (bound as f64).into()].map(at_most);
        assert_eq!(causes(&Judge::default(), &schema, &output).len(), finds, "{bound}");
    }
}
