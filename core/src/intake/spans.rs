//! Finds the bytes that a pointer into an entry stands for.

use crate::json::{Bounds, Document, Kind, NodeId, Tape, pointer, scan};
use crate::{Finding, Tool};

impl Tool {
    /// Gives each finding the span of its place in the page that held the tool.
    pub(crate) fn locate(&self, findings: Vec<Finding>) -> Vec<Finding> {
        if findings.is_empty() {
            return findings;
        }
        let mut tape = Tape::for_bytes(self.raw().len());
        let Ok(document) = scan(self.raw(), Bounds::NONE, &mut tape) else { return findings };
        let offset = self.span().start;
        let located = |finding: Finding| {
            let mut tokens = finding.pointer().split('/').skip(1);
            let node = tokens.try_fold(0, |node, token| child(&document, node, token)).unwrap_or(0);
            finding.spanning(
                offset + document.start(node) as usize..offset + document.source_end(node),
            )
        };
        findings.into_iter().map(located).collect()
    }
}

fn child(document: &Document<'_>, node: NodeId, token: &str) -> Option<NodeId> {
    let key = pointer::key(token);
    match document.kind(node) {
        Kind::Object => document.iter(node).find(|&value| document.string(value - 1) == key),
        Kind::Array => document.iter(node).nth(token.parse().ok()?),
        _ => None,
    }
}
