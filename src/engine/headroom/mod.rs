//! The `headroom` engine: JSON without its white space, and arrays of like objects as tables.

mod table;

use super::{Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, content::Content},
    text::{
        json::{self, Node},
        line::{self, Mark, Part},
    },
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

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
        let outputs = document.segments.iter().enumerate().filter(|(_, segment)| {
            segment.role == Role::Tool && segment.content == Content::Output
        });
        outputs
            .filter_map(|(index, segment)| rewrite(index, segment, self.0.min_rows))
            .collect()
    }
}

fn rewrite(index: usize, segment: &Segment, min_rows: usize) -> Option<Rewrite> {
    let text = segment.text().trim_start_matches('\u{feff}');
    // The JSON may follow a few lines of something else, such as a warning or HTTP headers.
    let starts = line::split(text, 0).take(40).scan(0, |at, line| {
        Some((
            std::mem::replace(at, *at + line.text.len() + 1 + usize::from(line.mark.crlf)),
            line,
        ))
    });
    let (start, _) = starts
        .into_iter()
        .find(|(_, line)| matches!(line.text.as_bytes(), [b'{', ..] | [b'[', b'{', ..] | [b'[']))?;
    let (values, rest) = json::parse_sequence(&text[start..]);
    if values.is_empty() || (start + rest.len()) * 2 > text.len() {
        return None;
    }
    let mut out = text[..start].to_string();
    let tabled = write(&values, min_rows.max(2), &mut out);
    // With no sign of a program, a document without records is taken for a file.
    let is_output = segment.work.rewritten.is_some()
        || segment
            .source
            .command
            .programs
            .iter()
            .any(|program| crate::pattern::sets::JSON_PRINTER.is_match(program));
    if !tabled && !is_output {
        return None;
    }
    out.push_str(rest);

    let mark = |line: line::Line| Mark {
        part: if line.text.contains(table::ROWS) {
            Part::Heading
        } else {
            Part::Row
        },
        ..Mark::default()
    };
    let marks = line::split(&out, 0).map(mark).collect();
    Some(Rewrite {
        marks,
        ..Rewrite::new(
            index,
            out,
            if tabled { "json-table" } else { "json-minify" },
        )
    })
}

/// Writes the values, and says whether any became a table.
fn write(values: &[Node], min_rows: usize, out: &mut String) -> bool {
    if values.len() >= min_rows && table::write(values, ["", ""], out) {
        return true;
    }
    let mut tabled = false;
    for (position, value) in values.iter().enumerate() {
        out.push_str(if position > 0 { "\n" } else { "" });
        value.write_compact(out, &mut |node, out| {
            let written =
                node.items().len() >= min_rows && table::write(node.items(), ["[", "\n]"], out);
            tabled |= written;
            written
        });
    }
    tabled
}
