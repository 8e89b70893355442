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
