//! The registry behind the guard, and the reports of what it hides.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use toolsieve_core::registry::{Audience, Entry, Registry};
use toolsieve_core::{Fingerprint, Status, Tool, ToolList};

use super::pins::Pins;
use super::session::Session;
use super::view::{UNFIT, View};
use super::{Event, Report, Settings, approval};

pub(super) struct Catalog {
    pub(super) registry: Registry,
    pub(super) view: Arc<View>,
    pins: Option<Pins>,
    /// Each server's tools as they were sent, kept only to observe.
    as_sent: BTreeMap<String, Vec<Tool>>,
    /// The last word on each server: its problem, or `None` if all is well.
    troubles: HashMap<String, Option<String>>,
    /// What is hidden and has been reported, with the reason.
    hidden: HashSet<(String, Fingerprint, String)>,
    expiry: Option<SystemTime>,
    served: bool,
}

impl Catalog {
    pub(super) fn new(settings: &Settings) -> io::Result<Catalog> {
        let mut catalog = Catalog {
            registry: Registry::new(settings.policy.clone()),
            view: Arc::default(),
            pins: settings.lock.as_deref().map(|path| Pins::open(path, settings)).transpose()?,
            as_sent: BTreeMap::new(),
            troubles: HashMap::new(),
            hidden: HashSet::new(),
            expiry: None,
            served: false,
        };
        catalog.apply_pins();
        Ok(catalog)
    }

    /// The result of `tools/list`. From now on the host is told of changes.
    pub(super) fn serve(&mut self) -> Vec<u8> {
        self.served = true;
        crate::raw::object(&[("tools", &self.view.tools)])
    }

    pub(super) fn was_served(&self) -> bool {
        self.served
    }

    /// Takes a server's new list. Like the next two, it tells whether a rebuild is due.
    pub(super) fn refresh(&mut self, settings: &Settings, server: &str, list: ToolList) -> bool {
        let now = SystemTime::now();
        if let Some(pins) = &mut self.pins {
            pins.reload(settings);
            pins.lock.observe(server, &list, now);
            self.apply_pins();
        }
        if settings.observe {
            self.as_sent.insert(server.to_owned(), list.tools().to_vec());
        }
        let trouble = list.problem().map(|problem| problem.message().to_owned());
        let usual = trouble.is_none() && self.troubles.get(server) == Some(&None);
        let compared =
            usual || list.status() == Status::Partial && self.troubles.contains_key(server);
        self.note(settings, server, trouble, list.tools().len());
        for change in self.registry.refresh(server, list, now).iter().filter(|_| compared) {
            settings
                .report(Report::new(Event::Drift, change).of_server(server).of_tool(change.name()));
        }
        true
    }

    pub(super) fn fail(&mut self, settings: &Settings, server: &str, cause: &str) -> bool {
        self.as_sent.remove(server);
        self.note(settings, server, Some(cause.to_owned()), 0);
        self.registry.fail(server, cause, SystemTime::now());
        true
    }

    pub(super) fn catch_up(&mut self, settings: &Settings) -> bool {
        let approved = self.pins.as_mut().is_some_and(|pins| pins.reload(settings));
        if approved {
            self.apply_pins();
        }
        approved || self.expiry.is_some_and(|expiry| expiry <= SystemTime::now())
    }

    /// Makes the view anew, and tells whether a list that the host holds is now out of date.
    pub(super) fn rebuild(&mut self, session: &Session) -> bool {
        let now = SystemTime::now();
        let shown = self.registry.tools(Audience::Model, now).cloned().collect();
        let mut view = View::new(session, shown);
        if session.settings.observe {
            view.show_as_sent(session, &self.as_sent);
        }
        self.report_hidden(&session.settings, &view, now);
        self.expiry = self.registry.next_expiry(now);
        let before = std::mem::replace(&mut self.view, Arc::new(view));
        self.served && before.tools != self.view.tools
    }

    fn apply_pins(&mut self) {
        if let Some(pins) = &self.pins {
            self.registry.set_lock(pins.lock.clone());
        }
    }

    /// Reports a server's state when it is news.
    fn note(&mut self, settings: &Settings, server: &str, trouble: Option<String>, tools: usize) {
        if self.troubles.insert(server.to_owned(), trouble.clone()).as_ref() != Some(&trouble) {
            let report = match trouble {
                Some(cause) => Report::new(Event::Failed, cause),
                None => Report::new(Event::Listed, format_args!("tools: {tools}")),
            };
            settings.report(report.of_server(server));
        }
    }

    fn report_hidden(&mut self, settings: &Settings, view: &View, now: SystemTime) {
        let before = std::mem::take(&mut self.hidden);
        let mut hide = |entry: &Entry, reason: &'static str, why: String| {
            let key = (entry.server().to_owned(), entry.tool().fingerprint(), why);
            if !before.contains(&key) && !self.hidden.contains(&key) {
                let codes = entry.tool().codes().map(|code| code.as_str());
                settings.report(
                    Report::new(Event::Hidden, &key.2)
                        .about(entry)
                        .because(reason)
                        .with_codes(codes),
                );
            }
            self.hidden.insert(key);
        };
        for withheld in self.registry.withheld(Audience::Model, now) {
            let entry = withheld.entry();
            let advice = approval::advice(settings, entry, withheld.reason());
            hide(
                entry,
                withheld.reason().as_str(),
                format!("entry {}: {}{advice}", entry.tool().index(), withheld.reason()),
            );
        }
        for (entry, why) in view.left_out() {
            hide(entry, UNFIT, why);
        }
    }
}
