//! Feeds a stream from a pipe that may go quiet, never close, or be interrupted.

use super::pace::Pace;
use crate::pipeline::stream::Stream;
use anyhow::{Context, Result};
use std::{
    fs::File,
    io::{self, Read, Write},
    time::{Duration, Instant},
};

pub use platform::*;

/// A program that is told to stop often has last words, such as a test runner's totals.
const GRACE: Duration = Duration::from_millis(300);
const LARGEST_READ: usize = 128 << 10;
const TICK: Duration = Duration::from_millis(50);

/// Reads until the input closes, which gives `true`, or until shortly after `is_over` says so.
pub fn pump(
    input: &mut File,
    stream: &mut Stream<impl Write>,
    mut is_over: impl FnMut() -> bool,
) -> Result<bool> {
    let mut buffer = vec![0; 8 << 10];
    // All of a file is there already, however long it takes to read.
    let is_live = !input.metadata().is_ok_and(|metadata| metadata.is_file());
    let mut pace = Pace::default();
    let mut over_since: Option<Instant> = None;
    loop {
        if is_readable(input, TICK) {
            match input.read(&mut buffer) {
                Ok(0) => return Ok(true),
                Ok(length) => {
                    stream.push(&buffer[..length])?;
                    pace.note_input(&buffer[..length]);
                    // Most output is short, and fresh memory is much of its cost.
                    buffer.resize((2 * length).clamp(buffer.len(), LARGEST_READ), 0);
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock
                    ) => {}
                Err(error) => {
                    stream.release_all()?;
                    return Err(error).context("cannot read the input");
                }
            }
        }
        if is_live {
            pace.release_what_is_due(stream)?;
        }
        // The next write may be far off, and until then the program before us would run for nobody.
        if stream.has_written() && is_stdout_closed() {
            return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
        }
        match over_since {
            Some(since) if since.elapsed() >= GRACE => return Ok(false),
            None if is_over() => over_since = Some(Instant::now()),
            _ => {}
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::{
        fs::File,
        io,
        os::fd::{AsFd, AsRawFd, OwnedFd},
        process::ExitCode,
        sync::atomic::{AtomicI32, Ordering},
        time::Duration,
    };

    static CAUGHT: AtomicI32 = AtomicI32::new(0);
    /// The process that signals are passed on to.
    static CHILD: AtomicI32 = AtomicI32::new(0);

    pub fn unbuffered_stdin() -> io::Result<File> {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    }

    pub fn as_file(pipe: io::PipeReader) -> File {
        OwnedFd::from(pipe).into()
    }

    pub fn is_readable(input: &File, wait: Duration) -> bool {
        let mut watched = libc::pollfd {
            fd: input.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: the pointer is to one valid entry.
        unsafe { libc::poll(&mut watched, 1, wait.as_millis() as i32) > 0 }
    }

    pub fn is_stdout_closed() -> bool {
        let mut watched = libc::pollfd {
            fd: libc::STDOUT_FILENO,
            events: 0,
            revents: 0,
        };
        // SAFETY: the pointer is to one valid entry.
        unsafe {
            libc::poll(&mut watched, 1, 0) > 0
                && watched.revents & (libc::POLLERR | libc::POLLHUP) != 0
        }
    }

    pub fn catch_signals() {
        [libc::SIGINT, libc::SIGTERM, libc::SIGHUP]
            .into_iter()
            .for_each(catch);
        // SAFETY: this touches no memory. Past a limit on file size, saving then fails and the output still flows.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    pub fn pass_signals_to(child: u32) {
        CHILD.store(child as i32, Ordering::Relaxed);
        if child != 0 {
            catch_signals();
            [libc::SIGQUIT, libc::SIGUSR1, libc::SIGUSR2]
                .into_iter()
                .for_each(catch);
        }
    }

    fn catch(signal: i32) {
        let action = move |info: &libc::siginfo_t| {
            CAUGHT.store(signal, Ordering::Relaxed);
            let child = CHILD.load(Ordering::Relaxed);
            // SAFETY: both calls are async-signal-safe. A terminal's signal has no sender, and reaches the child by itself.
            unsafe {
                if child != 0 && (info.si_pid() != 0 || signal == libc::SIGHUP) {
                    libc::kill(child, signal);
                }
            }
        };
        // SAFETY: the query writes one valid struct, and the action above is async-signal-safe.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            // Under `nohup` a signal is ignored, and must stay so.
            if libc::sigaction(signal, std::ptr::null(), &mut current) == 0
                && current.sa_sigaction != libc::SIG_IGN
            {
                _ = signal_hook_registry::register_sigaction(signal, action);
            }
        }
    }

    pub fn caught() -> Option<i32> {
        Some(CAUGHT.load(Ordering::Relaxed)).filter(|&signal| signal != 0)
    }

    /// Ends the process by the signal, so that a shell's loop stops too.
    pub fn die_of(signal: i32) -> ExitCode {
        // SAFETY: neither call touches memory.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        ExitCode::from(128 + signal as u8)
    }
}

/// Without `poll` and signals, output is written only when more input comes or the input closes.
#[cfg(windows)]
mod platform {
    use std::{
        fs::File,
        io,
        os::windows::io::{AsHandle, OwnedHandle},
        process::ExitCode,
        time::Duration,
    };

    pub fn unbuffered_stdin() -> io::Result<File> {
        io::stdin().as_handle().try_clone_to_owned().map(File::from)
    }

    pub fn as_file(pipe: io::PipeReader) -> File {
        OwnedHandle::from(pipe).into()
    }

    pub fn is_readable(_: &File, _: Duration) -> bool {
        true
    }

    pub fn is_stdout_closed() -> bool {
        false
    }

    pub fn catch_signals() {}

    pub fn pass_signals_to(_: u32) {}

    pub fn caught() -> Option<i32> {
        None
    }

    pub fn die_of(signal: i32) -> ExitCode {
        ExitCode::from(128 + signal as u8)
    }
}
