//! Pins and approvals: the contents of a lock file.

mod file;
mod layout;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::Entry;
use super::drift::{self, Change, State};
use super::server::holders;
use crate::call::{quote, unique_keys};
use crate::{Fingerprint, Intake, Status, Tool, ToolList, Verdict, inert};
use file::Sent;

/// What a person has said about one definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Approval {
    /// It may be offered despite drift, quarantine or flagged wording.
    Reviewed,
    /// The same, and its calls need no confirmation.
    Always,
}

/// Why a lock could not be read, or a tool not be approved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LockError(String);

impl LockError {
    fn new(message: impl AsRef<str>) -> LockError {
        LockError(inert::terminal(message.as_ref()).into_owned())
    }
}

/// For each server, the definitions that are accepted and those that wait for approval.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    servers: BTreeMap<String, Pins>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pins {
    #[serde(deserialize_with = "unique_keys")]
    pinned: BTreeMap<String, Record>,
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "BTreeMap::is_empty")]
    pending: BTreeMap<String, Record>,
    /// The fingerprints of the accepted list's entries that hold no name. Format 1 may lack them,
    /// and they then stay unknown until the server is pinned again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    other_entries: Option<BTreeSet<Fingerprint>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    fingerprint: Fingerprint,
    /// Kept because it can depend on the rest of the list, which judging again would not see.
    verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approval: Option<Approval>,
    /// For a pending record: since when the tool has been unusable, in seconds of Unix time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unusable_since: Option<u64>,
    /// Absent for an unusable tool, which can be of any size and need not be JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    definition: Option<Sent>,
}

impl Record {
    fn of(tool: &Tool) -> Record {
        Record {
            fingerprint: tool.fingerprint(),
            verdict: tool.verdict(),
            approval: None,
            unusable_since: None,
            definition: tool.definition().and_then(|_| Sent::of(tool)),
        }
    }

    fn judge(&self, intake: &Intake) -> Option<Tool> {
        self.definition.as_ref()?.judge(intake)
    }
}

impl Lock {
    /// A lock that pins nothing.
    pub fn new() -> Lock {
        Lock::default()
    }

    /// Whether `server` has been pinned.
    pub fn has_server(&self, server: &str) -> bool {
        self.servers.contains_key(server)
    }

    /// The ids of the servers that have been pinned.
    pub fn servers(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    /// How many tools of `server` are pinned.
    pub fn pinned(&self, server: &str) -> usize {
        self.servers.get(server).map_or(0, |pins| pins.pinned.len())
    }

    /// Whether a definition of this tool waits for approval.
    pub fn is_pending(&self, server: &str, name: &str) -> bool {
        self.servers.get(server).is_some_and(|pins| pins.pending.contains_key(name))
    }

    /// A lock with what this one has for `server`, and nothing else.
    #[must_use]
    pub fn only(&self, server: &str) -> Lock {
        let entry = self.servers.get_key_value(server);
        Lock { servers: entry.map(|(id, pins)| (id.clone(), pins.clone())).into_iter().collect() }
    }

    /// Takes from `other` the servers that this lock lacks, and what people have approved or have
    /// ceased to approve. No pin is forgotten, and none is replaced without an approval.
    ///
    /// Returns whether every pin of `other` is now a pin here.
    pub fn absorb(&mut self, other: &Lock) -> bool {
        let mut is_whole = true;
        for (server, theirs) in &other.servers {
            let ours = self.servers.entry(server.clone()).or_insert_with(|| theirs.clone());
            for (name, pin) in &theirs.pinned {
                let is_same = |record: &Record| record.fingerprint == pin.fingerprint;
                if pin.approval.is_none() && !ours.pinned.get(name).is_some_and(is_same) {
                    is_whole = false;
                    continue;
                }
                ours.pinned.insert(name.clone(), pin.clone());
                if ours.pending.get(name).is_some_and(is_same) {
                    ours.pending.remove(name);
                }
            }
        }
        is_whole
    }

    /// Accepts `list` as it is. An approval stays only where the fingerprint does.
    ///
    /// A failed list changes nothing, and a partial one removes no pin.
    pub fn pin(&mut self, server: &str, list: &ToolList) {
        if list.status() == Status::Failed {
            return;
        }
        let pins = self.servers.entry(server.to_owned()).or_default();
        let listed = holders(list.tools());
        let others = pins.other_entries.get_or_insert_default();
        if list.status() == Status::Ok {
            others.clear();
        }
        others.extend(drift::strays(list.tools(), &listed).map(Tool::fingerprint));
        pins.pending.clear();
        pins.pinned
            .retain(|name, _| list.status() != Status::Ok || listed.contains_key(name.as_str()));
        for (name, tool) in listed {
            let mut record = Record::of(tool);
            if let Some(same) =
                pins.pinned.remove(name).filter(|old| old.fingerprint == record.fingerprint)
            {
                record.approval = same.approval;
                // A server that shuffles its keys must not show in the file's diff.
                record.definition = record.definition.map(|new| same.definition.unwrap_or(new));
            }
            pins.pinned.insert(name.to_owned(), record);
        }
    }

    /// Drops the pins and approvals of `server`, which is then unknown again.
    pub fn forget(&mut self, server: &str) {
        self.servers.remove(server);
    }

    /// Pins a server at first sight. Later, notes its new and changed tools as pending, for
    /// [`approve`](Self::approve). Returns whether the lock has changed.
    pub fn observe(&mut self, server: &str, list: &ToolList, now: SystemTime) -> bool {
        if list.status() == Status::Failed {
            return false;
        }
        let Some(pins) = self.servers.get_mut(server) else {
            self.pin(server, list);
            return true;
        };
        let seconds = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let listed = holders(list.tools());
        // Leaving a broken tool out of one list must not restart its stand-in, and a list that was
        // cut short takes back no change to a pinned tool.
        let absent = pins.pending.iter().filter(|(name, record)| {
            let is_unreached = list.status() != Status::Ok && pins.pinned.contains_key(*name);
            (record.unusable_since.is_some() || is_unreached) && !listed.contains_key(name.as_str())
        });
        let mut pending: Vec<_> =
            absent.map(|(name, record)| (name.clone(), record.clone())).collect();
        let mut is_mended = false;
        for (name, tool) in listed {
            let (pinned, noted) = (pins.pinned.get(name), pins.pending.get(name));
            let same = |record: &&Record| record.fingerprint == tool.fingerprint();
            if let Some(pinned) = pinned.filter(same) {
                // Another policy or a newer toolsieve can use it, so a person may approve it.
                if pinned.verdict == Verdict::Unusable && tool.verdict() != Verdict::Unusable {
                    pins.pinned.insert(name.to_owned(), Record::of(tool));
                    is_mended = true;
                }
                continue;
            }
            let noted_as_it_is =
                noted.filter(same).filter(|record| record.verdict == tool.verdict());
            let mut record = noted_as_it_is.map_or_else(|| Record::of(tool), Record::clone);
            if pinned.is_some() && record.verdict == Verdict::Unusable {
                record.unusable_since =
                    noted.and_then(|noted| noted.unusable_since).or(Some(seconds));
            }
            pending.push((name.to_owned(), record));
        }
        std::mem::replace(&mut pins.pending, pending.into_iter().collect()) != pins.pending
            || is_mended
    }

    /// Approves one definition and pins it: the one with `fingerprint`, or else the pending one,
    /// or else the pinned one. Returns its fingerprint.
    ///
    /// # Errors
    ///
    /// If the lock has no such definition, or it is unusable.
    pub fn approve(
        &mut self,
        server: &str,
        name: &str,
        fingerprint: Option<Fingerprint>,
        approval: Approval,
    ) -> Result<Fingerprint, LockError> {
        let missing = |what: String| LockError::new(format!("the lock has no {what}"));
        let pins = self
            .servers
            .get_mut(server)
            .ok_or_else(|| missing(format!("server {}", quote(server))))?;
        let tool = format!("tool {} of {}", quote(name), quote(server));
        let records: Vec<&Record> =
            pins.pending.get(name).into_iter().chain(pins.pinned.get(name)).collect();
        let latest = *records.first().ok_or_else(|| missing(tool.clone()))?;
        let wanted = fingerprint.unwrap_or(latest.fingerprint);
        let Some(record) = records.into_iter().find(|record| record.fingerprint == wanted) else {
            return Err(missing(format!(
                "{tool} with that fingerprint; its latest is {}",
                latest.fingerprint
            )));
        };
        if record.verdict == Verdict::Unusable {
            return Err(LockError::new(format!(
                "the {tool} is unusable, which no approval changes"
            )));
        }
        let approved = Record { approval: Some(approval), ..record.clone() };
        pins.pinned.insert(name.to_owned(), approved);
        pins.pending.retain(|pending, record| pending != name || record.fingerprint != wanted);
        Ok(wanted)
    }

    /// How `list` differs from the pins of `server`. They are judged again, by the `intake` that
    /// read the list, so that another profile or a newer toolsieve shows no drift.
    pub fn diff(&self, server: &str, list: &ToolList, intake: &Intake) -> Vec<Change> {
        let pinned = self.servers.get(server).into_iter().flat_map(|pins| &pins.pinned);
        let judged: Vec<_> =
            pinned.map(|(name, record)| (name, record, record.judge(intake))).collect();
        let before = judged.iter().map(|(name, record, tool)| {
            let verdict =
                tool.as_ref().map_or(Verdict::Unusable, Tool::verdict).max(record.verdict);
            (name.as_str(), State { fingerprint: record.fingerprint, verdict, tool: tool.as_ref() })
        });
        let mut known = self.uncompared(server, list);
        known.extend(self.servers.get(server).iter().flat_map(|it| &it.other_entries).flatten());
        drift::between(before, &known, list, &holders(list.tools()))
    }

    /// The entries of `list` that [`diff`](Self::diff) passes over: they hold no name of their
    /// own, and `server` was pinned by a version that kept no record of such entries.
    pub fn uncompared(&self, server: &str, list: &ToolList) -> BTreeSet<Fingerprint> {
        if self.servers.get(server).is_none_or(|pins| pins.other_entries.is_some()) {
            return BTreeSet::new();
        }
        drift::strays(list.tools(), &holders(list.tools())).map(Tool::fingerprint).collect()
    }

    fn pin_of(&self, entry: &Entry) -> Option<&Record> {
        self.servers.get(entry.server())?.pinned.get(entry.name()?)
    }

    pub(super) fn pinned_fingerprint(&self, entry: &Entry) -> Option<Fingerprint> {
        self.pin_of(entry).map(|record| record.fingerprint)
    }

    pub(super) fn approval(&self, entry: &Entry) -> Option<Approval> {
        self.pin_of(entry)
            .filter(|record| record.fingerprint == entry.tool().fingerprint())?
            .approval
    }

    /// The pin of a tool that has become unusable, if it was usable and still is, and since when.
    pub(super) fn last_good(
        &self,
        server: &str,
        name: &str,
        intake: &Intake,
    ) -> Option<(Tool, SystemTime)> {
        let pins = self.servers.get(server)?;
        let since =
            UNIX_EPOCH.checked_add(Duration::from_secs(pins.pending.get(name)?.unusable_since?))?;
        let pin = pins.pinned.get(name).filter(|pin| pin.verdict == Verdict::Usable)?;
        Some((pin.judge(intake).filter(|tool| tool.verdict() == Verdict::Usable)?, since))
    }
}
