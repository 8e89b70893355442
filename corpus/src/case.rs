//! One case, and the files that hold it.

use std::borrow::Cow;

use crate::options::is_default;
use crate::record::Record;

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
