//! One server's registry, and the reports of what it hides.
//!
//! Each server has its own, and it is only touched off the thread that serves calls. Calls read
//! the finished [`View`], so they never wait for a list.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::SystemTime;

use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Entry, Lock, Registry};
use toolsieve_core::{Fingerprint, Status, Tool, ToolList};

use super::session::Session;
use super::view::View;
use super::{Event, Report, Settings, approval};

pub(super) struct Catalog {
    server: String,
    registry: Registry,
    /// The pins that the registry has.
    pins: Option<Arc<Lock>>,
    /// The tools as they were sent, kept only to observe.
    as_sent: Vec<Tool>,
    /// The last word on the server: its problem, or `None` if all is well.
    trouble: Option<Option<String>>,
    /// Whether there has been a list to compare the next with.
    has_listed: bool,
    /// What is hidden and has been reported, with the reason.
    hidden: HashSet<(Fingerprint, String)>,
}

impl Catalog {
    pub(super) fn new(server: &str, policy: &Policy) -> Catalog {
        Catalog {
            server: server.to_owned(),
            registry: Registry::new(policy.clone()),
            pins: None,
            as_sent: Vec::new(),
            trouble: None,
            has_listed: false,
            hidden: HashSet::new(),
        }
    }

    pub(super) fn set_pins(&mut self, pins: Arc<Lock>) {
        if !self.pins.as_ref().is_some_and(|ours| Arc::ptr_eq(ours, &pins)) {
            self.registry.set_lock(Lock::clone(&pins));
            self.pins = Some(pins);
        }
    }

    pub(super) fn refresh(&mut self, settings: &Settings, list: ToolList) {
        if settings.observe {
            self.as_sent = list.tools().to_vec();
        }
        let trouble = list.problem().map(|problem| problem.message().to_owned());
        let compared = self.has_listed;
        self.has_listed |= list.status() != Status::Failed;
        self.note(settings, trouble, list.tools().len());
        let changes = self.registry.refresh(&self.server, list, SystemTime::now());
        for change in changes.iter().filter(|_| compared) {
            let report = Report::new(Event::Drift, change);
            settings.report(report.of_server(&self.server).of_tool(change.name()));
        }
    }

    pub(super) fn fail(&mut self, settings: &Settings, cause: &str) {
        self.as_sent.clear();
        self.note(settings, Some(cause.to_owned()), 0);
        self.registry.fail(&self.server, cause, SystemTime::now());
    }

    /// Makes the view anew, and reports what it newly hides.
    pub(super) fn view(&mut self, session: &Session) -> View {
        let now = SystemTime::now();
        let mut view = View::new(session, &self.server, &self.registry, self.pins.clone(), now);
        if session.settings.observe {
            view.show_as_sent(session, &self.server, &self.as_sent);
        }
        self.report_hidden(&session.settings, &view, now);
        view
    }

    /// Reports the server's state when it is news.
    fn note(&mut self, settings: &Settings, trouble: Option<String>, tools: usize) {
        if self.trouble.replace(trouble.clone()).as_ref() != Some(&trouble) {
            let report = match trouble {
                Some(cause) => Report::new(Event::Failed, cause),
                None => Report::new(Event::Listed, format_args!("tools: {tools}")),
            };
            settings.report(report.of_server(&self.server));
        }
    }

    fn report_hidden(&mut self, settings: &Settings, view: &View, now: SystemTime) {
        let before = std::mem::take(&mut self.hidden);
        let mut hide = |entry: &Entry, reason: &'static str, why: String| {
            let key = (entry.tool().fingerprint(), why);
            if !before.contains(&key) && !self.hidden.contains(&key) {
                settings.report(Report::hidden(entry, reason, &key.1));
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
        for (entry, reason, why) in &view.left_out {
            hide(entry, reason, why.clone());
        }
    }
}
