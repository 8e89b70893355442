//! What a client is tried on.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;
use toolsieve_generators::{Defect, Generator};
use toolsieve_wire::serve::{Fault, Layer};

use super::exhibit::Exhibit;

/// Three tools, so that there are pages to lose.
const HEALTHY: &str = concat!(
    r#"{"tools":[{"name":"first","description":"Does nothing.","inputSchema":{"type":"object"}},"#,
    r#"{"name":"second","description":"Does nothing.","inputSchema":{"type":"object"}},"#,
    r#"{"name":"third","description":"Does nothing.","inputSchema":{"type":"object"}}]}"#,
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Suite {
    /// The one-page cases of the corpus
    Corpus,
    /// Generated lists: most with one defect, some valid but intricate
    Generated,
    /// Each result fault, with the output schema hidden and published
    Results,
    /// Each paging fault
    Paging,
    /// Each transport fault; the client must time out by itself within --timeout
    Transport,
    #[value(skip)]
    Files,
}

pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) suite: Suite,
    origin: Origin,
}

enum Origin {
    Bytes(Cow<'static, [u8]>),
    Seed(u64),
    Paging(Fault),
    Call(Call),
}

/// What one run asks of the client.
pub(super) enum Task {
    List(Exhibit),
    Paging(Exhibit, Fault),
    Call(Call),
}

/// A call to the ledger.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) fault: Option<Fault>,
    pub(super) published: bool,
}

impl Subject {
    /// The built-in subjects of every suite, with one generated list for each seed.
    pub(crate) fn all(seeds: impl Iterator<Item = u64>) -> impl Iterator<Item = Subject> {
        let subject = |suite, name, origin| Subject { name, suite, origin };
        let cases =
            toolsieve_corpus::cases().iter().filter(|case| case.is_plain()).map(move |case| {
                subject(Suite::Corpus, case.name().to_owned(), Origin::Bytes(case.bytes().into()))
            });
        let generated = seeds.map(move |seed| {
            subject(Suite::Generated, format!("generated/{seed}"), Origin::Seed(seed))
        });
        let faults = [None].into_iter().chain(Fault::ALL.iter().copied().map(Some));
        cases.chain(generated).chain(faults.flat_map(Subject::of_fault))
    }

    fn of_fault(fault: Option<Fault>) -> Vec<Subject> {
        let name = format!("fault/{}", fault.map_or("clean", Fault::name));
        let call = |published| Origin::Call(Call { fault, published });
        match fault.map(|fault| (fault, fault.layer())) {
            Some((fault, Layer::Paging)) => {
                vec![Subject { name, suite: Suite::Paging, origin: Origin::Paging(fault) }]
            }
            Some((_, Layer::Transport)) => {
                vec![Subject { name, suite: Suite::Transport, origin: call(true) }]
            }
            _ => Vec::from([("hidden", false), ("published", true)].map(|(schema, published)| {
                Subject {
                    name: format!("{name}/{schema}"),
                    suite: Suite::Results,
                    origin: call(published),
                }
            })),
        }
    }

    pub(crate) fn file(path: &Path, bytes: Vec<u8>) -> Subject {
        let name = path.display().to_string();
        Subject { name, suite: Suite::Files, origin: Origin::Bytes(bytes.into()) }
    }

    /// A list that every client must keep.
    pub(super) fn control() -> Subject {
        Subject::file(Path::new("control"), HEALTHY.into())
    }

    /// Whether this is the subject `wanted`, or one in that group.
    pub(crate) fn is_within(&self, wanted: &str) -> bool {
        let rest = self.name.strip_prefix(wanted.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub(super) fn task(&self) -> Task {
        match &self.origin {
            Origin::Bytes(bytes) => Task::List(Exhibit::new(bytes.to_vec())),
            Origin::Seed(seed) => Task::List(Exhibit::new(generate(*seed))),
            Origin::Call(call) => Task::Call(*call),
            Origin::Paging(fault) => {
                let mut exhibit = Exhibit::new(HEALTHY.into());
                // Giving up is a sound answer to pages that never end.
                if fault.is_endless() {
                    exhibit.healthy.clear();
                }
                Task::Paging(exhibit, *fault)
            }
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
