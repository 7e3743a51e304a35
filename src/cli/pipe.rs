//! Pipes and standard streams as unbuffered files, and whether they are ready.

pub use platform::*;

#[cfg(unix)]
mod platform {
    use std::{
        fs::File,
        io,
        os::fd::{AsFd, AsRawFd, OwnedFd},
        time::Duration,
    };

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
        let ready = unsafe { libc::poll(&mut watched, 1, 0) };
        ready > 0 && watched.revents & (libc::POLLERR | libc::POLLHUP) != 0
    }
}

/// Without `poll`, output is written only when more input comes or the input closes.
#[cfg(windows)]
mod platform {
    use std::{
        fs::File,
        io,
        os::windows::io::{AsHandle, OwnedHandle},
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
}
