//! The members of a tool around its schemas. Nothing here is repaired by guessing.

use super::risk::Hints;
use super::{icons, strict};
use crate::finding::Note;
use crate::json::{Flag, Kind, NodeId};
use crate::run::Run;
use crate::schema::{self, Role};
use crate::work::{Listening, Work};
use crate::{Code, Limit, Profile};

/// What the rest of intake needs to know about the envelope.
#[derive(Default)]
pub(super) struct Envelope {
    /// The name, if it is a string.
    pub(super) name: Option<NodeId>,
    pub(super) hints: Hints,
}

/// Cleans an entry that is an object.
pub(super) fn normalise(work: &mut Work<'_>) -> Envelope {
    let mut envelope = Envelope::default();
    let (mut name, mut input, mut output) = (None, None, None);
    let mut members = work.draft.children(0);
    while let Some(value) = members.next(&work.draft) {
        match work.draft.key_of(value) {
            "name" => name = Some(value),
            "inputSchema" => input = Some(value),
            "outputSchema" => output = Some(value),
            "description" => description(work, value),
            "title" => work.prose(value),
            "annotations" => envelope.hints = annotations(work, value),
            "icons" => icons::normalise(work, value),
            "execution" => execution(work, value),
            "securitySchemes" => security_schemes(work, value),
            "_meta" => meta(work, value),
            _ => work.drop_member(Code::MemberUnknown, value),
        }
    }
    envelope.name = check_name(work, name);
    input_schema(work, input);
    // It comes second whatever the order of the keys, and gets what is left of the allowance.
    if let Some(output) = output {
        output_schema(work, output);
    }
    if work.notes.has(Code::InputSchemaMissing) {
        note_provider_form(work);
    }
    envelope
}

/// Says why the entry lacks a schema, if it has one where a model provider wants it.
fn note_provider_form(work: &mut Work<'_>) {
    const SIGNS: [&str; 6] = [
        "function",
        "functionDeclarations",
        "toolSpec",
        "input_schema",
        "parameters",
        "parametersJsonSchema",
    ];
    let sign = work.draft.iter(0).find(|&value| SIGNS.contains(&work.draft.key_of(value)));
    if let Some(value) = sign.filter(|&value| work.draft.kind(value).is_container()) {
        work.note(Code::ProviderForm, value - 1);
    }
}

fn check_name(work: &mut Work<'_>, name: Option<NodeId>) -> Option<NodeId> {
    let Some(name) = name else {
        work.note(Code::NameMissing, 0);
        return None;
    };
    let Some(text) = work.draft.as_text(name) else {
        work.note(Code::NameNotString, name);
        return None;
    };
    let fault = if work.draft.is_longer_than(name, work.limit(Limit::NameChars)) {
        Code::NameTooLong
    } else if text == "__proto__" {
        Code::NameProto
    } else if (1..=128).contains(&text.len()) && Run::Name.covers(text.as_bytes()) {
        return Some(name);
    } else if work.draft.chars(name).all(char::is_whitespace) {
        Code::NameEmpty
    } else if work.is_tainted(name)
        || work.draft.has(name, Flag::Invisible)
        || work.draft.chars(name).any(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
    {
        Code::NameUnprintable
    } else {
        Code::NameUnusual
    };
    work.note(fault, name);
    Some(name)
}

fn description(work: &mut Work<'_>, value: NodeId) {
    match (work.intake.profile, work.draft.kind(value)) {
        (Profile::Strict, _) => strict::description(work, value),
        (_, Kind::String | Kind::Null) => work.prose(value),
        _ => work.note(Code::DescriptionNotString, value),
    }
}

fn input_schema(work: &mut Work<'_>, input: Option<NodeId>) {
    match input.filter(|&value| work.draft.kind(value) != Kind::Null) {
        None if work.intake.assume_no_arguments => {
            work.note(Code::InputSchemaAssumed, input.unwrap_or(0));
            if let Some(null) = input {
                work.draft.remove(null);
            }
            work.draft.append(0, r#""inputSchema":{"type":"object","additionalProperties":false}"#);
        }
        None => work.note(Code::InputSchemaMissing, input.unwrap_or(0)),
        Some(value) if work.draft.kind(value) != Kind::Object => {
            work.note(Code::InputSchemaNotObject, value)
        }
        Some(root) if work.intake.profile == Profile::Strict => strict::input_schema(work, root),
        Some(root) => schema::normalise(work, root, Role::Input),
    }
}

fn output_schema(work: &mut Work<'_>, value: NodeId) {
    match work.draft.kind(value) {
        Kind::Null => work.drop_member(Code::MemberNull, value),
        // MCP wants an object here.
        Kind::True => work.draft.replace(value, "{}"),
        Kind::False => work.draft.replace(value, r#"{"not":{}}"#),
        _ => {
            work.listening = Listening::Output(None);
            schema::normalise(work, value, Role::Output);
            if let Listening::Output(Some(fault)) =
                std::mem::replace(&mut work.listening, Listening::All)
            {
                work.add(Note {
                    code: Code::OutputSchemaDropped,
                    cause: Some(fault.code),
                    ..fault
                });
                work.draft.remove(value);
            }
        }
    }
}

/// Whether `value` is an object with members to look at. Anything else is repaired or dropped.
fn is_optional_object(work: &mut Work<'_>, value: NodeId) -> bool {
    let is_object = work.draft.kind(value) == Kind::Object;
    if !is_object && !work.repair_empty_map(value) {
        work.keep_if(value, false);
    }
    is_object
}

fn annotations(work: &mut Work<'_>, object: NodeId) -> Hints {
    let mut hints = Hints::default();
    if !is_optional_object(work, object) {
        return hints;
    }
    let mut members = work.draft.children(object);
    while let Some(value) = members.next(&work.draft) {
        match work.draft.key_of(value) {
            "title" => work.prose(value),
            "readOnlyHint" => hints.read_only = hint(work, value),
            "destructiveHint" => hints.destructive = hint(work, value),
            "idempotentHint" | "openWorldHint" => _ = hint(work, value),
            _ => work.drop_member(Code::MemberUnknown, value),
        }
    }
    hints
}

fn hint(work: &mut Work<'_>, value: NodeId) -> Option<bool> {
    let kind = work.draft.kind(value);
    work.keep_if(value, kind.is_boolean()).then_some(kind == Kind::True)
}

/// MCP 2025-11-25 says here whether a call may run as a task.
fn execution(work: &mut Work<'_>, object: NodeId) {
    if !is_optional_object(work, object) {
        return;
    }
    let mut members = work.draft.children(object);
    while let Some(value) = members.next(&work.draft) {
        if work.draft.key_of(value) == "taskSupport" {
            work.keep_if(
                value,
                matches!(work.draft.as_text(value), Some("forbidden" | "optional" | "required")),
            );
        } else {
            work.drop_member(Code::MemberUnknown, value);
        }
    }
}

/// Each member belongs to another extension, so one that is spoilt costs no other.
fn meta(work: &mut Work<'_>, object: NodeId) {
    if !is_optional_object(work, object) {
        return;
    }
    let mut members = work.draft.children(object);
    while let Some(value) = members.next(&work.draft) {
        if work.spoils_annotation(value - 1) || work.spoils_annotation(value) {
            work.draft.remove(value);
        }
    }
}

/// OpenAI's Apps SDK says here whether a user must sign in, and with which scopes.
fn security_schemes(work: &mut Work<'_>, list: NodeId) {
    let draft = &work.draft;
    let is_string = |node| draft.kind(node) == Kind::String;
    let is_strings = |node| draft.kind(node) == Kind::Array && draft.iter(node).all(is_string);
    let is_scheme = |scheme| {
        draft.get(scheme, "type").is_some_and(is_string)
            && draft.get(scheme, "scopes").is_none_or(is_strings)
    };
    // Without one of its schemes, or its scopes, the list would say something else.
    let fits = draft.kind(list) == Kind::Array && draft.iter(list).all(is_scheme);
    if !work.keep_if(list, fits) {
        return;
    }
    let mut schemes = work.draft.children(list);
    while let Some(scheme) = schemes.next(&work.draft) {
        let mut members = work.draft.children(scheme);
        while let Some(value) = members.next(&work.draft) {
            if !matches!(work.draft.key_of(value), "type" | "scopes") {
                work.drop_member(Code::MemberUnknown, value);
            }
        }
    }
}
