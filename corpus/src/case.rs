//! One case, and the files that hold it.

use std::borrow::Cow;

use toolsieve_core::{Intake, Profile, ToolList};

use crate::options::{Options, is_default};
use crate::record::Record;
use crate::{Change, Outcome};

/// A tool list as a server would send it.
#[derive(Clone, Debug)]
pub struct Case {
    name: String,
    pages: Vec<Cow<'static, [u8]>>,
    record: Record,
}

/// Why a case's files could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot load the case `{name}`: {cause}")]
pub struct LoadError {
    name: String,
    cause: String,
}

impl Case {
    /// The group and the name, such as `classic/entry-null`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why the case is kept.
    pub fn reason(&self) -> &str {
        &self.record.reason
    }

    /// The first page, which for most cases is the only one.
    pub fn bytes(&self) -> &[u8] {
        &self.pages[0]
    }

    /// Every page, in order.
    pub fn pages(&self) -> impl Iterator<Item = &[u8]> {
        self.pages.iter().map(AsRef::as_ref)
    }

    /// Whether the case is one page, judged with default settings.
    pub fn is_plain(&self) -> bool {
        self.pages.len() == 1 && is_default(&self.record.options)
    }

    /// What intake must make of the case.
    pub fn expected(&self, profile: Profile) -> &Outcome {
        if profile == Profile::Strict { &self.record.strict } else { &self.record.standard }
    }

    /// Intake with the settings that the case needs.
    pub fn intake(&self, profile: Profile) -> Intake {
        self.record.options.intake(profile)
    }

    /// Runs intake on the pages, for as long as it asks for another.
    pub fn read(&self, profile: Profile) -> ToolList {
        let intake = self.intake(profile);
        let mut pages = intake.pages();
        let wants_more = self.pages().all(|page| pages.push(page).is_some());
        match &self.record.options.interrupted {
            Some(cause) if wants_more => pages.interrupt(cause),
            _ => pages.finish(),
        }
    }

    /// Replays the case in both profiles. Empty if intake does what is expected.
    pub fn changes(&self) -> Vec<Change> {
        let replay =
            |profile| self.expected(profile).changes_to(&Outcome::of(&self.read(profile)), profile);
        [Profile::Standard, Profile::Strict].into_iter().flat_map(replay).collect()
    }
}

/// Keeping cases in a folder.
impl Case {
    /// A plain case that expects what intake does now.
    pub fn new(name: &str, reason: &str, list: Vec<u8>) -> Case {
        let options = Options::default();
        let [standard, strict] = [Profile::Standard, Profile::Strict]
            .map(|profile| Outcome::of(&options.intake(profile).read(&list)));
        let record = Record { reason: reason.to_owned(), options, standard, strict };
        Case { name: name.to_owned(), pages: vec![list.into()], record }
    }

    /// This case, expecting what intake does now.
    #[must_use]
    pub fn blessed(mut self) -> Case {
        self.record.standard = Outcome::of(&self.read(Profile::Standard));
        self.record.strict = Outcome::of(&self.read(Profile::Strict));
        self
    }

    /// The path and content of each of the case's files: the pages, and then the record.
    pub fn to_files(&self) -> Vec<(String, Vec<u8>)> {
        let pages = self.pages().enumerate();
        let pages = pages.map(|(index, page)| (page_file(&self.name, index), page.to_owned()));
        pages.chain([(record_file(&self.name), self.record.to_toml().into_bytes())]).collect()
    }

    /// Loads a case through `read`, which gives the content of a file such as `NAME.toml`.
    pub fn from_files(
        name: &str,
        mut read: impl FnMut(&str) -> Option<Cow<'static, [u8]>>,
    ) -> Result<Case, LoadError> {
        let error = |cause| LoadError { name: name.to_owned(), cause };
        let missing = |file| error(format!("{file} is missing"));
        let record = read(&record_file(name)).ok_or_else(|| missing(record_file(name)))?;
        let record = Record::parse(&record).map_err(error)?;
        let pages: Vec<_> = (0..).map_while(|index| read(&page_file(name, index))).collect();
        if pages.is_empty() {
            return Err(missing(page_file(name, 0)));
        }
        Ok(Case { name: name.to_owned(), pages, record })
    }
}

fn record_file(name: &str) -> String {
    format!("{name}.toml")
}

fn page_file(name: &str, index: usize) -> String {
    match index {
        0 => format!("{name}.json"),
        _ => format!("{name}.{}.json", index + 1),
    }
}
