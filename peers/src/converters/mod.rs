//! Fuzzes other people's converters, as they are and as they were, and writes `docs/converters.md`.

mod subjects;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::{Value, json};

use self::subjects::Subject;
use crate::support::{Outcome, files, root, step};

/// For each subject.
const TIME: &str = "30s";
const PAGE: &str = "docs/converters.md";
/// The page's second part starts here.
const RELEASED: &str = "## Bugs that really shipped";

/// Other people's bugs are only reported. Ours fail the task, and so does a verdict that is not true.
pub(super) fn scoreboard(toolsieve: &Path, reuse: bool) -> Result<Outcome> {
    let (mut rows, mut found) = (Vec::new(), false);
    for subject in subjects::scoreboard()? {
        let mut row = measure(toolsieve, &subject, reuse)?;
        let confirmed = subject.confirm(&subject.dir().join("first.json"))?;
        for (find, confirmed) in finds(&mut row).zip(confirmed) {
            find["confirmed"] = confirmed.into();
            let wrong = match confirmed {
                Some(false) => "Unconfirmed",
                _ if find["later"] != "known" => "Unsteady",
                _ if subject.is_ours() && !subject.owns_up(find)? => "Failed",
                _ => continue,
            };
            step(wrong, format_args!("{}: {}", subject.name, find["id"]));
            found = true;
        }
        let mut faults = |is_counted: fn(&Value) -> bool| {
            let places = finds(&mut row).filter(|it| is_counted(it)).map(|it| it["fault"].as_u64());
            BTreeSet::from_iter(places.flatten()).len()
        };
        let (bugs, limits) =
            (faults(|it| it["is_bug"] == true), faults(|it| it["is_bug"] == false));
        let confirmed = faults(|it| it["is_bug"] == true && it["confirmed"] == true);
        let unlabelled = finds(&mut row).filter(|it| it["fault"].is_null()).count();
        rows.push(json!({"bugs": bugs, "limits": limits, "confirmed": confirmed, "unlabelled": unlabelled,
            "subject": subject, "is_ours": subject.is_ours(), "runs": row["runs"], "finds": row["finds"]}));
    }
    write(include_str!("page.md"), &rows, |new, _, released| [new, "\n", released].concat())?;
    Ok(Outcome::found_if(found))
}

pub(super) fn released(toolsieve: &Path, reuse: bool) -> Result<Outcome> {
    let (mut rows, mut is_missed) = (Vec::new(), false);
    for subject in subjects::released()? {
        let mut row = measure(toolsieve, &subject, reuse)?;
        let find = finds(&mut row).find(|it| it["fault"] == 0 && it["later"] == "fixed").cloned();
        is_missed |= find.is_none();
        rows.push(json!({"subject": subject, "find": find}));
    }
    write(include_str!("released.md"), &rows, |new, scoreboard, _| [scoreboard, new].concat())?;
    Ok(Outcome::found_if(is_missed))
}

/// The report of a run from an empty folder. Each find also has the place of its `fault`, and the
/// status that a replay gives it `later`: on the fixed release if there is one, or else on the same.
fn measure(toolsieve: &Path, subject: &Subject, reuse: bool) -> Result<Value> {
    let [first, second] = ["first.json", "second.json"].map(|name| subject.dir().join(name));
    if !(reuse && second.exists()) {
        step("Fuzzing", &subject.name);
        files::clear_dir(&subject.dir())?;
        let mut flags = vec!["--seed=1", "--time", TIME];
        flags.extend(subject.is_ours().then_some("--runs=1500"));
        files::write(&first, subject.fuzz(toolsieve, &subject.version, &flags)?)?;
        let later = subject.fixed.as_ref().unwrap_or(&subject.version);
        files::write(&second, subject.fuzz(toolsieve, later, &["--replay"])?)?;
    }
    let read = |path| anyhow::Ok(serde_json::from_slice::<Value>(&files::read(path)?)?);
    let (mut row, mut later) = (read(&first)?, read(&second)?);
    for find in finds(&mut row) {
        find["later"] =
            json!(finds(&mut later).find(|it| it["id"] == find["id"]).map(|it| &it["status"]));
        let fault = subject.faults.iter().position(|fault| fault.has(find));
        find["is_bug"] = fault.map(|place| subject.faults[place].documented.is_none()).into();
        find["fault"] = fault.into();
        find["text"] = find["schema"].to_string().replace('|', r"\|").into();
    }
    Ok(row)
}

fn finds(report: &mut Value) -> impl Iterator<Item = &mut Value> {
    report["finds"].as_array_mut().into_iter().flatten()
}

/// Renders one part of the page. `join` gets that, and both parts as they were.
fn write(template: &str, rows: &[Value], join: fn(&str, &str, &str) -> String) -> Result<()> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    let new = templates.render_str(template, context! { time => TIME, rows => Serde(rows) })?;
    let page = String::from_utf8(files::read(&root().join(PAGE))?)?;
    let (scoreboard, released) =
        page.split_at(page.find(RELEASED).context("the page has no second part")?);
    step("Writing", PAGE);
    files::write(&root().join(PAGE), join(&format!("{}\n", new.trim()), scoreboard, released))
}
