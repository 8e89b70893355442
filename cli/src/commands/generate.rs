//! `toolsieve generate`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde_json::{Value, json};
use toolsieve_generators::{Defect, Entry, Family, Generator, List, Planted};

use crate::exit::Exit;
use crate::output;

const MAX_TOOLS: u64 = 100_000;

const EXAMPLES: &str = "\
Examples:
  toolsieve generate --seed 7 | toolsieve check -
  toolsieve generate --seed 7 --defect ref-loop --defect lone-surrogate --tools 5 > list.json
  toolsieve generate --seed 7 --answer
  toolsieve generate --list-defects";

/// Print a hostile tool list, made from a seed
///
/// A file or a pipe gets the list's exact bytes, which need not be JSON. A terminal gets one entry to
/// a line, with each defect named and hidden characters escaped.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The same seed and options give the same list
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Plant this defect, and none at random; may be repeated
    #[arg(long = "defect", value_name = "NAME", value_parser = defect)]
    defects: Vec<&'static Defect>,
    /// Draw defects from this family only; may be repeated
    #[arg(long = "family", value_name = "NAME", value_parser = family(), conflicts_with = "defects")]
    families: Vec<Family>,
    /// Plant no defects
    #[arg(long, conflicts_with_all = ["defects", "families"])]
    valid: bool,
    /// How many tools; defects that need more entries add them [default: 1 to 6]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=MAX_TOOLS))]
    tools: Option<usize>,
    /// Print, as JSON, what a reader must make of the list, in place of the list
    #[arg(long)]
    answer: bool,
    /// Name every defect, or those of the chosen families
    #[arg(long, conflicts_with_all = ["seed", "defects", "valid", "tools", "answer"])]
    list_defects: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let mut out = output::stdout();
    if args.list_defects {
        list_defects(&args.families, &mut out)?;
    } else {
        let list = args.list()?;
        if args.answer {
            out.json(&answer(&list))?;
        } else if io::stdout().is_terminal() {
            writeln!(out, "{list:?}")?;
        } else {
            out.write_all(list.bytes())?;
        }
    }
    out.flush()?;
    Ok(Exit::Clean)
}

impl Args {
    fn list(&self) -> anyhow::Result<List> {
        let mut generator = self.defects.iter().copied().fold(Generator::new(), Generator::defect);
        if self.valid || !self.families.is_empty() {
            generator = generator.families(&self.families);
        }
        if let Some(count) = self.tools {
            generator = generator.tools(count);
        }
        let list = generator.generate(self.seed);
        let in_entries = list.entries().iter().flat_map(Entry::planted).map(Planted::defect);
        let planted: Vec<_> = in_entries.chain(list.defects().iter().copied()).collect();
        for defect in &self.defects {
            ensure!(
                planted.contains(defect),
                "`{}` cannot be in one list with `{}`, which would hide it",
                defect.name(),
                list.defects().first().map_or("the others", |other| other.name()),
            );
        }
        Ok(list)
    }
}

fn defect(name: &str) -> anyhow::Result<&'static Defect> {
    Defect::named(name).with_context(|| {
        let alike = Defect::all().filter(|defect| {
            defect.code() == Some(name) || !name.is_empty() && defect.name().contains(name)
        });
        match alike.map(Defect::name).take(5).collect::<Vec<_>>().join(", ").as_str() {
            "" => "no such defect; `toolsieve generate --list-defects` names them".to_owned(),
            alike => format!("no such defect; did you mean one of: {alike}"),
        }
    })
}

fn family() -> impl TypedValueParser<Value = Family> {
    PossibleValuesParser::new(Family::ALL.iter().map(|family| family.as_str())).try_map(|name| {
        Family::ALL.iter().copied().find(|family| family.as_str() == name).ok_or("no such family")
    })
}

fn list_defects(families: &[Family], out: &mut impl Write) -> io::Result<()> {
    let width = Defect::all().map(|defect| defect.name().len()).max().unwrap_or(0);
    for defect in Defect::all() {
        let (name, family, verdict) = (defect.name(), defect.family(), defect.verdict());
        if families.is_empty() || families.contains(&family) {
            writeln!(out, "{name:width$}  {family:10}  {verdict:8}  {}", defect.meaning())?;
        }
    }
    Ok(())
}

fn answer(list: &List) -> Value {
    let planted = |planted: &Planted| {
        json!({
            "defect": planted.defect().name(),
            "pointer": planted.pointer(),
            "code": planted.code(),
            "marker": planted.marker(),
        })
    };
    let entry = |(index, entry): (usize, &Entry)| {
        json!({
            "index": index,
            "name": entry.name(),
            "healthy": entry.is_healthy(),
            "verdict": entry.verdict().as_str(),
            "planted": Value::from_iter(entry.planted().iter().map(planted)),
        })
    };
    json!({
        "format": 1,
        "status": list.status().as_str(),
        "error_code": list.problem(),
        "defects": Value::from_iter(list.defects().iter().map(|defect| defect.name())),
        "tools": Value::from_iter(list.entries().iter().enumerate().map(entry)),
    })
}
