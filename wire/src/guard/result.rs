//! A call's result on its way to the host: mended, checked and fitted.

use toolsieve_core::call::Outcome;

use super::media::{self, Audience};
use super::view::Route;
use super::{Event, Report, Settings, forms, mend};
use crate::{Revision, raw};

const STRUCTURED: &str = "structuredContent";

/// One change, which gives `None` where it has nothing to do, and what the log says of it.
type Change = (fn(&[u8], Audience) -> Option<Vec<u8>>, &'static str);

const SURROGATES: Change = (mend::surrogates, "half a surrogate pair was replaced");
const ERROR_FLAG: Change = (mend::error_flag, "`isError` was made a boolean");
const SHAPE: Change = (mend::shape, "parts of the result that MCP does not allow were mended");
const DEPTH: Change = (mend::depth, "the result is nested too deeply for a client to read");
const STRUCTURE: Change =
    (forms::fit_structure, "the result was given a shape that the host takes");
const MEDIA: Change = (media::fit, "content that the host or provider would refuse was respelled");

pub(super) struct Checker<'a> {
    pub(super) settings: &'a Settings,
    pub(super) route: &'a Route,
    /// The host's.
    pub(super) revision: Revision,
}

impl Checker<'_> {
    /// A result that passes its check, and has a form that the host takes, is not touched.
    pub(super) fn fit(&self, result: Vec<u8>) -> Vec<u8> {
        let result = self.apply(&[SURROGATES, ERROR_FLAG], result);
        // A wrong block becomes text, and an error's text must have been cleaned by then.
        let result = if raw::get(&result, "isError") == Some(b"true") {
            self.without_misfit(self.apply(&[SHAPE], self.checked(result)))
        } else {
            self.checked(self.apply(&[SHAPE], result))
        };
        self.apply(&[DEPTH, STRUCTURE, MEDIA], result)
    }

    /// What is to be sent in place of `result`, if anything, and whether that is for a misfit.
    pub(super) fn check(&self, result: &[u8]) -> Option<(Vec<u8>, bool)> {
        let check = self.route.entry.check_result(result);
        let report = match (check.outcome(), check.replacement()) {
            (Outcome::Refused, _) => {
                Report::of_check(Event::Altered, "the result does not fit", &check)
            }
            (_, Some(_)) => Report::new(Event::Altered, "the text of an error was cleaned"),
            (Outcome::Accepted, _) if !check.problems().is_empty() => {
                Report::of_check(Event::Doubted, "the result", &check)
            }
            _ => return None,
        };
        self.report(report);
        Some((check.replacement()?.as_bytes().to_vec(), check.outcome() == Outcome::Refused))
    }

    fn checked(&self, result: Vec<u8>) -> Vec<u8> {
        match self.check(&result) {
            // The official clients throw away a success that lacks the promised structure.
            Some((misfit, true)) if self.route.has_output_schema => {
                raw::with(&misfit, "isError", b"true")
            }
            Some((replacement, _)) => replacement,
            None => result,
        }
    }

    /// Some clients hold even an error to the `outputSchema`, and then lose its text. So a
    /// structure that does not fit joins the text.
    fn without_misfit(&self, error: Vec<u8>) -> Vec<u8> {
        let structure = raw::get(&error, STRUCTURED).filter(|_| self.route.has_output_schema);
        let is_misfit = |structure: &&[u8]| {
            let check = self.route.entry.check_result(&raw::object(&[(STRUCTURED, structure)]));
            check.outcome() == Outcome::Refused
        };
        let Some(structure) = structure.filter(is_misfit) else { return error };
        self.report(Report::new(
            Event::Altered,
            "an error's structure does not fit, and was made text",
        ));
        let text = forms::text_block(&String::from_utf8_lossy(structure));
        let blocks = raw::elements(raw::get(&error, "content").unwrap_or_default());
        raw::with(&raw::without(&error, STRUCTURED), "content", &raw::array(blocks.chain([&*text])))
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
        self.settings.report(report.about(&self.route.entry));
    }
}
