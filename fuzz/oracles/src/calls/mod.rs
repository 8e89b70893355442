//! A check of a call or a result ends on any schema and value, and its answer is the one that an
//! independent validator gives for the cleaned schema.

mod arguments;
mod edited;
mod forecast;
mod reference;
mod repair;
mod results;
mod shown;

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use serde_json::Value;
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Entry, Registry};
use toolsieve_core::{Definition, ToolList};

use crate::values::Source;
use crate::{Counts, Tally, Violation};
use toolsieve_judge::{LARGEST_TOOL_BYTES, NOTHING_TO_JUDGE, Schema, with_ample_stack};

const GLANCED: usize = 4;
const MOST_TOOLS: usize = 4;
const MOST_COSTLY_VALUES: usize = 2;
const DRAWN: usize = 24;
const MOST_AIMED: usize = 150;
/// A small schema can stand for billions of steps.
const CHEAP_STEPS: usize = 20_000;

/// One tool on two servers.
struct Served<'a> {
    /// Its server may be sent unknown arguments, and a misfit result gets a warning.
    lax: &'a Entry,
    /// Its server may not, and a result is withheld if it misfits or passes a small limit.
    strict: &'a Entry,
    tool: &'a Definition,
    definition: Value,
    source: Source,
}

impl Served<'_> {
    /// The values to try, each with whether it is cheap enough to be tried in further forms.
    ///
    /// One check may take the whole bound, so hundreds of them would look like a hang.
    fn values(&self, schema: &Schema, tally: &mut Tally) -> Result<Vec<(Value, bool)>, Violation> {
        let (mut values, mut costly) = (Vec::new(), 0);
        for value in self.source.all_values(schema, DRAWN, MOST_AIMED) {
            let is_cheap = schema.is_checked_within(&value, CHEAP_STEPS);
            costly += usize::from(!is_cheap);
            if is_cheap || costly <= MOST_COSTLY_VALUES {
                values.push((value, is_cheap));
            } else {
                tally.skip("one costly value too many")?;
            }
        }
        Ok(values)
    }
}

/// Checks values against the first tools of `list`: those that they bring, and those that the judge
/// makes for each schema.
pub fn check(list: &ToolList, tally: &mut Tally) -> Result<(), Violation> {
    let registry = registry(list, &["lax", "strict"]);
    let of = |server| {
        registry.tools(Audience::Person, UNIX_EPOCH).filter(move |entry| entry.server() == server)
    };
    if of("lax").next().is_none() {
        return tally.skip(NOTHING_TO_JUDGE);
    }
    for (lax, strict) in of("lax").zip(of("strict")).take(MOST_TOOLS) {
        let small = lax.definition().filter(|tool| tool.as_json().len() <= LARGEST_TOOL_BYTES);
        let Some(tool) = small else {
            tally.skip("too large for the validator")?;
            continue;
        };
        let sent: Value = serde_json::from_slice(lax.tool().raw()).unwrap_or_default();
        let served =
            Served { lax, strict, tool, definition: tool.to_value(), source: Source::of(&sent) };
        with_ample_stack(|| {
            arguments::check(&served, tally)?;
            results::check(&served, tally)?;
            // Any cleaned schema could be that of a result.
            let mut schemas = crate::reference::measure::roots(&served.definition);
            schemas.try_for_each(|it| {
                shown::check(it, toolsieve_wire::guard::shown_output_schema, tally)
            })
        })?;
    }
    Ok(())
}

/// The cheap part: a few calls to the first tool, each with an answer that explains itself. Says
/// whether there was a tool to call.
pub fn glance(list: &ToolList, counts: &mut Counts) -> Result<bool, Violation> {
    let mut has_tool = false;
    counts.run("explained", |tally| {
        let registry = registry(list, &["strict"]);
        let entry = registry.tools(Audience::Person, UNIX_EPOCH).next();
        let Some((entry, tool)) = entry.and_then(|it| Some((it, it.definition()?))) else {
            return tally.skip(NOTHING_TO_JUDGE);
        };
        has_tool = true;
        let schema = Schema::of(&serde_json::from_str(tool.input_schema()).unwrap_or_default());
        let Ok(schema) = schema else { return tally.skip("the judge cannot read it") };
        for value in Source::of(&tool.to_value()).values(&schema, GLANCED) {
            reference::is_explained(&entry.check_arguments(&value), &value, &value)?;
        }
        tally.pass()
    })?;
    Ok(has_tool)
}

fn registry(list: &ToolList, servers: &[&str]) -> Registry {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| {
        let policy = format!(
            "servers.lax.allow_unknown_arguments = true
             servers.strict = {{ on_misfit = 'refuse', limits.result_bytes = {} }}",
            results::STRICT_BYTES
        );
        Policy::from_toml(policy.as_bytes()).expect("a valid policy")
    });
    // The two servers differ in nothing that intake reads.
    let mut registry = Registry::new(POLICY.clone());
    for server in servers {
        registry.refresh(server, list.clone(), UNIX_EPOCH);
    }
    registry
}

#[cfg(test)]
mod tests {
    use toolsieve_generators::Sample;

    use super::*;

    #[test]
    fn generated_schemas_are_checked_as_the_judge_checks_them() {
        let mut tally = Tally::default();
        for seed in 0..150 {
            check(&toolsieve_core::intake(Sample::from_seed(seed).list()), &mut tally).unwrap();
        }
        assert!(tally.checked() > 1_000, "{tally:?}");
    }
}
