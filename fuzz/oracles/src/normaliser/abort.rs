//! Says on which input the process died.
//!
//! A stack overflow cannot be caught: Rust reports it and aborts. So does a failed allocation, and
//! a panic under `panic = "abort"`. All raise `SIGABRT` on the thread that was at fault.

#![cfg_attr(unix, expect(unsafe_code, reason = "signal handlers have no safe interface"))]

use std::cell::Cell;

thread_local! {
    static INPUT: Cell<Option<*const [u8]>> = const { Cell::new(None) };
}

/// Runs `work`. If the process aborts meanwhile, `input` is printed on standard error.
pub(super) fn telling<T>(input: &[u8], work: impl FnOnce() -> T) -> T {
    struct Restore(Option<*const [u8]>);
    impl Drop for Restore {
        fn drop(&mut self) {
            INPUT.set(self.0);
        }
    }
    #[cfg(unix)]
    unix::install();
    let _restore = Restore(INPUT.replace(Some(input)));
    work()
}

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::Once;
    use std::{mem, ptr};

    /// A handler that the program has, such as libFuzzer's, stays in place.
    pub(super) fn install() {
        static INSTALLED: Once = Once::new();
        // SAFETY: an all-zero `sigaction` is valid, and each pointer is null or to a live local.
        INSTALLED.call_once(|| unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(libc::SIGABRT, ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = on_abort as *const () as usize;
                action.sa_flags = libc::SA_RESETHAND;
                libc::sigaction(libc::SIGABRT, &action, ptr::null_mut());
            }
        });
    }

    extern "C" fn on_abort(signal: c_int) {
        if let Some(input) = super::INPUT.get() {
            write(b"toolsieve: the normaliser ended the process on this input:\n");
            // SAFETY: `telling` holds the borrow for as long as the pointer is set on this thread.
            for run in unsafe { &*input }.split_inclusive(|byte| !matches!(byte, b' '..=b'~')) {
                let (plain, last) = run.split_at(run.len() - 1);
                write(plain);
                match last[0] {
                    b' '..=b'~' => write(last),
                    odd => odd.escape_ascii().for_each(|byte| write(&[byte])),
                }
            }
            write(b"\n");
        }
        // SAFETY: it is async-signal-safe, and the default action is back in place.
        unsafe { libc::raise(signal) };
    }

    fn write(bytes: &[u8]) {
        // SAFETY: it is async-signal-safe, and the buffer is live.
        unsafe { libc::write(libc::STDERR_FILENO, bytes.as_ptr().cast(), bytes.len()) };
    }
}
