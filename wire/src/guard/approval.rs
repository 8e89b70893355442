//! A person's consent: asked for through the host, or given with `toolsieve approve`.

use toolsieve_core::inert;
use toolsieve_core::registry::{Entry, Reason};

use super::Settings;
use super::requests::Request;
use super::rounds::Asker;
use super::session::Session;
use crate::raw;

const SHOWN_CHARS: usize = 2_000;
/// Some hosts accept a form unasked if it has no field, so a yes is a box that has been ticked.
const FORM: &str = r#"{"type":"object","required":["allow"],"properties":{"allow":{"type":"boolean","title":"Allow this call","default":false}}}"#;

/// Asks whether a call may go ahead. An error is the refusal, in words for the model.
pub(super) async fn confirm(
    session: &Session,
    request: &Request,
    asker: &Asker,
    entry: &Entry,
    arguments: &[u8],
) -> Result<(), String> {
    let unasked = || {
        let command = command(&session.settings, entry, " --always");
        format!(
            "it needs a person's confirmation, which this host cannot ask for. If the host asks before \
             calls in its own way, start the guard with `--confirm host`, or set `confirm = \"host\"` or \
             `never_confirm` in its policy.{command}"
        )
    };
    if !request.terms.can_ask() {
        return Err(unasked());
    }
    let params = raw::object(&[
        ("message", &raw::quote(&question(entry, arguments))),
        ("requestedSchema", FORM.as_bytes()),
    ]);
    let answer = asker.ask(&session.host, "elicitation/create", &params).await;
    let answer = answer.map_err(|_| unasked())?;
    let accepted =
        raw::get(&answer, "action").and_then(raw::string).is_some_and(|it| it == "accept");
    match raw::at(&answer, &["content", "allow"]) {
        Some(b"true") if accepted => Ok(()),
        _ if accepted => {
            Err("the form was sent back without a tick in its box, so nobody confirmed it."
                .to_owned())
        }
        _ => {
            Err("the user did not confirm it. Do not try again unless they ask you to.".to_owned())
        }
    }
}

fn question(entry: &Entry, arguments: &[u8]) -> String {
    let arguments = String::from_utf8_lossy(arguments);
    let mut shown: String = arguments.chars().take(SHOWN_CHARS).collect();
    if shown.len() < arguments.len() {
        shown += &format!("... and {} more bytes, not shown", arguments.len() - shown.len());
    }
    format!(
        "toolsieve: allow this call?\nServer: {}\nTool: {}\nArguments: {}",
        inert::terminal(entry.server()),
        inert::terminal(entry.name().unwrap_or_default()),
        inert::terminal(&shown),
    )
}

/// A sentence on how to approve a withheld tool; empty if that would not help.
pub(super) fn advice(settings: &Settings, entry: &Entry, reason: Reason) -> String {
    if reason.approval_helps() {
        format!(".{}", command(settings, entry, ""))
    } else {
        String::new()
    }
}

fn command(settings: &Settings, entry: &Entry, flag: &str) -> String {
    let (preparation, file) = match &settings.lock {
        Some(path) => {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            ("", word(&path.to_string_lossy()))
        }
        None => (", once the guard has been started with `--lock FILE`,", "FILE".to_owned()),
    };
    let (server, tool) = (entry.server(), entry.name().unwrap_or_default());
    let names = format!("{} {}", word(server), word(tool));
    let options = format!("--lock {file} --fingerprint {}{flag}", entry.tool().fingerprint());
    let command = if server.starts_with('-') || tool.starts_with('-') {
        format!("{options} -- {names}")
    } else {
        format!("{names} {options}")
    };
    format!(" A person can approve it{preparation} with: toolsieve approve {command}")
}

/// `text` as one word for a POSIX shell. A name is a server's to choose.
fn word(text: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:@".contains(&byte);
    if !text.is_empty() && text.bytes().all(plain) {
        return text.to_owned();
    }
    format!("'{}'", inert::terminal(text).replace('\'', r#"'"'"'"#))
}
