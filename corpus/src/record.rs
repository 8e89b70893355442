//! `NAME.toml`: what is known about a case.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::Outcome;
use crate::options::{Options, is_default};

const FORMAT: i64 = 1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub(crate) reason: String,
    #[serde(default)]
    pub(crate) options: Options,
    pub(crate) standard: Outcome,
    pub(crate) strict: Outcome,
}

impl Record {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Record, String> {
        let bytes = toolsieve_core::decode(bytes);
        let mut table: Table = toml::from_slice(&bytes).map_err(|error| error.to_string())?;
        let format = table.remove("format").and_then(|format| format.as_integer());
        match format.ok_or("`format` is missing, or is no number")? {
            ..=FORMAT => {}
            newer => return Err(format!("it has format {newer}; this version reads {FORMAT}")),
        }
        let record: Record = table.try_into().map_err(|error| error.to_string())?;
        match record.options.unknown_limit() {
            Some(name) => Err(format!("there is no limit {name:?}")),
            None => Ok(record),
        }
    }

    /// Gives each tool one line, so that a changed verdict is a change of one line.
    pub(crate) fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\nreason = {}\n", value(&self.reason));
        if let (false, Value::Table(options)) = (is_default(&self.options), value(&self.options)) {
            text += "\n[options]\n";
            text.extend(options.iter().map(|(key, value)| format!("{key} = {value}\n")));
        }
        for (profile, outcome) in [("standard", &self.standard), ("strict", &self.strict)] {
            text += &format!("\n[{profile}]\nstatus = {}\n", value(&outcome.status));
            text.extend(outcome.problem.iter().map(|code| format!("problem = {}\n", value(code))));
            text += "tools = [\n";
            for tool in &outcome.tools {
                text += &format!("  {{ verdict = {}", value(&tool.verdict));
                if !tool.codes.is_empty() {
                    text += &format!(", codes = {}", value(&tool.codes));
                }
                text += " },\n";
            }
            text += "]\n";
        }
        text
    }
}

fn value(plain: &impl Serialize) -> Value {
    Value::try_from(plain).expect("a record holds only what TOML can say")
}
