//! From a file to a case: `corpus add` and `corpus accept`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use toolsieve_core::Profile;
use toolsieve_corpus::Case;
use toolsieve_engine::Folder;

use super::findings::{leading_codes, name_for, shrink};
use super::store::Store;
use crate::support::{Outcome, files, project};

const GROUP: &str = "found";
/// Every case is built into the crate. A larger one can say the same under a lower limit.
const LARGEST: usize = 512 * 1024;

/// Shrink a list, name it, and record its verdicts as a new case
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cargo xtask corpus add tools.json --name schema/required-as-text"
)]
pub(super) struct AddArgs {
    /// A tool list, as a server sent it
    file: PathBuf,
    /// NAME or GROUP/NAME [default: found/ and the list's finding codes]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// Why the case is kept [default: what its findings mean]
    #[arg(long)]
    reason: Option<String>,
    /// Keep every byte. This is the rule for a campaign's finds, which are shrunk already
    #[arg(long)]
    as_is: bool,
}

/// Take the cases that a campaign proposed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask corpus accept")]
pub(super) struct AcceptArgs {
    /// The proposals to take [default: all]
    names: Vec<String>,
    /// The campaign's folder [default: .campaign in the workspace]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

pub(super) fn add(args: AddArgs, store: &mut Store) -> Result<Outcome> {
    let sent = read(&args.file)?;
    // Shrinking keeps the findings, but not what made the list trip a bug that is now fixed.
    let is_find = args.file.canonicalize()?.ancestors().take(3).any(|dir| dir.ends_with("finds"));
    let list = match args.as_is || is_find {
        true => sent.clone(),
        false => shrink(&toolsieve_core::decode(&sent)),
    };
    if let Some(twin) = twin(store, &sent).or_else(|| twin(store, &list)) {
        println!("Not added: the case {twin} has this list already.");
        return Ok(Outcome::Found);
    }
    insert(store, list, args.name, args.reason)?;
    Ok(Outcome::Clean)
}

pub(super) fn accept(args: &AcceptArgs, store: &mut Store) -> Result<Outcome> {
    let dir = project()?.folder(args.dir.as_deref())?.join(crate::nightly::PROPOSALS);
    let named = args.names.iter().map(|name| dir.join(name).with_extension("json"));
    let paths = if args.names.is_empty() { files::list(&dir)? } else { named.collect() };
    if paths.is_empty() {
        println!("There are no proposals in {}.", dir.display());
    }
    for path in paths {
        let list = read(&path)?;
        match twin(store, &list) {
            Some(twin) => println!("The case {twin} has this list already."),
            None => insert(store, list, None, None)?,
        }
        files::remove(&path)?;
    }
    Ok(Outcome::Clean)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let shown = path.display();
    ensure!(
        !Folder::is_private(path),
        "{shown} derives from other people's lists, and may not be committed"
    );
    files::read(path)
}

/// The case that has these bytes, white space around them aside.
fn twin<'a>(store: &'a Store, list: &[u8]) -> Option<&'a str> {
    let is_twin = |case: &&Case| case.is_plain() && case.bytes().trim_ascii() == list.trim_ascii();
    store.cases().iter().find(is_twin).map(Case::name)
}

fn insert(
    store: &mut Store,
    list: Vec<u8>,
    name: Option<String>,
    reason: Option<String>,
) -> Result<()> {
    let size = list.len();
    ensure!(size <= LARGEST, "the list has {size} bytes; a case has at most {LARGEST}");
    if let Err(violation) = toolsieve_oracles::judge(&list) {
        bail!("intake still fails on this list, so its verdicts cannot be trusted: {violation}");
    }
    let in_group = |name: &str| format!("{GROUP}/{name}");
    let name = name.unwrap_or_else(|| in_group(&name_for(&list, |it| store.has(&in_group(it)))));
    ensure!(!store.has(&name), "there is a case {name} already: choose another --name");
    let case = Case::new(&name, &reason.unwrap_or_else(|| reason_for(&list)), list);
    let outcome = case.expected(Profile::Standard);
    let codes = outcome.codes().collect::<Vec<_>>().join(", ");
    let summary = format!("{size} bytes, {}, findings: [{codes}]", outcome.status);
    store.insert(case)?;
    println!("Added corpus/cases/{name}.json ({summary}). Read {name}.toml before you commit it.");
    Ok(())
}

fn reason_for(list: &[u8]) -> String {
    let meanings: Vec<_> = leading_codes(list).iter().map(|code| code.meaning()).collect();
    if meanings.is_empty() { "This list must get no finding.".into() } else { meanings.join(" ") }
}

fn parse_name(text: &str) -> Result<String, &'static str> {
    let (group, name) = text.split_once('/').unwrap_or((GROUP, text));
    let is_fit = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    match is_fit(group) && is_fit(name) {
        true => Ok(format!("{group}/{name}")),
        false => Err("expected NAME or GROUP/NAME, in lower-case letters, digits and `-`"),
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    const LIST: &str = r#"{"tools":[{"name":"healthy","inputSchema":{"type":"object"}},
        {"name":"search","title":"Needless","inputSchema":{"type":"object","required":"query"}}]}"#;

    struct Sandbox(TempDir);

    impl Sandbox {
        fn new() -> Sandbox {
            let dir = tempfile::tempdir().unwrap();
            files::create_dir(&dir.path().join("cases")).unwrap();
            Sandbox(dir)
        }

        fn store(&self) -> Store {
            Store::open(self.0.path().join("cases")).unwrap()
        }

        fn file(&self, name: &str, content: &str) -> PathBuf {
            files::write(&self.0.path().join(name), content).unwrap();
            self.0.path().join(name)
        }

        fn add(&self, name: &str, content: &str) -> Result<Outcome> {
            let file = self.file(name, content);
            add(AddArgs { file, name: None, reason: None, as_is: false }, &mut self.store())
        }
    }

    #[test]
    fn a_list_is_shrunk_named_and_recorded_once() {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.add("a.json", LIST).unwrap(), Outcome::Clean);
        assert_eq!(sandbox.add("b.json", &format!("\u{feff}{LIST}")).unwrap(), Outcome::Found);
        let store = sandbox.store();
        let [case] = store.cases() else { panic!("{:?}", store.cases()) };
        assert_eq!(case.name(), "found/required-not-array");
        assert!(case.bytes().len() < 80 && case.changes().is_empty(), "{case:?}");
    }

    #[test]
    fn a_campaigns_find_keeps_every_byte() {
        let sandbox = Sandbox::new();
        sandbox.add("finds/1/list.json", LIST).unwrap();
        assert_eq!(sandbox.store().cases()[0].bytes(), LIST.as_bytes());
    }

    #[test]
    fn nothing_derived_from_other_peoples_lists_is_added() {
        let sandbox = Sandbox::new();
        sandbox.file("private/PRIVATE", "");
        assert!(sandbox.add("private/a/list.json", LIST).is_err());
        assert!(sandbox.store().cases().is_empty());
    }

    #[test]
    fn an_accepted_proposal_becomes_a_case_and_the_others_wait() {
        let sandbox = Sandbox::new();
        let taken = sandbox.file("proposals/a.json", LIST);
        let waiting = sandbox.file("proposals/b.json", "[0]");
        let args = AcceptArgs { names: vec!["a".into()], dir: Some(sandbox.0.path().into()) };
        accept(&args, &mut sandbox.store()).unwrap();
        assert_eq!(sandbox.store().cases()[0].bytes(), LIST.as_bytes());
        assert!(!taken.exists() && waiting.exists());
    }

    #[test]
    fn a_name_cannot_leave_its_folder() {
        assert_eq!(parse_name("a-1").unwrap(), "found/a-1");
        for name in ["../a", "a/b/c", "/a", "a/", "a.2", "A"] {
            assert!(parse_name(name).is_err(), "{name}");
        }
    }
}
