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
    pub fn note_input(&mut self, bytes: &[u8]) {
        let now = Instant::now();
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
        let has_waited =
            |since: Option<Instant>, wait| since.is_some_and(|since| since.elapsed() >= wait);
        if has_waited(self.unfinished_since, PROMPT_WAIT) {
            self.unfinished_since = None;
            stream.release_unfinished()?;
        }
        if has_waited(self.line_since, LINE_WAIT)
            && (has_waited(self.silent_since, LINE_WAIT)
                || has_waited(self.line_since, FLOOD_WAIT)
                || !stream.is_flooded())
        {
            self.line_since = None;
            stream.release_lines()?;
        }
        if has_waited(self.silent_since, SILENCE) {
            self.silent_since = None;
            stream.release_all()?;
        }
        Ok(())
    }
}
