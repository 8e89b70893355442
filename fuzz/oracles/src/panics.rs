//! Turns a panic into a violation that names its place.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;

use crate::Violation;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Violation>> = const { RefCell::new(None) };
}

/// Runs `work`. A panic in it prints nothing and does not reach libFuzzer's hook, which aborts.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Violation> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() { CAUGHT.set(Some(describe(info))) } else { previous(info) }
        }));
    });
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.map_err(|_| {
        let mut violation = CAUGHT.take().unwrap_or_else(|| Violation::new("panic", "no message"));
        violation.oracle = "total";
        violation
    })
}

fn describe(info: &PanicHookInfo<'_>) -> Violation {
    let payload = info.payload();
    let message = (payload.downcast_ref::<&str>().copied())
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    let place = info.location().map(|at| format!("@{}:{}", at.file(), at.line()));
    Violation::new(format!("panic{}", place.unwrap_or_default()), message.unwrap_or("no message"))
}
