//! A call's result in the shape that MCP lays down.
//!
//! The official clients throw away a whole result over one wrong member, and some then wait for
//! their timeout. So a wrong member that is optional is left out, and a wrong block becomes text.

use std::cell::Cell;

use serde_json::value::RawValue;

use self::Shape::*;
use super::forms::text_block;
use super::media::{self, Audience};
use crate::{raw, rpc};

/// Python's JSON reader gives up at 200 levels, and the client then never hears of the result.
const DEEPEST: usize = 190;

enum Shape {
    Text,
    Flag,
    Whole,
    /// A number from 0 to 1.
    Fraction,
    Base64,
    Time,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object with these members that it needs, and these that it may have beside any others.
    Object(Members, Members),
    Resource,
    Content,
}

type Members = &'static [(&'static str, Shape)];

const META: (&str, Shape) = ("_meta", Object(&[], &[]));
const ANNOTATIONS: (&str, Shape) = (
    "annotations",
    Object(
        &[],
        &[
            ("audience", List(&OneOf(&["user", "assistant"]))),
            ("priority", Fraction),
            ("lastModified", Time),
        ],
    ),
);
const ICON: Shape = Object(
    &[("src", Text)],
    &[("mimeType", Text), ("sizes", List(&Text)), ("theme", OneOf(&["dark", "light"]))],
);
const TEXT: Shape = Object(&[("text", Text)], &[META, ANNOTATIONS]);
const MEDIA: Shape = Object(&[("data", Base64), ("mimeType", Text)], &[META, ANNOTATIONS]);
const EMBEDDED: Shape = Object(&[("resource", Resource)], &[META, ANNOTATIONS]);
const TEXT_RESOURCE: Shape = Object(&[("uri", Text), ("text", Text)], &[META, ("mimeType", Text)]);
const BLOB: Shape = Object(&[("uri", Text), ("blob", Base64)], &[META, ("mimeType", Text)]);
const LINK: Shape = Object(
    &[("uri", Text), ("name", Text)],
    &[
        META,
        ANNOTATIONS,
        ("title", Text),
        ("description", Text),
        ("mimeType", Text),
        ("size", Whole),
        ("icons", List(&ICON)),
    ],
);
const RESULT: Shape = Object(
    &[],
    &[
        META,
        ("content", Content),
        ("isError", Flag),
        ("resultType", OneOf(&["complete", "input_required"])),
    ],
);

/// A value that no leaving out can give its shape.
struct Unfit;

/// `result` with that shape; `None` if it has it. A success that is no JSON is withheld later, but
/// an error may lose its broken part, and then be passed on.
pub(super) fn shape(result: &[u8], _: Audience) -> Option<Vec<u8>> {
    let is_json = || serde_json::from_slice::<&RawValue>(result).is_ok();
    let mended = mend(result, &RESULT, &Cell::default()).ok()?;
    mended.filter(|_| rpc::is_error(result) || is_json())
}

/// Whether [`shape`] leaves out a member that is not null.
pub(super) fn loses_a_member(result: &[u8]) -> bool {
    let has_lost = Cell::default();
    mend(result, &RESULT, &has_lost).is_ok() && has_lost.get()
}

/// `result` with `isError` as a boolean, if it only means to be an error.
pub(super) fn error_flag(result: &[u8], _: Audience) -> Option<Vec<u8>> {
    let is_meant = rpc::is_error(result) && raw::get(result, "isError") != Some(b"true");
    is_meant.then(|| raw::with(result, "isError", b"true"))
}

/// `result` with U+FFFD for each half of a surrogate pair that stands alone, as after a careless
/// cut. Python cannot read one, and a provider refuses each later turn of a conversation with one.
pub(super) fn surrogates(result: &[u8], _: Audience) -> Option<Vec<u8>> {
    let unit = |at: usize| {
        let digits = result.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (None::<Vec<u8>>, 0);
    while let Some(found) = result.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                mended.get_or_insert_with(|| result.to_vec())[at..at + 6]
                    .copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

/// A tool error in place of a result that is nested too deeply for a client to read.
pub(super) fn depth(result: &[u8], _: Audience) -> Option<Vec<u8>> {
    let (mut depth, mut at) = (0usize, 0);
    while depth <= DEEPEST {
        match result.get(at)? {
            b'"' => at = toolsieve_core::skim::value_end(result, at)? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    let why = format!(
        "The tool ran, but its result is withheld: it is nested over {DEEPEST} levels deep."
    );
    Some(super::forms::tool_error(&why))
}

/// `None` if `json` has the shape already.
fn mend(json: &[u8], shape: &Shape, has_lost: &Cell<bool>) -> Result<Option<Vec<u8>>, Unfit> {
    let number = || serde_json::from_slice::<f64>(json).ok();
    let fits = match shape {
        Text => json.starts_with(b"\""),
        Flag => matches!(json, b"true" | b"false"),
        Whole => number().is_some_and(|number| number.fract() == 0.0),
        Fraction => number().is_some_and(|number| (0.0..=1.0).contains(&number)),
        Base64 => raw::string(json).is_some_and(|data| media::decode(&data).is_some()),
        Time => raw::string(json).is_some_and(|time| is_time(&time)),
        OneOf(words) => raw::string(json).is_some_and(|word| words.contains(&&*word)),
        List(item) if json.starts_with(b"[") => return list(json, |it| mend(it, item, has_lost)),
        Object(needed, optional) if json.starts_with(b"{") => {
            return object(json, needed, optional, has_lost);
        }
        List(_) | Object(..) => false,
        Resource => {
            return mend(json, &TEXT_RESOURCE, has_lost).or_else(|_| mend(json, &BLOB, has_lost));
        }
        Content if json.starts_with(b"[") => return list(json, |it| Ok(block(it, has_lost))),
        Content if json == b"null" => false,
        Content => return Ok(Some(raw::array([block(json, has_lost).as_deref().unwrap_or(json)]))),
    };
    if fits { Ok(None) } else { Err(Unfit) }
}

fn object(
    json: &[u8],
    needed: Members,
    optional: Members,
    has_lost: &Cell<bool>,
) -> Result<Option<Vec<u8>>, Unfit> {
    let mut mended: Option<Vec<u8>> = None;
    for (place, (key, shape)) in needed.iter().chain(optional).enumerate() {
        let so_far = mended.as_deref().unwrap_or(json);
        match raw::get(json, key).map(|value| mend(value, shape, has_lost)) {
            None | Some(Err(Unfit)) if place < needed.len() => return Err(Unfit),
            None | Some(Ok(None)) => {}
            Some(Ok(Some(value))) => mended = Some(raw::with(so_far, key, &value)),
            Some(Err(Unfit)) => {
                has_lost.set(has_lost.get() || raw::get(json, key) != Some(b"null"));
                mended = Some(raw::without(so_far, key));
            }
        }
    }
    Ok(mended)
}

fn list(
    json: &[u8],
    mend: impl Fn(&[u8]) -> Result<Option<Vec<u8>>, Unfit>,
) -> Result<Option<Vec<u8>>, Unfit> {
    let items = raw::elements(json).map(|item| Ok((item, mend(item)?)));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    let is_mended = items.iter().any(|(_, mended)| mended.is_some());
    Ok(is_mended.then(|| raw::array(items.iter().map(|(item, it)| it.as_deref().unwrap_or(item)))))
}

fn block(json: &[u8], has_lost: &Cell<bool>) -> Option<Vec<u8>> {
    let shape = match raw::get(json, "type").and_then(raw::string).as_deref() {
        Some("text") => Ok(&TEXT),
        Some("image" | "audio") => Ok(&MEDIA),
        Some("resource") => Ok(&EMBEDDED),
        Some("resource_link") => Ok(&LINK),
        _ => Err(Unfit),
    };
    shape.and_then(|shape| mend(json, shape, has_lost)).unwrap_or_else(|Unfit| {
        let resource = raw::get(json, "resource").filter(|it| raw::get(it, "blob").is_some());
        // A model can make nothing of Base64, and there may be megabytes of it.
        Some(match (raw::get(json, "data"), resource) {
            (Some([b'"', ..]), _) => media::as_text(json, "data"),
            (_, Some(resource)) => media::as_text(resource, "blob"),
            _ => text_block(
                &raw::string(json).unwrap_or_else(|| String::from_utf8_lossy(json).into()),
            ),
        })
    })
}

/// A time of RFC 3339, with its offset.
fn is_time(time: &str) -> bool {
    let form: String = time.chars().map(|it| if it.is_ascii_digit() { '0' } else { it }).collect();
    let Some(rest) = form.strip_prefix("0000-00-00T00:00:00") else { return false };
    let zone = rest.strip_prefix(".0").map_or(rest, |fraction| fraction.trim_start_matches('0'));
    let part = |at: usize, length: usize| time[at..at + length].parse::<u32>().unwrap_or(u32::MAX);
    let (year, month, end) = (part(0, 4), part(5, 2), time.len());
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let is_clock = |at: usize| part(at, 2) < 24 && part(at + 3, 2) < 60;
    (zone == "Z" || matches!(zone, "+00:00" | "-00:00") && is_clock(end - 5))
        && (1..=days).contains(&part(8, 2))
        && is_clock(11)
        && part(17, 2) < 60
}
