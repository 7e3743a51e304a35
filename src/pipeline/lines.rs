//! JSON Lines: one payload a line, on every core, written in order as soon as each is ready.
//!
//! Each worker reads a line, compresses it, waits until the lines before it are written, and writes its own.

use super::{Compressed, Compressor, Input, Options, payload};
use crate::{error::Error, stats::Stats};
use std::{
    io::{self, BufRead, Read, Write},
    num::NonZero,
    sync::{Condvar, Mutex, MutexGuard},
    thread,
};

/// Each worker holds a whole payload, so this bounds memory.
const MOST_CORES: usize = 8;

/// Gives the stats and the number of lines that failed, each of which is written unchanged and passed to `report`.
pub fn compress(
    compressor: &Compressor,
    options: &Options,
    input: impl BufRead + Send,
    out: impl Write + Send,
    report: impl Fn(String) + Sync,
) -> Result<(Stats, usize), Error> {
    compressor.check(options)?;
    let mut options = options.clone();
    if options.input == Input::Auto {
        options.input = Input::Payload;
    }
    let batch = Batch {
        compressor,
        options,
        report: &report,
        reader: Mutex::new(LineReader {
            input,
            lines_read: 0,
        }),
        writer: Mutex::new(LineWriter {
            out,
            lines_written: 0,
            stats: Stats::default(),
            failures: 0,
            error: None,
        }),
        line_written: Condvar::new(),
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        for _ in 0..workers(cores) {
            scope.spawn(|| batch.work());
        }
    });
    let writer = batch
        .writer
        .into_inner()
        .map_err(|_| io::Error::other("an internal error"))?;
    match writer.error {
        Some(error) => Err(error.into()),
        None => Ok((writer.stats, writer.failures)),
    }
}

/// One more worker than cores keeps them busy while another waits for its turn.
fn workers(cores: usize) -> usize {
    cores.min(MOST_CORES) + 1
}

/// What the workers share.
struct Batch<'b, R, W> {
    compressor: &'b Compressor,
    options: Options,
    report: &'b (dyn Fn(String) + Sync),
    reader: Mutex<LineReader<R>>,
    writer: Mutex<LineWriter<W>>,
    line_written: Condvar,
}

struct LineReader<R> {
    input: R,
    lines_read: usize,
}

struct LineWriter<W> {
    out: W,
    lines_written: usize,
    stats: Stats,
    failures: usize,
    /// The first error in reading or writing, which stops every worker.
    error: Option<io::Error>,
}

/// A line's place in the input. Whoever holds it must take its turn, or later lines wait for ever.
struct Ticket {
    /// From 1.
    number: usize,
    read_error: Option<io::Error>,
}

impl<R: BufRead, W: Write> Batch<'_, R, W> {
    /// Goes on until the input ends, an error occurs, or another worker has panicked.
    fn work(&self) {
        let mut line = Vec::new();
        while let Some(ticket) = self.read_line(&mut line) {
            let result = self.compress_line(&line);
            let Some(mut writer) = self.wait_for_turn(&ticket) else {
                return;
            };
            let output = match result {
                Ok(Some(compressed)) => {
                    writer.stats.absorb(compressed.stats);
                    compressed.output
                }
                Ok(None) => line.as_slice().into(),
                Err(error) => {
                    (self.report)(complaint(ticket.number, &error));
                    writer.failures += 1;
                    line.as_slice().into()
                }
            };
            writer.take_turn(ticket, &output);
            self.line_written.notify_all();
            if line.is_empty() || writer.error.is_some() {
                return;
            }
        }
    }

    /// Replaces `line` with the next one, which is empty at the end of the input.
    fn read_line(&self, line: &mut Vec<u8>) -> Option<Ticket> {
        line.clear();
        let mut reader = self.reader.lock().ok()?;
        reader.lines_read += 1;
        // One byte more than a payload may have shows that the line is too long.
        let limit = payload::LARGEST_PAYLOAD as u64 + 1;
        let read = reader.input.by_ref().take(limit).read_until(b'\n', line);
        Some(Ticket {
            number: reader.lines_read,
            read_error: read.err(),
        })
    }

    /// `None` for a blank line.
    fn compress_line<'l>(&self, line: &'l [u8]) -> Result<Option<Compressed<'l>>, Error> {
        if line.trim_ascii().is_empty() {
            return Ok(None);
        }
        self.compressor.compress(line, &self.options).map(Some)
    }

    fn wait_for_turn(&self, ticket: &Ticket) -> Option<MutexGuard<'_, LineWriter<W>>> {
        let writer = self.writer.lock().ok()?;
        self.line_written
            .wait_while(writer, |writer| writer.lines_written + 1 != ticket.number)
            .ok()
    }
}

impl<W: Write> LineWriter<W> {
    fn take_turn(&mut self, ticket: Ticket, output: &[u8]) {
        self.lines_written += 1;
        let written = match ticket.read_error {
            Some(error) => Err(error),
            None => self.out.write_all(output).and_then(|()| self.out.flush()),
        };
        if self.error.is_none() {
            self.error = written.err();
        }
    }
}

fn complaint(number: usize, error: &Error) -> String {
    // The parser sees one line at a time, so its own line number would mislead.
    format!("line {number}: {error:#}; it is passed through unchanged").replacen(
        " at line 1 ",
        " at ",
        1,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_follow_the_cores_up_to_a_limit() {
        assert_eq!(workers(MOST_CORES - 1), MOST_CORES);
        assert_eq!(workers(MOST_CORES), MOST_CORES + 1);
        assert_eq!(workers(MOST_CORES + 1), MOST_CORES + 1);
    }

    #[test]
    fn lines_keep_their_order_and_a_broken_one_is_reported() {
        let request = |n: usize| format!("{{\"model\":\"m\",\"prompt\":\"{n}\"}}\n");
        let input = (0..50).map(request).collect::<String>() + "\n{broken\n" + &request(50);
        let mut out = Vec::new();
        let reports = Mutex::new(Vec::new());
        let report = |message| reports.lock().unwrap().push(message);
        let compressor = Compressor::default();
        let (_, failures) = compress(
            &compressor,
            &Options::default(),
            input.as_bytes(),
            &mut out,
            report,
        )
        .unwrap();
        assert_eq!(out, input.as_bytes());
        assert_eq!(failures, 1);
        assert!(reports.lock().unwrap()[0].starts_with("line 52: "));
    }

    #[test]
    fn a_failed_write_stops_every_worker() {
        let endless = io::BufReader::new(io::repeat(b'\n'));
        let full: &mut [u8] = &mut [0; 3];
        assert!(
            compress(
                &Compressor::default(),
                &Options::default(),
                endless,
                full,
                drop
            )
            .is_err()
        );
    }
}
