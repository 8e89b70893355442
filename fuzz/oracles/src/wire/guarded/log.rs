//! The guard's log, as the JSON that a person would read.

use toolsieve_judge::text::{hides, strings};
use toolsieve_wire::guard::Report;

use super::*;

/// The lines of this step that nobody has accounted for yet.
#[derive(Default)]
pub(super) struct Log(Arc<Mutex<Vec<Value>>>);

impl Log {
    pub(super) fn writer(&self, observe: bool) -> impl Fn(&Report) + Send + Sync + use<> {
        let lines = Arc::clone(&self.0);
        move |report| {
            let mut line = serde_json::to_value(report).expect("a report is plain data");
            let is_unsafe =
                |it: &&str| it.contains(PRIVATE) || it.contains(char::is_control) || hides(it);
            if line["event"] == "stderr" {
                return;
            } else if strings(&line).iter().any(is_unsafe) || line["observed"] != observe {
                // No step accounts for this.
                line["event"] = "wrong".into();
            }
            lines.lock().unwrap().push(line);
        }
    }

    /// Takes up to `most` lines of this event that `is` accepts.
    pub(super) fn lines(
        &self,
        event: &str,
        most: usize,
        is: impl Fn(&Value) -> bool,
    ) -> Vec<Value> {
        let mut lines = self.0.lock().unwrap();
        lines.extract_if(.., |line| line["event"] == event && is(line)).take(most).collect()
    }

    /// Takes the lines of this event, and tells whether there were any.
    pub(super) fn take(&self, event: &str) -> bool {
        !self.lines(event, usize::MAX, |_| true).is_empty()
    }

    /// Takes one line of this event that `about` accepts, which there must be.
    pub(super) fn expect(&self, event: &str, about: impl Fn(&Value) -> bool) -> Checked {
        let (lines, rest) = (self.lines(event, 1, about), self.0.lock().unwrap());
        ensure!(!lines.is_empty(), format!("{event}-not-logged"), "but {}", Value::from(&rest[..]));
        Ok(())
    }

    pub(super) fn ensure_nothing_else(&self) -> Checked {
        let Some(line) = self.0.lock().unwrap().pop() else { return Ok(()) };
        let event = line["event"].as_str().unwrap_or_default();
        Err(Violation::new(format!("{event}-logged-without-cause"), &line))
    }
}
