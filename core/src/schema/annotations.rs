//! Keywords that describe a value and constrain nothing. Losing one is cosmetic.

use super::walk::Walker;
use crate::json::{Kind, NodeId};
use crate::model::Keyword;
use crate::{Code, Limit};

#[rustfmt::skip]
const FORMATS: &[&str] = &[
    "date-time", "date", "time", "duration", "email", "idn-email", "hostname", "idn-hostname", "ipv4", "ipv6",
    "uri", "uri-reference", "iri", "iri-reference", "uuid", "uri-template", "json-pointer", "relative-json-pointer", "regex",
];

impl Walker<'_, '_> {
    pub(super) fn annotation(&mut self, keyword: Keyword, value: NodeId) {
        let kind = self.work.draft.kind(value);
        match keyword {
            Keyword::Default => self.example(value),
            Keyword::Examples if kind == Kind::Array => {
                let mut examples = self.work.draft.children(value);
                while let Some(example) = examples.next(&self.work.draft) {
                    self.example(example);
                }
            }
            Keyword::Format if kind == Kind::String => {
                if !FORMATS.contains(&self.work.draft.text(value)) {
                    self.work.drop_value(Code::FormatUnknown, value);
                }
            }
            Keyword::ContentEncoding | Keyword::ContentMediaType => {
                _ = self.work.keep_if(value, kind == Kind::String)
            }
            Keyword::Deprecated | Keyword::ReadOnly | Keyword::WriteOnly => {
                _ = self.work.keep_if(value, kind.is_boolean())
            }
            _ => self.work.drop_value(Code::MemberInvalid, value),
        }
    }

    /// A default or an example may travel back to the server, so it is kept exactly or dropped.
    fn example(&mut self, value: NodeId) {
        if self.work.draft.compact_len(value) > self.work.limit(Limit::ExampleBytes) {
            self.work.drop_value(Code::ExampleTooLarge, value);
        } else if self.work.spoils_annotation(value) {
            self.work.draft.remove(value);
        }
    }
}
