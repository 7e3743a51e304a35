//! Records calls in the usage ledger. A ledger that cannot be written never fails a call; `doctor` reports it.

use crate::{
    error::Error,
    pipeline::{Compressor, Options},
    settings::Settings,
    stats::Stats,
    store::{
        Home,
        excerpt::Selection,
        ledger::{Delivery, Ledger, LedgerEntry},
        originals::Original,
    },
    text::encoding,
};
use std::io::{self, Write};

/// Counting tokens takes time, so those of a longer fetch are extrapolated from this many bytes.
const COUNTED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Usage<'c> {
    home: Option<&'c Home>,
    settings: &'c Settings,
}

impl<'c> Usage<'c> {
    pub fn of(compressor: &'c Compressor) -> Self {
        Self {
            home: compressor.home(),
            settings: compressor.settings(),
        }
    }

    pub fn ledger(self) -> Result<Ledger, Error> {
        let home = self.home.ok_or(Error::NoStore)?;
        Ok(Ledger::new(home, &self.settings.usage))
    }

    /// Records a call whose output was delivered.
    pub fn record(self, options: &Options, stats: &Stats, delivery: impl Into<Delivery>) {
        let delivery = delivery.into();
        let is_empty = stats.original_tokens == 0 && delivery.provider.is_none();
        if options.dry_run || is_empty {
            return;
        }
        let limit = self.settings.usage.reader_limit_bytes;
        self.append(|| LedgerEntry::of_call(options.command.as_deref(), stats, delivery, limit));
    }

    /// Writes part of a saved original and charges it against the saving. Says whether any line was selected.
    pub fn fetch(
        self,
        original: &mut Original,
        selection: &Selection,
        limit: Option<usize>,
        out: impl Write,
    ) -> io::Result<bool> {
        let limit = limit.unwrap_or(self.settings.usage.reader_limit_bytes);
        let mut tap = Tap::new(out);
        let copied = selection.copy(original, &mut tap);
        self.append(|| LedgerEntry::of_fetch(&original.hash, tap.tokens(limit)));
        let found = copied?;
        tap.flush()?;
        Ok(found)
    }

    fn append(self, entry: impl FnOnce() -> LedgerEntry) {
        // A settings file that is broken turns `enabled` off, and may be the one that forbids the ledger.
        if !self.settings.plan.enabled || !self.settings.usage.enabled {
            return;
        }
        if let Ok(ledger) = self.ledger()
            && let Err(error) = ledger.append(&entry())
        {
            log::debug!("the ledger was not written: {error}");
        }
    }
}

/// Passes bytes on and keeps the first of them.
struct Tap<W> {
    out: W,
    head: Vec<u8>,
    bytes: usize,
}

impl<W> Tap<W> {
    fn new(out: W) -> Self {
        Self {
            out,
            head: Vec::new(),
            bytes: 0,
        }
    }

    /// The tokens that a reader gets who takes `limit` bytes at most; 0 is no limit.
    fn tokens(&self, limit: usize) -> usize {
        let read = if limit == 0 {
            self.bytes
        } else {
            self.bytes.min(limit)
        };
        let counted = &self.head[..read.min(self.head.len())];
        if counted.is_empty() {
            return 0;
        }
        let tokens = encoding::count_tokens(&encoding::decode(counted));
        (tokens as u128 * read as u128 / counted.len() as u128) as usize
    }
}

impl<W: Write> Write for Tap<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        let room = COUNTED_BYTES - self.head.len();
        self.head.extend_from_slice(&bytes[..written.min(room)]);
        self.bytes += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_a_long_fetch_is_kept_for_counting() {
        let mut tap = Tap::new(io::sink());
        tap.write_all(&vec![b'a'; COUNTED_BYTES - 1]).unwrap();
        assert_eq!(tap.head.len(), COUNTED_BYTES - 1);
        tap.write_all(b"bc").unwrap();
        assert_eq!(tap.head.len(), COUNTED_BYTES);
        assert_eq!(tap.bytes, COUNTED_BYTES + 1);
    }
}
