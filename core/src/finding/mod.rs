//! What intake has to say about a list or a tool.
//!
//! Intake takes compact [`Notes`]. They become [`Finding`]s, with a pointer and a message, only
//! when someone asks.

mod code;
mod notes;
mod render;
mod table;

use std::fmt;
use std::ops::Range;

pub(crate) use code::CodeSet;
pub use code::Stage;
pub(crate) use notes::{Note, Notes};
pub(crate) use render::{message, pointers, render};
pub use table::Code;

use crate::Severity;

/// One thing that is wrong, with its place.
#[derive(Clone, PartialEq, Eq)]
pub struct Finding {
    code: Code,
    /// The pointer and then the message, which spares an allocation.
    text: Box<str>,
    pointer_len: u32,
    span: Option<Range<usize>>,
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finding")
            .field("code", &self.code)
            .field("pointer", &crate::inert::Logged(self.pointer()))
            .field("message", &self.message())
            .field("span", &self.span)
            .finish()
    }
}

impl Finding {
    pub(crate) fn new(code: Code, pointer: impl AsRef<str>, message: impl AsRef<str>) -> Self {
        let pointer = pointer.as_ref();
        Finding::joined(code, [pointer, message.as_ref()].concat(), pointer.len())
    }

    /// `text` is a pointer of `pointer_len` bytes, and then the message.
    pub(crate) fn joined(code: Code, text: impl Into<Box<str>>, pointer_len: usize) -> Self {
        Finding { code, text: text.into(), pointer_len: pointer_len as u32, span: None }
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
        &self.text[..self.pointer_len as usize]
    }

    /// One line for a person, safe in a terminal.
    pub fn message(&self) -> &str {
        &self.text[self.pointer_len as usize..]
    }

    /// The place as a range of bytes in the page that was read, where there is one.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message())?;
        if !self.pointer().is_empty() {
            write!(f, " (at {})", crate::inert::terminal(self.pointer()))?;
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
        finding.serialize_field("pointer", self.pointer())?;
        finding.serialize_field("message", &self.message())?;
        finding.end()
    }
}
