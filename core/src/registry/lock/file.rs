//! The format of a lock file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::RawValue;

use super::{Lock, LockError, Pins, Record, layout};
use crate::call::{quote, unique_keys};
use crate::{Code, Intake, Limit, Limits, Tool, Verdict, decode};

const FORMAT: u64 = 2;

/// A tool as its server sent it, without spacing.
#[derive(Clone, Debug)]
pub(super) enum Sent {
    Json(Arc<RawValue>),
    /// Written as a string. serde_json refuses to carry JSON that holds a key which it reserves.
    Quoted(Arc<str>),
}

impl Sent {
    pub(super) fn of(tool: &Tool) -> Option<Sent> {
        Some(Sent::new(str::from_utf8(tool.raw()).ok()?, tool.has(Code::KeyReserved)))
    }

    fn new(json: &str, must_quote: bool) -> Sent {
        let json = layout::compact(json);
        match serde_json::from_str::<&RawValue>(&json) {
            Ok(raw) if !must_quote => Sent::Json(raw.to_owned().into()),
            _ => Sent::Quoted(json.into()),
        }
    }

    fn json(&self) -> &str {
        match self {
            Sent::Json(raw) => raw.get(),
            Sent::Quoted(json) => json,
        }
    }

    pub(super) fn judge(&self, intake: &Intake) -> Option<Tool> {
        intake.read(format!("[{}]", self.json()).as_bytes()).into_tools().pop()
    }
}

impl PartialEq for Sent {
    fn eq(&self, other: &Sent) -> bool {
        self.json() == other.json()
    }
}

impl Eq for Sent {}

impl Serialize for Sent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Sent::Json(raw) => raw.serialize(serializer),
            Sent::Quoted(json) => serializer.serialize_str(json),
        }
    }
}

impl<'de> Deserialize<'de> for Sent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Sent, D::Error> {
        let written = <&RawValue>::deserialize(deserializer)?.get();
        let quoted = written.starts_with('"').then(|| serde_json::from_str::<String>(written));
        let quoted = quoted.transpose().map_err(de::Error::custom)?;
        Ok(Sent::new(quoted.as_deref().unwrap_or(written), quoted.is_some()))
    }
}

/// Read first, since a newer file may hold members that this version does not know.
#[derive(Deserialize)]
#[serde(expecting = "an object with `format` and `servers`")]
struct Version {
    format: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "format")]
    _format: u64,
    #[serde(deserialize_with = "unique_keys")]
    servers: BTreeMap<String, Pins>,
}

#[derive(Serialize)]
struct Written<'a> {
    format: u64,
    servers: &'a BTreeMap<String, Pins>,
}

impl Lock {
    /// Reads a lock file, in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// If it is no lock file, has a newer format, or holds a definition that is not the one that
    /// its fingerprint stands for.
    pub fn from_json(file: &[u8]) -> Result<Lock, LockError> {
        let json = decode(file);
        let malformed = |error| LockError::new(format!("this is not a lock file: {error}"));
        let Version { format } = serde_json::from_slice(&json).map_err(malformed)?;
        if !(1..=FORMAT).contains(&format) {
            let message =
                format!("the lock has format {format}, and this toolsieve reads 1 to {FORMAT}");
            return Err(LockError::new(message));
        }
        let Stored { servers, .. } = serde_json::from_slice(&json).map_err(malformed)?;
        let limits =
            Limit::ALL.iter().fold(Limits::default(), |all, &limit| all.with(limit, usize::MAX));
        let intake = Intake::new().limits(limits);
        for (server, pins) in &servers {
            let mut records = pins.pinned.iter().chain(&pins.pending);
            if let Some((name, _)) =
                records.find(|(name, record)| !record.is_genuine(name, &intake))
            {
                return Err(LockError::new(format!(
                    "the definition of {} under {} does not match its name and fingerprint; \
                     restore the file, or delete that entry",
                    quote(name),
                    quote(server)
                )));
            }
        }
        Ok(Lock { servers })
    }

    /// The file's text: sorted, a value a line, and the same for the same lock.
    pub fn to_json(&self) -> String {
        // Maps with string keys always serialize.
        let written = serde_json::to_string(&Written { format: FORMAT, servers: &self.servers });
        layout::indented(&written.unwrap_or_default()) + "\n"
    }
}

impl Record {
    /// A person who reviews the file reads the definition, but approves the fingerprint.
    fn is_genuine(&self, name: &str, intake: &Intake) -> bool {
        match self.judge(intake) {
            Some(tool) => tool.fingerprint() == self.fingerprint && tool.name() == Some(name),
            None => self.definition.is_none() && self.verdict == Verdict::Unusable,
        }
    }
}
