//! Any bytes, read as a policy or a lock file, give a value or an error of one inert line. What
//! is written to either is read back the same.

use std::fmt::Display;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Change, Lock, Registry, qualified_name};
use toolsieve_core::{Intake, Limit, Limits};
use toolsieve_generators::Choices;
use toolsieve_judge::schema::inside;
use toolsieve_judge::text::has_unseen;

use super::rules::{ADDED, PRIVILEGES, Rules, SETTINGS};
use crate::drawing::similar_words;
use crate::story::{Checked, holds, tell, with_story};
use crate::{Tally, ensure};

const TOOL: &[u8] = br#"[{"name":"read","inputSchema":{"type":"object"}},{"name":"write"}]"#;

/// A policy that is written from known settings means them, or is refused for one that is impossible.
pub fn settings(seed: u64, tally: &mut Tally) -> Checked {
    let choices = &mut Choices::from_seed(seed);
    let world = (similar_words(4, choices), similar_words(8, choices));
    let (mut rules, mut faults) = (Rules::draw(&SETTINGS, world, choices), Vec::new());
    for table in [&mut rules.defaults, &mut rules.own[0]] {
        let limit = choices.pick(Limit::ALL);
        let others = [("result_bytes", 1 << 30), ("stand_in_seconds", 366 * 86_400)];
        let (key, most) = choices.rarely(2, &others).unwrap_or((limit.name(), limit.ceiling()));
        let value = choices.pick(&[0, 1, most / 2, most, most, most, most + 1]);
        let table_of_key = if PRIVILEGES.contains(&key) { "" } else { "limits." };
        table.insert(format!("{table_of_key}{key}"), value.into());
        faults.extend((value > most).then_some(key));
        let patterns = choices.rarely(2, &["a", "b"]).map(|it| Value::from([it]));
        table.extend(patterns.map(|it| ("allowed_patterns".to_owned(), it)));
    }
    let unknown = choices.rarely(16, &["unheard_of"]).inspect(|key| faults.push(key));
    rules.defaults.extend(unknown.map(|key| (format!("limits.{key}"), 1.into())));
    let privilege = choices.rarely(4, &PRIVILEGES[..2]);
    rules.own[0].extend(privilege.map(|key| (key.to_owned(), choices.one_in(2).into())));
    let is_set = |key: &&str| rules.own[0].get(*key).is_some_and(|it| it != false && it != 0);
    faults.extend(PRIVILEGES.into_iter().filter(is_set).filter(|_| !rules.is_on(0, "trusted")));
    let format = choices.rarely(16, &[0, 2]).inspect(|_| faults.push("format")).unwrap_or(1);
    let file = format!("format = {format}\n{}", rules.toml());
    let Err(error) = Policy::from_toml(file.as_bytes()) else {
        ensure!(faults.is_empty(), "taken", "{file} is taken despite {faults:?}");
        return with_story(means(&rules.policy(), &rules)).and_then(|()| tally.pass());
    };
    let line = file.lines().nth(error.line() - 1).unwrap_or_default();
    let is_right = faults.iter().any(|key| error.to_string().contains(key) && line.contains(key));
    ensure!(is_right, "refused", "{file} gives {error}, for {faults:?}");
    tally.pass()
}

/// What histories do not show of a policy: its numbers, and its lists for many names.
fn means(policy: &Policy, rules: &Rules) -> Checked {
    tell(rules.toml());
    for (server, id) in rules.ids.iter().enumerate() {
        let (own, number) = (policy.server(id), |key: &str| rules.get(server, key).as_u64());
        let limit = |name: &str| number(&format!("limits.{name}")).map(|it| it as usize);
        let limits = Limit::ALL.iter().filter_map(|&it| Some((it, limit(it.name())?)));
        let intake = Intake::new()
            .trusted(rules.is_on(server, "trusted"))
            .profile(serde_json::from_value(rules.get(server, "profile").clone()).unwrap())
            .limits(limits.fold(Limits::default(), |limits, (it, value)| limits.with(it, value)))
            .assume_no_arguments(rules.is_on(server, "assume_no_arguments"));
        let patterns = inside(rules.get(server, "allowed_patterns")).filter_map(Value::as_str);
        holds(own.intake() == patterns.fold(intake, |it, text| it.allow_pattern(text)), "intake")?;
        holds(own.result_bytes() == limit("result_bytes").unwrap_or(16 << 20), "result-bytes")?;
        for name in rules.names.iter().map(String::as_str).chain([ADDED]) {
            let is_right = own.denies(id, name) == rules.lists(server, "deny", name)
                && own.drops_argument(name) == rules.lists(server, "drop_arguments", name);
            ensure!(is_right, "names", "{name} of {id}");
        }
        // No other id has its prefix, not even the one that spells it, and the first `__` ends it.
        let own = qualified_name(id, "");
        let prefix = own.split_once("__").filter(|it| it.1.is_empty()).map(|it| it.0);
        let mut others = rules.ids.iter().map(String::as_str).chain(prefix).filter(|it| it != id);
        holds(prefix.is_some() && others.all(|it| qualified_name(it, "") != own), "prefix")?;
    }
    holds(policy.is_blank() == rules.toml().is_empty(), "blank")
}

/// Reads `file` as a policy, and runs a registry under it.
pub fn policy(file: &[u8], tally: &mut Tally) -> Checked {
    let policy = match Policy::from_toml(file) {
        Ok(policy) => policy,
        Err(error) => {
            let lines = 1 + file.iter().filter(|&&byte| byte == b'\n').count();
            ensure!((1..=lines).contains(&error.line()), "line", "{error}, in {lines} lines");
            return refused(error, tally);
        }
    };
    let servers: Vec<String> = policy.servers().chain(["other"]).map(str::to_owned).collect();
    serve(Registry::new(policy), &servers)?;
    tally.pass()
}

/// Reads `file` as a lock, writes it again, and runs a registry under it.
pub fn lock(file: &[u8], tally: &mut Tally) -> Checked {
    let lock = match Lock::from_json(file) {
        Ok(lock) => lock,
        Err(error) => return refused(error, tally),
    };
    reads_back(&lock, &lock.to_json())?;
    // A person reads the definition, but approves the fingerprint.
    let written: Value = serde_json::from_str(&lock.to_json()).unwrap_or_default();
    let records = inside(&written["servers"]).flat_map(inside).filter_map(Value::as_object);
    for (name, record) in records.flatten().filter(|(_, it)| it["definition"].is_object()) {
        let list = Intake::new().read_value(&json!([record["definition"]]));
        let tool = list.tools().first().map(|it| (it.name(), json!(it.fingerprint())));
        ensure!(tool == Some((Some(name), record["fingerprint"].clone())), "forged", "{record}");
    }
    let servers: Vec<String> = lock.servers().map(str::to_owned).collect();
    // A new entry without a name is drift, or else the lock says that it cannot tell.
    let nameless = toolsieve_core::intake(b"[[7]]");
    for server in &servers {
        let changes = lock.diff(server, &nameless, &Intake::new());
        let is_told = changes.iter().flat_map(Change::events).any(|it| it.code() == "entry-added");
        let is_doubted = !lock.uncompared(server, &nameless).is_empty();
        ensure!(is_told != is_doubted, "entry-unreported", "{server}: {changes:?}");
    }
    let mut registry =
        Registry::new(Policy::from_toml(b"defaults.trusted = true").expect("a valid policy"));
    registry.set_lock(lock);
    serve(registry, &servers)?;
    tally.pass()
}

/// Pins `list`. The file must open, and show no drift from the list.
pub fn pinned(list: &[u8], tally: &mut Tally) -> Checked {
    let intake = Intake::new();
    let list = intake.read(list);
    if list.tools().iter().all(|tool| tool.name().is_none()) {
        return tally.skip("no tool to pin");
    }
    let mut lock = Lock::new();
    lock.pin("s", &list);
    reads_back(&lock, &lock.to_json())?;
    let changes = lock.diff("s", &list, &intake);
    ensure!(changes.is_empty(), "drift-from-itself", "{changes:?}");
    ensure!(!lock.observe("s", &list, UNIX_EPOCH), "unsettled", "{lock:?}");
    tally.pass()
}

fn refused(error: impl Display, tally: &mut Tally) -> Checked {
    ensure!(!error.to_string().contains(char::is_control), "not-inert", "{error}");
    tally.skip("refused, with a cause")
}

fn reads_back(lock: &Lock, file: &str) -> Checked {
    let again = Lock::from_json(file.as_bytes());
    ensure!(again.as_ref() == Ok(lock), "round-trip", "{file} gives {again:?}");
    ensure!(!has_unseen(file), "unseen", "{file}");
    Ok(())
}

/// No file can get an unusable tool offered.
fn serve(mut registry: Registry, servers: &[String]) -> Checked {
    for server in servers {
        registry.refresh(server, registry.policy().server(server).intake().read(TOOL), UNIX_EPOCH);
    }
    let mut offered = registry.tools(Audience::Person, UNIX_EPOCH);
    ensure!(offered.all(|entry| entry.definition().is_some()), "unusable-offered", "{registry:?}");
    Ok(())
}

#[test]
fn a_writer_that_loses_a_pin_or_a_policy_that_means_something_else_trips_it() {
    let mut lock = Lock::new();
    lock.pin("s", &toolsieve_core::intake(TOOL));
    assert_eq!(reads_back(&lock, &Lock::new().to_json()).unwrap_err().cause(), "/round-trip");
    let world = (vec!["s".into()], vec!["ab".into()]);
    let rules = Rules::draw(&SETTINGS, world, &mut Choices::new(&[]));
    let check = |file: &str| means(&Policy::from_toml(file.as_bytes()).unwrap(), &rules);
    assert_eq!(check("[servers.s]"), Ok(()));
    assert_eq!(check("servers.s.deny = ['*b']").unwrap_err().cause(), "/names");
    assert_eq!(check("servers.s.trusted = true").unwrap_err().cause(), "/intake");
}
