//! One `tools/call`: check, confirm, send on, and check what comes back.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::SystemTime;

use toolsieve_core::call::Outcome;
use toolsieve_core::export::Provider;
use toolsieve_core::registry::{Audience, Entry};

use super::forward::{self, Errand};
use super::requests::Request;
use super::rounds::Asker;
use super::session::Session;
use super::view::{Route, UNFIT, View};
use super::{Answer, Event, Report, approval, forms, media, upstream};
use crate::rpc::{self, code};
use crate::{lock, raw};

// The reasons in the log, beside the registry's.
const ARGUMENTS: &str = "arguments";
const UNCONFIRMED: &str = "unconfirmed";

/// A call that is not sent on.
struct Refusal {
    for_model: String,
    report: Box<Report>,
}

pub(super) async fn answer(session: &Session, request: &Request, asker: &Asker) -> Answer {
    let Some(name) = request.param("name").and_then(raw::string) else {
        return Err(rpc::failure(code::INVALID_PARAMS, "`name` must be the name of a tool."));
    };
    let mut view = current_view(session);
    if view.route(&name).is_none() {
        Box::pin(upstream::started(session)).await;
        view = current_view(session);
    }
    let call = Call { session, request, asker, view: &view, name: &name };
    if session.settings.observe {
        return Box::pin(call.observe()).await;
    }
    call.guard().await.unwrap_or_else(|refusal| {
        session.settings.report(*refusal.report);
        Ok(forms::tool_error(&format!("The call was not made: {}", refusal.for_model)))
    })
}

fn current_view(session: &Session) -> Arc<View> {
    session.catch_up();
    Arc::clone(&lock(&session.catalog).view)
}

struct Call<'a> {
    session: &'a Session,
    request: &'a Request,
    asker: &'a Asker,
    view: &'a View,
    name: &'a str,
}

impl Call<'_> {
    async fn guard(&self) -> Result<Answer, Refusal> {
        let route = self.route()?;
        let entry = route.entry;
        let arguments = self.arguments(&route)?;
        let confirmed = self.needs_confirmation(entry);
        if confirmed {
            Box::pin(self.confirm(entry, &arguments)).await?;
        }
        // Only what was checked is sent: a server might read `Arguments` or a second `name`.
        let params = raw::retain(self.request.message.params(), |member| {
            ["_meta", "inputResponses", "requestState"].iter().any(|key| member.is(key))
        });
        let params = raw::with(&params, "name", &raw::quote(entry.name().unwrap_or_default()));
        let params = raw::with(&params, "arguments", &arguments);
        Ok(match self.send(entry.server(), Some(entry), params, confirmed).await {
            Ok(Ok(result)) => Ok(self.fit(&route, result)),
            Ok(Err(error)) => Err(forms::clean_error(&error)),
            Err(failure) => Ok(failure),
        })
    }

    /// Sends the call as it came, and reports what [`guard`](Self::guard) would have done.
    async fn observe(&self) -> Answer {
        let judged = self.route().and_then(|route| self.arguments(&route).map(|_| route.entry));
        let entry = judged.map_err(|refusal| self.report(*refusal.report)).ok();
        if let Some(entry) = entry.filter(|entry| self.needs_confirmation(entry)) {
            self.report(
                Report::new(Event::Refused, "unless a person confirmed it")
                    .because(UNCONFIRMED)
                    .about(entry),
            );
        }
        let params = self.request.message.params();
        let (server, name, params) = match (self.session.sole(), self.view.observed(self.name)) {
            (Some(upstream), _) => (&upstream.id, self.name, params.to_vec()),
            (_, Some((server, name))) => {
                (server, &**name, raw::with(params, "name", &raw::quote(name)))
            }
            _ => return Ok(forms::tool_error("There is no tool of that name.")),
        };
        let known = {
            let registry = &lock(&self.session.catalog).registry;
            let found = registry.tool(Audience::Person, server, name, SystemTime::now());
            found.cloned().map_or_else(|refusal| refusal.entry().cloned(), Some)
        };
        let answer = self.send(server, known.as_ref(), params, false).await.unwrap_or_else(Ok);
        if let (Some(entry), Ok(result)) = (entry, &answer) {
            self.check_result(entry, result);
        }
        answer
    }

    fn route(&self) -> Result<Route<'_>, Refusal> {
        self.view.route(self.name).ok_or_else(|| {
            let (registry, now) = (&lock(&self.session.catalog).registry, SystemTime::now());
            let found = match self.session.sole() {
                Some(upstream) => registry.tool(Audience::Model, &upstream.id, self.name, now),
                None => registry.find(Audience::Model, self.name, now),
            };
            let (for_model, entry) = match &found {
                Ok(entry) => ("no tool is listed under that name".to_owned(), Some(*entry)),
                Err(refusal) => {
                    let advise =
                        |entry| approval::advice(&self.session.settings, entry, refusal.reason());
                    let advice = refusal.entry().map(advise).unwrap_or_default();
                    (format!("{refusal}{advice}"), refusal.entry())
                }
            };
            let reason = found.as_ref().map_or_else(|it| it.reason().as_str(), |_| UNFIT);
            let report = Report::new(Event::Refused, &for_model).because(reason).of_tool(self.name);
            let report = entry.into_iter().fold(report, Report::about);
            Refusal { for_model, report: Box::new(report) }
        })
    }

    /// The arguments to send, once they are in the server's own terms and fit its schema.
    fn arguments(&self, route: &Route) -> Result<Cow<'_, [u8]>, Refusal> {
        let refusal = |report: Report, why: &dyn std::fmt::Display| Refusal {
            for_model: format!("correct the arguments and call again.\n{why}"),
            report: Box::new(report.because(ARGUMENTS).about(route.entry)),
        };
        let given = self.request.param("arguments").unwrap_or(b"{}");
        let arguments = route.restore(given).map_err(|why| {
            refusal(
                Report::new(Event::Refused, "the arguments do not map back to the server's"),
                &why,
            )
        })?;
        let check = route.entry.check_call(&arguments);
        if check.outcome() == Outcome::Accepted {
            return Ok(arguments);
        }
        let repaired = route.entry.repair_call(&arguments).ok_or_else(|| {
            refusal(Report::of_check(Event::Refused, "the arguments do not fit", &check), &check)
        })?;
        let lead = "arguments that came as JSON text were decoded";
        self.report(Report::of_check(Event::Altered, lead, &check).about(route.entry));
        Ok(Cow::Owned(repaired.into_bytes()))
    }

    fn needs_confirmation(&self, entry: &Entry) -> bool {
        lock(&self.session.catalog).registry.needs_confirmation(entry)
    }

    async fn confirm(&self, entry: &Entry, arguments: &[u8]) -> Result<(), Refusal> {
        let refusal = |for_model: String| {
            let report =
                Box::new(Report::new(Event::Refused, &for_model).because(UNCONFIRMED).about(entry));
            Refusal { for_model, report }
        };
        approval::confirm(self.session, self.request, self.asker, entry, arguments)
            .await
            .map_err(refusal)?;
        // A person takes time, and the consent was for the tool as it was.
        let view = current_view(self.session);
        let now = view.route(self.name).map(|route| route.entry.tool().fingerprint());
        if now != Some(entry.tool().fingerprint()) {
            return Err(refusal("the tool changed while the user was being asked.".to_owned()));
        }
        self.report(Report::new(Event::Confirmed, "a person allowed one call").about(entry));
        Ok(())
    }

    /// The server's answer; or, if it gave none, the tool error that says so.
    async fn send(
        &self,
        server: &str,
        entry: Option<&Entry>,
        params: Vec<u8>,
        confirmed: bool,
    ) -> Result<Answer, Vec<u8>> {
        let upstream = self.session.upstreams.iter().find(|upstream| upstream.id == server);
        let upstream = upstream.ok_or_else(|| forms::tool_error("The tool has no server."))?;
        let tool = entry.and_then(Entry::definition);
        let errand = Errand { request: self.request, asker: self.asker, params, tool, confirmed };
        forward::send(self.session, upstream, errand).await.map_err(|failure| {
            self.report(
                Report::new(Event::Failed, &failure.for_log).of_server(server).of_tool(self.name),
            );
            forms::tool_error(&failure.for_model)
        })
    }

    /// What is to be sent in place of `result`, if anything, and whether that is for a misfit.
    fn check_result(&self, entry: &Entry, result: &[u8]) -> Option<(Vec<u8>, bool)> {
        let check = entry.check_result(result);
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
        self.report(report.about(entry));
        Some((check.replacement()?.as_bytes().to_vec(), check.outcome() == Outcome::Refused))
    }

    /// A result that passes its check, and has a form that the host takes, is not touched.
    fn fit(&self, route: &Route, result: Vec<u8>) -> Vec<u8> {
        let mut result = match self.check_result(route.entry, &result) {
            // The official clients throw away a success that lacks the promised structure.
            Some((misfit, true)) if route.has_output_schema => {
                raw::with(&misfit, "isError", b"true")
            }
            Some((replacement, _)) => replacement,
            None => result,
        };
        let revision = self.request.terms.revision;
        let for_provider = self.session.settings.provider.is_some_and(|it| it != Provider::Mcp);
        let mut alter = |fitted: fn(&[u8], media::Audience) -> Option<Vec<u8>>, what: &str| {
            if let Some(fitted) = fitted(&result, media::Audience { revision, for_provider }) {
                self.report(Report::new(Event::Altered, what).about(route.entry));
                result = fitted;
            }
        };
        alter(forms::fit_structure, "the result was given a shape that the host takes");
        alter(media::fit, "content that the host or provider would refuse was respelled");
        result
    }

    fn report(&self, report: Report) {
        self.session.settings.report(report);
    }
}
