//! What intake has to say about a list or a tool.
//!
//! Intake takes compact [`Notes`]. They become [`Finding`]s, with a pointer and a message, only
//! when someone asks.

mod code;
mod export_table;
mod notes;
mod render;
mod table;

use std::fmt;
use std::ops::Range;

pub(crate) use code::CodeSet;
pub use code::Stage;
pub(crate) use notes::{Note, Notes};
pub(crate) use render::{fill, pointers, render};
pub use table::Code;

use crate::Severity;

/// One thing that is wrong, with its place.
#[derive(Clone, PartialEq, Eq)]
pub struct Finding {
    code: Code,
    pointer: String,
    message: String,
    span: Option<Range<usize>>,
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finding")
            .field("code", &self.code)
            .field("pointer", &crate::inert::Logged(&self.pointer))
            .field("message", &self.message)
            .field("span", &self.span)
            .finish()
    }
}

impl Finding {
    pub(crate) fn new(code: Code, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Finding { code, pointer: pointer.into(), message: message.into(), span: None }
    }

    pub(crate) fn spanning(self, span: Range<usize>) -> Self {
        Finding { span: Some(span), ..self }
    }

    /// The stable code, which also says how to fix it.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The code's severity.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// A JSON pointer into the entry as it was sent. It holds the server's own keys, so pass it
    /// through [`inert`](crate::inert) before showing it.
    ///
    /// A pointer that would pass 1,024 bytes stops at the deepest ancestor that fits.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// One line for a person, safe in a terminal.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place as a range of bytes in the page that was read, where there is one.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)?;
        if !self.pointer.is_empty() {
            write!(f, " (at {})", crate::inert::terminal(&self.pointer))?;
        }
        Ok(())
    }
}

impl serde::Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut finding = serializer.serialize_struct("Finding", 4)?;
        finding.serialize_field("code", &self.code)?;
        finding.serialize_field("severity", &self.severity())?;
        finding.serialize_field("pointer", &self.pointer)?;
        finding.serialize_field("message", &self.message)?;
        finding.end()
    }
}
