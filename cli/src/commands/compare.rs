//! `toolsieve compare`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::value::RawValue;
use toolsieve_core::{Limit, inert};
use toolsieve_judge::{Comparison, Miss, Schema, Side, Witness, schema};

use crate::args::Format;
use crate::exit::Exit;
use crate::{files, output};

const EXAMPLES: &str = "\
Examples:
  toolsieve compare before.json after.json
  convert < schema.json | toolsieve compare schema.json - --format json

Exit status: 0 no difference was found, 1 they differ, 2 they could not be compared.";

/// Characters of a witness that a person is shown.
const SHOWN_CHARS: usize = 2_000;

/// Find a value that one JSON Schema accepts and another refuses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file that holds one schema, or `-` for standard input
    a: PathBuf,

    /// The same, for the other schema
    b: PathBuf,

    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    witnesses: Vec<Shown>,
    keywords: &'a Keywords,
}

#[derive(Serialize)]
struct Shown {
    value: Box<RawValue>,
    fits: &'static str,
}

/// Those of either schema, by whether a value was found on both sides of them.
#[derive(Default, Serialize)]
struct Keywords {
    tried: BTreeSet<&'static str>,
    untried: BTreeSet<&'static str>,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let schemas = args.read();
    let comparison = match &schemas {
        Ok([a, b]) => a.compare(b),
        Err(error) => Comparison::NotCompared(format!("{error:#}")),
    };
    let mut keywords = Keywords::default();
    for (keyword, is_tried) in schemas.iter().flatten().flat_map(Schema::keywords) {
        if is_tried { &mut keywords.tried } else { &mut keywords.untried }.insert(keyword);
    }
    keywords.untried = &keywords.untried - &keywords.tried;
    let (outcome, exit, reason, witnesses) = match &comparison {
        Comparison::Different(witnesses) => ("different", Exit::Found, None, &witnesses[..]),
        Comparison::NoDifferenceFound => ("no-difference-found", Exit::Clean, None, &[][..]),
        Comparison::NotCompared(why) => ("not-compared", Exit::Failed, Some(&**why), &[][..]),
    };
    reason.into_iter().for_each(|why| output::error(format_args!("not compared: {why}")));
    let mut out = output::stdout();
    match (args.format, &schemas) {
        (Format::Json, _) => {
            let show = |it: &Witness| {
                let fits = if it.fits == Side::A { "a" } else { "b" };
                Ok(Shown { value: RawValue::from_string(it.to_json())?, fits })
            };
            let witnesses = witnesses.iter().map(show).collect::<Result<_>>()?;
            out.json(&Report { format: 1, outcome, reason, witnesses, keywords: &keywords })?;
        }
        (Format::Human, Ok(schemas)) if reason.is_none() => {
            let is_same = witnesses.is_empty();
            let verdict = if is_same { "No difference was found." } else { "The schemas differ." };
            writeln!(out, "{verdict}")?;
            for witness in witnesses {
                args.tell(&mut out, witness, schemas)?;
            }
            for (what, keywords) in [("Tried", keywords.tried), ("Not tried", keywords.untried)] {
                let names = Vec::from_iter(keywords).join(", ");
                if !names.is_empty() {
                    writeln!(out, "\n{what} on both sides: {names}")?;
                }
            }
        }
        (Format::Human, _) => {}
    }
    out.flush()?;
    Ok(exit)
}

impl Args {
    fn read(&self) -> Result<[Schema; 2]> {
        let are_both_stdin = files::is_stdin(&self.a) && files::is_stdin(&self.b);
        ensure!(!are_both_stdin, "only one schema can come from standard input");
        Ok([read(&self.a)?, read(&self.b)?])
    }

    fn tell(&self, out: &mut impl Write, witness: &Witness, [a, b]: &[Schema; 2]) -> Result<()> {
        let (fits, misses, refuser) = match witness.fits {
            Side::A => (&self.a, &self.b, b),
            Side::B => (&self.b, &self.a, a),
        };
        let reasons = refuser.misses(&witness.value).unwrap_or_default();
        let why =
            Miss::innermost(&reasons).map(|it| format!(", by #{}", it.pointer)).unwrap_or_default();
        let [fits, misses] = [fits, misses].map(|path| files::name(path));
        let line = format!("{fits} accepts this, and {misses} refuses it{why}:");
        let json = witness.to_json();
        let shown = inert::cut(&json, SHOWN_CHARS);
        writeln!(out, "\n{}\n  {}", inert::terminal(&line), inert::terminal(&shown))?;
        if json.chars().count() > SHOWN_CHARS {
            writeln!(out, "  It has {} bytes in all; `--format json` gives it whole.", json.len())?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Schema> {
    let (name, text) =
        (files::name(path), files::read_text(path, Limit::ListBytes.default_value())?);
    ensure!(!text.trim().is_empty(), "{name} is empty");
    // To JSON Schema these are unknown keywords, so any two such files would pass as the same.
    let json: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    let keywords = json.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let says_nothing = keywords
        .filter(|it| !matches!(*it, "title" | "description"))
        .all(|it| !schema::is_keyword(it));
    let holders = ["inputSchema", "input_schema", "parameters", "function", "tools", "result"];
    if let Some(member) = holders
        .iter()
        .find(|it| json.get(it).is_some() && (says_nothing || json["type"] == "function"))
    {
        bail!("{name} has `{member}`, so it holds a tool or a list; give the schema alone");
    }
    Schema::parse(text.as_bytes()).map_err(|why| anyhow!("{name} {why}"))
}
