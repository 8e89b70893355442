//! Asking the host something in the middle of a request.
//!
//! An older host is simply sent a request. Since 2026-07-28 the question is the result, and the
//! answer comes with a repeat of the request; in between, the unfinished work waits here.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::Answer;
use super::host::{Host, no_answer};
use super::requests::Request;
use crate::rpc::{self, code};
use crate::{lock, raw};

const KEY: &str = "toolsieve";
const STATE_PREFIX: &str = "toolsieve-guard:";
const MOST_PARKED: usize = 1_000;

/// The way by which the host can be asked during one request.
pub(super) enum Asker {
    Request,
    Rounds(mpsc::Sender<Question>),
    Nobody,
}

pub(super) struct Question {
    request: Vec<u8>,
    answer: oneshot::Sender<Answer>,
}

impl Asker {
    pub(super) async fn ask(&self, host: &Host, method: &str, params: &[u8]) -> Answer {
        match self {
            Asker::Request => host.ask(method, params).await,
            Asker::Rounds(questions) => {
                let request = raw::object(&[("method", &raw::quote(method)), ("params", params)]);
                let (answer, answered) = oneshot::channel();
                let _ = questions.send(Question { request, answer }).await;
                answered.await.unwrap_or_else(|_| Err(no_answer()))
            }
            Asker::Nobody => Err(no_answer()),
        }
    }
}

struct Work {
    future: Pin<Box<dyn Future<Output = Answer> + Send>>,
    questions: mpsc::Receiver<Question>,
}

struct Waiting {
    work: Work,
    answer: oneshot::Sender<Answer>,
    subject: Subject,
    since: Instant,
}

/// What a request is for. An answer counts only for the request that it was asked about.
#[derive(PartialEq)]
struct Subject(String, [Option<serde_json::Value>; 3]);

impl Subject {
    fn of(request: &Request) -> Subject {
        let part = |key| serde_json::from_slice(request.param(key)?).ok();
        Subject(request.message.method().to_owned(), ["name", "uri", "arguments"].map(part))
    }
}

/// Work that waits for the host to come back, by its `requestState`.
#[derive(Default)]
pub(super) struct Parked(Mutex<HashMap<String, Waiting>>);

impl Parked {
    pub(super) fn expire(&self, age: Duration) {
        lock(&self.0).retain(|_, waiting| waiting.since.elapsed() < age);
    }

    pub(super) fn clear(&self) {
        lock(&self.0).clear();
    }

    fn park(&self, request: &Request, work: Work, question: Question) -> Answer {
        let mut parked = lock(&self.0);
        if parked.len() >= MOST_PARKED {
            return Err(rpc::failure(code::INTERNAL_ERROR, "Too many questions are unanswered."));
        }
        // Random, so that no server can pass a state of its own off as one of these.
        let random = || RandomState::new().hash_one(KEY);
        let state = format!("{STATE_PREFIX}{:016x}{:016x}", random(), random());
        let result = raw::object(&[
            ("resultType", b"\"input_required\""),
            ("inputRequests", &raw::object(&[(KEY, &question.request)])),
            ("requestState", &raw::quote(&state)),
        ]);
        let (subject, since) = (Subject::of(request), Instant::now());
        parked.insert(state, Waiting { work, answer: question.answer, subject, since });
        Ok(result)
    }

    fn resume(&self, request: &Request, state: &str) -> Result<Work, Vec<u8>> {
        let waiting = lock(&self.0).remove(state);
        let waiting = waiting.filter(|it| it.subject == Subject::of(request)).ok_or_else(|| {
            let why = "`requestState` has expired, has been used, or is another request's.";
            rpc::failure(code::INVALID_PARAMS, why)
        })?;
        let answer = request.param("inputResponses").and_then(|answers| raw::get(answers, KEY));
        let _ = waiting.answer.send(answer.map(<[u8]>::to_vec).ok_or_else(no_answer));
        Ok(waiting.work)
    }
}

/// Starts or resumes the work for `request`, and runs it until it ends or has a question.
pub(super) async fn run<F>(
    parked: &Parked,
    request: &Request,
    start: impl FnOnce(Asker) -> F,
) -> Answer
where
    F: Future<Output = Answer> + Send + 'static,
{
    let state = request.param("requestState").and_then(raw::string);
    let mut work = match state.filter(|state| state.starts_with(STATE_PREFIX)) {
        Some(state) => parked.resume(request, &state)?,
        None => {
            let (asker, questions) = mpsc::channel(1);
            Work { future: Box::pin(start(Asker::Rounds(asker))), questions }
        }
    };
    tokio::select! {
        biased;
        answer = &mut work.future => answer,
        Some(question) = work.questions.recv() => parked.park(request, work, question),
    }
}
