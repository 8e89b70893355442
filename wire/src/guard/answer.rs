//! A server's answer on its way to the host. Each one passes [`finish`], and nothing else edits it.

use std::sync::Arc;

use serde_json::value::RawValue;
use toolsieve_core::call::{Outcome, clean_error};

use super::forms::STRUCTURED;
use super::media::{self, Audience};
use super::upstream::Upstream;
use super::view::Route;
use super::{Answer, Event, Report, Settings, forms, mend};
use crate::client::Client;
use crate::offload::by_size;
use crate::rpc::{self, code};
use crate::{Revision, raw};

const LEFT_OUT: &str = "[toolsieve left out a malformed member of this error]";
const CLEANED: &str = "an error was cleaned, or cut where it says so";

/// One change, which gives `None` where it has nothing to do, and what the log says of it.
type Change = (fn(&[u8], Audience) -> Option<Vec<u8>>, &'static str);

const SURROGATES: Change = (mend::surrogates, "half a surrogate pair was replaced");
const ERROR_FLAG: Change = (mend::error_flag, "`isError` was made a boolean");
const SHAPE: Change = (mend::shape, "parts of the result that MCP does not allow were mended");
const DEPTH: Change = (mend::depth, "the result is nested too deeply for a client to read");
const STRUCTURE: Change =
    (forms::fit_structure, "the result was given a shape that the host takes");
const MEDIA: Change = (media::fit, "content that the host or provider would refuse was respelled");

pub(super) struct Checker {
    pub(super) settings: Arc<Settings>,
    pub(super) client: Client,
    pub(super) server: String,
    /// The tool, if the answer is to a call of one that is listed.
    pub(super) route: Option<Arc<Route>>,
    /// The host's.
    pub(super) revision: Revision,
}

/// What the host gets for `answer`. An observing guard takes out only credentials.
pub(super) async fn finish(upstream: &Upstream, checker: Checker, answer: Answer) -> Answer {
    let (route, bytes) = (checker.route.clone(), answer.as_ref().unwrap_or_else(|it| it).len());
    let work = move || {
        let _span = tracing::debug_span!("answer", bytes).entered();
        let observed = checker.settings.observe.then(|| answer.clone());
        let fitted = checker.fit(answer);
        let redacted = |json: Vec<u8>| checker.client.redact(&json).unwrap_or(json);
        match observed {
            None => fitted,
            Some(Ok(result)) if rpc::is_error(&result) => Ok(redacted(result)),
            Some(answer) => answer.map_err(redacted),
        }
    };
    let Some(route) = route else { return by_size(bytes, work).await };
    let _turn = upstream.checks.lock().await;
    route.result_checks.run(bytes, work).await
}

impl Checker {
    fn fit(&self, answer: Answer) -> Answer {
        match (answer, &self.route) {
            (Err(error), _) => Err(self.error(self.redacted(self.apply(&[SURROGATES], error)))),
            (Ok(result), Some(route)) => Ok(self.result(route, result)),
            (Ok(result), None) if is_json_object(&result) => Ok(result),
            // PHP writes an empty object as `[]`.
            (Ok(result), None) if matches!(&result[..], b"[]" | b"null") => Ok(b"{}".to_vec()),
            (Ok(_), None) => {
                Err(rpc::failure(code::INTERNAL_ERROR, "The server's result is no JSON object."))
            }
        }
    }

    /// A JSON-RPC error, well formed, with its text cleaned and bounded.
    fn error(&self, error: Vec<u8>) -> Vec<u8> {
        let (code, data) = (rpc::code_of(&error), raw::get(&error, "data"));
        let sent = raw::get(&error, "message").and_then(raw::string);
        let whole = || String::from_utf8_lossy(&error).into_owned();
        let (message, kept) = clean_error(&sent.clone().unwrap_or_else(whole), data);
        let cleaned = rpc::failure(code.unwrap_or(code::INTERNAL_ERROR), &message);
        let cleaned = kept.iter().fold(cleaned, |it, data| raw::with(&it, "data", data.as_bytes()));
        let is_same = sent == Some(message) && kept.as_deref().map(str::as_bytes) == data;
        if !is_same
            || code.is_none()
            || raw::members(&error).count() > raw::members(&cleaned).count()
        {
            self.report(Report::new(Event::Altered, CLEANED));
        }
        cleaned
    }

    /// A success that passes its check, and has a form that the host takes, is not touched.
    fn result(&self, route: &Route, result: Vec<u8>) -> Vec<u8> {
        let sent = self.apply(&[SURROGATES, ERROR_FLAG], result);
        let has_lost = rpc::is_error(&sent) && mend::loses_a_member(&sent);
        // Once JSON has been made text, its escapes would hide a credential.
        let whole = rpc::is_error(&sent).then(|| raw::get(&sent, STRUCTURED).map(<[u8]>::to_vec));
        let sent = if whole.is_some() { self.redacted(sent) } else { sent };
        let is_redacted = whole.is_some_and(|it| it.as_deref() != raw::get(&sent, STRUCTURED));
        let result = self.apply(&[SHAPE], sent);
        if !rpc::is_error(&result) {
            return self.apply(&[DEPTH, STRUCTURE, MEDIA], self.checked(route, result));
        }
        // Each of these can make new text, so the check, which cleans an error, comes last.
        let error =
            self.apply(&[DEPTH, STRUCTURE, MEDIA], self.without_misfit(route, result, is_redacted));
        let error = if has_lost { forms::with_text(&error, LEFT_OUT) } else { error };
        self.checked(route, self.redacted(error))
    }

    fn redacted(&self, json: Vec<u8>) -> Vec<u8> {
        let report = || self.report(Report::new(Event::Altered, "an error held a credential"));
        self.client.redact(&json).inspect(|_| report()).unwrap_or(json)
    }

    fn checked(&self, route: &Route, result: Vec<u8>) -> Vec<u8> {
        let check = route.entry.check_result(&result);
        let is_misfit = check.is_misfit();
        self.report(match check.replacement() {
            _ if is_misfit => Report::of_check(Event::Altered, "the result does not fit", &check),
            Some(_) => Report::new(Event::Altered, CLEANED),
            None if check.outcome() == Outcome::Accepted && !check.problems().is_empty() => {
                Report::of_check(Event::Doubted, "the result", &check)
            }
            None => return result,
        });
        match check.replacement().map(str::as_bytes) {
            // The official clients throw away a success that lacks the promised structure.
            Some(misfit) if is_misfit && route.has_output_schema => {
                raw::with(misfit, "isError", b"true")
            }
            replacement => replacement.map_or(result, <[u8]>::to_vec),
        }
    }

    /// Some clients hold even an error to the `outputSchema`, and then lose its text. So a
    /// structure that does not fit, or may not once it is cleaned, joins the text.
    fn without_misfit(&self, route: &Route, error: Vec<u8>, is_redacted: bool) -> Vec<u8> {
        let structure = raw::get(&error, STRUCTURED).filter(|_| route.has_output_schema);
        let is_misfit = |structure: &&[u8]| {
            let check = route.entry.check_result(&raw::object(&[(STRUCTURED, structure)]));
            let cleaned = clean_error("", Some(structure)).1.map(String::into_bytes);
            is_redacted
                || check.is_misfit()
                || self.client.redact(structure).or(cleaned).is_none_or(|it| it != *structure)
        };
        let Some(structure) = structure.filter(is_misfit) else { return error };
        self.report(Report::new(
            Event::Altered,
            "an error's structure does not fit, and was made text",
        ));
        forms::with_text(&raw::without(&error, STRUCTURED), &String::from_utf8_lossy(structure))
    }

    fn apply(&self, changes: &[Change], mut result: Vec<u8>) -> Vec<u8> {
        let audience =
            Audience { revision: self.revision, for_provider: self.settings.is_for_provider() };
        for (change, what) in changes {
            if let Some(changed) = change(&result, audience) {
                self.report(Report::new(Event::Altered, what));
                result = changed;
            }
        }
        result
    }

    fn report(&self, report: Report) {
        let entry = self.route.as_ref().map(|route| &route.entry);
        self.settings.report(entry.into_iter().fold(report.of_server(&self.server), Report::about));
    }
}

fn is_json_object(json: &[u8]) -> bool {
    json.starts_with(b"{") && serde_json::from_slice::<&RawValue>(json).is_ok()
}
