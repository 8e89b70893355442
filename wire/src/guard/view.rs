//! The list as the host sees it, and the way back from its names to the servers'.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use toolsieve_core::export::{self, Export, Exporter, Provider};
use toolsieve_core::registry::{Entry, qualified_name};
use toolsieve_core::{Definition, Limit, Tool};

use super::session::Session;
use crate::{HEADER_MARK, raw};

/// The reason in the log for a tool that policy allows, but that cannot be listed.
pub(super) const UNFIT: &str = "unfit";

#[derive(Default)]
pub(super) struct View {
    /// The array of tools, as JSON.
    pub(super) tools: Vec<u8>,
    entries: Vec<Entry>,
    /// Allowed, but their names would pass the limit once prefixed.
    overlong: Vec<Entry>,
    /// How the entries were fitted to the host, if they had to be.
    export: Option<Export>,
    by_name: HashMap<String, Listed>,
    /// When observing several servers: the server and its own name for every tool.
    observed: HashMap<String, (String, String)>,
}

#[derive(Clone, Copy)]
struct Listed {
    index: usize,
    has_output_schema: bool,
}

/// A tool that the host may call.
pub(super) struct Route<'a> {
    pub(super) entry: &'a Entry,
    /// The host was shown an `outputSchema`, and will hold results to it.
    pub(super) has_output_schema: bool,
    exported: Option<&'a export::ExportedTool>,
}

impl Route<'_> {
    /// The arguments in the server's own names and values.
    pub(super) fn restore<'a>(&self, arguments: &'a [u8]) -> Result<Cow<'a, [u8]>, String> {
        let (Some(exported), Ok(text)) = (self.exported, str::from_utf8(arguments)) else {
            return Ok(Cow::Borrowed(arguments));
        };
        Ok(match exported.restore(text).map_err(|error| error.to_string())? {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        })
    }
}

impl View {
    pub(super) fn new(session: &Session, mut entries: Vec<Entry>) -> View {
        entries.retain(|entry| entry.definition().is_some());
        let overlong = entries.extract_if(.., |entry| is_overlong(session, entry)).collect();
        // In the order given, so that the first servers win where a provider has a cap.
        entries
            .sort_by_key(|entry| session.upstreams.iter().position(|it| it.id == entry.server()));
        let wishes: Vec<(String, &Definition)> = (entries.iter())
            .filter_map(|entry| Some((wish(session, entry)?, entry.definition()?)))
            .collect();
        let older = (!session.host.is_modern()).then_some(Provider::Mcp);
        let provider = session.settings.provider.or(older).filter(|_| !session.settings.observe);
        let export = provider.map(|provider| {
            let wishes = wishes.iter().map(|(name, definition)| (name, *definition));
            Exporter::new(provider).in_mcp_form(true).export(wishes)
        });
        let (mut tools, mut by_name) = (Vec::new(), HashMap::new());
        for (index, (wish, definition)) in wishes.iter().enumerate() {
            let (name, json) = match export.as_ref().map(|export| &export.tools()[index]) {
                Some(tool) => (tool.name(), tool.as_json().map(|json| json.as_bytes().to_vec())),
                None => (
                    &**wish,
                    Some(renamed(definition.as_json().as_bytes(), definition.name(), wish)),
                ),
            };
            if let Some(json) = json {
                let has_output_schema = raw::get(&json, "outputSchema").is_some();
                by_name.insert(name.to_owned(), Listed { index, has_output_schema });
                let schema = |it: &raw::Member| it.is("inputSchema").then(|| unmarked(it.value));
                tools.push(raw::map(&json, |member| schema(member).flatten()));
            }
        }
        View {
            tools: raw::array(tools),
            entries,
            overlong,
            export,
            by_name,
            observed: HashMap::new(),
        }
    }

    /// Lists every entry as its server sent it, but for the prefix that several servers need.
    pub(super) fn show_as_sent(&mut self, session: &Session, lists: &BTreeMap<String, Vec<Tool>>) {
        let mut tools = Vec::new();
        for (server, list) in lists {
            for tool in list {
                tools.push(match tool.name().filter(|_| session.sole().is_none()) {
                    Some(name) => {
                        let prefixed = qualified_name(server, name);
                        let json = renamed(tool.raw(), name, &prefixed);
                        self.observed.entry(prefixed).or_insert((server.clone(), name.to_owned()));
                        json
                    }
                    None => tool.raw().to_vec(),
                });
            }
        }
        self.tools = raw::array(tools);
    }

    pub(super) fn route(&self, name: &str) -> Option<Route<'_>> {
        let Listed { index, has_output_schema } = *self.by_name.get(name)?;
        let exported = self.export.as_ref().map(|export| &export.tools()[index]);
        Some(Route { entry: &self.entries[index], has_output_schema, exported })
    }

    /// The server, and its own name for a tool that [`show_as_sent`](Self::show_as_sent) prefixed.
    pub(super) fn observed(&self, name: &str) -> Option<&(String, String)> {
        self.observed.get(name)
    }

    /// The tools that policy allows but that cannot be listed, each with the cause.
    pub(super) fn left_out(&self) -> impl Iterator<Item = (&Entry, String)> {
        let tools = self.export.iter().flat_map(Export::tools);
        let unfitted = tools.filter(|tool| tool.as_json().is_none()).map(|tool| {
            let causes: Vec<_> = tool.findings().iter().map(|finding| finding.message()).collect();
            let why = format!("it cannot be fitted to the provider: {}", causes.join("; "));
            (&self.entries[tool.index()], why)
        });
        let why = "with its server's prefix, its name is longer than the limit `name_chars`";
        unfitted.chain(self.overlong.iter().map(move |entry| (entry, why.to_owned())))
    }
}

fn wish(session: &Session, entry: &Entry) -> Option<String> {
    if session.sole().is_some() { entry.name().map(str::to_owned) } else { entry.qualified_name() }
}

fn is_overlong(session: &Session, entry: &Entry) -> bool {
    let limit = session.settings.policy.server(entry.server()).intake().limit(Limit::NameChars);
    wish(session, entry).is_some_and(|name| name.chars().count() > limit)
}

fn renamed(tool: &[u8], from: &str, to: &str) -> Vec<u8> {
    if from == to { tool.to_vec() } else { raw::with(tool, "name", &raw::quote(to)) }
}

/// `schema` less its header marks, if it has any. The guard sets the headers itself, and a host
/// that reads the rule for marks more narrowly would drop the tool.
///
/// Marks stand only under `properties`, and intake's limit on depth bounds the recursion.
fn unmarked(schema: &[u8]) -> Option<Vec<u8>> {
    memchr::memmem::find(schema, HEADER_MARK.as_bytes())?;
    let properties = |member: &raw::Member| {
        member.is("properties").then(|| raw::map(member.value, |field| unmarked(field.value)))
    };
    Some(raw::map(&raw::without(schema, HEADER_MARK), properties))
}
