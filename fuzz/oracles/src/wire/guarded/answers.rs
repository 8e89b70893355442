//! What a server answers: drawn from a schema, filled with generated text, and then perhaps harmed
//! in a place or two, or taken to one of the guard's limits.

use super::*;

/// It and the numbers after it stand for what is put in once the rest is spelled.
const HOLE: usize = 0xdead_beef;
/// The fields of a time, each at an end of its range or just past it.
const TIME: &str = "2024 2023 2000 1900,-02 -02 -01 -04 -11 -12 -13 -00,-28 -29 -30 -31 -01 -32 -00,\
    T23 T00 T09 T24,:59 :00 :30 :60,:59 :00 :30 :60,  .5 .000 .,Z Z +23:59 -00:00 +24:00 -01:60 ";

thread_local! {
    /// Its strings are written anew, so they need match no pattern.
    static BLOCK: Schema = {
        let answer: Value = ANSWER.replace("\"pattern\"", "\"$comment\"").parse().unwrap();
        Schema::new(json!({"$ref": "#/$defs/block", "$defs": answer["$defs"]})).unwrap()
    };
}

/// The `result` or `error` member of a response, in braces. It need not be JSON.
pub(super) struct Answer {
    pub(super) sent: String,
    /// The same with U+FFFD for each half of a surrogate pair.
    pub(super) meant: String,
    /// How deep its [tower](peer::tower) makes the result.
    pub(super) levels: usize,
}

/// An answer of `server` to a call of `tool`, or an error if there is none.
pub(super) fn draw(setup: &Setup, server: usize, tool: &Value, choices: &mut Choices) -> Answer {
    let (part, mut body) = valid(&setup.servers[server], tool, choices);
    // An observing guard passes anything on, and the host here reads only JSON.
    let (is_json, mut holes, mut levels) = (setup.flags.observe, Vec::new(), 0);
    match choices.below(16) {
        0..7 => {}
        7..14 => {
            for hole in HOLE..HOLE + choices.pick(&[1, 1, 2]) {
                holes.push(harm(&mut body, hole, is_json, choices));
            }
        }
        14 if part == "result" => {
            levels = choices.size(DEEPEST + 1).max(2);
            (body["deep"], holes) = (HOLE.into(), vec![peer::tower(levels - 1)]);
        }
        _ => {
            let (all, unit) = (places(&body), choices.pick(&["ab ", "é"]).chars().cycle());
            let is_prose = |it: &str| it.contains(PRIVATE);
            let at = choices
                .pick_where(&all, |it| body.pointer(it).unwrap().as_str().is_some_and(is_prose));
            let long = String::from_iter(unit.take(ERROR_CHARS + choices.pick(&[0, 1, 3_000])));
            at.into_iter().for_each(|at| *body.pointer_mut(at).unwrap() = long.clone().into());
        }
    }
    let mut body = written(&body, choices);
    for (at, text) in holes.iter().enumerate() {
        body = body.replace(&(HOLE + at).to_string(), text);
    }
    let bytes = choices.rarely(48, &[RESULT_BYTES, RESULT_BYTES + 1]).unwrap_or(0);
    body.insert_str(1, &" ".repeat(bytes.saturating_sub(body.len())));
    let with = |unit: u16| {
        format!(r#"{{"{part}":{}}}"#, body.replace('\u{fffd}', &format!(r"\u{unit:x}")))
    };
    let half = choices.pick(&[0xd800, 0xd83d, 0xdbff, 0xdc00, 0xdfff]);
    Answer { sent: with(if is_json { 0xfffd } else { half }), meant: with(0xfffd), levels }
}

fn valid(server: &ServerSetup, tool: &Value, choices: &mut Choices) -> (&'static str, Value) {
    let (count, echoes) = (choices.pick(&[1, 1, 2, 3, 0]), &server.credential.echoes);
    let block = |_| BLOCK.with(|it| it.draw_fitting(&mut |bound| choices.below(bound)));
    let mut result = json!({"content": Value::from_iter((0..count).filter_map(block))});
    let own = choices.pick(&MEDIA);
    for at in places(&result) {
        let Some(Value::String(text)) = result.pointer_mut(&at) else { continue };
        let field = |it: &'static str| choices.pick(&Vec::from_iter(it.split(' ')));
        *text = match at.rsplit('/').next().unwrap_or_default() {
            "lastModified" => TIME.split(',').map(field).collect(),
            "text" | "name" | "uri" => prose(echoes, choices),
            "mimeType" => choices.rarely(2, &MEDIA).unwrap_or(own).0.into(),
            "data" | "blob" => media(own.1, &prose(echoes, choices), choices),
            _ => continue,
        };
    }
    let promise = tool.get("outputSchema");
    if choices.one_in(6) != promise.is_some() {
        let promised = promise.and_then(|it| arguments::value(it, choices));
        result[STRUCTURED] = promised.or_else(|| choices.value().parse().ok()).into();
        let members = result[STRUCTURED].as_object_mut().filter(|_| choices.one_in(3));
        members.map(|it| it.insert(choices.name(), prose(echoes, choices).into()));
    }
    if choices.one_in(6) {
        // Some servers also give the structure as text.
        let text = result.get(STRUCTURED).map_or_else(|| prose(echoes, choices), Value::to_string);
        result["content"] = json!([{"type": "text", "text": text}]);
    }
    if tool.is_null() || choices.one_in(8) {
        // Over HTTP the guard acts on the last two.
        let codes = [7, -32_602, -32_001, -32_002, -32_042, -32_020, -32_022];
        let code = choices.pick(&codes[..if server.over_http { 5 } else { 7 }]);
        let mut error = Value::from_iter(choices.one_in(2).then_some(("data", result)));
        (error["code"], error["message"]) = (code.into(), prose(echoes, choices).into());
        return ("error", error);
    } else if choices.one_in(2) {
        result["isError"] = (!choices.one_in(4)).into();
    }
    ("result", result)
}

/// Any text, some of it with what must not pass in an error.
fn prose(echoes: &[String], choices: &mut Choices) -> String {
    let mut echo = echoes.get(choices.below(4 * echoes.len())).cloned().unwrap_or_default();
    // Printable ASCII could make another escape.
    let inserted = choices.one_in(3).then(|| choices.character());
    if let Some(character) = inserted.filter(|it| !matches!(it, ' '..='~')) {
        echo.insert(choices.below(echo.len()), character);
    }
    let after = if choices.one_in(2) { arguments::text(choices) } else { String::new() };
    format!("{} {PRIVATE} {echo} {after}", arguments::text(choices))
}

/// Base64, as any encoder writes it, of text or of a file that starts with `magic` or nearly so.
fn media(magic: &[u8], text: &str, choices: &mut Choices) -> String {
    let (mut bytes, wrong) = (Vec::new(), choices.below(2 * magic.len()));
    for (at, &byte) in magic.iter().enumerate().take(choices.pick(&[12, 12, 12, 0, wrong])) {
        bytes.push(if at == wrong || byte == b'?' { choices.below(256) as u8 } else { byte });
    }
    bytes.extend(String::from_iter(text.chars().take(choices.pick(&[40, 40, 0]))).bytes());
    let mut digits = STANDARD.encode(bytes);
    let (at, gap) = (choices.below(2 * digits.len()), choices.rarely(4, &["\n", "\r\n", " "]));
    digits.insert_str(at.min(digits.len()), gap.unwrap_or_default());
    if choices.one_in(6) { digits.replace('=', "") } else { digits }
}

/// Changes one place in `value`, or makes a new one. Gives what is to stand in the `hole` there.
fn harm(value: &mut Value, hole: usize, is_json: bool, choices: &mut Choices) -> String {
    let all = places(value);
    let at = all.get(choices.below(all.len() + 1)).map_or("", String::as_str);
    let mut place = value.pointer_mut(at).unwrap();
    let members = place.as_object_mut().filter(|_| at.is_empty() || choices.one_in(2));
    if let Some(members) = members {
        let key = members.keys().nth(choices.below(2 * members.len())).cloned();
        let key = key.unwrap_or_else(|| choices.name());
        if members.remove(&key).is_some() && (is_json || !choices.one_in(4)) {
            return String::new();
        } else if !is_json && choices.one_in(4) {
            members.insert(key.clone(), hole.into());
            return format!("{},{}:1", json!(arguments::text(choices)), json!(key));
        }
        place = &mut place[key];
    }
    let other = match (std::mem::replace(place, hole.into()), choices.below(8)) {
        (Value::String(old), 0..4) if !old.contains(PRIVATE) => json!(choices.nearly(&old)),
        (Value::Number(_), 0..4) => choices.number().parse().unwrap_or_default(),
        (Value::Bool(_), 0..4) => return choices.pick(&[r#""true""#, "1", "0"]).to_owned(),
        (_, 4) => Value::Null,
        (_, 5) if !is_json => return "NaN".to_owned(),
        (_, 6) if !is_json && choices.one_in(2) => return "[".repeat(200) + &"]".repeat(200),
        _ => choices.value().parse().unwrap_or_default(),
    };
    written(&other, &mut Choices::new(&[]))
}
