use serde_json::Value;
use toolsieve_generators::Composer;

use crate::samples::compiled;

fn objects(value: &Value) -> Vec<&Value> {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    let inner = value.as_array().into_iter().flatten().chain(members).flat_map(objects);
    inner.chain(Some(value).filter(|value| value.is_object())).collect()
}

fn schemas(composer: Composer) -> impl Iterator<Item = Value> {
    (0..1_500).map(move |seed| serde_json::from_str(&composer.generate(seed)).unwrap())
}

#[test]
fn an_independent_validator_reads_every_valid_schema() {
    let all = schemas(Composer::valid()).chain(schemas(Composer::valid().focused()));
    let all =
        all.chain(schemas(Composer::unbounded())).chain(schemas(Composer::unbounded().dense()));
    let read = |mut schema| {
        check_patterns(&mut schema);
        compiled(&schema);
    };
    // boon recurses, and some schemas are deep.
    let reader = std::thread::Builder::new().stack_size(64 << 20).spawn(move || all.for_each(read));
    reader.unwrap().join().unwrap();
}

/// boon lacks much of ECMAScript, so regress reads each pattern, and boon gets a plain one.
fn check_patterns(schema: &mut Value) {
    let check = |pattern: &str| {
        regress::Regex::with_flags(pattern, "u").unwrap_or_else(|why| panic!("{pattern}: {why}"));
    };
    schema.as_array_mut().into_iter().flatten().for_each(check_patterns);
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("pattern", Value::String(pattern)) => check(&std::mem::take(pattern)),
            ("$ref", Value::String(to)) if to.contains("/patternProperties/") => *to = "#".into(),
            ("patternProperties", Value::Object(map)) => {
                map.keys().for_each(|pattern| check(pattern));
                *map = std::mem::take(map).into_iter().map(|it| ("a".into(), it.1)).collect();
                map.values_mut().for_each(check_patterns);
            }
            (
                "properties" | "$defs" | "definitions" | "dependentSchemas" | "dependencies",
                Value::Object(map),
            ) => {
                map.values_mut().for_each(check_patterns);
            }
            ("const" | "enum" | "default" | "examples", _) => {}
            (_, value) => check_patterns(value),
        }
    }
}

#[test]
fn in_focused_schemas_each_keyword_holds_each_other() {
    let holders = ["additionalProperties", "items", "contains", "allOf", "oneOf", "not", "if"];
    let texts: Vec<_> =
        (0..20_000).map(|seed| Composer::valid().focused().generate(seed)).collect();
    for (outer, inner) in holders.iter().flat_map(|outer| holders.map(|inner| (outer, inner))) {
        let list = if outer.ends_with("Of") { "[" } else { "" };
        let pair = format!(r#""{outer}":{list}{{"{inner}":"#);
        assert!(texts.iter().any(|text| text.contains(&pair)), "{pair}");
    }
}

#[test]
fn keywords_meet_in_the_ways_that_break_converters() {
    type IsIt = fn(&Value, &Value) -> bool;
    let shapes: [(&str, IsIt); 4] = [
        ("a sibling that clashes with the target", |root, at| {
            let target = at["$ref"].as_str().and_then(|to| root.pointer(&to[1..]));
            let clashes = |(key, ours): (&String, &Value)| {
                key != "$ref" && target.and_then(|it| it.get(key)).is_some_and(|it| it != ours)
            };
            at.as_object().unwrap().iter().any(clashes)
        }),
        ("allOf of two objects", |_, at| {
            [0, 1].iter().all(|&branch| at["allOf"][branch]["properties"].is_object())
        }),
        ("a keyword inside a constant", |_, at| {
            [&at["const"], &at["enum"][0]].iter().any(|it| it["type"].is_string())
        }),
        ("a wide object", |_, at| at["properties"].as_object().is_some_and(|it| it.len() > 32)),
    ];
    let all: Vec<_> = schemas(Composer::valid()).collect();
    for (shape, is_it) in shapes {
        let met = all.iter().any(|root| objects(root).into_iter().any(|at| is_it(root, at)));
        assert!(met, "no schema has {shape}");
    }
}

#[test]
fn flaws_land_under_the_keywords_that_turn_their_sense() {
    let flawed = Composer::flawed();
    let all: Vec<_> =
        [flawed, flawed.focused(), flawed.dense()].into_iter().flat_map(schemas).collect();
    for keyword in ["not", "oneOf", "contains", "if", "unevaluatedProperties"] {
        let mut held = all.iter().flat_map(objects).filter_map(|at| at.get(keyword));
        assert!(held.any(|it| it.to_string().contains(r#""nullable":true"#)), "{keyword}");
    }
}
