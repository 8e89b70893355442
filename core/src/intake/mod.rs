//! From bytes to judged tools: `list` splits a page, `entry` judges one tool, `pages` joins them.

mod definition;
mod entry;
mod envelope;
mod icons;
mod list;
mod not_a_list;
mod pages;
mod risk;
mod spans;
mod strict;
mod tool;
mod tool_list;

pub use definition::Definition;
pub use pages::Pages;
pub use tool::Tool;
pub use tool_list::ToolList;

use crate::{Intake, Limit};

impl Intake {
    /// Reads a `tools/list` result, a whole JSON-RPC response or a bare array, in UTF-8.
    pub fn read(&self, bytes: &[u8]) -> ToolList {
        let mut pages = self.pages();
        pages.push(bytes);
        pages.finish()
    }

    /// Reads a list that has already been parsed. Spans then refer to its compact JSON.
    ///
    /// Prefer [`read`](Self::read) where the bytes are at hand: a parser has already refused the
    /// whole list for one entry's broken JSON, rounded its numbers and hidden its repeated keys.
    pub fn read_value(&self, value: &serde_json::Value) -> ToolList {
        self.read(&crate::json::write_value(value, self.limit(Limit::ListBytes)))
    }

    /// Starts to read a list that comes in pages.
    pub fn pages(&self) -> Pages {
        Pages::new(self.clone())
    }
}
