//! What a client is tried on.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::Serialize;
use toolsieve_generators::{Defect, Generator};
use toolsieve_wire::serve::{Fault, Layer};

use super::list::List;

/// Three tools, so that there are pages to lose.
const HEALTHY: &str = concat!(
    r#"{"tools":[{"name":"first","description":"Does nothing.","inputSchema":{"type":"object"}},"#,
    r#"{"name":"second","description":"Does nothing.","inputSchema":{"type":"object"}},"#,
    r#"{"name":"third","description":"Does nothing.","inputSchema":{"type":"object"}}]}"#,
);

const SECOND_PAGE: &str = "fault/second-page";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Suite {
    /// The one-page cases of the corpus
    Corpus,
    /// Generated lists: most with one defect, some valid but intricate
    Generated,
    /// Each result fault, with the output schema hidden and published
    Results,
    /// A list in pages, and each paging fault
    Paging,
    /// Each transport fault; the client must time out by itself within --timeout
    Transport,
    #[value(skip)]
    Files,
}

impl Suite {
    fn case(self, name: &str, origin: Origin) -> Case {
        Case { name: name.to_owned(), suite: self, origin }
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) suite: Suite,
    origin: Origin,
}

enum Origin {
    Bytes(Cow<'static, [u8]>),
    Seed(u64),
    Paging(Pages),
    Call(Call),
}

/// What one run asks of the client.
pub(super) enum Task {
    List(List),
    Paging(List, Pages),
    Call(Call),
}

/// How a list is handed out.
#[derive(Clone, Copy)]
pub(super) enum Pages {
    One,
    /// A tool to a page, as the specification has it.
    Sound,
    Faulty(Fault),
}

/// A call to the ledger.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) fault: Option<Fault>,
    pub(super) published: bool,
}

impl Case {
    /// The built-in cases of every suite, with one generated list for each seed.
    pub(crate) fn all(seeds: impl Iterator<Item = u64>) -> impl Iterator<Item = Case> {
        let plain = toolsieve_corpus::cases().iter().filter(|case| case.is_plain());
        let cases = plain.map(|it| Suite::Corpus.case(it.name(), Origin::Bytes(it.bytes().into())));
        let generated =
            seeds.map(|it| Suite::Generated.case(&format!("generated/{it}"), Origin::Seed(it)));
        let faults = [None].into_iter().chain(Fault::ALL.iter().copied().map(Some));
        let paged = Suite::Paging.case(SECOND_PAGE, Origin::Paging(Pages::Sound));
        cases.chain(generated).chain([paged]).chain(faults.flat_map(Case::of_fault))
    }

    fn of_fault(fault: Option<Fault>) -> Vec<Case> {
        let name = format!("fault/{}", fault.map_or("clean", Fault::name));
        let call = |published| Origin::Call(Call { fault, published });
        match fault.map(|fault| (Pages::Faulty(fault), fault.layer())) {
            Some((pages, Layer::Paging)) => vec![Suite::Paging.case(&name, Origin::Paging(pages))],
            Some((_, Layer::Transport)) => vec![Suite::Transport.case(&name, call(true))],
            _ => vec![
                Suite::Results.case(&format!("{name}/hidden"), call(false)),
                Suite::Results.case(&format!("{name}/published"), call(true)),
            ],
        }
    }

    pub(crate) fn file(path: &Path, bytes: Vec<u8>) -> Case {
        Suite::Files.case(&path.to_string_lossy(), Origin::Bytes(bytes.into()))
    }

    /// A list that every client must keep.
    pub(super) fn control() -> Case {
        Case::file(Path::new("control"), HEALTHY.into())
    }

    /// Whether it runs if no suite or case is named.
    pub(crate) fn is_usual(&self) -> bool {
        matches!(self.suite, Suite::Corpus | Suite::Generated | Suite::Results)
            || self.name == SECOND_PAGE
    }

    /// Whether this is the case `wanted`, or one in that group.
    pub(crate) fn is_within(&self, wanted: &str) -> bool {
        !wanted.is_empty() && Path::new(&self.name).starts_with(wanted)
    }

    pub(super) fn task(&self) -> Task {
        match &self.origin {
            Origin::Bytes(bytes) => Task::List(List::new(bytes.to_vec())),
            Origin::Seed(seed) => Task::List(List::new(generate(*seed))),
            Origin::Call(call) => Task::Call(*call),
            Origin::Paging(pages) => Task::Paging(List::new(HEALTHY.into()), *pages),
        }
    }
}

/// A list with at most one defect, so that no failure hides another. Consecutive seeds take the
/// defects in turn; every fifth list is valid.
fn generate(seed: u64) -> Vec<u8> {
    const STRIDE: u64 = 7919;
    let defects: Vec<&Defect> = Defect::all().filter(|defect| defect.is_small()).collect();
    let generator = Generator::new().small().tools(3);
    let generator = if seed % 5 == 4 {
        generator.valid()
    } else {
        // A prime stride spreads a short trial over all families.
        let turn = (seed - seed / 5) % defects.len() as u64;
        generator.defect(defects[(turn * STRIDE) as usize % defects.len()])
    };
    generator.generate(seed).bytes().to_vec()
}
