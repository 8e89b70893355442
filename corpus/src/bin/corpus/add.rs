//! From a file to a case: `corpus add`, and what becomes of proposals.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toolsieve_core::Profile;
use toolsieve_corpus::Case;
use toolsieve_corpus::upkeep::{PROPOSALS, Store, leading_codes, list_in, name_for, shrink};
use toolsieve_engine::{Folder, excerpt, files};

const GROUP: &str = "found";
/// Every case is built into the crate. A larger one can say the same under a lower limit.
const LARGEST: usize = 512 * 1024;

/// Shrink a list, name it, and record its verdicts as a new case
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cargo xtask corpus add tools.json --name schema/required-as-text"
)]
pub(super) struct AddArgs {
    /// A tool list, a log or an event stream that holds one, one tool, or a schema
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

#[derive(clap::Args)]
pub(super) struct Proposals {
    /// Which proposals [default: all]
    names: Vec<String>,
    /// The campaign's folder [default: .campaign in the workspace]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

/// Says whether the corpus had the list already.
pub(super) fn add(args: AddArgs, store: &mut Store) -> Result<bool> {
    let (file, shown) = (read(&args.file)?, args.file.display());
    // Shrinking keeps the findings, but not what made the list trip a bug that is now fixed.
    let is_find = args.file.canonicalize()?.ancestors().take(3).any(|dir| dir.ends_with("finds"));
    let (sent, list) = if args.as_is || is_find {
        (file.clone(), file)
    } else {
        let refused = || format!("cannot make a case of {shown}, unless --as-is keeps its bytes");
        let (sent, what) = list_in(&file).with_context(refused)?;
        what.inspect(|what| println!("{shown} is {what}."));
        (sent.clone(), shrink(&sent))
    };
    if let Some(twin) = twin(store, &sent) {
        println!("Not added: the case {twin} has this list already.");
    } else if let Some(twin) = twin(store, &list) {
        let list = excerpt(&list);
        println!(
            "Not added: it shrinks to {list}, which is the case {twin}. --as-is keeps it whole."
        );
    } else {
        return insert(store, list, args.name, args.reason).map(|()| false);
    }
    Ok(true)
}

pub(super) fn accept(proposals: &Proposals, store: &mut Store) -> Result<()> {
    for (name, path) in proposals.waiting()? {
        let list = read(&path)?;
        match twin(store, &list) {
            Some(twin) => println!("The case {twin} has this list already."),
            None => insert(store, list, parse_name(&name).ok().filter(|it| !store.has(it)), None)?,
        }
        files::remove(&path)?;
    }
    Ok(())
}

pub(super) fn reject(proposals: &Proposals, store: &Store) -> Result<()> {
    for (name, path) in proposals.waiting()? {
        store.reject(&name)?;
        files::remove(&path)?;
        println!("Rejected {name}. Commit corpus/rejected.txt to keep it so.");
    }
    Ok(())
}

impl Proposals {
    fn waiting(&self) -> Result<Vec<(String, PathBuf)>> {
        let folder =
            self.dir.clone().unwrap_or_else(|| crate::corpus().with_file_name(".campaign"));
        let dir = folder.join(PROPOSALS);
        // Proposals are removed once they are taken, so they must be a campaign's.
        if dir.exists() {
            Folder::claim(&folder)?;
        }
        let named = |path: PathBuf| Some((path.file_stem()?.to_str()?.to_owned(), path));
        let mut waiting: Vec<_> = files::list(&dir)?.into_iter().filter_map(named).collect();
        for name in &self.names {
            let waits = waiting.iter().any(|(waiting, _)| waiting == name);
            ensure!(waits, "there is no proposal {name:?} in {}", dir.display());
        }
        waiting.retain(|(name, _)| self.names.is_empty() || self.names.contains(name));
        if waiting.is_empty() {
            println!("There are no proposals in {}.", dir.display());
        }
        Ok(waiting)
    }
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
    let shown = excerpt(&list);
    let in_group = |name: &str| format!("{GROUP}/{name}");
    let name = name.unwrap_or_else(|| in_group(&name_for(&list, |it| store.has(&in_group(it)))));
    ensure!(!store.has(&name), "there is a case {name} already: choose another --name");
    let case = Case::new(&name, &reason.unwrap_or_else(|| reason_for(&list)), list);
    let outcome = case.expected(Profile::Standard);
    let codes = outcome.codes().collect::<Vec<_>>().join(", ");
    let summary = format!("{size} bytes, {}, findings: [{codes}]", outcome.status);
    store.insert(case)?;
    println!("{shown}");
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
            Store::open(self.0.path()).unwrap()
        }

        fn file(&self, name: &str, content: &str) -> PathBuf {
            files::write(&self.0.path().join(name), content).unwrap();
            self.0.path().join(name)
        }

        fn add(&self, name: &str, content: &str) -> Result<bool> {
            let file = self.file(name, content);
            add(AddArgs { file, name: None, reason: None, as_is: false }, &mut self.store())
        }
    }

    #[test]
    fn a_list_is_shrunk_named_and_recorded_once() {
        let sandbox = Sandbox::new();
        assert!(!sandbox.add("a.json", LIST).unwrap());
        assert!(sandbox.add("b.json", &format!("\u{feff}{LIST}")).unwrap());
        let store = sandbox.store();
        let [case] = store.cases() else { panic!("{:?}", store.cases()) };
        assert_eq!(case.name(), "found/required-not-array");
        assert!(case.bytes().len() < 80 && store.changes().is_empty(), "{case:?}");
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
        let args =
            |dir| Proposals { names: vec!["a".into()], dir: Some(sandbox.0.path().join(dir)) };
        let foreign = sandbox.file("notes/proposals/a.json", LIST);
        assert!(accept(&args("notes"), &mut sandbox.store()).is_err() && foreign.exists());

        Folder::claim(sandbox.0.path().join("night")).unwrap();
        let taken = sandbox.file("night/proposals/a.json", LIST);
        let waiting = sandbox.file("night/proposals/b.json", "[0]");
        accept(&args("night"), &mut sandbox.store()).unwrap();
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
