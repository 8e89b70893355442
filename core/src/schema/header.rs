//! `x-mcp-header`, which asks a client to mirror an argument into an HTTP header.

use super::Role;
use super::types::Types;
use super::walk::{Current, Walker};
use crate::Code;
use crate::json::NodeId;

/// RFC 9110's `token`.
fn is_token(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

impl Walker<'_, '_> {
    pub(super) fn header(&mut self, current: &Current, value: NodeId) {
        if self.role == Role::Output {
            self.work.drop_member(Code::KeywordUnknown, value);
        } else if !self.work.draft.as_text(value).is_some_and(is_token) {
            self.refuse_header(value, "its value is not an HTTP token");
        } else if !current.site.is_static || current.node == self.root {
            self.refuse_header(
                value,
                "in the cleaned schema, it is not on a property reached through `properties` alone",
            );
        } else if !current.types.is_some_and(Types::fit_a_header) {
            self.refuse_header(value, "its property is not a string, an integer or a boolean");
        } else {
            self.headers.push(value);
        }
    }

    /// Refuses every header whose name is shared, so that the order of keys decides nothing.
    pub(super) fn settle_headers(&mut self) {
        if self.headers.len() < 2 {
            return;
        }
        let draft = &self.work.draft;
        let mut named: Vec<_> = self
            .headers
            .iter()
            .map(|&value| (draft.text(value).to_ascii_lowercase(), value))
            .collect();
        named.sort_unstable();
        for (_, value) in named.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).flatten()
        {
            self.refuse_header(*value, "another property has the same header name");
        }
    }

    fn refuse_header(&mut self, value: NodeId, why: &'static str) {
        let code = if self.work.intake.over_http {
            Code::HeaderInvalidOverHttp
        } else {
            Code::HeaderInvalid
        };
        self.work.note_with(code, value, why);
        self.work.draft.remove(value);
    }
}
