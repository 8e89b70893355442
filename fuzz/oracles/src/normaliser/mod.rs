//! The guarantees that any normaliser can be held to.

mod abort;
mod hunt;
mod kept;
mod point;

use std::cell::LazyCell;

use serde_json::Value;
use toolsieve_core::{Status, Tool, ToolList, intake};

pub use self::hunt::{Find, hunt, hunt_all};
pub use self::kept::healthy_tools;
pub use self::point::keeps_the_point;
use crate::intake::subject::result_of;
use crate::{Counts, Tally, Violation};

/// Whatever turns a server's tool list into the tools that a host uses. Any such function is one.
pub trait Normaliser {
    /// The definitions that are kept from a `tools/list` result, `{"tools": [...]}`.
    ///
    /// A list that is refused as a whole keeps none.
    fn normalise(&self, list: &[u8]) -> Vec<Value>;
}

impl<F: Fn(&[u8]) -> Vec<Value>> Normaliser for F {
    fn normalise(&self, list: &[u8]) -> Vec<Value> {
        self(list)
    }
}

/// What a [`Normaliser`] may promise. A panic breaks every one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guarantee {
    /// Any bytes give a result, even ones that are no list.
    Total,
    /// A valid tool in which intake finds nothing at all is kept, whatever its neighbours are.
    KeepsHealthy,
    /// What is kept has no finding of the severity `dangerous`, such as hidden text or a loop.
    PassesNothingDangerous,
    /// What is kept is a valid tool of MCP 2026-07-28, with valid schemas.
    Valid,
    /// A healthy tool's schemas accept the same values as before.
    Faithful,
    /// What is kept passes again unchanged.
    Settled,
}

impl Guarantee {
    /// Every guarantee.
    pub const ALL: &[Guarantee] = &[
        Guarantee::Total,
        Guarantee::KeepsHealthy,
        Guarantee::PassesNothingDangerous,
        Guarantee::Valid,
        Guarantee::Faithful,
        Guarantee::Settled,
    ];

    /// Its name in counts and causes.
    pub const fn name(self) -> &'static str {
        match self {
            Guarantee::Total => "total",
            Guarantee::KeepsHealthy => "keeps-healthy",
            Guarantee::PassesNothingDangerous => "passes-nothing-dangerous",
            Guarantee::Valid => "valid",
            Guarantee::Faithful => "faithful",
            Guarantee::Settled => "settled",
        }
    }

    /// Every way in which `kept` breaks this guarantee, where it is what a reader made of `sent`.
    ///
    /// [`Total`](Self::Total) and [`Settled`](Self::Settled) are about running the reader, so
    /// two lists cannot break them.
    pub fn violations(self, sent: &ToolList, kept: &ToolList) -> Vec<Violation> {
        let found = self.compare(sent, kept, &mut Tally::default());
        found.into_iter().map(|violation| violation.of(self.name())).collect()
    }

    fn compare(self, sent: &ToolList, kept: &ToolList, tally: &mut Tally) -> Vec<Violation> {
        let found = match self {
            Guarantee::KeepsHealthy => return kept::lost(sent, kept, tally),
            Guarantee::Faithful => return kept::unfaithful(sent, kept, tally),
            Guarantee::PassesNothingDangerous => kept::dangerous(kept),
            Guarantee::Valid => kept::invalid(kept),
            Guarantee::Total | Guarantee::Settled => Vec::new(),
        };
        if found.is_empty() { Vec::from_iter(tally.pass().err()) } else { found }
    }
}

impl Counts {
    /// Holds a normaliser to these guarantees on one input: the body of a fuzz target or a property.
    pub fn hold(
        &mut self,
        normaliser: &impl Normaliser,
        guarantees: &[Guarantee],
        list: &[u8],
    ) -> Result<(), Violation> {
        self.violations(normaliser, guarantees, list).into_iter().next().map_or(Ok(()), Err)
    }

    /// All that is not known, so that no violation hides another.
    fn violations(
        &mut self,
        normaliser: &dyn Normaliser,
        guarantees: &[Guarantee],
        bytes: &[u8],
    ) -> Vec<Violation> {
        let normalise =
            |list: &[u8]| Value::from(abort::telling(list, || normaliser.normalise(list)));
        let result = |tools: &Value| format!(r#"{{"tools":{tools}}}"#).into_bytes();
        let sent = intake(bytes);
        let (mut once, mut all) = (None, Vec::new());
        for &guarantee in guarantees {
            let mut found = Vec::new();
            let outcome = self.run(guarantee.name(), |tally| {
                if guarantee == Guarantee::Total {
                    normalise(bytes);
                    return tally.pass();
                }
                if sent.status() != Status::Ok {
                    return tally.skip("not a whole list");
                }
                let (tools, kept) = once.get_or_insert_with(|| {
                    let tools = normalise(&as_result(&sent));
                    let text = result(&tools);
                    (tools, LazyCell::new(move || intake(&text)))
                });
                if guarantee == Guarantee::Settled {
                    let twice = normalise(&result(tools));
                    crate::ensure!(*tools == twice, "changed-again", "{tools} becomes {twice}");
                }
                found = guarantee.compare(&sent, kept, tally);
                Ok(())
            });
            all.extend(outcome.err());
            all.extend(
                found.into_iter().filter_map(|it| self.run(guarantee.name(), |_| Err(it)).err()),
            );
        }
        all
    }
}

/// The entries of a list in the form that a normaliser is given.
fn as_result(list: &ToolList) -> Vec<u8> {
    result_of(list.tools().iter().map(Tool::raw), "")
}

#[cfg(test)]
mod tests {
    use super::Guarantee::*;
    use super::*;

    fn ours(list: &[u8]) -> Vec<Value> {
        intake(list).usable().map(|definition| definition.to_value()).collect()
    }

    fn trusting(list: &[u8]) -> Vec<Value> {
        let list: Value = serde_json::from_slice(list).unwrap_or_default();
        list["tools"].as_array().cloned().unwrap_or_default()
    }

    fn ours_with(member: &'static str, edit: fn(&Value) -> Value) -> impl Normaliser {
        move |list: &[u8]| {
            let mut tools = ours(list);
            tools.iter_mut().for_each(|tool| tool[member] = edit(&tool[member]));
            tools
        }
    }

    fn cause(normaliser: impl Normaliser, guarantee: Guarantee, entries: &str) -> String {
        let list = format!(r#"{{"tools":[{entries}]}}"#);
        assert_eq!(Counts::default().hold(&ours, Guarantee::ALL, list.as_bytes()), Ok(()));
        Counts::default().hold(&normaliser, &[guarantee], list.as_bytes()).unwrap_err().cause()
    }

    const HEALTHY: &str =
        r#"{"name":"a","inputSchema":{"type":"object","required":["b"],"properties":{"b":{}}}}"#;

    #[test]
    fn our_own_intake_holds_every_guarantee() {
        assert!(hunt(&ours, Guarantee::ALL, 0..10).is_none());
    }

    #[test]
    fn each_guarantee_is_broken_by_a_wrong_normaliser() {
        let hasty = |list: &[u8]| vec![serde_json::from_slice(list).unwrap()];
        assert!(cause(hasty, Total, "NaN").starts_with("total/panic@"));
        assert_eq!(cause(trusting, KeepsHealthy, &format!("{HEALTHY},NaN")), "keeps-healthy/lost");
        let proto = cause(trusting, PassesNothingDangerous, &HEALTHY.replace("\"b", "\"__proto__"));
        assert_eq!(proto, "passes-nothing-dangerous/property-proto");
        assert_eq!(cause(trusting, Valid, &HEALTHY.replace(r#"["b"]"#, "7")), "valid/invalid");
        let flat = ours_with("inputSchema", |_| serde_json::json!({"type": "object"}));
        assert_eq!(cause(flat, Faithful, HEALTHY), "faithful/accepts-more");
        let wordy = ours_with("description", |old| format!("Tool: {old}").into());
        assert_eq!(cause(wordy, Settled, HEALTHY), "settled/changed-again");
    }

    #[test]
    fn a_hunt_goes_on_past_its_first_find_and_tells_keywords_apart() {
        let spoiling = |list: &[u8]| {
            let mut tools = ours(list);
            for (tool, keyword) in tools.iter_mut().zip(["required", "minimum"]) {
                tool["inputSchema"][keyword] = "7".into();
            }
            tools
        };
        let finds: Vec<_> = hunt_all(&spoiling, &[Guarantee::Valid], 0..20).collect();
        let keywords: Vec<_> = finds.iter().map(|find| find.violation.keyword()).collect();
        assert_eq!(keywords, [Some("required"), Some("minimum")]);
        let printed = finds[0].to_string();
        let (what, list) = printed.split_once('\n').unwrap();
        assert!(what.contains(r#"valid/invalid: `required` at "/inputSchema/required""#), "{what}");
        assert_eq!(list.as_bytes(), finds[0].list);
    }

    #[test]
    fn a_known_violation_hides_no_other_in_the_same_list() {
        let list = format!("[null,{}]", HEALTHY.replace(r#""b""#, r#""__proto__""#));
        let mut counts = Counts::default();
        counts.know(["passes-nothing-dangerous/entry-not-object"]);
        let found = counts.hold(&trusting, &[Guarantee::PassesNothingDangerous], list.as_bytes());
        assert_eq!(found.unwrap_err().cause(), "passes-nothing-dangerous/property-proto");
    }

    #[cfg(unix)]
    #[test]
    fn a_stack_overflow_says_on_which_input_it_happened() {
        const NAME: &str = "normaliser::tests::a_stack_overflow_says_on_which_input_it_happened";
        fn bottomless(list: &[u8]) -> Vec<Value> {
            let deeper = std::hint::black_box(bottomless as fn(&[u8]) -> Vec<Value>);
            [deeper(list), Vec::new()].concat()
        }
        if std::env::var_os("TOOLSIEVE_TEST_OVERFLOW").is_some() {
            let _ = Counts::default().hold(&bottomless, Guarantee::ALL, b"[\"\x1b\"]");
        }
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let child = child.args(["--exact", NAME]).env("TOOLSIEVE_TEST_OVERFLOW", "1");
        let said = String::from_utf8(child.output().unwrap().stderr).unwrap();
        assert!(said.contains("overflowed its stack"), "{said}");
        assert!(said.ends_with("ended the process on this input:\n[\"\\x1b\"]\n"), "{said}");
    }
}
