//! Standard output for results, standard error for everything else.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use toolsieve_core::inert;

pub(crate) const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();

/// Buffered standard output that takes a closed pipe quietly.
///
/// Once the reader has gone, writes are discarded, so `toolsieve check | head` still ends with the
/// exit status that the lists deserve. Call `flush` at the end to learn of any other failure.
pub(crate) struct Stdout {
    stream: BufWriter<Box<dyn Write>>,
    closed: bool,
}

/// Standard output for data: the bytes pass as they are.
pub(crate) fn stdout() -> Stdout {
    Stdout::new(Box::new(io::stdout()))
}

/// Standard output for people: styles are removed unless it is a terminal and `NO_COLOR` is unset.
pub(crate) fn styled_stdout() -> Stdout {
    Stdout::new(Box::new(AutoStream::new(io::stdout(), ColorChoice::Auto)))
}

impl Stdout {
    fn new(stream: Box<dyn Write>) -> Stdout {
        Stdout { stream: BufWriter::with_capacity(64 * 1024, stream), closed: false }
    }

    /// Whether the reader has gone, so that work on an endless input can stop.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// Writes `value` as indented JSON and a line end, and flushes. The text is inert in a terminal.
    pub(crate) fn json(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer_pretty(InertJson(&mut *self), value)?;
        writeln!(self)?;
        self.flush()
    }

    fn unless_closed(
        &mut self,
        act: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_closed() {
            return Ok(());
        }
        match act(&mut self.stream) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.closed = true;
                Ok(())
            }
            Err(error) => Err(io::Error::new(
                error.kind(),
                format!("cannot write to standard output: {error}"),
            )),
            Ok(()) => Ok(()),
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|stream| stream.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(|stream| stream.flush())
    }
}

/// Escapes the control and hidden characters that JSON lets stand in a string.
struct InertJson<W>(W);

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // serde_json never splits a character over two writes.
        let mut rest = str::from_utf8(bytes).map_err(io::Error::other)?;
        while let Some((at, active)) = rest.char_indices().find(|&(_, c)| is_active(c)) {
            self.0.write_all(&rest.as_bytes()[..at])?;
            for unit in active.encode_utf16(&mut [0; 2]) {
                write!(self.0, "\\u{unit:04x}")?;
            }
            rest = &rest[at + active.len_utf8()..];
        }
        self.0.write_all(rest.as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn is_active(character: char) -> bool {
    let mut buffer = [0; 4];
    let text = &*character.encode_utf8(&mut buffer);
    character > '~' && inert::terminal(text) != text
}

/// Prints `error: MESSAGE` on standard error.
pub(crate) fn error(message: impl Display) {
    tell(ERROR, "error", &message);
}

/// Prints `warning: MESSAGE` on standard error.
pub(crate) fn warning(message: impl Display) {
    tell(WARNING, "warning", &message);
}

/// Prints `note: MESSAGE` on standard error.
pub(crate) fn note(message: impl Display) {
    tell(NOTE, "note", &message);
}

/// The message may quote a server or a file name, so it is made one inert line.
fn tell(style: Style, label: &str, message: &dyn Display) {
    let message = message.to_string();
    let message = inert::terminal(&message);
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {message}");
}
