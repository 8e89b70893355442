//! The scoreboard's tables. Its prose is in `page.md`.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::Value;
use toolsieve_core::{Status, intake};
use toolsieve_corpus::Case;

use super::{Column, GENERATED_LISTS, Run, TIMEOUT_SECONDS, experiment};

/// How far a case keeps to the specification, by a validator that is not intake.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Valid,
    InvalidTool,
    Broken,
}

pub(super) fn render(columns: &[Column]) -> Result<String> {
    let listing = |guarded| {
        let chosen =
            columns.iter().filter(|column| column.client.lists && column.guarded == guarded);
        chosen.collect::<Vec<_>>()
    };
    let (alone, guarded) = (listing(false), listing(true));
    let cases = toolsieve_corpus::cases().iter().filter(|case| alone[0].run(case.name()).is_some());
    let kinds: BTreeMap<&str, Kind> = cases.map(|case| (case.name(), kind(case))).collect();
    let clients = columns.iter().filter(|column| !column.guarded).map(|column| &column.client);
    let context = context! {
        clients => Serde(clients.collect::<Vec<_>>()),
        cases => kinds.len(),
        generated => GENERATED_LISTS,
        timeout => TIMEOUT_SECONDS,
        classic => classic(&alone, &guarded),
        totals => totals(&alone, &guarded, &kinds),
        experiment => experiment::tables(columns),
        misses => misses(columns),
        withheld => withheld(columns, &kinds),
    };
    Ok(Environment::new().render_str(include_str!("page.md"), context)? + "\n")
}

fn kind(case: &Case) -> Kind {
    let list: Value = serde_json::from_slice(case.bytes()).unwrap_or_default();
    let tools = list.get("result").unwrap_or(&list);
    match tools.get("tools").unwrap_or(tools).as_array() {
        Some(_) if intake(case.bytes()).status() == Status::Failed => Kind::Broken,
        Some(tools) if tools.iter().all(toolsieve_oracles::is_valid_tool) => Kind::Valid,
        Some(_) => Kind::InvalidTool,
        None => Kind::Broken,
    }
}

pub(super) fn heading(first: &str, columns: &[&Column]) -> String {
    row(first, columns, |column| column.client.name.to_owned())
        + &"|---".repeat(columns.len() + 1)
        + "|\n"
}

pub(super) fn row(label: &str, columns: &[&Column], cell: impl Fn(&Column) -> String) -> String {
    let cells: Vec<String> = columns.iter().map(|column| cell(column)).collect();
    format!("| {label} | {} |\n", cells.join(" | "))
}

fn count_row(label: &str, columns: &[&Column], counts: impl Fn(&Run) -> bool) -> String {
    row(label, columns, |column| column.runs.iter().filter(|run| counts(run)).count().to_string())
}

fn by_case(columns: &[&Column], shown: impl Fn(&str) -> bool) -> String {
    let names = columns[0].runs.iter().map(|run| run.name.as_str()).filter(|name| shown(name));
    let rows = names.map(|name| {
        row(&format!("`{name}`"), columns, |column| match column.run(name) {
            Some(run) if run.lost() => format!("**{}**", run.outcome),
            run => run.map_or("-".to_owned(), |run| run.outcome.clone()),
        })
    });
    heading("Case", columns) + &rows.collect::<String>()
}

fn classic(alone: &[&Column], guarded: &[&Column]) -> String {
    let is_classic = |name: &str| name.starts_with("classic/");
    let lost = |run: &Run| is_classic(&run.name) && run.lost();
    by_case(alone, is_classic)
        + &count_row("**Lists lost**", alone, lost)
        + &count_row("**Lost behind the guard**", guarded, lost)
}

fn totals(columns: &[&Column], guarded: &[&Column], kinds: &BTreeMap<&str, Kind>) -> String {
    let lost_rows = [
        (Kind::Valid, "whose tools are all valid"),
        (Kind::InvalidTool, "with an invalid tool"),
        (Kind::Broken, "that are not sound JSON, or no list"),
    ]
    .map(|(kind, words)| {
        let total = kinds.values().filter(|other| **other == kind).count();
        let label = format!("Lost, of {total} cases {words}");
        count_row(&label, columns, |run| run.lost() && kinds.get(run.name.as_str()) == Some(&kind))
    });
    let lists =
        |outcome: &'static str| move |run: &Run| run.suite != "results" && run.outcome == outcome;
    [
        heading("Lists", columns),
        lost_rows.concat(),
        count_row(&format!("Lost, of {GENERATED_LISTS} generated lists"), columns, |run| {
            run.suite == "generated" && run.lost()
        }),
        count_row("Of all those, hung", columns, lists("hung")),
        count_row("Of all those, crashed", columns, lists("crashed")),
        count_row("Kept, with a dangerous tool passed on", columns, lists("dangerous")),
        count_row("Lost or dangerous behind the guard", guarded, |run| {
            run.suite != "results" && run.failed()
        }),
    ]
    .concat()
}

/// One line for each run that failed with toolsieve in the way.
fn misses(columns: &[Column]) -> String {
    let mut by_run = BTreeMap::<_, Vec<String>>::new();
    for column in columns.iter().filter(|column| column.is_ours()) {
        for run in column.runs.iter().filter(|run| run.failed()) {
            by_run.entry((&run.name, &run.outcome)).or_default().push(column.title());
        }
    }
    let line = |((name, outcome), titles): (_, Vec<_>)| {
        format!("- `{name}`: {outcome}, by {}\n", titles.join(", "))
    };
    by_run.into_iter().map(line).collect()
}

/// In how many cases of valid tools the guard gives fewer than the server listed.
fn withheld(columns: &[Column], kinds: &BTreeMap<&str, Kind>) -> usize {
    let given = |guarded, name| {
        let raw =
            columns.iter().find(|column| column.client.name == "raw" && column.guarded == guarded);
        raw.and_then(|column| column.run(name)).map(|run| run.tools.len())
    };
    let valid = kinds.iter().filter(|(_, kind)| **kind == Kind::Valid).map(|(name, _)| *name);
    valid.filter(|name| given(true, name) < given(false, name)).count()
}
