//! Input that is longer than a window: held bytes move into the backlog, and into the store while it has room.

use super::{Stream, backlog::Backlog};
use crate::{
    error::Error,
    pipeline::{Input, commit, window::End},
    plan::Plan,
    store::originals::Draft,
};
use std::io::{self, Write};

impl<W: Write> Stream<'_, W> {
    /// Adds several windows of at most `size` bytes to the backlog.
    pub(super) fn take_windows(&mut self, size: usize) -> Result<(), Error> {
        self.options.input = Input::Text;
        let plan = self.plan()?;
        if !self.has_store_failed && self.is_store_filled() {
            self.flush(0, End::Output)?;
            self.note_store_failure(&io::Error::other(
                "this output has filled the store (store.maxTotalMb)",
            ));
        }
        let mut backlog = match self.backlog.take() {
            Some(backlog) => backlog,
            None => self.begin_backlog(&plan),
        };
        let added = backlog.add(&self.call(), &plan, &self.held, size);
        self.backlog = Some(backlog);
        match added {
            Ok(added) => {
                self.stats.absorb(added.stats);
                self.forget(added.length);
                self.write(&added.output)
            }
            // The windows are still held, and are filtered again without cuts.
            Err(error) => {
                self.note_store_failure(&error);
                self.flush(0, End::Output)
            }
        }
    }

    fn begin_backlog(&mut self, plan: &Plan) -> Backlog {
        log::debug!("the input is longer than one window, so it is filtered in several");
        let draft = self.begin_draft();
        let budget = self.call().output_limit(plan);
        Backlog::new(draft, budget, self.options.source(), self.options.account())
    }

    fn begin_draft(&mut self) -> Option<Draft> {
        if self.is_store_closed() {
            return None;
        }
        match self.call().store()?.begin() {
            Ok(draft) => Some(draft),
            Err(error) => {
                self.note_store_failure(&error);
                None
            }
        }
    }

    pub(super) fn is_store_closed(&self) -> bool {
        self.has_store_failed || self.is_store_filled()
    }

    /// One stream's originals must not evict each other from the store.
    fn is_store_filled(&self) -> bool {
        let pointers = &self.stats.rtk_raw_output_pointers;
        let saved: usize = pointers.iter().map(|pointer| pointer.bytes).sum();
        if saved == 0 {
            return false;
        }
        let Some(store) = self.call().store() else {
            return false;
        };
        let unsaved = self.backlog.as_ref().map_or(0, Backlog::input_bytes) + self.held.len();
        (saved + unsaved) as u64 > store.limit_bytes()
    }

    pub(super) fn note_store_failure(&mut self, error: &io::Error) {
        log::debug!("the rest of the stream is not cut: {error}");
        self.has_store_failed = true;
        self.stats.notes.push(commit::unsaved(error));
    }
}
