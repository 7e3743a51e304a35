//! Compiler and linter diagnostics. Their excerpts are reduced, and then a path or a repeated message is said once.

mod finding;
mod group;
mod noise;

use super::{Context, scan};
use crate::{output::sheet::Sheet, text::line::Hold};

pub fn apply(sheet: &mut Sheet, context: Context) -> bool {
    let edits = scan(sheet.lines(), Hold::Free, noise::library_notes);
    let mut is_changed = sheet.apply(edits);
    let edits = scan(sheet.lines(), Hold::Free, |lines| {
        noise::excerpts(lines, context.intensity)
    });
    is_changed |= sheet.apply(edits);
    let edits = scan(sheet.lines(), Hold::Answer, group::findings);
    is_changed | sheet.apply(edits)
}
