//! Feeds a stream from a pipe that may go quiet, never close, or be interrupted.

use super::{pace::Pace, pipe};
use crate::pipeline::stream::Stream;
use anyhow::{Context, Result};
use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    time::{Duration, Instant},
};

/// A program that is told to stop often has last words, such as a test runner's totals.
const GRACE: Duration = Duration::from_millis(300);
/// Most output is short, and fresh memory is much of its cost, so the buffer starts small.
const FIRST_READ: usize = 8 << 10;
/// Twice what a pipe holds on Linux by default, so a larger buffer would seldom fill.
const LARGEST_READ: usize = 128 << 10;
/// How long to wait for input before the timers are checked. It is well below the shortest of them.
const TICK: Duration = Duration::from_millis(50);

/// The state of the input when reading stops.
#[derive(Clone, Copy)]
pub enum End {
    Closed,
    StillOpen,
}

/// Reads until the input closes, or until shortly after `is_over` says so.
pub fn pump(
    input: &mut File,
    stream: &mut Stream<impl Write>,
    mut is_over: impl FnMut() -> bool,
) -> Result<End> {
    let mut buffer = vec![0; FIRST_READ];
    // All of a file is there already, however long it takes to read.
    let is_live = !input.metadata().is_ok_and(|metadata| metadata.is_file());
    let mut pace = Pace::default();
    let mut over_since: Option<Instant> = None;
    loop {
        if pipe::is_readable(input, TICK) {
            match input.read(&mut buffer) {
                Ok(0) => return Ok(End::Closed),
                Ok(length) => {
                    stream.push(&buffer[..length])?;
                    pace.note_input(&buffer[..length], Instant::now());
                    buffer.resize(next_size(buffer.len(), length), 0);
                }
                Err(error) if is_temporary(&error) => {}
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
        if stream.has_written() && pipe::is_stdout_closed() {
            return Err(io::Error::from(ErrorKind::BrokenPipe).into());
        }
        if let Some(since) = over_since {
            if is_grace_over(since.elapsed()) {
                log::debug!("the input is still open {GRACE:?} after the end, so reading stops");
                return Ok(End::StillOpen);
            }
        } else if is_over() {
            over_since = Some(Instant::now());
        }
    }
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock)
}

fn is_grace_over(waited: Duration) -> bool {
    waited >= GRACE
}

/// The buffer grows to twice the last read, and never shrinks.
fn next_size(size: usize, last_read: usize) -> usize {
    (2 * last_read).clamp(size, LARGEST_READ)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffer_grows_once_a_read_fills_over_half_of_it() {
        assert_eq!(next_size(FIRST_READ, FIRST_READ / 2), FIRST_READ);
        assert_eq!(next_size(FIRST_READ, FIRST_READ / 2 + 1), FIRST_READ + 2);
        assert_eq!(next_size(LARGEST_READ, LARGEST_READ), LARGEST_READ);
    }

    #[test]
    fn last_words_are_awaited_for_the_whole_grace() {
        assert!(!is_grace_over(GRACE - Duration::from_millis(1)));
        assert!(is_grace_over(GRACE));
    }
}
