//! The `headroom` engine: JSON without its white space, and arrays of like objects as tables.

mod table;

use super::{Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, content::Content},
    pattern::sets,
    text::{
        json::{self, Node},
        line::{self, Mark, Part},
    },
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use table::Brackets;

/// The JSON may follow a few lines of something else, such as a warning or HTTP headers.
const LINES_SEARCHED: usize = 40;
/// A header for one row saves nothing, whatever the settings say.
const FEWEST_ROWS: usize = 2;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// The fewest objects that become a table.
    pub min_rows: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { min_rows: 8 }
    }
}

pub const KIND: Kind = Kind {
    id: "headroom",
    summary: "Writes JSON arrays of like objects as tables, keeping every value",
    table: Some("headroom"),
    traits: Traits {
        is_local: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| Arc::new(Headroom(all.headroom.clone())),
};

struct Headroom(Settings);

impl Engine for Headroom {
    fn run(&self, document: &Document, _: &Context) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        for (index, segment) in document.of_role(Role::Tool) {
            if segment.content == Content::Output {
                rewrites.extend(rewrite(index, segment, self.0.min_rows));
            }
        }
        rewrites
    }
}

fn rewrite(index: usize, segment: &Segment, min_rows: usize) -> Option<Rewrite> {
    let text = segment.text().trim_start_matches('\u{feff}');
    let start = json_start(text)?;
    let (values, rest) = json::parse_sequence(&text[start..]);
    let is_mostly_json = start + rest.len() <= text.len() / 2;
    if values.is_empty() || !is_mostly_json {
        return None;
    }
    let mut out = text[..start].to_string();
    let headers = write(&values, min_rows.max(FEWEST_ROWS), &mut out);
    let technique = if !headers.is_empty() {
        "json-table"
    } else if is_from_program(segment) {
        "json-minify"
    } else {
        log::debug!("headroom: segment {index} has no records, and may be a file");
        return None;
    };
    // A table of JSON Lines has no closing bracket, so a blank line keeps what follows from reading as a row.
    let ends_in_row = headers.first() == Some(&start) && values.len() > 1;
    if ends_in_row && !rest.trim().is_empty() {
        out.push('\n');
    }
    out.push_str(rest);
    Some(Rewrite {
        marks: marks(&out, &headers),
        ..Rewrite::new(index, out, technique)
    })
}

fn json_start(text: &str) -> Option<usize> {
    let mut start = 0;
    for line in line::split(text, 0).take(LINES_SEARCHED) {
        if matches!(line.text.as_bytes(), [b'{', ..] | [b'[', b'{', ..] | [b'[']) {
            return Some(start);
        }
        start += line.size();
    }
    None
}

fn is_from_program(segment: &Segment) -> bool {
    let mut programs = segment.source.command.programs.iter();
    segment.work.rewritten.is_some() || programs.any(|program| sets::JSON_PRINTER.is_match(program))
}

/// Writes the values, and gives the offset in `out` of each table's header.
fn write(values: &[Node], min_rows: usize, out: &mut String) -> Vec<usize> {
    let start = out.len();
    if values.len() >= min_rows && table::write(values, Brackets::None, out) {
        return vec![start];
    }
    let mut headers = Vec::new();
    for (position, value) in values.iter().enumerate() {
        if position > 0 {
            out.push('\n');
        }
        value.write_compact(out, &mut |node, out| {
            let start = out.len();
            let rows = node.items();
            let is_table = rows.len() >= min_rows && table::write(rows, Brackets::Square, out);
            if is_table {
                headers.push(start);
            }
            is_table
        });
    }
    headers
}

/// Tells a later cut which lines are headers, so that it keeps them above their rows.
fn marks(text: &str, headers: &[usize]) -> Vec<Mark> {
    let mut headers = headers.iter().peekable();
    let mut marks = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let part = match headers.next_if(|&&header| header < end) {
            Some(_) => Part::Heading,
            None => Part::Row,
        };
        marks.push(Mark {
            part,
            ..Mark::default()
        });
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: &str = r#"[{"id":1,"note":"read 5 rows"},{"id":2,"note":"idle"}]"#;

    fn rewritten(text: &str) -> Option<Rewrite> {
        let document = Document::raw(text.into(), Arc::default());
        rewrite(0, &document.segments[0], 0)
    }

    #[test]
    fn a_row_that_speaks_of_rows_is_no_header() {
        let marks = rewritten(&format!("got 2 rows\n{RECORDS}")).unwrap().marks;
        let parts: Vec<Part> = marks.iter().map(|mark| mark.part).collect();
        assert_eq!(parts[..4], [Part::Row, Part::Heading, Part::Row, Part::Row]);
    }

    #[test]
    fn the_json_starts_near_the_top() {
        let after = |lines| json_start(&("a\r\n".repeat(lines) + RECORDS));
        assert_eq!(after(LINES_SEARCHED - 1), Some(3 * (LINES_SEARCHED - 1)));
        assert_eq!(after(LINES_SEARCHED), None);
    }

    #[test]
    fn the_json_is_half_of_the_text_or_more() {
        let after = |bytes| rewritten(&format!("{:>bytes$}{RECORDS}", "a\n"));
        assert!(after(RECORDS.len()).is_some());
        assert!(after(RECORDS.len() + 1).is_none());
    }

    #[test]
    fn a_blank_line_ends_a_table_that_has_no_brackets() {
        let text = "{\"id\":1,\"n\":7}\n{\"id\":2,\"n\":8}\nsum,15\n";
        assert!(rewritten(text).unwrap().text.ends_with("2,8\n\nsum,15\n"));
    }

    #[test]
    fn one_record_is_no_table() {
        assert!(rewritten(r#"[{"id":1}]"#).is_none());
        assert!(rewritten(r#"[{"id":1},{"id":2}]"#).is_some());
    }
}
