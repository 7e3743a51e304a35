//! Runs the engines and saves the originals that their work needs. If saving fails, the work is done again without.

use crate::{
    document::Document,
    error::Error,
    stats::{Pointer, Stats},
};
use std::io;

/// Saves a text, or only says what it would be saved as.
pub type Save<'s> = &'s dyn Fn(&str) -> io::Result<Pointer>;

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Possible,
    Impossible,
}

/// `reset` must give back the document as it was before `run`.
pub fn run_and_save<'t>(
    document: &mut Document<'t>,
    save: Option<Save>,
    run: impl Fn(&mut Document<'t>, Saving) -> Result<Stats, Error>,
    reset: impl FnOnce(&mut Document<'t>) -> Result<(), Error>,
) -> Result<Stats, Error> {
    let Some(save) = save else {
        return run(document, Saving::Impossible);
    };
    let stats = run(document, Saving::Possible)?;
    let needed = document
        .segments
        .iter()
        .filter(|segment| segment.work.saves_original);
    match needed
        .map(|segment| save(segment.whole_original()))
        .collect()
    {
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
