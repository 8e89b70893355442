use std::collections::HashSet;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;
use toolsieve_generators::{Generator, Sample};

/// boon has no look-ahead, so Zod's e-mail pattern gets an equivalent for the values at hand.
fn parsed(json: &[u8]) -> Value {
    let json = str::from_utf8(json).unwrap();
    let look_ahead = r"^(?!\\.)(?!.*\\.\\.)[\\w'+.\\-]*";
    serde_json::from_str(&json.replace(look_ahead, r"^(?:\\w\\.?)*")).unwrap()
}

/// Compiling checks the schema against its dialect's metaschema too.
pub(crate) fn compiled(schema: &Value) -> (Schemas, SchemaIndex) {
    let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
    let address = "https://schemas.invalid/sample";
    compiler.add_resource(address, schema.clone()).unwrap();
    let index = compiler.compile(address, &mut schemas);
    (schemas, index.unwrap_or_else(|error| panic!("{error:#}\n{schema}")))
}

#[test]
fn an_independent_validator_agrees_on_what_fits_and_what_misses() {
    for sample in (0..1_500).map(Sample::from_seed) {
        let (schemas, index) = compiled(&parsed(sample.schema().as_bytes()));
        for (values, fits) in [(sample.fitting(), true), (sample.missing(), false)] {
            assert!(!values.is_empty());
            for text in values {
                let value: Value = serde_json::from_str(text).unwrap();
                assert!(value.is_object());
                let outcome = schemas.validate(&value, index);
                assert_eq!(outcome.is_ok(), fits, "{text}\n{}\n{outcome:?}", sample.schema());
            }
        }
    }
}

#[test]
fn valid_lists_hold_only_healthy_tools_with_valid_schemas() {
    for list in (0..100).map(|seed| Generator::new().valid().generate(seed)) {
        let parsed = parsed(list.bytes());
        assert_eq!(parsed["tools"].as_array().unwrap().len(), list.entries().len());
        for (entry, tool) in list.entries().iter().zip(parsed["tools"].as_array().unwrap()) {
            assert!(entry.is_healthy());
            assert_eq!(entry.name(), tool["name"].as_str());
            compiled(&tool["inputSchema"]);
            tool.get("outputSchema").map(compiled);
        }
    }
}

#[test]
fn every_keyword_of_every_dialect_is_used() {
    let keywords = "$schema $id id $anchor $ref $dynamicRef $dynamicAnchor $recursiveRef \
        $recursiveAnchor $defs definitions $comment $vocabulary allOf anyOf oneOf not if then else \
        dependentSchemas dependencies prefixItems items additionalItems contains properties \
        patternProperties additionalProperties propertyNames unevaluatedItems unevaluatedProperties \
        type enum const multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength \
        minLength pattern maxItems minItems uniqueItems maxContains minContains maxProperties \
        minProperties required dependentRequired format contentEncoding contentMediaType \
        contentSchema title description default deprecated readOnly writeOnly examples";
    let mut unused: HashSet<&str> = keywords.split_whitespace().collect();
    for sample in (0..2_000).map(Sample::from_seed) {
        unused.retain(|keyword| !sample.schema().contains(&format!("\"{keyword}\":")));
    }
    assert_eq!(unused, HashSet::new());
}
