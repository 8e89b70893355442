//! Makes a stack overflow a crash like any other.
//!
//! libFuzzer's handler runs on the stack that has just overflowed, so without a sanitizer the
//! process dies with no input saved.

#![expect(unsafe_code, reason = "signal handlers have no safe interface")]

use std::ffi::{c_int, c_void};
use std::{mem, ptr};

/// Enough for libFuzzer to write its artifact from inside the handler.
const HANDLER_STACK_BYTES: usize = 256 * 1024;

/// Installs the handler, unless a sanitizer has installed its own.
pub(crate) fn report_as_crash() {
    // SAFETY: all-zero `sigaction` and `stack_t` are valid, each pointer is to a live local, and the
    // handler's stack is leaked, so it outlives the thread.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGSEGV, ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_DFL {
            return;
        }
        let mut stack: libc::stack_t = mem::zeroed();
        stack.ss_sp = vec![0u8; HANDLER_STACK_BYTES].leak().as_mut_ptr().cast();
        stack.ss_size = HANDLER_STACK_BYTES;
        libc::sigaltstack(&stack, ptr::null_mut());
        // libFuzzer's own handler, installed later, keeps `SA_ONSTACK` and calls ours.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        action.sa_sigaction = on_fault as *const () as usize;
        libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
    }
}

extern "C" fn on_fault(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    const LINE: &str = "toolsieve-violation: total/stack-overflow: \
        a segmentation fault, which in safe Rust means that the stack is used up\n";
    // SAFETY: both calls are async-signal-safe, and the buffer is static.
    unsafe {
        libc::write(libc::STDERR_FILENO, LINE.as_ptr().cast(), LINE.len());
        libc::abort();
    }
}
