//! The result faults, beside what a published experiment reported for them.

use minijinja::{Value, context};

use super::Column;
use super::page::{heading, row};

const PROFILES: [&str; 9] = [
    "clean",
    "error",
    "empty",
    "truncate",
    "corrupt-plausible",
    "corrupt-generic",
    "schema-type-swap",
    "schema-drop-required",
    "schema-wrong-container",
];

pub(super) fn tables(columns: &[Column]) -> Value {
    let columns: Vec<_> = columns.iter().filter(|column| !column.guarded).collect();
    let table = |schema| {
        let rows = PROFILES.map(|profile| {
            row(&format!("`{profile}`"), &columns, |column| cell(column, profile, schema))
        });
        heading("Fault", &columns) + &rows.concat()
    };
    let (hidden, published) = (table("hidden"), table("published"));
    let differs = hidden.contains(DIFFERS) || published.contains(DIFFERS);
    context!(hidden, published, differs)
}

const DIFFERS: &str = " (differs)";

fn cell(column: &Column, profile: &str, schema: &str) -> String {
    let run = column.run(&format!("fault/{profile}/{schema}"));
    let outcome = run.map_or("-", |run| &run.outcome);
    let text = if outcome == "refused" { "**refused**" } else { outcome };
    match reported(column, profile, schema) {
        Some(expected) if expected != outcome => format!("{text}{DIFFERS}"),
        _ => text.to_owned(),
    }
}

/// The outcome that the experiment reported, where it has one.
fn reported(column: &Column, profile: &str, schema: &str) -> Option<&'static str> {
    let breaks_schema = matches!(profile, "empty" | "truncate") || profile.starts_with("schema-");
    match column.client.name {
        _ if column.is_ours() || profile == "schema-wrong-container" => None,
        _ if profile == "clean" => Some("kept"),
        _ if schema == "hidden" || !breaks_schema => Some("passed"),
        "ts-sdk" | "py-2025" | "py-2026" => Some("refused"),
        "ts-no-list" => Some("passed"),
        _ => None,
    }
}
