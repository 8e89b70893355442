//! `cargo xtask exports`

use std::path::PathBuf;

use anyhow::Result;
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::{Code, ToolList, decode, intake};
use toolsieve_engine::lists;
use toolsieve_oracles::{Counts, export};

use crate::support::{Outcome, files};

const COSTS: [Code; 5] = [
    Code::ExportNotStrict,
    Code::ExportLoosened,
    Code::ExportNarrowed,
    Code::ExportFlattened,
    Code::ExportAmbiguous,
];

/// Hold the exports of real lists to their oracles, and count what each provider loses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask exports ~/tool-lists")]
pub(crate) struct Args {
    /// A folder of tool lists (*.json), or one list
    lists: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let (mut counts, mut lists, mut is_found) = (Counts::default(), Vec::new(), false);
    for path in lists::find(&args.lists)? {
        let list = intake(&decode(&files::read(&path)?));
        if let Err(violation) = export::judge(&list, Provider::ALL, &mut counts) {
            println!("{path:?}: {violation}");
            is_found = true;
        }
        lists.push(list);
    }
    Provider::ALL.iter().for_each(|&provider| print_shares(provider, &lists));
    print!("{counts}");
    Ok(Outcome::found_if(is_found))
}

fn print_shares(provider: Provider, lists: &[ToolList]) {
    let export =
        |list: &ToolList| Exporter::new(provider).export(list.usable().map(|t| (t.name(), t)));
    let exports: Vec<_> = lists.iter().map(export).collect();
    let tools = || exports.iter().flat_map(|export| export.tools());
    let exported = tools().filter(|tool| tool.as_json().is_some()).count();
    print!("{provider:14} {exported} of {} usable tools exported", tools().count());
    for code in COSTS {
        let with = tools().filter(|tool| tool.findings().iter().any(|f| f.code() == code)).count();
        print!(", {with} {code}");
    }
    println!();
}
