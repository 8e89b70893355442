//! Every source's tools in one registry, for the commands that policy governs.

use std::time::SystemTime;

use anyhow::Result;
use toolsieve_core::export::{Export, Exporter};
use toolsieve_core::registry::{Audience, Entry, Registry};

use super::SourceArgs;
use crate::exit::Exit;

pub(crate) struct Catalogue {
    pub(crate) registry: Registry,
    /// In the order of the sources.
    pub(crate) ids: Vec<String>,
    pub(crate) loaded: SystemTime,
    /// What the lists' statuses mean for the command's.
    pub(crate) exit: Exit,
}

impl Catalogue {
    /// Says on standard error what is wrong with any source. `None` if no source holds a list.
    pub(crate) fn load(source: &SourceArgs) -> Result<Option<Catalogue>> {
        let (mut registry, loaded) = (Registry::new(source.policy()), SystemTime::now());
        let (mut ids, mut exit) = (Vec::new(), Exit::Clean);
        for server in source.load()? {
            server.tell_error();
            exit = exit.max(server.exit());
            match server.list {
                Ok(list) => drop(registry.refresh(&server.id, list, loaded)),
                Err(cause) => registry.fail(&server.id, &cause, loaded),
            }
            ids.push(server.id);
        }
        let any = ids.iter().any(|id| registry.failure(id).is_none());
        Ok(any.then_some(Catalogue { registry, ids, loaded, exit }))
    }

    /// The export of what a model may see, and the entries that it was made of.
    pub(crate) fn export(&self, exporter: &Exporter) -> (Export, Vec<&Entry>) {
        let mut entries: Vec<&Entry> = self.registry.tools(Audience::Model, self.loaded).collect();
        // Where a provider takes only so many, the first sources come first.
        entries.sort_by_cached_key(|entry| self.ids.iter().position(|id| id == entry.server()));
        let wishes = entries.iter().filter_map(|entry| {
            let definition = entry.definition()?;
            let qualified = entry.qualified_name().filter(|_| self.ids.len() > 1);
            Some((qualified.unwrap_or_else(|| definition.name().to_owned()), definition))
        });
        (exporter.export(wishes), entries)
    }
}
