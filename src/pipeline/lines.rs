//! JSON Lines: one payload a line, on every core, written in order as soon as each is ready.

use super::{Compressor, Input, Options, payload};
use crate::{error::Error, stats::Stats};
use std::{
    io::{self, BufRead, Read, Write},
    sync::{Condvar, Mutex},
    thread,
};

struct Output<W> {
    out: W,
    /// The number of the line whose turn it is.
    next: usize,
    stats: Stats,
    failures: usize,
    error: Option<io::Error>,
}

/// Gives the stats and the number of lines that failed, each of which is written unchanged and passed to `report`.
pub fn compress(
    compressor: &Compressor,
    options: &Options,
    input: impl BufRead + Send,
    out: impl Write + Send,
    report: impl Fn(String) + Sync,
) -> Result<(Stats, usize), Error> {
    compressor.check(options)?;
    let options = Options {
        input: if options.input == Input::Auto {
            Input::Payload
        } else {
            options.input
        },
        ..options.clone()
    };
    let input = Mutex::new((input, 0));
    let (output, turn) = (
        Mutex::new(Output {
            out,
            next: 1,
            stats: Stats::default(),
            failures: 0,
            error: None,
        }),
        Condvar::new(),
    );
    let work = || {
        let mut line = Vec::new();
        loop {
            line.clear();
            let (read, number) = {
                let (reader, count) = &mut *input.lock().ok()?;
                *count += 1;
                (
                    reader
                        .take(payload::LARGEST_PAYLOAD as u64 + 1)
                        .read_until(b'\n', &mut line),
                    *count,
                )
            };
            let result =
                (!line.trim_ascii().is_empty()).then(|| compressor.compress(&line, &options));
            let mut output = turn
                .wait_while(output.lock().ok()?, |output| output.next != number)
                .ok()?;
            let bytes = match result {
                Some(Ok(compressed)) => {
                    output.stats.absorb(compressed.stats);
                    compressed.output
                }
                Some(Err(error)) => {
                    report(
                        format!("line {number}: {error:#}; it is passed through unchanged")
                            .replacen(" at line 1 ", " at ", 1),
                    );
                    output.failures += 1;
                    line.as_slice().into()
                }
                None => line.as_slice().into(),
            };
            let written = read
                .and_then(|_| output.out.write_all(&bytes))
                .and_then(|()| output.out.flush());
            output.error = output.error.take().or(written.err());
            output.next += 1;
            turn.notify_all();
            if line.is_empty() || output.error.is_some() {
                return Some(());
            }
        }
    };
    // One more worker than cores keeps them busy while another waits for its turn.
    let workers = thread::available_parallelism().map_or(1, |cores| cores.get().min(8)) + 1;
    thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
    let Output {
        stats,
        failures,
        error,
        ..
    } = output
        .into_inner()
        .map_err(|_| io::Error::other("an internal error"))?;
    error.map_or(Ok((stats, failures)), |error| Err(error.into()))
}
