//! Catches signals, so that held output is still written, and passes them on to a child.

pub use platform::*;

#[cfg(unix)]
mod platform {
    use crate::cli::exit;
    use std::{
        mem,
        process::ExitCode,
        ptr,
        sync::atomic::{AtomicI32, Ordering},
    };

    /// A signal handler may use only atomics, so this number, which no signal or child has, stands for none.
    const NONE: i32 = 0;

    static CAUGHT: AtomicI32 = AtomicI32::new(NONE);
    /// The process that signals are passed on to.
    static CHILD: AtomicI32 = AtomicI32::new(NONE);

    /// Catches the signals that ask a program to end.
    pub fn catch() {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            catch_one(signal);
        }
        // SAFETY: this touches no memory. Past a limit on file size, saving then fails and the output still flows.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    pub fn pass_to(child: u32) {
        CHILD.store(child as i32, Ordering::Relaxed);
        catch();
        for signal in [libc::SIGQUIT, libc::SIGUSR1, libc::SIGUSR2] {
            catch_one(signal);
        }
    }

    /// Once the child has been waited for, another process may get its ID.
    pub fn stop_passing() {
        CHILD.store(NONE, Ordering::Relaxed);
    }

    fn catch_one(signal: i32) {
        // Under `nohup` a signal is ignored, and must stay so.
        if is_ignored(signal) {
            return;
        }
        // SAFETY: the handler is async-signal-safe.
        _ = unsafe {
            signal_hook_registry::register_sigaction(signal, move |info| handle(signal, info))
        };
    }

    fn is_ignored(signal: i32) -> bool {
        // SAFETY: zeroes are a valid `sigaction`, and the query writes just that struct.
        unsafe {
            let mut current: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut current) != 0
                || current.sa_sigaction == libc::SIG_IGN
        }
    }

    fn handle(signal: i32, info: &libc::siginfo_t) {
        CAUGHT.store(signal, Ordering::Relaxed);
        let child = CHILD.load(Ordering::Relaxed);
        if child == NONE {
            return;
        }
        // SAFETY: the kernel filled the struct in.
        let has_sender = unsafe { info.si_pid() } != 0;
        // A terminal's signal has no sender, and reaches the child by itself.
        if has_sender || signal == libc::SIGHUP {
            // SAFETY: this touches no memory, and is async-signal-safe.
            unsafe { libc::kill(child, signal) };
        }
    }

    pub fn caught() -> Option<i32> {
        match CAUGHT.load(Ordering::Relaxed) {
            NONE => None,
            signal => Some(signal),
        }
    }

    /// Ends the process by the signal, so that a shell's loop stops too.
    pub fn die_of(signal: i32) -> ExitCode {
        // SAFETY: neither call touches memory.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        ExitCode::from(exit::SIGNAL_BASE + signal as u8)
    }
}

/// Windows has no signals, so none is ever caught.
#[cfg(windows)]
mod platform {
    use std::process::ExitCode;

    pub fn catch() {}

    pub fn pass_to(_: u32) {}

    pub fn stop_passing() {}

    pub fn caught() -> Option<i32> {
        None
    }

    pub fn die_of(_: i32) -> ExitCode {
        ExitCode::FAILURE
    }
}
