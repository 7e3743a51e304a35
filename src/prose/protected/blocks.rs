//! Protected lines: code with or without a fence, data, headings, quotations and error messages.

use super::{
    enclosures,
    line_kind::{LineKind, is_divider, is_underline, list_item},
};
use std::ops::Range;

struct JudgedLine {
    /// Without its ending.
    range: Range<usize>,
    kind: LineKind,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = enclosures::find(text);
    let lines = judge_lines(text, &found);
    let runs: Vec<_> = lines
        .chunk_by(|one, other| one.kind == other.kind)
        .collect();
    let is_code = |at: usize| {
        runs.get(at)
            .is_some_and(|run| run[0].kind == LineKind::Code)
    };
    for (at, run) in runs.iter().enumerate() {
        let is_protected = match run[0].kind {
            LineKind::Code | LineKind::Verbatim => true,
            LineKind::Unsure => at > 0 && is_code(at - 1) && is_code(at + 1),
            LineKind::Sentence => false,
        };
        if is_protected {
            found.push(run[0].range.start..run[run.len() - 1].range.end);
        }
    }
    found
}

/// The lines that are not blank.
fn judge_lines(text: &str, enclosed: &[Range<usize>]) -> Vec<JudgedLine> {
    let mut lines: Vec<JudgedLine> = Vec::new();
    let mut above = Above::default();
    let mut follows_blank = false;
    let mut end = 0;
    for whole in text.split_inclusive('\n') {
        let start = end;
        end += whole.len();
        let line = whole.trim_end();
        let body = line.trim_start().trim_start_matches('\u{feff}');
        above.follow_hunk(line);
        if body.is_empty() {
            follows_blank = true;
            continue;
        }
        let kind = if is_within(enclosed, start..start + line.len()) {
            LineKind::Verbatim
        } else {
            above.judge(line, body)
        };
        if is_underline(body)
            && !follows_blank
            && let Some(title) = lines.last_mut()
            && title.kind == LineKind::Unsure
        {
            title.kind = LineKind::Verbatim;
        }
        above.record(line, body, kind);
        follows_blank = false;
        let range = start..start + whole.trim_end_matches(['\r', '\n']).len();
        lines.push(JudgedLine { range, kind });
    }
    lines
}

fn is_within(ranges: &[Range<usize>], line: Range<usize>) -> bool {
    let next = ranges.partition_point(|range| range.end < line.end);
    ranges
        .get(next)
        .is_some_and(|range| range.start <= line.start)
}

/// What the lines so far say about the next. Its `body` is a line without its indentation.
#[derive(Default)]
struct Above {
    is_code: bool,
    in_list: bool,
    in_hunk: bool,
}

impl Above {
    fn follow_hunk(&mut self, line: &str) {
        if line.starts_with("@@ ") {
            self.in_hunk = true;
        } else if !line.is_empty() && !line.starts_with([' ', '+', '-', '\\']) {
            self.in_hunk = false;
        }
    }

    fn judge(&self, line: &str, body: &str) -> LineKind {
        let may_continue_code = self.is_code && is_indented(line);
        if self.in_hunk || (may_continue_code && !self.in_list) {
            return LineKind::Code;
        }
        if is_divider(line) {
            return LineKind::Sentence;
        }
        if is_underline(body) {
            return LineKind::Verbatim;
        }
        if let Some(item) = list_item(body) {
            return match LineKind::of(item) {
                LineKind::Unsure if !self.is_code => LineKind::Sentence,
                kind => kind,
            };
        }
        if !self.in_list && (line.starts_with("    ") || line.starts_with('\t')) {
            return LineKind::Code;
        }
        match LineKind::of(body) {
            LineKind::Unsure if may_continue_code => LineKind::Code,
            kind => kind,
        }
    }

    fn record(&mut self, line: &str, body: &str, kind: LineKind) {
        self.is_code = kind == LineKind::Code;
        let opens_item = !self.is_code && list_item(body).is_some();
        self.in_list = opens_item || (self.in_list && is_indented(line));
    }
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}
