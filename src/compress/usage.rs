//! Records calls in the usage ledger. A ledger that cannot be written never fails a call; `doctor` reports it.

use super::{Compressor, Options};
use crate::{
    document::encoding,
    stats::Stats,
    store::{
        excerpt::Selection,
        ledger::{Delivery, Entry, Ledger},
        originals::{Original, Originals},
    },
};
use anyhow::{Context, Result};
use std::io::{self, Write};

/// Of a longer fetch this much is counted, and the rest is taken to be like it.
const COUNTED_BYTES: usize = 1 << 20;

impl Compressor {
    /// The ledger, for reading.
    pub(crate) fn ledger(&self) -> Result<Ledger> {
        Ok(Ledger::new(
            self.home.as_ref().context(NO_HOME)?,
            &self.settings.usage,
        ))
    }

    /// Records a call whose output was delivered.
    pub(crate) fn record(&self, options: &Options, stats: &Stats, delivery: impl Into<Delivery>) {
        let delivery = delivery.into();
        if !options.dry_run && (stats.original_tokens > 0 || delivery.provider.is_some()) {
            self.append(|| {
                Entry::of_call(
                    options.command.as_deref(),
                    stats,
                    delivery,
                    self.settings.usage.reader_limit_bytes,
                )
            });
        }
    }

    /// The saved originals, for reading.
    pub(crate) fn saved(&self) -> Result<Originals> {
        Ok(Originals::new(
            self.home.as_ref().context(NO_HOME)?,
            &self.settings.store,
        ))
    }

    /// Writes part of a saved original and charges it against the saving. Says whether any line was selected.
    pub(crate) fn fetch(
        &self,
        original: &mut Original,
        selection: &Selection,
        limit: Option<usize>,
        out: impl Write,
    ) -> Result<bool> {
        let limit = limit.unwrap_or(self.settings.usage.reader_limit_bytes);
        let mut tap = Tap {
            out,
            head: Vec::new(),
            bytes: 0,
        };
        let found = selection
            .copy(original, &mut tap)
            .and_then(|found| tap.flush().map(|()| found));
        self.append(|| Entry::of_fetch(&original.hash, tap.tokens(limit)));
        Ok(found?)
    }

    pub(crate) fn original(&self, id: &str) -> Result<Original> {
        self.saved()?.open(id)
    }

    fn append(&self, entry: impl FnOnce() -> Entry) {
        // A settings file that is broken turns `enabled` off, and may be the one that forbids the ledger.
        if let Some(home) = self
            .home
            .as_ref()
            .filter(|_| self.settings.enabled && self.settings.usage.enabled)
        {
            _ = Ledger::new(home, &self.settings.usage).append(&entry());
        }
    }
}

const NO_HOME: &str = "there is no home folder; set OMNICOMPRESS_HOME";

/// Passes bytes on and keeps the first of them.
struct Tap<W> {
    out: W,
    head: Vec<u8>,
    bytes: usize,
}

impl<W> Tap<W> {
    /// The tokens that a reader with this limit gets.
    fn tokens(&self, limit: usize) -> usize {
        let read = if limit == 0 {
            self.bytes
        } else {
            self.bytes.min(limit)
        };
        let counted = &self.head[..read.min(self.head.len())];
        (encoding::count_tokens(&encoding::decode(counted)) as u128 * read as u128
            / counted.len().max(1) as u128) as usize
    }
}

impl<W: Write> Write for Tap<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.head
            .extend_from_slice(&bytes[..written.min(COUNTED_BYTES - self.head.len())]);
        self.bytes += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
