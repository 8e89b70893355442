use super::*;

/// Each refusal of the list's one tool, as its code and the text that its span covers.
fn refusals(provider: Provider, sent: &str) -> Vec<String> {
    let refusals = Exporter::new(provider).refusals(intake(sent.as_bytes()).tools());
    refusals[0]
        .iter()
        .map(|finding| format!("{} {}", finding.code(), &sent[finding.span().unwrap()]))
        .collect()
}

#[test]
fn a_form_that_intake_repairs_is_still_refused_as_it_was_sent() {
    let sent = r#"[ {"name": "a.b", "description": null, "inputSchema": {"type": "object", "properties": {
        "x": {"type": "int", "required": true}, "y": {"type": "array", "items": [{}]}}}}]"#;
    let expected = [
        r#"export-name "a.b""#,
        "export-description null",
        r#"export-malformed "int""#,
        "export-malformed true",
        "export-malformed [{}]",
    ];
    assert_eq!(refusals(Provider::Anthropic, sent), expected);
}

#[test]
fn a_keyword_is_reported_only_on_evidence() {
    let sent = r#"[{"name": "a", "description": "d", "inputSchema": {"type": "object",
        "additionalProperties": false, "properties": {"x": {"type": "integer", "minimum": 1}}}}]"#;
    assert_eq!(refusals(Provider::Gemini, sent), ["export-keyword false"]);
    assert_eq!(refusals(Provider::OpenAi, sent), [""; 0]);
}

#[test]
fn strict_modes_totals_are_met_at_their_limits_and_passed_by_one_more() {
    let is_too_large = |schema: Value| {
        let sent = json!([{"name": "a", "inputSchema": schema}]).to_string();
        let refusals = refusals(Provider::OpenAiStrict, &sent);
        refusals.iter().any(|refusal| refusal.starts_with("export-too-large"))
    };
    let object = |count: usize, each: &Value| {
        let properties = (0..count).map(|number| (number.to_string(), each.clone()));
        json!({"type": "object", "properties": Value::from_iter(properties)})
    };
    // No object may have over 1,000 properties, so ten of them share the 5,000.
    let mut many = object(10, &object(499, &json!({"type": "null"})));
    assert!(!is_too_large(many.clone()));
    many["properties"]["one more"] = json!({"type": "null"});
    assert!(is_too_large(many));

    // The one name and sixty members make 120,000 characters.
    let long = |last: usize| {
        let members =
            (0..60).map(|it| format!("{it:width$}", width = if it == 0 { last } else { 2_000 }));
        object(1, &json!({"type": "string", "enum": Value::from_iter(members)}))
    };
    assert!(!is_too_large(long(1_999)));
    assert!(is_too_large(long(2_000)));
}
