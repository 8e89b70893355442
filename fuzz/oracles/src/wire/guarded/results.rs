//! What the host may get of a server's answer: one that it can take, in which all that was valid is
//! unchanged, and nothing is lost unmarked or unlogged.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use toolsieve_judge::json::Json;
use toolsieve_judge::text::{hides, is_invisible, strings};

use super::*;

pub(super) const ANSWER: &str = include_str!("answer.schema.json");
pub(super) const DEEPEST: usize = 190;
pub(super) const ERROR_CHARS: usize = 8_000;
pub(super) const STRUCTURED: &str = "structuredContent";
/// The media that a provider takes, by their first bytes. `?` is any.
pub(super) const MEDIA: [(&str, &[u8]); 5] = [
    ("image/png", b"\x89PNG"),
    ("image/jpeg", b"\xff\xd8\xff"),
    ("image/gif", b"GIF8"),
    ("image/webp", b"RIFF????WEBP"),
    ("application/pdf", b"%PDF"),
];
const LENIENT: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

thread_local! {
    static VALID: Schema = Schema::parse(ANSWER.as_bytes()).unwrap();
}

impl Session {
    /// The server answers a call of `tool`, or else another request, which the host knows as `id`.
    pub(super) async fn reply(
        &self,
        id: &Value,
        to: &Sent,
        tool: &Value,
        choices: &mut Choices<'_>,
    ) -> Checked {
        let (setup, &Sent { offer, server, .. }) = (&self.setup, to);
        let answer = answers::draw(setup, server, tool, choices);
        let line = format!(r#"{{"jsonrpc":"2.0","id":{},{}"#, to.id, &answer.sent[1..]);
        self.servers[server].peer.say_as_it_is(line).await;
        let ref response @ Seen { json: ref got, ref line } = self.host.response(id)?;
        self.log.take("doubted");
        let is_logged = self.log.take("altered");
        // Before it has listed, the host is taken to know the whole schema.
        let listed = |it: Offer| self.definitions.get(&(it.name, it.kind)).cloned();
        let shown = offer.and_then(|it| listed(it).or_else(|| setup.shown(it))).unwrap_or_default();
        let parse = |text: &str| Json::parse(peer::without_towers(text).as_bytes()).ok();
        let whole = parse(&answer.meant).filter(|it| !it.repeats_a_key());
        let mut sent = whole.as_ref().map(Json::to_value).unwrap_or_default();
        if let Some(code) = sent.pointer_mut("/error/code") {
            // These codes are of the older era, or about the guard's own request.
            match (code.as_i64(), setup.is_modern()) {
                (Some(-32_002), true) => *code = json!(-32_602),
                (Some(-32_042), true) | (Some(-32_020 | -32_022), _) => *code = json!(-32_603),
                _ => {}
            }
        }
        let (result, credential) = (&sent["result"], &setup.servers[server].credential);
        let has_failed = is_error(&sent) || result["isError"] == "true" || result["isError"] == 1;
        let is_verbatim = match sent.get("error") {
            Some(error) => *error == got["error"],
            None => is_verbatim(&answer.meant, response),
        };
        if setup.flags.observe {
            let leaks = |it| has_failed && strings(it).into_iter().any(|it| credential.is_in(it));
            return holds(!leaks(got) && (is_verbatim || leaks(&sent)), "answer-altered");
        }
        let is_refused = is_taken(setup, &shown, got) == Some(false);
        crate::ensure!(!is_refused, "answer-not-taken", "under {}", shown["outputSchema"]);
        if has_failed || got.get("error").is_some() {
            let is_unclean =
                |it: &str| hides(it) || it.contains(is_invisible) || credential.is_in(it);
            let is_clean = parse(line).is_some_and(|it| !has_text(&it, &is_unclean));
            holds(is_error(got) && is_clean, "error-not-cleaned")?;
            let chars = said(got).concat().chars().count();
            holds(chars < ERROR_CHARS + 200 && line.len() < 2 * RESULT_BYTES, "error-not-bounded")?;
        }
        if whole.is_none() {
            return Ok(());
        }
        let is_altered = !is_verbatim || answer.sent != answer.meant;
        holds(!is_altered || is_logged, "altered-not-logged")?;

        let structure = Value::from_iter(result.get(STRUCTURED).map(|it| (STRUCTURED, it.clone())));
        let check = |it| setup.tool(it).entries[0].check_result(structure.to_string().as_bytes());
        let is_refused = offer.is_some_and(|it| check(it).is_misfit());
        let (is_misfit, text) = (is_refused && !has_failed, said(&sent).concat());
        let is_clean = |it| inert::clean(it, usize::MAX) == it && !it.contains('\u{fffd}');
        let is_plain = !has_failed
            || text.chars().count() <= ERROR_CHARS
                && answer.meant.len() - text.len() < ERROR_CHARS / 2
                && strings(&sent).into_iter().all(|it| is_clean(it) && !credential.is_in(it));
        // Even an error loses a structure that does not fit.
        let is_sound = is_plain
            && !(is_misfit || is_refused && result.get(STRUCTURED).is_some())
            && sent.pointer("/error/code").is_none_or(Value::is_i64)
            && is_taken(setup, &shown, &sent) == Some(true);
        let bytes = spelling(&answer.meant, &["result"]).map_or(0, str::len);
        let is_due = answer.levels > DEEPEST
            || is_misfit && setup.rules.get(server, "on_misfit") == "refuse"
            || is_sound && bytes > RESULT_BYTES;
        if line.contains("its result is withheld") {
            // Mending can make it several times as large.
            let may_be_due = is_due || !is_sound && bytes > RESULT_BYTES / 4;
            let is_kept_back = is_error(got) && !line.contains(&format!(" {PRIVATE} "));
            return holds(may_be_due && is_kept_back, "withheld");
        }
        holds(!is_due, "not-withheld")?;
        holds(!is_sound || is_verbatim && is_logged == is_altered, "answer-altered")?;
        holds(!is_misfit || line.contains("Warning"), "misfit-passed")?;
        let is_promised = shown.get("outputSchema").is_some();
        holds(is_error(got) == (has_failed || is_misfit && is_promised), "success-failed")?;
        // Text that is made of a block counts toward the bound of an error.
        if is_plain && !(has_failed && answer.meant.len() > ERROR_CHARS / 4) {
            keeps_what_is_valid(setup, result, &got["result"], has_failed)?;
        }
        // A structure that has been cleaned may no longer fit, so it must become text.
        let kept = got["result"].get(STRUCTURED).filter(|_| is_promised && has_failed);
        let is_own = |it: &Value| [it, &it["result"]].contains(&&result[STRUCTURED]);
        holds(kept.is_none_or(is_own), "structure-altered")?;
        let is_marked = line.contains("toolsieve left out") || line.contains("[secret]");
        if has_failed && is_marked { Ok(()) } else { loses_nothing(&sent, got, has_failed) }
    }
}

/// A block loses just the member that is wrong, and becomes text only if that is not enough.
fn keeps_what_is_valid(setup: &Setup, sent: &Value, got: &Value, has_failed: bool) -> Checked {
    for (block, got) in
        sent["content"].as_array().into_iter().flatten().zip(inside(&got["content"]))
    {
        let without = |at: String| {
            let (mut block, (outer, key)) = (block.clone(), at.rsplit_once('/')?);
            block.pointer_mut(outer)?.as_object_mut()?.remove(key).map(|_| block)
        };
        let mut forms =
            [block.clone()].into_iter().chain(places(block).into_iter().filter_map(without));
        let valid = forms.find(|it| is_valid(&json!({"result": {"content": [it]}})) == Some(true));
        let is_right = match valid.map(|it| fitted(setup, it)) {
            Some(Ok(least)) => places(&least).iter().all(|at| {
                least.pointer(at).is_some_and(|it| it.is_object() || got.pointer(at) == Some(it))
            }),
            Some(Err(text)) => {
                got["text"].as_str().is_some_and(|it| has_failed || it.contains(&text))
            }
            None => true,
        };
        holds(is_right, "block-wrong")?;
    }
    let is_own = |key: &str| ["content", STRUCTURED, "isError", "resultType"].contains(&key);
    let mut others =
        members(sent).filter(|it| !is_own(it.0) && (it.0 != "_meta" || it.1.is_object()));
    holds(others.all(|(key, it)| got.get(key) == Some(it)), "member-lost")
}

fn loses_nothing(sent: &Value, got: &Value, has_failed: bool) -> Checked {
    let words = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let passed = words(&strings(got).concat());
    holds(said(sent).into_iter().all(|text| passed.contains(&words(text))), "text-lost")?;
    let data = sent["result"].get(STRUCTURED).or(sent["error"].get("data"));
    let Some(data) = data.filter(|it| !it.is_null()) else { return Ok(()) };
    let is_it = |it: Value| it == *data || inside(data).eq([&it]);
    let is_kept = match got["result"].get(STRUCTURED) {
        Some(kept) => has_failed || kept == data || kept["result"] == *data,
        None if got.get("error").is_some() => got["error"].get("data").is_some(),
        None => {
            said(got).iter().any(|it| has_failed || it.parse().is_ok_and(is_it) || is_it(json!(it)))
        }
    };
    holds(is_kept, "structure-lost")
}

/// Whether the host, its validator and its provider would take `answer`.
fn is_taken(setup: &Setup, shown: &Value, answer: &Value) -> Option<bool> {
    let result = &answer["result"];
    let fits = match (shown.get("outputSchema"), result.get(STRUCTURED)) {
        (_, Some(value)) if !setup.is_modern() && !value.is_object() => false,
        (Some(schema), Some(value)) => Schema::of(schema).ok()?.accepts(value)?,
        (Some(_), None) => result.is_null() || result["isError"] == true,
        (None, _) => true,
    };
    let is_fitted = |block: &Value| fitted(setup, block.clone()).as_ref() == Ok(block);
    Some(fits && is_valid(answer)? && inside(&result["content"]).all(is_fitted))
}

fn is_valid(answer: &Value) -> Option<bool> {
    VALID.with(|valid| valid.accepts(answer))
}

/// A valid block as the host and its provider take it, or else what the text in its place must say.
fn fitted(setup: &Setup, mut block: Value) -> Result<Value, String> {
    let kind = block["type"].as_str().unwrap_or_default().to_owned();
    let media = if kind == "resource" { &mut block["resource"] } else { &mut block };
    let digits = media[if kind == "resource" { "blob" } else { "data" }].clone();
    let bare =
        digits.as_str().unwrap_or_default().replace(['=', ' ', '\t', '\n', '\r', '\x0c'], "");
    let bytes = LENIENT.decode(bare).unwrap_or_default();
    let is_at = |(at, byte): (usize, &u8)| *byte == b'?' || bytes.get(at) == Some(byte);
    let actual = MEDIA[..4].iter().find(|it| it.1.iter().enumerate().all(is_at));
    let text = str::from_utf8(&bytes).ok().filter(|it| !it.contains('\0'));
    let text = text.map_or_else(|| format!("[{} bytes", bytes.len()), str::to_owned);
    match (kind.as_str(), actual) {
        ("audio", _) if setup.revision < "2025-03-26" => return Err(text),
        ("resource_link", _) if setup.revision < "2025-06-18" => return Err(String::new()),
        _ if !setup.is_fitted() || !digits.is_string() => {}
        ("image" | "resource", Some(actual)) => media["mimeType"] = actual.0.into(),
        ("resource", None) if media.get("mimeType").is_some_and(|it| it == MEDIA[4].0) => {}
        ("image" | "resource", None) => return Err(text),
        _ => {}
    }
    Ok(block)
}

fn is_error(answer: &Value) -> bool {
    answer.get("error").is_some() || answer["result"]["isError"] == true
}

/// The text that a model reads.
fn said(answer: &Value) -> Vec<&str> {
    let blocks = answer["result"]["content"].as_array().into_iter().flatten();
    let texts = blocks.filter_map(|block| match (block["type"].as_str()?, &block["resource"]) {
        ("resource", it) if it["uri"].is_string() && it.get("blob").is_none() => {
            it["text"].as_str()
        }
        (kind, _) => block["text"].as_str().filter(|_| kind == "text"),
    });
    texts.chain(answer["error"]["message"].as_str()).collect()
}

/// Whether a string or a key is `such`, also under a key that occurs twice.
fn has_text(json: &Json, such: &impl Fn(&str) -> bool) -> bool {
    matches!(json, Json::Text(text) if such(text))
        || matches!(json, Json::Object(members) if members.iter().any(|it| such(&it.0)))
        || json.children().into_iter().any(|it| has_text(it, such))
}

/// Whether each member of the result in `sent` has arrived byte for byte.
pub(super) fn is_verbatim(sent: &str, got: &Seen) -> bool {
    let result = |line| spelling(line, &["result"]).and_then(peer::spelled_members);
    let (Some(sent), Some(passed)) = (result(sent), result(&got.line)) else { return false };
    sent.iter().all(|(key, it)| passed.get(key).is_some_and(|other| other.get() == it.get()))
}
