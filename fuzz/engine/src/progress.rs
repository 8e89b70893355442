//! Telling the user what is going on, on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use toolsieve_text::inert;

/// How often a log gets a line where a terminal would have a bar. Long runs thin them out.
const LINE_SECONDS: u64 = 10;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints one line above any bar, the way cargo does: `step("Building", "5 targets")`.
pub fn step(verb: &str, detail: impl Display) {
    // A closed terminal or pipe is no reason to give up a night's work.
    let _ = BARS
        .suspend(|| writeln!(io::stderr(), "{verb:>12} {}", inert::terminal(&detail.to_string())));
}

/// A bar on a terminal, and elsewhere a line now and then. Jobs may share it.
pub struct Progress {
    verb: &'static str,
    bar: ProgressBar,
    done: AtomicU64,
    /// The second at which the next line is due.
    next_line: AtomicU64,
}

impl Progress {
    /// Starts work of `total` units.
    pub fn new(verb: &'static str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix:>12} [{bar:16}] {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = BARS.add(ProgressBar::new(total)).with_style(style).with_prefix(verb);
        Self { verb, bar, done: AtomicU64::new(0), next_line: AtomicU64::new(LINE_SECONDS) }
    }

    /// Says how many units are done, and the same in words.
    pub fn set(&self, position: u64, message: impl Display) {
        if !self.bar.is_hidden() {
            self.bar.set_position(position);
            self.bar.set_message(inert::terminal(&message.to_string()).into_owned());
            return;
        }
        let now = self.elapsed().as_secs();
        let advance = |due| (now >= due).then_some(now + LINE_SECONDS.max(now / 10));
        if self.next_line.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).is_ok() {
            step(self.verb, message);
        }
    }

    /// Counts more units as done. In words that is `3 of 9`, and then `message`.
    pub fn add(&self, units: u64, message: impl Display) {
        let done = self.done.fetch_add(units, Ordering::Relaxed) + units;
        self.set(done, format_args!("{done} of {} {message}", self.bar.length().unwrap_or(0)));
    }

    /// The time since the start.
    pub fn elapsed(&self) -> Duration {
        self.bar.elapsed()
    }

    /// Takes the bar away, as dropping it does.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
