//! What a server answers to a call, and what the host may get of it.
//!
//! An answer is drawn from a schema, filled with generated text, and then perhaps harmed anywhere.
//! Whatever it is, the host must get one that it can take, with nothing lost unmarked or unlogged.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use toolsieve_core::call::Outcome;
use toolsieve_generators::Choices;
use toolsieve_judge::Schema;
use toolsieve_judge::json::Json;
use toolsieve_judge::schema::inside;
use toolsieve_judge::text::{hides, is_invisible};

use super::arguments;
use super::model::Offer;
use super::peer::{self, CREDENTIAL, PRIVATE, Seen, spelling};
use super::setup::{RESULT_BYTES, Setup};
use crate::{Violation, ensure};

const ERROR_CHARS: usize = 8_000;
const STRUCTURED: &str = "structuredContent";
/// The media that a provider takes, by their first bytes.
const MEDIA: [(&str, &[u8]); 5] = [
    ("image/png", b"\x89PNG"),
    ("image/jpeg", b"\xff\xd8\xff"),
    ("image/gif", b"GIF8"),
    ("image/webp", b"RIFF\0\0\0\0WEBP"),
    ("application/pdf", b"%PDF"),
];

static ANSWER: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("answer.schema.json")).expect("it is JSON"));

/// The `result` or `error` member of a response, in braces. It need not be JSON.
pub(super) fn draw(tool: &Value, is_json: bool, choices: &mut Choices) -> String {
    let choices = &mut peer::fork(choices);
    let blocks = json!({"$ref": "#/$defs/block", "$defs": ANSWER["$defs"]});
    let content = (0..choices.below(4)).filter_map(|_| arguments::value(&blocks, choices));
    let mut answer = json!({"result": {"content": Vec::from_iter(content)}});
    fill(&mut answer, choices);
    let promised = tool.get("outputSchema").and_then(|it| arguments::value(it, choices));
    let structure = promised.or_else(|| serde_json::from_str(&choices.value()).ok());
    if let Some(value) =
        structure.filter(|_| choices.one_in(4) != tool.get("outputSchema").is_some())
    {
        answer["result"][STRUCTURED] = value;
    }
    match choices.below(6) {
        0 => {
            answer =
                json!({"error": {"code": 7, "message": prose(choices), "data": answer["result"]}})
        }
        1 | 2 => answer["result"]["isError"] = true.into(),
        3 => answer["result"]["isError"] = false.into(),
        _ => {}
    }
    let (tower, text) =
        ("[".repeat(200) + &"]".repeat(200), Value::from(prose(choices)).to_string());
    let value = Some(choices.value()).filter(|it| serde_json::from_str::<Value>(it).is_ok());
    let twice = format!(r#"{text},"text":"a""#);
    let harms =
        [value.as_deref().unwrap_or("1"), &text, r#""true""#, r#""\ud83d""#, "NaN", &tower, &twice];
    let harm = harms[choices.below(if is_json { 3 } else { harms.len() })];
    if choices.one_in(3) {
        let part = answer.as_object_mut().and_then(|members| members.values_mut().next());
        *place(part.expect("it has one"), harm != twice, choices) = 0xdead_beef_u32.into();
    }
    peer::spell(&answer, choices).replace(&0xdead_beef_u32.to_string(), harm)
}

/// Any text, mostly with what must not pass in an error.
fn prose(choices: &mut Choices) -> String {
    let (text, credential) = (choices.text(), choices.rarely(4, &[CREDENTIAL]).unwrap_or_default());
    let size = if choices.one_in(4) { choices.size(RESULT_BYTES) } else { 0 };
    format!("{text} {PRIVATE} {credential} {}{}", "ab ".repeat(size / 3), choices.text())
}

fn fill(value: &mut Value, choices: &mut Choices) {
    value.as_array_mut().into_iter().flatten().for_each(|item| fill(item, choices));
    for (key, member) in value.as_object_mut().into_iter().flatten() {
        let (kind, start) = choices.pick(&MEDIA);
        let start = if choices.one_in(2) { start } else { &[] };
        match (key.as_str(), member.is_string()) {
            ("text" | "name" | "uri", true) => *member = prose(choices).into(),
            ("mimeType", true) => *member = kind.into(),
            ("data" | "blob", true) if !choices.one_in(4) => {
                *member = STANDARD.encode([start, prose(choices).as_bytes()].concat()).into();
            }
            _ => fill(member, choices),
        }
    }
}

/// Any place in `value`, be it a new member; unless `is_free`, only a member.
fn place<'v>(value: &'v mut Value, is_free: bool, choices: &mut Choices) -> &'v mut Value {
    let at = choices.below(inside(value).count() + 1);
    if value.get(at).is_some_and(|item| is_free || item.is_object()) {
        return place(&mut value[at], is_free, choices);
    }
    match value {
        Value::Object(members) => {
            let key = members.keys().nth(at).cloned().unwrap_or_else(|| choices.name());
            let member = members.entry(key).or_insert(Value::Null);
            if choices.one_in(4) { member } else { place(member, is_free, choices) }
        }
        _ => value,
    }
}

/// Holds `response` to docs/guard.md. `shown` is the tool as the host has it.
pub(super) fn check(
    sent: &str,
    (setup, offer, shown): (&Setup, Offer, &Value),
    response: &Seen,
    is_logged: bool,
) -> Result<(), Violation> {
    let (got, line, policy) = (&response.json, &response.line, &setup.servers[offer.server]);
    ensure!(is_taken(setup, shown, got) != Some(false), "answer-not-taken", "{line}");
    let whole = Json::parse(sent.as_bytes()).ok().filter(|json| !json.repeats_a_key());
    let answer = whole.as_ref().map(Json::to_value).unwrap_or_default();
    let (result, is_error) = (&answer["result"], |it: &Value| {
        it.get("error").is_some() || it["result"]["isError"] == true
    });
    let has_failed = is_error(&answer) || result["isError"] == "true" || result["isError"] == 1;
    let is_unclean = |json: &Json| {
        let is_secret = |text: &str| policy.over_http && text.contains(CREDENTIAL);
        texts(json).into_iter().any(|it| hides(it) || it.contains(is_invisible) || is_secret(it))
    };
    if has_failed || got.get("error").is_some() {
        let json = Json::parse(line.as_bytes()).map_err(|_| Violation::new("not-json", line))?;
        ensure!(is_error(got) && !is_unclean(&json), "error-not-cleaned", "{line}");
        let chars = texts(&json).concat().matches("ab ").count() * 3;
        ensure!(chars <= 2 * ERROR_CHARS, "error-not-bounded", "{chars} characters");
    }
    let Some(whole) = whole else { return Ok(()) };
    let is_verbatim = ensure_verbatim(sent, response).is_ok();
    ensure!(is_verbatim || is_logged, "altered-not-logged", "{line}");

    let structure = result.get(STRUCTURED).map_or(json!({}), |it| json!({STRUCTURED: it}));
    let check = setup.tool(offer).entries[0].check_result(structure.to_string().as_bytes());
    let is_misfit = check.outcome() == Outcome::Refused && !has_failed;
    let is_large = sent.len() > RESULT_BYTES / 2 && !answer["result"].is_null();
    if line.contains("its result is withheld") {
        let is_due = is_large || is_misfit && policy.refuses_misfits || !result.is_object();
        ensure!(
            is_due && is_error(got) && !line.contains(&format!(" {PRIVATE} ")),
            "withheld",
            "{line}"
        );
        return Ok(());
    }
    ensure!(
        !is_misfit || !policy.refuses_misfits && line.contains("Warning"),
        "misfit-passed",
        "{line}"
    );
    // Joiners and selectors are clean or not by what stands before them.
    let is_plain =
        sent.len() < ERROR_CHARS && !is_unclean(&whole) && texts(&whole).concat().is_ascii();
    // Even an error loses a structure that does not fit.
    let is_unfit = check.outcome() == Outcome::Refused && result.get(STRUCTURED).is_some();
    let is_sound = !is_misfit && !is_unfit && (is_plain || !has_failed);
    if is_taken(setup, shown, &answer) == Some(true) && is_sound {
        ensure!(is_verbatim && !is_logged, "answer-altered", "{line}");
        ensure!(line.len() < RESULT_BYTES + 100, "not-withheld", "{} bytes", line.len());
    }

    let is_marked =
        has_failed && (line.contains("toolsieve left out") || line.contains("[secret]"));
    let blocks =
        result["content"].as_array().into_iter().flatten().filter(|it| it["type"] == "text");
    let mut said = blocks.map(|block| &block["text"]).chain([&answer["error"]["message"]]);
    let words = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let passed = words(&toolsieve_judge::text::strings(got).concat());
    let lost = said.find(|text| text.as_str().is_some_and(|it| !passed.contains(&words(it))));
    ensure!(is_marked || lost.is_none(), "text-lost", "{lost:?} in {line}");
    let data = result.get(STRUCTURED).or(answer["error"].get("data")).filter(|it| !it.is_null());
    let is_kept = match (&got["result"].get(STRUCTURED), data) {
        (Some(kept), Some(data)) if !has_failed => *kept == data || kept["result"] == *data,
        (None, Some(_)) if got.get("error").is_some() => got["error"].get("data").is_some(),
        (None, Some(_)) => {
            inside(&got["result"]["content"]).count() > inside(&result["content"]).count()
        }
        _ => true,
    };
    ensure!(is_marked || is_kept, "structure-lost", "{line}");
    Ok(())
}

/// Whether the host, its validator and its provider would take `answer`.
fn is_taken(setup: &Setup, shown: &Value, answer: &Value) -> Option<bool> {
    let result = &answer["result"];
    let is_known = |block: &Value| {
        let (media, key) = block
            .get("resource")
            .filter(|_| block["type"] == "resource")
            .map_or((block, "data"), |it| (it, "blob"));
        let digits = media[key].as_str().unwrap_or_default().replace([' ', '\n'], "");
        let start =
            digits.get(..digits.len().min(16) / 4 * 4).and_then(|it| STANDARD.decode(it).ok());
        let actual = MEDIA[..4]
            .iter()
            .find(|it| start.as_ref().is_some_and(|start| start.starts_with(it.1)));
        let is_labelled = media["mimeType"] == actual.map_or(MEDIA[4].0, |it| it.0);
        match block["type"].as_str() {
            Some("audio") => setup.revision >= "2025-03-26",
            Some("resource_link") => setup.revision >= "2025-06-18",
            Some("image") if setup.is_fitted() => is_labelled && actual.is_some(),
            Some("resource") if setup.is_fitted() => is_labelled || !media[key].is_string(),
            _ => true,
        }
    };
    let fits = match (shown.get("outputSchema"), result.get(STRUCTURED)) {
        (_, Some(value)) if !setup.is_modern() && !value.is_object() => false,
        (Some(schema), Some(value)) => Schema::of(schema).ok()?.accepts(value)?,
        (Some(_), None) => result.is_null() || result["isError"] == true,
        (None, _) => true,
    };
    Some(
        Schema::of(&ANSWER).ok()?.accepts(answer)?
            && inside(&result["content"]).all(is_known)
            && fits,
    )
}

/// Every string and key, also under a key that occurs twice.
fn texts(json: &Json) -> Vec<&str> {
    match json {
        Json::Atom(_) => Vec::new(),
        Json::Text(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::Object(it) => {
            it.iter().flat_map(|it| [vec![&*it.0], texts(&it.1)].concat()).collect()
        }
    }
}

/// Each member of the result in `sent` must have arrived byte for byte; an error, by value.
pub(super) fn ensure_verbatim(sent: &str, got: &Seen) -> Result<(), Violation> {
    let part = if spelling(sent, &["error"]).is_some() { "error" } else { "result" };
    let members = spelling(sent, &[part]).and_then(peer::members);
    let is_same = |key: &String| spelling(sent, &[part, key]) == spelling(&got.line, &[part, key]);
    let is_same = match members {
        _ if part == "error" => {
            serde_json::from_str::<Value>(sent).is_ok_and(|it| it[part] == got.json[part])
        }
        Some(members) => members.keys().all(is_same),
        None => got.json["result"]["isError"] != true && got.json["error"]["code"].is_null(),
    };
    ensure!(is_same, "result-respelled", "{:.600}", got.line);
    Ok(())
}
