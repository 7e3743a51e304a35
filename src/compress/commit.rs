//! Runs the engines and saves the originals that their work needs. If saving fails, the work is done again without.

use crate::{
    document::Document,
    stats::{Pointer, Stats},
};
use anyhow::Result;
use std::io;

/// Saves a text, or only says what it would be saved as.
pub type Save<'s> = &'s dyn Fn(&str) -> io::Result<Pointer>;

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Usable,
    Absent,
}

/// `reset` must give back the document as it was before `run`.
pub fn run_and_save<'t>(
    document: &mut Document<'t>,
    save: Option<Save>,
    run: impl Fn(&mut Document<'t>, Store) -> Result<Stats>,
    reset: impl FnOnce(&mut Document<'t>) -> Result<()>,
) -> Result<Stats> {
    let Some(save) = save else {
        return run(document, Store::Absent);
    };
    let stats = run(document, Store::Usable)?;
    let needed = document
        .segments
        .iter()
        .filter(|segment| segment.saves_original);
    match needed
        .map(|segment| save(segment.whole_original()))
        .collect()
    {
        Ok(pointers) => Ok(Stats {
            rtk_raw_output_pointers: pointers,
            ..stats
        }),
        Err(error) => {
            reset(document)?;
            let mut stats = run(document, Store::Absent)?;
            stats.notes.push(unsaved(&error));
            Ok(stats)
        }
    }
}

pub fn unsaved(error: &io::Error) -> String {
    format!("nothing was cut, because the original could not be saved: {error}")
}
