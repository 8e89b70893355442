//! Checks of arguments and results, through a registry. The group `call` of the corpus has more.

mod arguments;
mod bound;
mod exactness;
mod results;

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::call::{Check, Outcome};
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Entry, Registry};

/// The tool named `t`, as a person gets it from the server `s`.
fn entry_under(policy: &str, tool: &Value) -> Entry {
    let policy = Policy::from_toml(policy.as_bytes()).unwrap();
    let list = policy.server("s").intake().read(format!("[{tool}]").as_bytes());
    let mut registry = Registry::new(policy);
    registry.refresh("s", list, UNIX_EPOCH);
    registry.tool(Audience::Person, "s", "t", UNIX_EPOCH).unwrap().clone()
}

fn taking(schema: Value) -> Entry {
    entry_under("", &json!({"name": "t", "inputSchema": schema}))
}

fn call(entry: &Entry, arguments: Value) -> Check {
    let check = entry.check_call(arguments.to_string().as_bytes());
    assert_eq!(check, entry.check_arguments(&arguments));
    check
}

fn accepts(entry: &Entry, arguments: Value) -> bool {
    call(entry, arguments).outcome() == Outcome::Accepted
}
