//! Aligned and ruled tables without their padding. A table in which any row is in doubt stays as it is.

mod aligned;
mod barred;

use super::{Context, Found, scan};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line},
};

/// With fewer rows than this under a header, columns line up by chance.
const FEWEST_ROWS: usize = 2;

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    let mut last_had_columns = false;
    scan(lines, Hold::Answer, |lines| {
        let is_under_columns = last_had_columns;
        last_had_columns = lines[0].text.trim_end().contains("  ");
        if lines[0].mark.part.is_of_diff() {
            return None;
        }
        if let Some(found) = barred::find(lines) {
            return Some(found);
        }
        let found = aligned::find(lines, context)?;
        last_had_columns = false;
        // Names of groups of columns, on the line above, depend on the padding.
        if is_under_columns {
            return Some(Found::nothing(found.length));
        }
        Some(found)
    })
}

fn is_rule(line: &Line) -> bool {
    sets::TABLE_RULE.is_match(&line.text)
}
