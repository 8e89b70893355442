//! What has been said and done lately in a history, which explains a violation in it.

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::Violation;

pub(crate) type Checked<T = ()> = Result<T, Violation>;

thread_local! {
    /// The latest comes first.
    static STORY: RefCell<VecDeque<String>> = RefCell::default();
}

pub(crate) fn tell(event: impl ToString) {
    STORY.with_borrow_mut(|story| (story.truncate(16), story.push_front(event.to_string())));
}

/// Adds the story to a violation, and begins a new one.
pub(crate) fn with_story(outcome: Checked) -> Checked {
    let story = STORY.take();
    let detail =
        |it: &Violation| format!("{:.800} < {}", it.detail(), Vec::from(story).join(" < "));
    outcome.map_err(|it| Violation::new(it.cause().split_off(1), detail(&it)))
}

/// For a violation that the story explains.
pub(crate) fn holds(is_true: bool, kind: &'static str) -> Checked {
    if is_true { Ok(()) } else { Err(Violation::new(kind, "")) }
}
