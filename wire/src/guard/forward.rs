//! Sends a host's request on to a server, and bridges the eras where they differ.

use std::time::Duration;

use serde_json::value::RawValue;
use tokio::time::timeout;
use toolsieve_core::Definition;

use super::requests::Request;
use super::rounds::Asker;
use super::session::Session;
use super::upstream::Upstream;
use super::{Answer, forms};
use crate::client::{Client, Error, INPUT_ROUNDS};
use crate::offload::by_size;
use crate::revision::meta;
use crate::rpc::{self, Message, code};
use crate::{lock, raw};

/// How long a request waits for its server to take a new log level.
const SET_LEVEL: Duration = Duration::from_secs(1);
const URL_ELICITATION_REQUIRED: &[u8] = b"-32042";

/// A request on its way to a server.
pub(super) struct Errand<'a> {
    pub(super) request: &'a Request,
    pub(super) asker: &'a Asker,
    pub(super) params: Vec<u8>,
    pub(super) tool: Option<&'a Definition>,
    /// A person confirmed it, and would be asked again if the host had to send it anew.
    pub(super) confirmed: bool,
}

/// Why a server gave no answer. Its standard error is for the log alone.
pub(super) struct Failure {
    pub(super) for_model: String,
    pub(super) for_log: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let for_model =
            format!("The server {}. The request may or may not have run.", error.cause());
        Failure { for_model, for_log: error.to_string() }
    }
}

/// Passes a request that is not about tools to the only server.
pub(super) async fn pass(session: &Session, request: &Request, asker: &Asker) -> Answer {
    let method = request.message.method();
    let upstream = session.sole().filter(|_| !method.starts_with("tasks/"));
    let Some(upstream) = upstream.or_else(|| owner_of_app(session, request)) else {
        // A host with apps is told that there are resources, and so may list them.
        match method {
            _ if !request.terms.has_apps() => {}
            "resources/list" => return Ok(br#"{"resources":[]}"#.to_vec()),
            "resources/templates/list" => return Ok(br#"{"resourceTemplates":[]}"#.to_vec()),
            _ => {}
        }
        return Err(rpc::failure(code::METHOD_NOT_FOUND, "Method not found"));
    };
    if let Ok(client) = upstream.client().await
        && client.revision().is_modern()
        && stand_in(session, request, client)
    {
        return Ok(b"{}".to_vec());
    }
    let params = request.message.params().to_vec();
    let errand = Errand { request, asker, params, tool: None, confirmed: false };
    match send(session, upstream, errand).await {
        Ok(answer) => {
            by_size(answer.as_ref().unwrap_or_else(|it| it).len(), || sound(answer)).await
        }
        Err(failure) => Err(rpc::failure(code::INTERNAL_ERROR, &failure.for_model)),
    }
}

/// Among several servers, the one whose listed tool has the resource asked for as its interface.
/// If two claim it, neither gets it, or one could put its own page in the other's place.
fn owner_of_app<'a>(session: &'a Session, request: &Request) -> Option<&'a Upstream> {
    let uri = request.param("uri").filter(|_| request.message.method() == "resources/read");
    let uri = raw::string(uri?)?;
    let mut owners =
        session.upstreams.iter().filter(|upstream| upstream.view().apps.contains(&uri));
    owners.next().filter(|_| owners.next().is_none())
}

fn sound(answer: Answer) -> Answer {
    match answer {
        Ok(result) if is_json_object(&result) => Ok(result),
        // PHP writes an empty object as `[]`.
        Ok(result) if matches!(&result[..], b"[]" | b"null") => Ok(b"{}".to_vec()),
        Ok(_) => Err(rpc::failure(code::INTERNAL_ERROR, "The server's result is no JSON object.")),
        Err(error) => Err(forms::clean_error(&error)),
    }
}

/// Does the work of a method that 2026-07-28 has dropped, and tells whether this was one.
fn stand_in(session: &Session, request: &Request, client: Client) -> bool {
    match (request.message.method(), request.param("uri")) {
        ("logging/setLevel", _) => {
            *lock(&session.host.log_level) = request.param("level").map(<[u8]>::to_vec);
        }
        ("resources/subscribe", Some(uri)) => session.subscriptions.watch(client, uri),
        ("resources/unsubscribe", Some(uri)) => session.subscriptions.unwatch(uri),
        _ => return false,
    }
    true
}

fn is_json_object(json: &[u8]) -> bool {
    json.starts_with(b"{") && serde_json::from_slice::<&RawValue>(json).is_ok()
}

pub(super) async fn send(
    session: &Session,
    upstream: &Upstream,
    errand: Errand<'_>,
) -> Result<Answer, Failure> {
    let client = upstream.client().await.map_err(|for_log| Failure {
        for_model: "The server is not running, so nothing was sent to it.".to_owned(),
        for_log,
    })?;
    if errand.request.terms.revision.is_modern() && session.sole().is_some() {
        Box::pin(set_log_level(session, upstream, &client)).await;
    }
    let mut params = with_meta(session, &client, &errand);
    let host_retries = errand.request.terms.revision.is_modern() && !errand.confirmed;
    for _ in 0..INPUT_ROUNDS {
        let response = exchange(session, upstream, &client, &errand, &params).await;
        if client.is_http() && response.as_ref().map_or(true, may_be_stale) {
            upstream.list_again();
        }
        let (response, redactor) = (response?, client.clone());
        let (answer, wants_input) =
            by_size(response.bytes().len(), move || match response.result() {
                Some(result) => (Ok(result.to_vec()), rpc::wants_input(result)),
                None => {
                    let error = String::from_utf8_lossy(response.error().unwrap_or_default());
                    (Err(redactor.redact(&error).into_bytes()), false)
                }
            })
            .await;
        let result = match answer {
            Ok(result) if wants_input && !host_retries => result,
            Err(error) if Box::pin(visit_pages(session, &errand, &error)).await => continue,
            answer => return Ok(answer),
        };
        match Box::pin(with_input(session, errand.asker, &params, &result)).await {
            Ok(next) => params = next,
            Err(error) => return Ok(Err(error)),
        }
    }
    let cause = format!("The server still asked for input after {INPUT_ROUNDS} rounds.");
    Err(Failure { for_model: cause.clone(), for_log: cause })
}

/// A newer host names a level in each request, where an older server must be told beforehand.
async fn set_log_level(session: &Session, upstream: &Upstream, client: &Client) {
    let Some(level) = lock(&session.host.log_level).clone() else { return };
    let is_news = || lock(&upstream.log_level).replace(level.clone()).as_ref() != Some(&level);
    if !client.revision().is_modern() && client.offers("logging") && is_news() {
        let params = raw::object(&[("level", &level)]);
        let _ = timeout(SET_LEVEL, client.request("logging/setLevel", &params)).await;
    }
}

/// An older server may refuse a request until a person has visited some pages. A newer host knows
/// no such error, so it is asked about each page. Tells whether to send the request again.
async fn visit_pages(session: &Session, errand: &Errand<'_>, error: &[u8]) -> bool {
    let is_meant = matches!(errand.asker, Asker::Rounds(_))
        && raw::at(&errand.request.terms.capabilities, &["elicitation", "url"]).is_some()
        && raw::get(error, "code") == Some(URL_ELICITATION_REQUIRED);
    let pages =
        raw::at(error, &["data", "elicitations"]).filter(|it| is_meant && raw::is_sound(it));
    let mut visited = false;
    for page in raw::elements(pages.unwrap_or_default()) {
        let answer = errand.asker.ask(&session.host, "elicitation/create", page).await;
        visited = answer.is_ok_and(|answer| raw::get(&answer, "action") == Some(br#""accept""#));
        if !visited {
            break;
        }
    }
    visited
}

/// Whether an error may mean that the session, or a tool's headers, are not what they were.
fn may_be_stale(response: &Message) -> bool {
    response.error_code().is_some_and(|it| matches!(it, code::INVALID_REQUEST | -32099..=-32000))
}

/// One request. Meanwhile an older server's own requests reach a newer host by way of this one.
async fn exchange(
    session: &Session,
    upstream: &Upstream,
    client: &Client,
    errand: &Errand<'_>,
    params: &[u8],
) -> Result<Message, Error> {
    let method = errand.request.message.method();
    let mut response = std::pin::pin!(client.request_about(method, params, errand.tool));
    let carries = matches!(errand.asker, Asker::Rounds(_)) && !client.revision().is_modern();
    loop {
        let question = tokio::select! {
            biased;
            response = &mut response => return response,
            Some(question) = upstream.questions.next(), if carries => question,
        };
        let answer = errand.asker.ask(&session.host, question.method(), question.params()).await;
        Box::pin(client.send(rpc::response(question.id().unwrap_or_default(), &answer))).await?;
    }
}

/// `params` for the next round, with the host's answers to what `result` asks.
async fn with_input(session: &Session, asker: &Asker, params: &[u8], result: &[u8]) -> Answer {
    let mut answers = b"{}".to_vec();
    for member in raw::members(raw::get(result, "inputRequests").unwrap_or_default()) {
        let method = raw::get(member.value, "method").and_then(raw::string);
        let (Some(key), Some(method), true) =
            (raw::string(member.key), method, raw::is_sound(member.value))
        else {
            return Err(rpc::failure(
                code::INTERNAL_ERROR,
                "The server's request for input is malformed.",
            ));
        };
        let question = raw::get(member.value, "params").unwrap_or(b"{}");
        answers = raw::with(&answers, &key, &asker.ask(&session.host, &method, question).await?);
    }
    let mut params = raw::retain(params, |it| !it.is("inputResponses") && !it.is("requestState"));
    if answers != b"{}" {
        params = raw::with(&params, "inputResponses", &answers);
    }
    if let Some(state) = raw::get(result, "requestState") {
        params = raw::with(&params, "requestState", state);
    }
    Ok(params)
}

/// The errand's parameters, with the `_meta` of the server's era.
fn with_meta(session: &Session, client: &Client, errand: &Errand) -> Vec<u8> {
    let (params, terms) = (&errand.params, &errand.request.terms);
    let fields = raw::get(params, "_meta").unwrap_or_default();
    let fields = match (terms.revision.is_modern(), client.revision().is_modern()) {
        (true, true) => raw::with(fields, meta::CAPABILITIES, &terms.capabilities),
        (true, false) => {
            let own = [meta::VERSION, meta::CAPABILITIES, meta::CLIENT_INFO, meta::LOG_LEVEL];
            raw::retain(fields, |member| !own.iter().any(|key| member.is(key)))
        }
        (false, modern) => match lock(&session.host.log_level).as_ref().filter(|_| modern) {
            Some(level) => raw::with(fields, meta::LOG_LEVEL, level),
            None => return params.clone(),
        },
    };
    if fields == b"{}" {
        raw::without(params, "_meta")
    } else {
        raw::with(params, "_meta", &fields)
    }
}
