//! Standard output for results, standard error for everything else.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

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

    /// Writes `value` as indented JSON and a line end, and flushes.
    pub(crate) fn json(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *self, value)?;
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

fn tell(style: Style, label: &str, message: &dyn Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {message}");
}
