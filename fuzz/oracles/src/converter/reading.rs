//! A schema as boon reads it, with the reason for each refusal.

use std::cmp::Reverse;

use boon::{CompileError, ErrorKind, SchemaIndex, Schemas, ValidationError};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::Fault;
use super::forms::is_of_an_old_draft;
use super::shape::known_keyword;
use super::sites::{sites, with_edited};
use crate::reference::panics;
use crate::reference::schema::{is_ecmascript, longest_chain, patterns};
use crate::reference::validator::{BASE, compiler, is_slow_to_compile};

pub(super) struct Reading {
    schemas: Schemas,
    root: SchemaIndex,
}

/// Why a schema has no [`Reading`].
pub(super) enum Unread {
    Invalid(Fault),
    /// It may well be valid, as one with look-ahead in a pattern is.
    BeyondBoon,
}

impl Reading {
    pub(super) fn of(schema: &Value) -> Result<Reading, Unread> {
        Reading::with_places(schema, &[])
    }

    /// Fails also if anything is wrong at these pointers, which boon may never come to otherwise.
    fn with_places(schema: &Value, places: &[String]) -> Result<Reading, Unread> {
        if loops(schema) {
            return Err(Unread::Invalid(Fault::invalid(
                "reference-loop",
                "references that only go round",
            )));
        }
        if !is_slow_to_compile(schema)
            && let Ok(reading) = compile(schema, places)
        {
            return Ok(reading);
        }
        let plainer = with_edited(schema, "pattern", |keywords| {
            keywords.retain(|keyword, held| keyword != "pattern" || !held.is_string());
        });
        if is_slow_to_compile(&plainer) {
            return Err(Unread::BeyondBoon);
        }
        compile(&plainer, places).and(Err(Unread::BeyondBoon))
    }

    pub(super) fn accepts(&self, value: &Value) -> bool {
        self.schemas.validate(value, self.root).is_ok()
    }

    /// The keyword that refuses the innermost part of `value`.
    pub(super) fn refusing_keyword(&self, value: &Value) -> Option<&'static str> {
        let error = self.schemas.validate(value, self.root).err()?;
        Some(match &innermost(&error).kind {
            ErrorKind::AdditionalProperties { .. } => "additionalProperties",
            kind => kind.keyword_path().map_or("false", |path| path.keyword),
        })
    }
}

/// Whether `schema` is fit to be an `inputSchema`: valid in its dialect, for an object, with
/// patterns that compile, and with references that all resolve within it and do not only go round.
pub fn is_valid_schema(schema: &Value) -> bool {
    let all = sites(schema);
    let refers = all.iter().filter(|site| site.has("$ref") || site.has("$dynamicRef"));
    let places: Vec<String> = refers.map(|site| site.pointer.clone()).collect();
    schema["type"] == "object"
        && crate::reference::with_ample_stack(|| {
            all.iter().flat_map(|site| patterns(site.schema)).all(is_ecmascript)
                && !matches!(Reading::with_places(schema, &places), Err(Unread::Invalid(..)))
        })
}

fn loops(schema: &Value) -> bool {
    // An identifier below the root gives `#` another meaning, which only boon follows.
    let has_resources = || sites(schema)[1..].iter().any(|site| site.has("$id") || site.has("id"));
    longest_chain(schema).is_none() && !has_resources()
}

fn compile(schema: &Value, places: &[String]) -> Result<Reading, Unread> {
    let compile = || {
        let (mut compiler, mut schemas) = (compiler(), Schemas::new());
        compiler.add_resource(BASE, for_boon(schema)).map_err(|error| unread(&error))?;
        let mut at =
            |url: &str| compiler.compile(url, &mut schemas).map_err(|error| unread(&error));
        let root = at(BASE)?;
        for place in places {
            at(&format!("{BASE}#{}", utf8_percent_encode(place, NON_ALPHANUMERIC)))?;
        }
        Ok(Reading { schemas, root })
    };
    // boon meets some odd schemas with a debug assertion.
    panics::catch(compile).unwrap_or(Err(Unread::BeyondBoon))
}

/// `schema` without what boon heeds though the dialect says to ignore it: `const` beside `$ref`
/// before 2019-09, and `dependencies` from then on.
fn for_boon(schema: &Value) -> Value {
    match is_of_an_old_draft(schema) {
        true => with_edited(schema, "$ref", |keywords| drop(keywords.remove("const"))),
        false => with_edited(schema, "dependencies", |it| drop(it.remove("dependencies"))),
    }
}

fn unread(error: &CompileError) -> Unread {
    match error {
        CompileError::JsonPointerNotFound(to)
        | CompileError::InvalidJsonPointer(to)
        | CompileError::AnchorNotFound { reference: to, .. }
        | CompileError::LoadUrlError { url: to, .. }
        | CompileError::UnsupportedUrlScheme { url: to } => {
            let to = to.strip_prefix(BASE).unwrap_or(to);
            let what = format!("a reference to {to}, which is not there");
            Unread::Invalid(Fault::invalid("dangling-reference", &what))
        }
        CompileError::ValidationError { src, .. } => match innermost(src) {
            ValidationError { kind: ErrorKind::Format { want: "regex", .. }, .. } => {
                Unread::BeyondBoon
            }
            ValidationError { instance_location, kind, .. } => {
                let place = instance_location.to_string();
                let what = format!("a schema that its dialect forbids at '{place}': {kind}");
                let keyword = place.rsplit('/').find_map(known_keyword).unwrap_or_default();
                Unread::Invalid(Fault { keyword, ..Fault::invalid("malformed", &what) })
            }
        },
        // Validators differ on the rest, such as an anchor that inlining has copied.
        _ => Unread::BeyondBoon,
    }
}

/// The error that says most: the deepest, within the branch of each union that comes closest.
fn innermost<'e, 's, 'v>(error: &'e ValidationError<'s, 'v>) -> &'e ValidationError<'s, 'v> {
    let is_union = matches!(error.kind, ErrorKind::AnyOf | ErrorKind::OneOf(_));
    let rank = |(branch, cause): &(&ValidationError<'_, '_>, &ValidationError<'_, '_>)| {
        // A branch that fails on its type or its tag is seldom the one that was meant.
        let is_tag = matches!(
            cause.kind,
            ErrorKind::Type { .. } | ErrorKind::Const { .. } | ErrorKind::Enum { .. }
        );
        let closeness = is_union.then(|| (!is_tag, Reverse(count(branch))));
        (closeness, cause.instance_location.tokens.len())
    };
    let causes = error.causes.iter().rev().map(|cause| (cause, innermost(cause)));
    causes.max_by_key(rank).map_or(error, |(_, cause)| cause)
}

fn count(error: &ValidationError<'_, '_>) -> usize {
    error.causes.iter().map(count).sum::<usize>().max(1)
}
