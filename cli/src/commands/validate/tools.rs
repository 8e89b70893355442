//! Finds the tool that a line names, and checks the line.

use std::time::SystemTime;

use anyhow::{Result, bail};
use serde_json::value::RawValue;
use toolsieve_core::call::{Check, Outcome};
use toolsieve_core::export::{Export, Exporter, Provider};
use toolsieve_core::registry::{Audience, Entry, Reason, Refusal, Registry};

use super::Line;
use crate::source::Catalogue;

pub(super) struct Tools<'r> {
    registry: &'r Registry,
    /// The export, and the entries that it was made of.
    exported: Option<(Export, Vec<&'r Entry>)>,
    now: SystemTime,
}

impl<'r> Tools<'r> {
    pub(super) fn new(catalogue: &'r Catalogue, provider: Option<Provider>) -> Self {
        let exported = provider.map(|provider| catalogue.export(&Exporter::new(provider)));
        Tools { registry: &catalogue.registry, exported, now: catalogue.loaded }
    }

    pub(super) fn check(&self, line: &Line<'_>) -> Result<Check> {
        let sent = line.arguments.map_or("{}", RawValue::get);
        let (entry, arguments) = match &self.exported {
            None => match self.find(line)? {
                Ok(entry) => (entry, sent.into()),
                Err(refusal) => return Ok(refusal.into()),
            },
            Some((export, entries)) => {
                let Some(tool) = export.find(&line.tool) else {
                    return Ok(Refusal::UNKNOWN.into());
                };
                match tool.restore(sent) {
                    Ok(arguments) => (entries[tool.index()], arguments),
                    Err(error) => return Ok(error.into()),
                }
            }
        };
        let call = (line.arguments.is_some() || line.result.is_none())
            .then(|| entry.check_call(arguments.as_bytes()));
        Ok(match (call, line.result) {
            (Some(call), result) if result.is_none() || call.outcome() != Outcome::Accepted => call,
            (_, result) => entry.check_result(result.map_or("", RawValue::get).as_bytes()),
        })
    }

    /// An error if the name could mean the tools of several servers.
    fn find(&self, line: &Line<'_>) -> Result<Result<&'r Entry, Refusal>> {
        let of = |server| self.registry.tool(Audience::Person, server, &line.tool, self.now);
        if let Some(server) = &line.server {
            return Ok(of(server));
        }
        let qualified = self.registry.find(Audience::Person, &line.tool, self.now);
        let several = self.registry.servers().nth(1).is_some();
        let is_listed = |found: &Result<_, Refusal>| {
            found.as_ref().err().is_none_or(|refusal| refusal.entry().is_some())
        };
        // A name that is qualified for one server can never mean another's tool.
        if several
            && qualified.as_ref().err().is_none_or(|refusal| refusal.reason() != Reason::Unknown)
        {
            return Ok(qualified);
        }
        let mut listed = self.registry.servers().map(of).filter(is_listed);
        match (listed.next(), listed.next()) {
            (None, _) => Ok(qualified),
            (Some(only), None) => Ok(only),
            _ => bail!("several servers have this tool; add \"server\": ID"),
        }
    }
}
