//! What others do with the same bytes.

use rmcp::model::ListToolsResult;
use serde_json::Value;
use toolsieve_benches::{Family, Job};

type Peer = fn(&[u8]) -> bool;

/// Each peer that can read the family's input. A refusal is quick, so it is not timed.
pub(crate) fn on(family: &Family, size: usize) -> Vec<(&'static str, Job)> {
    let lists = family.input(size).unwrap_or_default();
    let mut peers: Vec<(_, Peer)> = vec![("serde_json", value), ("rmcp", rmcp)];
    if !family.chokes_validators() {
        peers.push(("rmcp+jsonschema", rmcp_and_jsonschema));
    }
    peers.into_iter().filter_map(|(name, peer)| Some((name, job(peer, &lists)?))).collect()
}

fn job(peer: Peer, lists: &[Vec<u8>]) -> Option<Job> {
    let readable: Vec<_> = lists.iter().filter(|list| peer(list)).cloned().collect();
    (!readable.is_empty()).then(|| Job::on_lists(readable, peer))
}

fn value(list: &[u8]) -> bool {
    std::hint::black_box(serde_json::from_slice::<Value>(list)).is_ok()
}

/// The yardstick: a parse that checks nothing.
pub(crate) fn rmcp(list: &[u8]) -> bool {
    std::hint::black_box(serde_json::from_slice::<ListToolsResult>(list)).is_ok()
}

fn rmcp_and_jsonschema(list: &[u8]) -> bool {
    let Ok(list) = serde_json::from_slice::<ListToolsResult>(list) else { return false };
    list.tools.into_iter().all(|tool| {
        let schema = Value::Object(std::sync::Arc::unwrap_or_clone(tool.input_schema));
        jsonschema::validator_for(&schema).is_ok()
    })
}
