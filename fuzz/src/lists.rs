//! The targets whose input is a list, and the one way in which any target has a list judged.
//!
//! They differ in their glance, which is the cheap run whose coverage steers the fuzzer, and in which
//! oracles are their own.

use std::cell::LazyCell;

use toolsieve_core::ToolList;
use toolsieve_core::export::Provider;
use toolsieve_oracles::registry::{drift, proportion, stored};
use toolsieve_oracles::{Counts, Oracle, Violation, calls, export};

use crate::{Run, choice};

/// Past this, the oracles that read a list again and again would make the fuzzer time out.
const HUGE_BYTES: usize = 64 * 1024;

/// The oracles of lists, by what they judge.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    Intake,
    Calls,
    Registry,
    Export,
}

/// The quickest come first.
const GROUPS: [(Group, &str); 4] = [
    (Group::Intake, "intake"),
    (Group::Calls, "calls"),
    (Group::Registry, "registry"),
    (Group::Export, "export"),
];

/// `bytes` and `json`.
pub fn raw(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    crate::chores::do_if_asked()?;
    let list = run.list(|| input.to_vec());
    judge(&list, choice(&list), run)
}

/// `calls`: the glance makes a few calls.
pub fn calls(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    after_intake(Group::Calls, input, run, calls::glance)
}

/// `export`: the glance exports to every provider, and holds one of them to its rules.
pub fn export(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let provider = Provider::ALL[choice(input) as usize % Provider::ALL.len()];
    after_intake(Group::Export, input, run, |tools, counts| export::glance(tools, provider, counts))
}

fn after_intake(
    own: Group,
    input: &[u8],
    run: &mut Run,
    glance: impl FnOnce(&ToolList, &mut Counts) -> Result<bool, Violation>,
) -> Result<(), Violation> {
    let list = run.list(|| input.to_vec());
    let tools = toolsieve_harness::unseen(|| toolsieve_core::intake(&list));
    // Many mutations change only what intake drops.
    let kept = tools.tools().iter().filter_map(|tool| Some((tool.verdict(), tool.definition()?)));
    let kept: String =
        kept.flat_map(|(verdict, tool)| [verdict.as_str(), tool.as_json()]).collect();
    if run.is_repeat(kept.as_bytes()) {
        return Ok(());
    }
    let has_tool = glance(&tools, &mut run.counts)?;
    examine(own, (&list, choice(&list)), || tools, has_tool, run)
}

/// Glances at a list in one of intake's settings, and examines it if it earns that.
pub(crate) fn judge(list: &[u8], setting: u64, run: &mut Run) -> Result<(), Violation> {
    let has_definition = run.counts.glance(setting, list)?;
    examine(Group::Intake, (list, setting), || toolsieve_core::intake(list), has_definition, run)
}

/// Puts a list before the target's `own` group of oracles, and then before the others.
fn examine(
    own: Group,
    (list, setting): (&[u8], u64),
    read: impl FnOnce() -> ToolList,
    is_promising: bool,
    run: &mut Run,
) -> Result<(), Violation> {
    let (is_replaying, is_huge) = (run.is_replaying(), list.len() > HUGE_BYTES);
    let tools = LazyCell::new(read);
    let judge = |group: Group, counts: &mut Counts| match group {
        Group::Intake => {
            let oracles = if is_huge { &[Oracle::Memory] } else { Oracle::ALL };
            // Its own setting comes first, so that a find fails again for the same cause.
            counts.judge_in(setting, oracles, list)?;
            if is_replaying { counts.judge(oracles, list) } else { Ok(()) }
        }
        _ if is_huge => Ok(()),
        Group::Calls => counts.run("calls", |tally| calls::check(&tools, tally)),
        Group::Export => export::judge(&tools, Provider::ALL, counts),
        Group::Registry => {
            counts.run("pinned", |tally| stored::pinned(list, tally))?;
            counts.run("drift", |tally| drift::check(list, tally))?;
            counts.run("added-entries", |tally| drift::added_entries(list, tally))?;
            counts.run("proportion", |tally| proportion::check(list, tally))
        }
    };
    run.examine(is_promising, |counts| judge(own, counts))?;
    // The others can judge only what intake lets through.
    let mut others = GROUPS.into_iter().filter(|it| it.0 != own && (is_promising || is_replaying));
    others.try_for_each(|(group, name)| run.also(name, |counts| judge(group, counts)))
}
