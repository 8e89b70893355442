//! Rebuilds a schema from the few constructs that every provider has.
//!
//! `schema -> lower, merge -> graph -> root -> write`. The graph has no references, no `allOf` and
//! no conditions: only unions and shapes. It also maps calls back, in `restore`.

mod ambiguity;
mod annotate;
mod containers;
mod graph;
mod keys;
mod lower;
mod merge;
mod open_api;
mod restore;
mod root;
mod write;

pub(super) use self::restore::CallMap;
pub use self::restore::RestoreError;
use super::report::Report;
use super::rules::Rules;
use crate::model::{Json, Outline, ROOT, SiteId};

pub(super) fn rebuild(
    outline: &Outline,
    rules: &Rules,
    report: &mut Report,
) -> Result<(Json, Option<CallMap>), Obstacle> {
    let size = outline.schema(ROOT).size();
    let (graph, root) = lower::lower(outline, rules, Budget::new(size, 2, 100_000), report)?;
    let schema = write::write(&graph, &root, outline, rules, size, report)?;
    Ok((schema, CallMap::new(graph, root.node, rules.null_is_absent())))
}

/// Why a schema cannot be rebuilt.
#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("rebuilding its schema costs too much")]
    TooCostly,
    #[error("strict mode cannot express {1}")]
    Inexpressible(SiteId, &'static str),
    #[error("{0}")]
    Refused(String),
    #[error("the request has no room for more {0}")]
    OverQuota(&'static str),
}

impl Obstacle {
    pub(super) fn site(&self) -> SiteId {
        if let Obstacle::Inexpressible(site, _) = self { *site } else { ROOT }
    }
}

/// What is left to spend, in steps or bytes. It keeps every stage linear in the size of its input.
#[derive(Clone, Copy)]
struct Budget(usize);

impl Budget {
    /// `factor` times `size` while that is below `plenty`, and twice `size` from there on.
    fn new(size: usize, factor: usize, plenty: usize) -> Budget {
        Budget((size + 256).saturating_mul(factor).min(plenty) + 2 * size)
    }

    /// For work that can be done without: it may take half of what is left.
    fn spend_if_plenty(&mut self, cost: usize) -> bool {
        cost <= self.0 / 2 && self.spend(cost).is_ok()
    }

    #[inline]
    fn spend(&mut self, cost: usize) -> Result<(), Obstacle> {
        self.0 = self.0.checked_sub(cost).ok_or(Obstacle::TooCostly)?;
        Ok(())
    }
}
