//! Holds the exports of a folder of lists to guarantee 9, and prints each provider's shares.
//!
//! `cargo run -p toolsieve-checks --example portable -- DIR`

use std::error::Error;
use std::{env, fs};

use toolsieve_checks::portable;
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::{Code, ToolList};
use toolsieve_oracles::Counts;

const COSTS: [Code; 5] = [
    Code::ExportNotStrict,
    Code::ExportLoosened,
    Code::ExportNarrowed,
    Code::ExportFlattened,
    Code::ExportAmbiguous,
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args_os().nth(1).ok_or("expected a folder of tool lists")?;
    let (mut counts, mut lists, mut violations) = (Counts::default(), Vec::new(), 0);
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let bytes = toolsieve_core::decode(&fs::read(&path)?).into_owned();
            if let Err(violation) = portable::judge(&toolsieve_core::intake(&bytes), &mut counts) {
                println!("{path:?}: {violation}");
                violations += 1;
            }
            lists.push(toolsieve_core::intake(&bytes));
        }
    }
    Provider::ALL.iter().for_each(|&provider| print_shares(provider, &lists));
    println!("{}", serde_json::to_string(&counts)?);
    if violations == 0 {
        Ok(())
    } else {
        Err(format!("{violations} lists break the guarantee").into())
    }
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
