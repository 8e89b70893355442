//! One page for each table in the code.

use std::path::{Path, PathBuf};

use toolsieve_core::{Code, Limit, Stage};
use toolsieve_generators::{Defect, Family};
use toolsieve_wire::serve::Fault;

/// Each page's path, and the text that it should have.
fn reference_pages() -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference");
    let page = |title: &str, body: String| {
        let text = format!(
            "# {title}\n\n<!-- Written by `cargo xtask docs`. Change the table in the code. -->\n\n{body}"
        );
        (folder.join(title.to_lowercase()).with_extension("md"), text)
    };
    vec![
        page("Findings", findings()),
        page("Limits", limits()),
        page("Defects", defects()),
        page("Faults", faults()),
    ]
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    [header.map(String::from), [(); N].map(|()| "---".into())]
        .into_iter()
        .chain(rows)
        .map(line)
        .collect()
}

fn findings() -> String {
    let sections = [
        ("Lists", &[Stage::List, Stage::Paging][..]),
        ("Tools", &[Stage::Tool]),
        ("Tools, with a setting that is off by default", &[Stage::Policy]),
        ("Tools in the strict profile", &[Stage::Strict]),
        ("Checks of calls", &[Stage::Call]),
        ("Exports", &[Stage::Export]),
    ];
    let mut page = String::from(
        "A finding is one thing that is wrong with a list or a tool, and `toolsieve explain CODE` prints its row.\n\
         The effect is its severity and the [verdict](../embed.md#verdicts) that follows. A finding about a list makes the\n\
         list `partial`, or `failed` if no entry was read. A *marked* repair is cosmetic, but a validator may accept\n\
         other values after it.\n",
    );
    for (title, stages) in sections {
        let rows = Code::ALL.iter().filter(|code| stages.contains(&code.stage())).map(|code| {
            let effect = match code.stage() {
                Stage::List | Stage::Paging | Stage::Call | Stage::Export => {
                    code.severity().to_string()
                }
                _ if code.changes_values() => {
                    format!("{}, marked: {}", code.severity(), code.verdict())
                }
                _ => format!("{}: {}", code.severity(), code.verdict()),
            };
            [format!("`{code}`"), effect, code.meaning().into(), code.fix().into()]
        });
        page += &format!("\n## {title}\n\n{}", table(["Code", "Effect", "Meaning", "Fix"], rows));
    }
    page
}

fn limits() -> String {
    let rows = Limit::ALL.iter().map(|&limit| {
        let codes: Vec<_> = Code::ALL
            .iter()
            .filter(|code| code.limit() == Some(limit))
            .map(|code| format!("`{code}`"))
            .collect();
        let (default, ceiling) = (limit.default_value().to_string(), limit.ceiling().to_string());
        [format!("`{limit}`"), default, ceiling, limit.meaning().into(), codes.join(", ")]
    });
    "Set a limit with `Limits::with`, or under `limits` in a [policy](../guard.md#policy).\n\n"
        .to_owned()
        + &table(["Limit", "Default", "At most", "Counts", "Findings past it"], rows)
}

fn defects() -> String {
    let mut page = String::from(
        "A defect is something wrong that the [generators](../rust.md#generators) plant in a list, and\n\
         `toolsieve generate --defect NAME` plants one. The verdict is that of the `standard` profile with the default\n\
         limits. A defect that is usable and has no finding is legal, but awkward for clients.\n",
    );
    for &family in Family::ALL {
        let rows = Defect::all().filter(|defect| defect.family() == family).map(|defect| {
            let code = defect.code().map(|code| format!("`{code}`")).unwrap_or_default();
            [
                format!("`{}`", defect.name()),
                defect.meaning().into(),
                code,
                defect.verdict().to_string(),
            ]
        });
        page += &format!(
            "\n## {family}\n\n{}",
            table(["Defect", "What is planted", "Finding", "Verdict"], rows)
        );
    }
    page
}

fn faults() -> String {
    let rows = Fault::ALL.iter().map(|fault| {
        [format!("`{}`", fault.name()), fault.layer().as_str().into(), fault.meaning().into()]
    });
    "[`toolsieve serve`](../trial.md#the-fault-server) is a server that misbehaves on purpose, in these ways.\n\n"
        .to_owned()
        + &table(["Fault", "Layer", "What happens"], rows)
}

#[test]
fn the_reference_pages_are_current() {
    for (path, text) in reference_pages() {
        if std::env::var_os("TOOLSIEVE_WRITE_REFERENCE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let written = std::fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(written == text, "{} is stale: run `cargo xtask docs`", path.display());
    }
}
