//! The lines of a file or a pipe, one at a time.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toolsieve_core::decode;

use crate::files;

const MAX_BYTES: usize = 256 << 20;

pub(super) struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
    number: usize,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<Lines> {
        let reader = BufReader::new(files::open(path)?);
        Ok(Lines { name: files::name(path), reader, line: Vec::new(), number: 0 })
    }

    /// The next line that is not blank, trimmed, with its number. `before_waiting` runs whenever
    /// the input must be waited for, so that a program can ask line by line.
    pub(super) fn next(
        &mut self,
        mut before_waiting: impl FnMut() -> io::Result<()>,
    ) -> Result<Option<(usize, &[u8])>> {
        loop {
            if !self.reader.buffer().contains(&b'\n') {
                before_waiting()?;
            }
            self.number += 1;
            if !self
                .read()
                .with_context(|| format!("cannot read line {} of {}", self.number, self.name))?
            {
                return Ok(None);
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((self.number, self.line.trim_ascii())));
            }
        }
    }

    /// Whether there was a line.
    fn read(&mut self) -> Result<bool> {
        if self.number == 1 {
            self.decode_utf16()?;
        }
        self.line.clear();
        let length =
            self.reader.by_ref().take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut self.line)?;
        ensure!(length <= MAX_BYTES, "it is longer than 256 MiB");
        // Files that were joined have a mark at the start of each.
        if self.line.starts_with("\u{feff}".as_bytes()) {
            self.line = decode(&self.line).into_owned();
        }
        Ok(length > 0)
    }

    /// UTF-16 cannot be split into lines before it is decoded.
    fn decode_utf16(&mut self) -> Result<()> {
        if matches!(self.reader.fill_buf()?, [0 | 0xfe | 0xff, ..] | [_, 0, ..]) {
            let mut all = Vec::new();
            self.reader.by_ref().take(MAX_BYTES as u64 + 1).read_to_end(&mut all)?;
            ensure!(all.len() <= MAX_BYTES, "over 256 MiB, it must be UTF-8");
            self.reader = BufReader::new(Box::new(Cursor::new(decode(&all).into_owned())));
        }
        Ok(())
    }
}
