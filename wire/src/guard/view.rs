//! One server's tools as the host sees them, and the way back from their names to the server's.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use toolsieve_core::export::{Export, Exporter, Provider};
use toolsieve_core::registry::{Audience, Entry, Lock, Reason, Registry, qualified_name};
use toolsieve_core::{Limit, Tool};

use super::session::Session;
use super::upstream::Upstream;
use super::{Settings, output};
use crate::offload::Recurring;
use crate::{HEADER_MARK, raw};

/// The reason in the log for a tool that policy allows, but that cannot be listed.
pub(super) const UNFIT: &str = "unfit";

#[derive(Default)]
pub(super) struct View {
    /// Each tool, as JSON.
    pub(super) tools: Vec<Vec<u8>>,
    pub(super) routes: Vec<Arc<Route>>,
    /// Each listed name's place in `routes`.
    pub(super) by_name: HashMap<String, usize>,
    /// The tools that the registry offers but that are not listed, with the reason and the cause.
    pub(super) left_out: Vec<(Entry, &'static str, String)>,
    /// When observing several servers: the server's own name for every tool.
    pub(super) observed: HashMap<String, String>,
    /// The resources that its tools name as their user interface.
    pub(super) apps: HashSet<String>,
    pub(super) registry: Registry,
    /// What it was made from, beside the list.
    basis: Option<Basis>,
}

struct Basis {
    pins: Option<Arc<Lock>>,
    for_modern_host: bool,
    /// When a stand-in lapses.
    expiry: Option<SystemTime>,
}

/// A tool that the host may call.
pub(super) struct Route {
    pub(super) entry: Entry,
    /// The host was shown an `outputSchema`, and will hold results to it.
    pub(super) has_output_schema: bool,
    pub(super) needs_confirmation: bool,
    pub(super) argument_checks: Recurring,
    pub(super) result_checks: Recurring,
    /// How it was fitted to the host, if it had to be: the export, and its place in that.
    exported: Option<(Arc<Export>, usize)>,
}

impl Route {
    /// The arguments in the server's own names and values.
    pub(super) fn restore<'a>(&self, arguments: &'a [u8]) -> Result<Cow<'a, [u8]>, String> {
        let (Some((export, index)), Ok(text)) = (&self.exported, str::from_utf8(arguments)) else {
            return Ok(Cow::Borrowed(arguments));
        };
        Ok(match export.tools()[*index].restore(text).map_err(|error| error.to_string())? {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        })
    }
}

impl View {
    pub(super) fn new(
        session: &Session,
        server: &str,
        registry: &Registry,
        pins: Option<Arc<Lock>>,
        now: SystemTime,
    ) -> View {
        let (for_modern_host, expiry) = (session.host.is_modern(), registry.next_expiry(now));
        let basis = Some(Basis { pins, for_modern_host, expiry });
        let mut view = View { registry: registry.clone(), basis, ..View::default() };
        let (policy, prefix) = (session.settings.policy.server(server), &*session.prefixes[server]);
        let name_chars = policy.intake().limit(Limit::NameChars);
        let mut wishes = Vec::new();
        for entry in registry.tools(Audience::Model, now) {
            let Some(definition) = entry.definition() else { continue };
            let wish = [prefix, definition.name()].concat();
            if wish.chars().count() > name_chars {
                let why =
                    "with its server's prefix, its name is longer than the limit `name_chars`";
                view.left_out.push((entry.clone(), UNFIT, why.to_owned()));
            } else if needs_task(definition.as_json().as_bytes()) {
                let why = "it runs only as a task, and the guard does not offer those";
                view.left_out.push((entry.clone(), UNFIT, why.to_owned()));
            } else {
                wishes.push((wish, definition, entry));
            }
        }
        let older = (!for_modern_host).then_some(Provider::Mcp);
        let provider = session.settings.provider.or(older).filter(|_| !session.settings.observe);
        let export = provider.map(|provider| {
            let wishes = wishes.iter().map(|(name, definition, _)| (name, *definition));
            Arc::new(Exporter::new(provider).in_mcp_form(true).export(wishes))
        });
        for (index, (wish, definition, entry)) in wishes.into_iter().enumerate() {
            let exported = export.as_ref().map(|export| &export.tools()[index]);
            let name = exported.map_or(&*wish, |tool| tool.name());
            let json = match exported.map(|tool| (tool.as_json(), tool.findings())) {
                None => renamed(definition.as_json().as_bytes(), definition.name(), name),
                Some((Some(json), _)) => json.as_bytes().to_vec(),
                Some((None, findings)) => {
                    let causes: Vec<_> = findings.iter().map(|it| it.message()).collect();
                    let why = format!("it cannot be fitted to the provider: {}", causes.join("; "));
                    view.left_out.push((entry.clone(), UNFIT, why));
                    continue;
                }
            };
            // The registry knows only the server's own name, and a person may deny the one they see.
            let unprefixed = name.split_once("__").filter(|_| !prefix.is_empty());
            if name != wish && policy.denies(server, unprefixed.map_or(name, |(_, name)| name)) {
                let denied = Reason::Denied;
                view.left_out.push((entry.clone(), denied.as_str(), denied.to_string()));
            } else {
                view.add(name, &json, entry, export.clone().map(|export| (export, index)));
            }
        }
        view
    }

    fn add(
        &mut self,
        name: &str,
        json: &[u8],
        entry: &Entry,
        exported: Option<(Arc<Export>, usize)>,
    ) {
        self.tools.push(raw::map(json, |member| match member.is("outputSchema") {
            true => Some(output::portable(member.value)),
            false => unmarked(Some(member.value).filter(|_| member.is("inputSchema"))?),
        }));
        let paths: [&[&str]; 3] =
            [&["ui", "resourceUri"], &["ui/resourceUri"], &["openai/outputTemplate"]];
        let fields = raw::get(json, "_meta").unwrap_or_default();
        self.apps.extend(paths.into_iter().filter_map(|path| raw::string(raw::at(fields, path)?)));
        self.by_name.insert(name.to_owned(), self.routes.len());
        self.routes.push(Arc::new(Route {
            entry: entry.clone(),
            has_output_schema: raw::get(json, "outputSchema").is_some(),
            needs_confirmation: self.registry.needs_confirmation(entry),
            argument_checks: Recurring::default(),
            result_checks: Recurring::default(),
            exported,
        }));
    }

    /// Lists every entry as its server sent it, but for the prefix that several servers need.
    pub(super) fn show_as_sent(&mut self, session: &Session, server: &str, list: &[Tool]) {
        self.tools.clear();
        for tool in list {
            self.tools.push(match tool.name().filter(|_| session.sole().is_none()) {
                Some(name) => {
                    let prefixed = qualified_name(server, name);
                    let json = renamed(tool.raw(), name, &prefixed);
                    self.observed.insert(prefixed, name.to_owned());
                    json
                }
                None => tool.raw().to_vec(),
            });
        }
    }

    /// Whether it was made for the era that the host speaks now. A host can fall back to the older.
    pub(super) fn suits_host(&self, session: &Session) -> bool {
        self.basis.as_ref().is_none_or(|basis| basis.for_modern_host == session.host.is_modern())
    }

    /// Whether an approval, the host's era or the time has overtaken it.
    pub(super) fn is_outdated(&self, session: &Session, server: &str) -> bool {
        self.basis.as_ref().is_some_and(|basis| {
            let pins = basis.pins.as_ref().zip(session.pins.as_ref());
            pins.is_some_and(|(ours, pins)| !Arc::ptr_eq(ours, &pins.in_force(server)))
                || !self.suits_host(session)
                || basis.expiry.is_some_and(|expiry| expiry <= SystemTime::now())
        })
    }
}

/// What stands before the names of each server's tools, by its id.
pub(super) fn prefixes(settings: &Settings, upstreams: &[Upstream]) -> HashMap<String, String> {
    // A provider may spell `a.b` as `a_b`. If that is taken, a space has the prefix hashed.
    let respelled = |id: &str| id.replace('.', "_");
    let mut uses = HashMap::<_, usize>::new();
    upstreams.iter().for_each(|it| *uses.entry(respelled(&it.id)).or_default() += 1);
    let prefix = |id: &str| match settings.is_for_provider() && id.contains('.') {
        _ if upstreams.len() == 1 => String::new(),
        true if uses[&respelled(id)] > 1 => qualified_name(&format!("{id} "), ""),
        _ => qualified_name(id, ""),
    };
    upstreams.iter().map(|upstream| (upstream.id.clone(), prefix(&upstream.id))).collect()
}

fn needs_task(tool: &[u8]) -> bool {
    let support = raw::at(tool, &["execution", "taskSupport"]).and_then(raw::string);
    support.is_some_and(|support| support == "required")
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
