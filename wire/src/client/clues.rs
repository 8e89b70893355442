//! What a server wrote besides its answers, kept to explain a failure.

use std::collections::VecDeque;
use std::fmt::Write;

use toolsieve_core::inert;

use super::secrets::Secrets;

/// Far more is kept than is shown, so that a token is whole when it is looked for.
const KEPT_BYTES: usize = 16 << 10;
const TAIL_CHARS: usize = 500;
const SAMPLE_CHARS: usize = 120;

#[derive(Default)]
pub(super) struct Clues {
    stderr: VecDeque<u8>,
    noise: Sample,
    strays: Sample,
}

/// A count, and the first of what was counted.
#[derive(Default)]
struct Sample {
    count: usize,
    first: Vec<u8>,
}

impl Sample {
    fn add(&mut self, bytes: &[u8]) {
        if self.count == 0 {
            self.first = bytes[..bytes.len().min(KEPT_BYTES)].to_vec();
        }
        self.count += 1;
    }
}

impl Clues {
    pub(super) fn stderr(&mut self, bytes: &[u8]) {
        self.stderr.extend(bytes);
        self.stderr.drain(..self.stderr.len().saturating_sub(KEPT_BYTES));
    }

    /// Notes output that is no message.
    pub(super) fn noise(&mut self, line: &[u8]) {
        self.noise.add(line);
    }

    /// Notes a response to a request that was never made.
    pub(super) fn stray(&mut self, id: &[u8]) {
        self.strays.add(id);
    }

    /// Clauses to follow a cause; empty if there is nothing to tell.
    pub(super) fn describe(&self, secrets: &Secrets) -> String {
        let mut text = String::new();
        for (sample, what) in [
            (&self.strays, "answers under a wrong id"),
            (&self.noise, "lines of output that are not JSON-RPC"),
        ] {
            if sample.count > 0 {
                let first = head(&String::from_utf8_lossy(&sample.first), SAMPLE_CHARS, secrets);
                let _ = write!(text, "; {what}: {} (the first: {first})", sample.count);
            }
        }
        let stderr = Vec::from(self.stderr.clone());
        let stderr = secrets.redact(&String::from_utf8_lossy(&stderr));
        let lines: Vec<_> = stderr.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let stderr = lines.join(" | ");
        if !stderr.is_empty() {
            let start = stderr.char_indices().rev().nth(TAIL_CHARS).map_or(0, |(at, _)| at);
            let _ =
                write!(text, "; its standard error ends: {}", inert::terminal(&stderr[start..]));
        }
        text
    }
}

/// The start of a server's text, fit to be shown.
pub(super) fn head(text: &str, chars: usize, secrets: &Secrets) -> String {
    let mut text = secrets.redact(text);
    if let Some((end, _)) = text.char_indices().nth(chars) {
        text.replace_range(end.., "...");
    }
    inert::terminal(&text).into_owned()
}
