//! One end of a connection to the guard, with the messages that nobody has accounted for yet.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use toolsieve_generators::Choices;
use toolsieve_judge::json;

use crate::story::{Checked, holds, tell};
use crate::{Violation, ensure};

/// Stands in every argument and result, and must never stand in the log.
pub(super) const PRIVATE: &str = "s3cret";
const CANCELLED: &str = "notifications/cancelled";

/// Lets everything happen that needs no time. The clock moves only once all tasks are idle.
pub(super) async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

pub(super) fn meta(key: &str) -> String {
    format!("io.modelcontextprotocol/{key}")
}

/// A line that the guard wrote.
pub(super) struct Seen {
    /// Null if the line is not JSON, and only its id and method if it is more than a `Value` holds.
    pub(super) json: Value,
    pub(super) line: String,
}

/// The text of the value at `path`, as it is spelled in `json`.
pub(super) fn spelling<'a>(json: &'a str, path: &[&str]) -> Option<&'a str> {
    path.iter().try_fold(json, |object, key| Some(spelled_members(object)?.get(*key)?.get()))
}

pub(super) fn spelled_members(object: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(object).ok()
}

/// The same JSON with other spacing, escapes and order. Members that a history compares as they are
/// spelled stay so.
pub(super) fn spell(text: &str, choices: &mut Choices) -> String {
    let kept = ["id", "requestId", "progressToken", "arguments", "tools", "inputRequests"];
    let gap = choices.pick(&["", "", " ", "\t "]);
    let raw = text.starts_with(['"', '[', '{']).then(|| json::well_formed(text.as_bytes()).ok());
    let Some(raw) = raw.flatten() else { return text.to_owned() };
    if text.starts_with('[') {
        let items = json::elements(raw).into_iter().flatten().map(|it| spell(it.get(), choices));
        return format!("[{gap}{}]", Vec::from_iter(items).join(","));
    }
    let Some(mut members) = text.starts_with('{').then(|| json::members(raw)).flatten() else {
        return serde_json::from_str(text).map_or(text.to_owned(), |it: String| choices.spell(&it));
    };
    // Of a key that occurs twice, the last still comes last.
    let turn = choices.below(256);
    members.sort_by_key(|(key, _)| (key.len() * turn) % 7);
    let members = members.into_iter().map(|(key, it)| {
        let value = if kept.contains(&&*key) { it.get().into() } else { spell(it.get(), choices) };
        format!("{}{gap}:{gap}{value}", choices.spell(&key))
    });
    format!("{{{}{gap}}}", Vec::from_iter(members).join(", "))
}

/// `value` in any spelling, without the keys to which serde_json gives a meaning.
pub(super) fn written(value: &Value, choices: &mut Choices) -> String {
    let text = value.to_string().replace("$serde_json", "serde");
    if text.len() < 4_000 && choices.one_in(3) { spell(&text, choices) } else { text }
}

/// An array that nests so many levels. Its tabs mark it, since a string cannot hold one.
pub(super) fn tower(levels: usize) -> String {
    "[\t\t".repeat(levels - 1) + "[]" + &"\t\t]".repeat(levels - 1)
}

/// `line` with `[]` for each tower, which serde_json would not read.
pub(super) fn without_towers(line: &str) -> String {
    line.replace("[\t\t", "").replace("\t\t]", "")
}

/// A message as some other careful or careless peer would write it, which must change nothing.
fn restyled(mut line: String, is_server: bool, choices: &mut Choices) -> String {
    let start = line.split_once(r#","result""#).map(|it| it.0.to_owned()).unwrap_or_default();
    let id = start.strip_prefix(r#"{"jsonrpc":"2.0","id":"#).filter(|it| !it.starts_with('"'));
    if let Some((id, form)) = id.filter(|_| is_server).zip(choices.rarely(8, &["\"@\"", "@.0"])) {
        line.replace_range(start.len() - id.len()..start.len(), &form.replace('@', id));
    }
    let noise = ["", "Listening", r#"{"level":"info","id":1}"#, r#"{"id":99999,"result":{}}"#];
    let noise = choices.rarely(8, &noise[..if is_server { 4 } else { 1 }]);
    let before = noise.map(|it| it.to_owned() + "\n").unwrap_or_default();
    let line = if choices.one_in(4) { spell(&line, choices) } else { line };
    format!("{before}{line}{}", choices.rarely(8, &["\r", " "]).unwrap_or_default())
}

fn read(line: &str) -> Value {
    let envelope = || {
        let members =
            spelled_members(line)?.into_iter().filter(|it| it.0 == "id" || it.0 == "method");
        members.map(|(key, it)| Some((key, it.get().parse::<Value>().ok()?))).collect()
    };
    serde_json::from_str(&without_towers(line)).ok().or_else(envelope).unwrap_or_default()
}

pub(super) struct Peer {
    /// What violations call it.
    role: &'static str,
    /// Each line, and whether it may be restyled.
    outbox: mpsc::UnboundedSender<(String, bool)>,
    inbox: Arc<Mutex<Vec<Seen>>>,
    task: JoinHandle<Option<()>>,
}

impl Peer {
    /// `routine` gives the lines that answer a message, or `None` to leave it in the inbox.
    pub(super) fn new(
        role: &'static str,
        mut style: Choices<'static>,
        mut routine: impl FnMut(&Value) -> Option<Vec<String>> + Send + 'static,
    ) -> (Peer, DuplexStream) {
        let (ours, theirs) = duplex(1 << 20);
        let (outbox, mut queue) = mpsc::unbounded_channel();
        let inbox = Arc::<Mutex<Vec<Seen>>>::default();
        let received = Arc::clone(&inbox);
        let task = tokio::spawn(async move {
            let (reader, mut writer) = split(ours);
            let mut lines = BufReader::new(reader).lines();
            loop {
                let replies = tokio::select! {
                    biased;
                    line = queue.recv() => vec![line?],
                    line = lines.next_line() => {
                        let line = line.ok()??;
                        let json = read(&line);
                        let replies = routine(&json).unwrap_or_else(|| {
                            tell(format_args!("{role} gets {line:.600}"));
                            received.lock().unwrap().push(Seen { json, line });
                            Vec::new()
                        });
                        replies.into_iter().map(|line| (line, true)).collect()
                    }
                };
                for (mut line, is_free) in replies {
                    if is_free {
                        line = restyled(line, role == "server", &mut style);
                    }
                    writer.write_all((line + "\n").as_bytes()).await.ok()?;
                }
            }
        });
        (Peer { role, outbox, inbox, task }, theirs)
    }

    pub(super) fn send(&self, line: String) {
        tell(format_args!("{} says {line:.600}", self.role));
        let _ = self.outbox.send((line, true));
    }

    /// Sends it, and lets the guard act.
    pub(super) async fn say(&self, line: String) {
        self.send(line);
        settle().await;
    }

    pub(super) async fn say_as_it_is(&self, line: String) {
        tell(format_args!("{} says {line:.600}", self.role));
        let _ = self.outbox.send((line, false));
        settle().await;
    }

    pub(super) fn hang_up(&self) {
        self.task.abort();
    }

    pub(super) fn is_connected(&self) -> bool {
        !self.task.is_finished()
    }

    pub(super) fn find(&self, wanted: impl Fn(&Value) -> bool) -> Option<Seen> {
        let mut inbox = self.inbox.lock().unwrap();
        let index = inbox.iter().position(|seen| wanted(&seen.json))?;
        Some(inbox.remove(index))
    }

    /// Takes the request or notification with this method, which must have come.
    pub(super) fn expect(&self, method: &str) -> Checked<Seen> {
        let seen = self.find(|message| message["method"] == method);
        seen.ok_or_else(|| self.missing("not-passed", method))
    }

    /// Takes the response to the request `id`, which must have come.
    pub(super) fn response(&self, id: &Value) -> Checked<Seen> {
        let seen = self.find(|message| message["id"] == *id && message["method"].is_null());
        seen.ok_or_else(|| self.missing("unanswered", &format!("response to {id}")))
    }

    /// Takes a message with just these parameters, which must have come.
    pub(super) fn gets(&self, method: &str, params: &Value) -> Checked {
        let seen = self.find(|it| it["method"] == method && it["params"] == *params);
        seen.map(drop).ok_or_else(|| self.missing("not-passed", &format!("{method} {params}")))
    }

    /// Takes the cancellation of the request `id`, which must have come.
    pub(super) fn cancels(&self, id: &Value) -> Checked {
        let seen = self.find(|it| it["method"] == CANCELLED && it["params"]["requestId"] == *id);
        holds(seen.is_some(), "not-cancelled")
    }

    pub(super) fn ensure_nothing_else(&self) -> Checked {
        let rest = self.inbox.lock().unwrap().len();
        ensure!(rest == 0, format!("{}-got-too-much", self.role), "{rest} messages");
        Ok(())
    }

    fn missing(&self, kind: &str, what: &str) -> Violation {
        Violation::new(format!("{kind}-to-{}", self.role), format!("no {what}"))
    }
}

// Parameters and results are text, so that a history can spell them as no serialiser would.

pub(super) fn request(id: &Value, method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
}

pub(super) fn notification(method: &str, params: &Value) -> String {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()
}

pub(super) fn result(id: &Value, result: impl Display) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
}

pub(super) fn error(id: &Value, code: i64) -> String {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": PRIVATE}}).to_string()
}

pub(super) fn cancellation(id: &Value) -> String {
    notification(CANCELLED, &json!({"requestId": id}))
}
