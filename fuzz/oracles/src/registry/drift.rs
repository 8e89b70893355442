//! Any edit of any tool is reported as just what it is: by a refresh, and against a lock.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::registry::{Audience, Change, ChangeKind, Event, Lock, Registry};
use toolsieve_core::{Code, Intake, Tool, ToolList, Verdict, inert};
use toolsieve_generators::{Choices, mutate};
use toolsieve_judge::json::{Json, Spelling};
use toolsieve_judge::schema::{self, APPLICATORS, Holds, Reach, inside};

use super::fields;
use crate::drawing::{Swarm, fork, places};
use crate::story::{Checked, holds, tell, with_story};
use crate::values::Source;
use crate::{Tally, ensure};

const MOST_TOOLS: usize = 2;
const MOST_ENTRIES: usize = 4;
const EDITS: usize = 3;
const LARGEST_BYTES: usize = 2_000;
/// Of each kind of event, so many are listed.
const MOST_LISTED: usize = 50;

/// Edits the first usable tools of `list`.
pub fn check(list: &[u8], tally: &mut Tally) -> Checked {
    let list = toolsieve_core::intake(list);
    let mut tools = list.usable().filter(|tool| tool.as_json().len() <= LARGEST_BYTES).peekable();
    if tools.peek().is_none() {
        return tally.skip("no small, usable tool");
    }
    for tool in tools.take(MOST_TOOLS).map(|tool| tool.to_value()) {
        let choices = &mut Choices::from_seed(Source::of(&tool).seed);
        for _ in 0..EDITS {
            let pair = [tool.clone(), edited(&tool, choices)].map(|it| Version::of(it, choices));
            for [old, new] in [[&pair[0], &pair[1]], [&pair[1], &pair[0]]] {
                let changes = changes(&old.list, &new.list)?;
                with_story(is_reported([old, new], &changes, tally))?;
            }
        }
    }
    Ok(())
}

/// A list of one tool that is nothing but structure, with so few names that its parts meet.
pub fn tangle(choices: &mut Choices) -> String {
    let (swarm, choices) = (Swarm::draw(choices), &mut fork(choices));
    let [mut root, a, b] = [(3, 0), (2, 1), (1, 2)].map(|it| structure(it, swarm, choices));
    (root["type"], root["$defs"]) = (json!("object"), json!({"a": a, "b": b}));
    // Its edits follow from its name.
    json!([{"name": choices.below(1 << 20).to_string(), "inputSchema": root}]).to_string()
}

/// It refers to none of the first `open` definitions before it goes inside a value, or it would loop.
fn structure((levels, open): (usize, usize), swarm: Swarm, choices: &mut Choices) -> Value {
    let mut schema = json!({});
    for _ in 0..choices.pick(&[1, 1, 2]) {
        let any = APPLICATORS[swarm.below(APPLICATORS.len(), choices)].0;
        let wanted = ["allOf", "anyOf", "properties", any, any][swarm.below(5, choices)];
        let &(keyword, holds, reach) = APPLICATORS.iter().find(|it| it.0 == wanted).unwrap();
        let name = choices.pick(&["a", "a", "b"]);
        match choices.below(if levels == 0 { 6 } else { 8 + 4 * levels }) {
            0 => schema["required"] = json!([name]),
            1 => schema["type"] = choices.pick(&["null", "object"]).into(),
            2..6 if open == 0 => schema["$ref"] = format!("#/$defs/{name}").into(),
            2..6 if open == 1 => schema["$ref"] = "#/$defs/b".into(),
            2..6 => {}
            _ => {
                let below = (levels - 1, if reach == Reach::Inner { 0 } else { open });
                let inner = |&name| (name, structure(below, swarm, choices));
                let mut inner = ["a", "b"][usize::from(name == "b")..].iter().map(inner);
                schema[keyword] = match holds {
                    Holds::One => inner.next().unwrap_or_default().1,
                    Holds::List => inner.map(|it| it.1).collect(),
                    Holds::Map => inner.collect(),
                };
            }
        }
    }
    schema
}

/// One kind of edit, in one subschema or in many at once.
fn edited(tool: &Value, choices: &mut Choices) -> Value {
    let (schemas, mut edited) = (schema::all(&tool["inputSchema"]), tool.clone());
    let is_schema = |it: &Value| it.is_object() && schemas.iter().any(|at| std::ptr::eq(it, *at));
    let mut all = places(tool);
    all.retain(|at| tool.pointer(at).is_some_and(is_schema));
    let (kind, first) = (choices.below(12), choices.below(all.len()));
    let odds = choices.pick(&[1, 2, 2, 64]);
    for (number, at) in all.iter().enumerate() {
        let at = edited.pointer_mut(at).expect("no edit takes a subschema away");
        let name = json!(choices.rarely(3, &["a", "b"]).map_or(format!("r{number}"), String::from));
        match kind {
            _ if number != first && !choices.one_in(odds) => {}
            0..5 if !inside(&at["required"]).any(|it| *it == name) => {
                at["required"] = inside(&at["required"]).cloned().chain([name]).collect();
            }
            5 | 6 => at["description"] = choices.name().into(),
            7 => at[format!("x-{}", choices.name())] = 1.into(),
            8 if number == first => {
                // To just the size at which it has exploded, or a byte less.
                let more = (2 * tool.to_string().len()).max(1_024) - r#","$comment":"""#.len();
                at["$comment"] = "a".repeat(more - choices.below(2)).into();
            }
            9 => edited[choices.pick(&["description", "title"])] = (choices.name() + "<").into(),
            _ => {}
        }
    }
    let text = (kind > 9).then(|| mutate(tool.to_string().as_bytes(), b"", choices));
    text.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or(edited)
}

/// A tool before or after an edit, as a server may spell it.
struct Version {
    sent: Value,
    list: ToolList,
}

impl Version {
    fn of(sent: Value, choices: &mut Choices) -> Version {
        let text = format!("[{sent}]");
        let spelling = choices.rarely(8, &[Spelling::Reversed, Spelling::Contrary]);
        let respelled = spelling.and_then(|it| Some(Json::parse(text.as_bytes()).ok()?.spell(it)));
        Version { sent, list: toolsieve_core::intake(respelled.unwrap_or(text).as_bytes()) }
    }
}

fn is_reported([old, new]: [&Version; 2], changes: &[Change], tally: &mut Tally) -> Checked {
    let (before, after) = match (old.list.tools(), new.list.tools()) {
        ([a], [b]) if a.name() == b.name() && a.fingerprint() != b.fingerprint() => (a, b),
        _ => return tally.skip("no change to one tool"),
    };
    let [was, is] = [old, new].map(|it| it.sent.to_string());
    tell(format_args!("{changes:?} from {was} to {is}"));
    let (from, to) = (Some(before.fingerprint()), Some(after.fingerprint()));
    let is_it =
        |it: &Change| (it.kind(), it.before(), it.after()) == (ChangeKind::Changed, from, to);
    holds(matches!(changes, [only] if is_it(only)), "change")?;
    is_told(&changes[0])?;
    let told = BTreeSet::from_iter(changes[0].events().iter().map(|it| (it.code(), about(it))));
    if told.len() >= MOST_LISTED {
        return tally.skip("too many events");
    }
    let (mut expected, mut is_exact) = (BTreeSet::new(), true);
    let mut expect = |code, is_due: bool, about: &str| {
        expected.extend(is_due.then(|| (code, about.to_owned())));
    };
    let [known, unknown] = [before, after].map(|tool| {
        let findings = tool.findings().into_iter().filter(|it| it.code() == Code::KeywordUnknown);
        BTreeSet::from_iter(findings.map(|it| it.pointer().to_owned()))
    });
    let (is_known, from, to) = (before.verdict() != Verdict::Unusable, was.len(), is.len());
    unknown.difference(&known).for_each(|it| expect("unknown-keyword-appeared", is_known, it));
    let has_exploded = to >= (3 * from).max(from + 1_024);
    expect("size-exploded", is_known && has_exploded, &format!("{from} {to}"));
    let is_now = |verdict| after.verdict() == verdict && before.verdict() < verdict;
    expect("became-degraded", is_now(Verdict::Degraded), "");
    expect("became-unusable", is_now(Verdict::Unusable), "");
    if let (Some(was), Some(is)) = (before.definition(), after.definition()) {
        expect("description-changed", was.description() != is.description(), "");
        let [old, new] = [was, is].map(|it| it.to_value()["inputSchema"].take());
        let both = [was.as_json(), is.as_json()].concat();
        let differences;
        (differences, is_exact) = fields::compare(&old, &new, both.len() / 2);
        for (code, field, last) in differences {
            // What many paths lead to is told under one of them, and a long name is cut.
            let is_long = field.len() > 500;
            is_exact &= !is_long;
            let is_like =
                |it: &(_, String)| it.0 == code && !it.1.is_empty() && it.1.ends_with(&last);
            let is_other = !told.contains(&(code, field.clone())) && told.iter().any(is_like);
            expect(code, !(is_long || is_other && both.contains("$ref")), &field);
        }
    }
    ensure!(expected.is_subset(&told), "event-missing", "{expected:?}");
    ensure!(!is_exact || told.is_subset(&expected), "event-untrue", "{expected:?}");
    tally.pass()
}

fn about(event: &Event) -> String {
    match event {
        Event::RequiredFieldAdded { field, .. } | Event::FieldRemoved { field, .. } => {
            field.clone()
        }
        Event::DescriptionChanged { field, .. } => field.clone().unwrap_or_default(),
        Event::UnknownKeyword { pointer, .. } => pointer.clone(),
        Event::SizeExploded { from, to, .. } => format!("{from} {to}"),
        _ => String::new(),
    }
}

/// Whatever entry joins a list is drift, unless the list has its like already: a lenient client
/// may read an entry that intake cannot. Each entry is added to those before it, under its own
/// name and under that of the first.
pub fn added_entries(list: &[u8], tally: &mut Tally) -> Checked {
    let list = toolsieve_core::intake(list);
    let join = |entries: &[&[u8]]| {
        toolsieve_core::intake(&[b"[", &entries.join(&b',')[..], b"]"].concat())
    };
    let entries: Vec<&[u8]> = list.tools().iter().map(Tool::raw).take(MOST_ENTRIES).collect();
    let name = json!(list.tools().first().and_then(Tool::name));
    for at in 1..entries.len() {
        let renamed = entries[at].strip_prefix(b"{").unwrap_or_default();
        let renamed = [format!(r#"{{"name":{name},"#).as_bytes(), renamed].concat();
        for added in [entries[at], &renamed] {
            let (old, new) = (join(&entries[..at]), join(&[&entries[..at], &[added]].concat()));
            let is_known =
                |it: &Tool| old.tools().iter().any(|old| old.fingerprint() == it.fingerprint());
            if new.tools().iter().all(is_known) {
                tally.skip("no new entry")?;
                continue;
            }
            let added = String::from_utf8_lossy(added);
            ensure!(!changes(&old, &new)?.is_empty(), "entry-unreported", "{added}");
            ensure!(changes(&new, &new)?.is_empty(), "never-settles", "{added}");
            tally.pass()?;
        }
    }
    Ok(())
}

/// The changes between two lists, on which a refresh and a lock must agree.
fn changes(old: &ToolList, new: &ToolList) -> Checked<Vec<Change>> {
    let mut registry = Registry::default();
    registry.refresh("s", old.clone(), UNIX_EPOCH);
    let changes = registry.refresh("s", new.clone(), UNIX_EPOCH);
    for entry in registry.tools(Audience::Person, UNIX_EPOCH) {
        let (page, sent) = (entry.markup(), entry.definition());
        let texts = [sent.and_then(|it| it.title()), sent.and_then(|it| it.description())];
        let inert = texts.map(|it| it.map(|it| inert::markup(&it)));
        let is_named = page.name == entry.name().map(inert::markup);
        holds(is_named && [page.title, page.description] == inert, "markup")?;
    }
    for record in registry.withheld(Audience::Model, UNIX_EPOCH) {
        let logged = format!("{record} {:?}", record.entry());
        ensure!(inert::terminal(&logged) == logged, "record-not-inert", "{logged}");
    }
    let mut lock = Lock::new();
    lock.pin("s", old);
    let against_lock = lock.diff("s", new, &Intake::new());
    ensure!(changes == against_lock, "two-answers", "{changes:?} and {against_lock:?}");
    Ok(changes)
}

/// Each event is in the line for people and in the JSON for programs.
fn is_told(change: &Change) -> Checked {
    let (line, json) = (change.to_string(), serde_json::to_value(change).unwrap_or_default());
    let has = |(at, event): (usize, &Event)| {
        let (code, words) = (event.code(), event.to_string());
        json["events"][at] == json!({"code": code, "message": words})
            && words.contains(code.rsplit('-').next().unwrap_or_default())
            && line.contains(&words)
    };
    let told = line.starts_with("changed ") && change.events().iter().enumerate().all(has);
    holds(told && !line.contains(char::is_control), "untold")
}

#[test]
fn a_report_of_another_change_trips_it() {
    let tool = |schema| json!({"name": "a", "inputSchema": {"type": "object", "items": schema}});
    let version = |schema| Version::of(tool(schema), &mut Choices::new(&[]));
    let (old, mut new) = (version(json!({})), version(json!({"required": ["a"]})));
    let told = changes(&old.list, &new.list).unwrap();
    let check = |new: &Version, told| is_reported([&old, new], told, &mut Tally::default());
    assert_eq!(check(&new, &told), Ok(()));
    assert_eq!(check(&new, &[]).unwrap_err().cause(), "/change");
    new.sent = json!("a".repeat(2_000));
    assert_eq!(check(&new, &told).unwrap_err().cause(), "/event-missing");
}
