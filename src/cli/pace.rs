//! When a stream that is still open must write what it holds.

use crate::pipeline::stream::Stream;
use anyhow::Result;
use std::{
    io::Write,
    time::{Duration, Instant},
};

/// How long a whole line waits for others to be filtered with.
const LINE_WAIT: Duration = Duration::from_secs(2);
/// The same while lines come too fast to appear. Each release may fill a budget of its own.
const FLOOD_WAIT: Duration = Duration::from_secs(20);
/// How long an unfinished line waits for its end.
const PROMPT_WAIT: Duration = Duration::from_millis(600);
/// After this much silence, what waits for a tool's totals is written, to show where the tool hangs.
const SILENCE: Duration = Duration::from_secs(30);

/// Each time is that of the oldest input of its kind that has not been dealt with.
#[derive(Default)]
pub struct Pace {
    line_since: Option<Instant>,
    unfinished_since: Option<Instant>,
    silent_since: Option<Instant>,
}

impl Pace {
    pub fn note_input(&mut self, bytes: &[u8], now: Instant) {
        self.silent_since = Some(now);
        self.line_since.get_or_insert(now);
        if memchr::memrchr(b'\n', bytes).is_some() {
            self.unfinished_since = None;
        }
        if !bytes.ends_with(b"\n") {
            self.unfinished_since.get_or_insert(now);
        }
    }

    pub fn release_what_is_due(&mut self, stream: &mut Stream<impl Write>) -> Result<()> {
        let now = Instant::now();
        if self.is_unfinished_due(now) {
            self.unfinished_since = None;
            stream.release_unfinished()?;
        }
        if self.are_lines_due(now, || stream.is_flooded()) {
            self.line_since = None;
            stream.release_lines()?;
        }
        if self.is_silent(now) {
            log::debug!("no input came for {SILENCE:?}, so all that is held is written");
            self.silent_since = None;
            stream.release_all()?;
        }
        Ok(())
    }

    fn is_unfinished_due(&self, now: Instant) -> bool {
        waited(self.unfinished_since, now) >= PROMPT_WAIT
    }

    fn are_lines_due(&self, now: Instant, is_flooded: impl FnOnce() -> bool) -> bool {
        let oldest = waited(self.line_since, now);
        if oldest < LINE_WAIT {
            return false;
        }
        let has_paused = waited(self.silent_since, now) >= LINE_WAIT;
        has_paused || oldest >= FLOOD_WAIT || !is_flooded()
    }

    fn is_silent(&self, now: Instant) -> bool {
        waited(self.silent_since, now) >= SILENCE
    }
}

fn waited(since: Option<Instant>, now: Instant) -> Duration {
    since.map_or(Duration::ZERO, |since| now - since)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOMENT: Duration = Duration::from_millis(1);

    fn after(input: &str) -> (Pace, Instant) {
        let start = Instant::now();
        let mut pace = Pace::default();
        pace.note_input(input.as_bytes(), start);
        (pace, start)
    }

    #[test]
    fn a_prompt_waits_for_the_end_of_its_line() {
        let (mut pace, start) = after("Continue? ");
        assert!(!pace.is_unfinished_due(start + PROMPT_WAIT - MOMENT));
        assert!(pace.is_unfinished_due(start + PROMPT_WAIT));
        pace.note_input(b"yes\n", start + MOMENT);
        assert!(!pace.is_unfinished_due(start + PROMPT_WAIT));
    }

    #[test]
    fn a_line_waits_for_others() {
        let (pace, start) = after("one\n");
        assert!(!pace.are_lines_due(start + LINE_WAIT - MOMENT, || false));
        assert!(pace.are_lines_due(start + LINE_WAIT, || false));
    }

    #[test]
    fn a_flood_waits_longer() {
        let (mut pace, start) = after("one\n");
        pace.note_input(b"two\n", start + FLOOD_WAIT - MOMENT);
        assert!(!pace.are_lines_due(start + FLOOD_WAIT - MOMENT, || true));
        assert!(pace.are_lines_due(start + FLOOD_WAIT, || true));
    }

    #[test]
    fn a_pause_ends_the_wait_of_a_flood() {
        let (mut pace, start) = after("one\n");
        let last = start + LINE_WAIT;
        pace.note_input(b"two\n", last);
        assert!(!pace.are_lines_due(last + LINE_WAIT - MOMENT, || true));
        assert!(pace.are_lines_due(last + LINE_WAIT, || true));
    }

    #[test]
    fn a_long_silence_is_noticed() {
        let (pace, start) = after("one\n");
        assert!(!pace.is_silent(start + SILENCE - MOMENT));
        assert!(pace.is_silent(start + SILENCE));
    }
}
