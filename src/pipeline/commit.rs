//! Runs the engines and saves the originals that their work needs. If saving fails, the work is done again without.

use super::call::Call;
use crate::{
    document::Document,
    error::Error,
    stats::{Pointer, Stats},
    store::originals::Originals,
};
use std::io;

/// Where an original goes.
pub enum Saver {
    Store(Originals),
    /// Only says what the text would be saved as.
    DryRun,
    /// A stream has saved the text already, as a part of this original.
    Saved(Pointer),
}

impl Saver {
    /// `None` if nothing may be saved.
    pub fn of(call: &Call) -> Option<Self> {
        let store = call.store()?;
        if call.options.dry_run {
            return Some(Self::DryRun);
        }
        Some(Self::Store(store))
    }

    pub fn save(&self, text: &str) -> io::Result<Pointer> {
        match self {
            Self::Store(store) => store.save(text),
            Self::DryRun => Ok(Originals::pointer_to(text)),
            Self::Saved(pointer) => Ok(pointer.clone()),
        }
    }

    fn save_needed(&self, document: &Document) -> io::Result<Vec<Pointer>> {
        let mut pointers = Vec::new();
        for segment in &document.segments {
            if segment.work.saves_original {
                pointers.push(self.save(segment.whole_original())?);
            }
        }
        Ok(pointers)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Possible,
    Impossible,
}

/// `reset` must give back the document as it was before `run`.
pub fn run_and_save<'t>(
    document: &mut Document<'t>,
    saver: Option<&Saver>,
    run: impl Fn(&mut Document<'t>, Saving) -> Result<Stats, Error>,
    reset: impl FnOnce(&mut Document<'t>) -> Result<(), Error>,
) -> Result<Stats, Error> {
    let Some(saver) = saver else {
        return run(document, Saving::Impossible);
    };
    let stats = run(document, Saving::Possible)?;
    match saver.save_needed(document) {
        Ok(pointers) => Ok(Stats {
            rtk_raw_output_pointers: pointers,
            ..stats
        }),
        Err(error) => {
            log::debug!("the engines run again without the store: {error}");
            reset(document)?;
            let mut stats = run(document, Saving::Impossible)?;
            stats.notes.push(unsaved(&error));
            Ok(stats)
        }
    }
}

pub fn unsaved(error: &io::Error) -> String {
    format!("nothing was cut, because the original could not be saved: {error}")
}
