//! A policy that is written from known settings means them, as docs/guard.md has it.

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use toolsieve_core::policy::{Confirm, Policy};
use toolsieve_core::registry::{Audience, Registry};
use toolsieve_core::{Intake, Limit, Limits, Profile, ToolList};
use toolsieve_generators::Choices;

use crate::{Tally, Violation, ensure};

const NAMES: [&str; 6] = ["a", "b", "aa", "ab", "aba", "bab"];
const MOST_SECONDS: u64 = 366 * 24 * 60 * 60;
const RESULT_BYTES: [usize; 2] = [16 << 20, 1 << 30];

/// One table of the file. What is `None` is not written.
#[derive(Debug)]
struct Table {
    trusted: Option<bool>,
    profile: Option<Profile>,
    assume_no_arguments: Option<bool>,
    stand_in_seconds: Option<u64>,
    allow: Option<String>,
    deny: Option<String>,
    pattern: Option<String>,
    limit: Option<(Limit, usize)>,
    result_bytes: Option<usize>,
}

/// Writes the policy that `choices` stand for, and holds what is read to it.
pub fn settings(choices: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let mut choices = Choices::new(choices);
    let [defaults, own] = [(); 2].map(|()| Table::of(&mut choices));
    let format = choices.pick(&[1, 1, 1, 1, 1, 1, 1, 2]);
    let file =
        format!("format = {format}\n[defaults]\n{}[servers.s]\n{}", defaults.toml(), own.toml());
    let trusted = own.trusted.or(defaults.trusted) == Some(true);
    let has_privilege = own.assume_no_arguments == Some(true) || own.stand_in_seconds > Some(0);
    let mut faults = [defaults.faults(), own.faults()].concat();
    faults.extend((format != 1).then_some("format"));
    faults.extend((has_privilege && !trusted).then_some("trusted = true"));
    match Policy::from_toml(file.as_bytes()) {
        Ok(policy) => {
            ensure!(faults.is_empty(), "taken", "{file} is taken despite {faults:?}");
            means(&policy, &defaults, &own).map_err(|kind| Violation::new(kind, &file))?;
        }
        Err(error) => {
            let line = file.lines().nth(error.line() - 1).unwrap_or_default();
            let key = line.split(' ').next().unwrap_or_default().trim_start_matches("limits.");
            let names = |word: &str| error.to_string().contains(word);
            let right = faults.iter().any(|fault| names(fault)) && names(key);
            ensure!(right, "refused", "{file} gives {error}, for {faults:?}");
        }
    }
    tally.pass()
}

/// A server's table overrides the defaults key by key, except that deny lists add up.
fn means(policy: &Policy, defaults: &Table, own: &Table) -> Result<(), &'static str> {
    let holds = |kind, holds: bool| if holds { Ok(()) } else { Err(kind) };
    let trusted = own.trusted.or(defaults.trusted) == Some(true);
    let limits = [defaults.limit, own.limit].into_iter().flatten();
    let intake = Intake::new()
        .trusted(trusted)
        .profile(own.profile.or(defaults.profile).unwrap_or_default())
        .limits(limits.fold(Limits::default(), |limits, (limit, value)| limits.with(limit, value)))
        .assume_no_arguments(
            trusted && own.assume_no_arguments.or(defaults.assume_no_arguments) == Some(true),
        );
    let pattern = own.pattern.as_ref().or(defaults.pattern.as_ref());
    let intake = pattern.into_iter().fold(intake, |intake, pattern| intake.allow_pattern(pattern));
    let server = policy.server("s");
    holds("intake", server.intake() == intake && server.is_trusted() == trusted)?;
    let strict = policy.clone().with_profile(Profile::Strict);
    holds("profile", strict.server("s").intake() == intake.profile(Profile::Strict))?;
    let bytes = own.result_bytes.or(defaults.result_bytes).unwrap_or(RESULT_BYTES[0]);
    holds("result-bytes", server.result_bytes() == bytes)?;
    holds("servers", policy.servers().eq(["s"]))?;

    let list = NAMES.map(|name| format!(r#"{{"name":"{name}","inputSchema":{{}}}}"#));
    let mut registry = Registry::new(policy.clone());
    registry.refresh(
        "s",
        toolsieve_core::intake(format!("[{}]", list.join(",")).as_bytes()),
        UNIX_EPOCH,
    );
    let allow = own.allow.as_ref().or(defaults.allow.as_ref());
    let permitted = NAMES.into_iter().filter(|name| {
        let fits = |glob: &String| matches(glob.as_bytes(), name.as_bytes());
        allow.is_none_or(fits) && !defaults.deny.iter().chain(&own.deny).any(fits)
    });
    let offered = registry.tools(Audience::Model, UNIX_EPOCH).filter_map(|entry| entry.name());
    holds("names", offered.eq(permitted))?;

    holds("confirm", flags_decide_who_confirms(policy))?;

    registry.fail("s", "gone", UNIX_EPOCH);
    let seconds = own.stand_in_seconds.or(defaults.stand_in_seconds).unwrap_or(86_400);
    let lapse = registry.next_expiry(UNIX_EPOCH).and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    holds("stand-in", lapse.map(|it| it.as_secs()) == Some(seconds).filter(|&it| trusted && it > 0))
}

/// What is added to any policy holds for its servers and for the others, and `always` comes first.
fn flags_decide_who_confirms(policy: &Policy) -> bool {
    static RISKY: LazyLock<ToolList> = LazyLock::new(|| {
        let rest = r#""inputSchema":{},"annotations":{"destructiveHint":true}"#;
        let tools = NAMES.map(|name| format!(r#"{{"name":"{name}",{rest}}}"#));
        toolsieve_core::intake(format!("[{}]", tools.join(",")).as_bytes())
    });
    [(Confirm::HighRisk, "s"), (Confirm::HighRisk, "other"), (Confirm::Host, "s")].into_iter().all(
        |(confirm, server)| {
            let flagged = policy.clone().with_confirm(confirm).always_confirming(vec!["aa".into()]);
            let mut registry = Registry::new(flagged.never_confirming(vec!["a*".into()]));
            registry.refresh(server, RISKY.clone(), UNIX_EPOCH);
            registry.tools(Audience::Person, UNIX_EPOCH).all(|entry| {
                let name = entry.name().unwrap_or_default();
                let by_risk = confirm == Confirm::HighRisk && !name.starts_with('a');
                registry.needs_confirmation(entry) == (name == "aa" || by_risk)
            })
        },
    )
}

/// Tries every way in which each `*` could match.
fn matches(glob: &[u8], name: &[u8]) -> bool {
    match glob {
        [] => name.is_empty(),
        [b'*', rest @ ..] => (0..=name.len()).any(|skip| matches(rest, &name[skip..])),
        [letter, rest @ ..] => name.first() == Some(letter) && matches(rest, &name[1..]),
    }
}

impl Table {
    fn of(choices: &mut Choices<'_>) -> Table {
        let mut glob = || {
            let length = choices.rarely(2, &[1, 2, 3, 4, 5])?;
            Some((0..length).map(|_| choices.pick(&['a', '*', 'b'])).collect())
        };
        let (allow, deny, pattern) = (glob(), glob(), glob());
        // Mostly within the most that is allowed, or at it, and now and then one past.
        let near = |choices: &mut Choices<'_>, most: usize| {
            choices.pick(&[0, 1, 1, most / 2, most, most, most, most + 1])
        };
        let limit = choices.rarely(2, Limit::ALL).map(|it| (it, near(choices, it.ceiling())));
        Table {
            trusted: choices.rarely(2, &[true, true, false]),
            profile: choices.rarely(2, &[Profile::Standard, Profile::Strict]),
            assume_no_arguments: choices.rarely(2, &[false, true]),
            stand_in_seconds: choices
                .rarely(2, &[MOST_SECONDS])
                .map(|it| near(choices, it as usize) as u64),
            result_bytes: choices.rarely(2, &[RESULT_BYTES[1]]).map(|it| near(choices, it)),
            allow,
            deny,
            pattern,
            limit,
        }
    }

    fn toml(&self) -> String {
        let lines = [
            self.trusted.map(|it| format!("trusted = {it}")),
            self.profile.map(|it| format!("profile = '{it}'")),
            self.assume_no_arguments.map(|it| format!("assume_no_arguments = {it}")),
            self.stand_in_seconds.map(|it| format!("stand_in_seconds = {it}")),
            self.allow.as_ref().map(|it| format!("allow = ['{it}']")),
            self.deny.as_ref().map(|it| format!("deny = ['{it}']")),
            self.pattern.as_ref().map(|it| format!("allowed_patterns = ['{it}']")),
            self.limit.map(|(limit, it)| format!("limits.{} = {it}", limit.name())),
            self.result_bytes.map(|it| format!("limits.result_bytes = {it}")),
        ];
        lines.into_iter().flatten().map(|line| line + "\n").collect()
    }

    /// The keys whose values are impossible.
    fn faults(&self) -> Vec<&'static str> {
        let faults = [
            self.limit.filter(|&(limit, value)| value > limit.ceiling()).map(|(it, _)| it.name()),
            (self.stand_in_seconds > Some(MOST_SECONDS)).then_some("stand_in_seconds"),
            (self.result_bytes > Some(RESULT_BYTES[1])).then_some("result_bytes"),
        ];
        faults.into_iter().flatten().collect()
    }
}

#[test]
fn a_policy_that_means_something_else_trips_it() {
    let blank = || Table::of(&mut Choices::new(&[]));
    let cause =
        |file: &str| means(&Policy::from_toml(file.as_bytes()).unwrap(), &blank(), &blank());
    assert_eq!(cause("[servers.s]"), Ok(()));
    assert_eq!(cause("servers.s.deny = ['*b']"), Err("names"));
    assert_eq!(cause("servers.s.trusted = true"), Err("intake"));
}
