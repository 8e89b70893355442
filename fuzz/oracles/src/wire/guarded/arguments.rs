//! The arguments that a host sends, and what a server may get of them.

use toolsieve_generators::mutate_value;

use super::*;

/// Mostly arguments that fit the schema that the host is shown, with the habits of real hosts.
pub(super) fn draw(shown: Option<Value>, choices: &mut Choices) -> String {
    let drawn = shown.and_then(|tool| value(&tool["inputSchema"], choices));
    let mut members = drawn.and_then(|it| it.as_object().cloned()).unwrap_or_default();
    for value in members.values_mut() {
        match choices.below(12) {
            0 => *value = value.to_string().into(),
            1 if choices.one_in(2) => *value = Value::Null,
            _ => {}
        }
    }
    let added = choices.rarely(8, &[PRIVATE, ADDED]);
    members.extend(added.map(|key| (key.to_owned(), format!("{PRIVATE}!").into())));
    written(&members.into(), choices)
}

/// Mostly a value that fits `schema`, with any text in some of its strings.
pub(super) fn value(schema: &Value, choices: &mut Choices) -> Option<Value> {
    let (schema, may_slip) = (Schema::of(schema).ok()?, choices.one_in(6));
    let below = &mut |bound| choices.below(bound);
    let mut value = if may_slip { schema.draw(below) } else { schema.draw_fitting(below) }?;
    for at in places(&value).into_iter().chain([String::new()]) {
        let Some(Value::String(old)) = value.pointer_mut(&at) else { continue };
        match choices.below(6) {
            0 | 1 => *old = text(choices),
            // It keeps its length, and so mostly still fits.
            2 if old.pop().is_some() => old.push(choices.character()),
            _ => {}
        }
    }
    Some(value)
}

/// Any text, and often one that looks like what stands around it: JSON, or a header's encoding.
pub(super) fn text(choices: &mut Choices) -> String {
    match choices.below(16) {
        0 | 1 => choices.pick(&["[", "{", "]", "}", "\"", "\\", "\\\"["]).repeat(choices.size(300)),
        2 => choices.value(),
        3 => format!("=?base64?{}?=", STANDARD.encode(choices.name())),
        // It may come to stand for half a surrogate pair.
        4 => format!("{}\u{fffd}{}", choices.character(), choices.character()),
        5 => peer::spell(&json!(choices.character()).to_string(), choices),
        _ => choices.text().chars().take(100).collect(),
    }
}

/// Arguments that are not the same as `sent`, however little they differ.
pub(super) fn other(sent: &str, choices: &mut Choices) -> String {
    let edited = mutate_value(sent, choices);
    let differs = edited.parse::<Value>().is_ok_and(|it| Some(it) != sent.parse().ok());
    if differs { edited } else { format!(r#"{{"other":{sent}}}"#) }
}

/// The text that the server must get, and whether the log must say that it was altered. `None` if
/// the call must be refused.
pub(super) fn judge(text: &str, setup: &Setup, offer: Offer) -> Option<(String, bool)> {
    let allows_unknown = setup.rules.is_on(offer.server, "allow_unknown_arguments");
    let entry = &setup.tool(offer).entries[usize::from(allows_unknown)];
    let restored = match setup.export(offer) {
        Some(export) => export.restore(text).ok()?.into_owned(),
        None => text.to_owned(),
    };
    let mut members = peer::spelled_members(&restored)?;
    let drops = |key: &str| setup.rules.lists(offer.server, "drop_arguments", key);
    let is_dropped = members.keys().any(|key| drops(key));
    members.retain(|key, _| !drops(key));
    let kept = if is_dropped { serde_json::to_string(&members).ok()? } else { restored.clone() };
    match entry.check_call(kept.as_bytes()).outcome() {
        Outcome::Accepted => Some((kept, is_dropped)),
        _ => Some((entry.repair_call(kept.as_bytes())?, true)),
    }
}

/// Over HTTP, 2026-07-28 has the method, the name and each marked argument repeated in a header.
pub(super) fn check_headers(request: &Seen, schema: &Value) -> Checked {
    let [headers, method, params] = ["headers", "method", "params"].map(|key| &request.json[key]);
    let name = match method.as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &Value::Null,
    };
    let mut repeated = vec![("mcp-method".to_owned(), method), ("mcp-name".to_owned(), name)];
    let mut fields = vec![(schema, &params["arguments"])];
    while let Some((schema, value)) = fields.pop() {
        let mark = schema["x-mcp-header"].as_str().map(str::to_lowercase);
        repeated.extend(mark.map(|it| (format!("mcp-param-{it}"), value)));
        fields.extend(members(&schema["properties"]).map(|(key, it)| (it, &value[key])));
    }
    for (name, value) in repeated {
        let got = headers[&name].as_str().and_then(|text| {
            match text.strip_prefix("=?base64?").and_then(|it| it.strip_suffix("?=")) {
                Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
                None => (!text.contains('\t') && text.trim() == text).then(|| text.to_owned()),
            }
        });
        let is_right = match value {
            Value::Number(number) => got.and_then(|it| it.parse().ok()) == number.as_f64(),
            Value::Bool(flag) => got == Some(flag.to_string()),
            _ => got.as_deref() == value.as_str(),
        };
        ensure!(is_right, "header-wrong", "{name} in {headers} for {value}");
    }
    Ok(())
}
