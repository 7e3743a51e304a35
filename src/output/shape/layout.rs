//! What a tool draws around its report: the blank lines beside its noise, and the rules around its headings.

use crate::{
    output::{
        Job,
        edit::{Edit, Gist},
        runs,
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Hold, Line, Part},
};
use std::ops::Range;

pub fn tidy(sheet: &mut Sheet, job: &Job) -> bool {
    let lines = sheet.lines();
    let mut edits = Vec::new();
    for run in runs::by(lines, |a, b| is_spare(a) && is_spare(b)) {
        let first = &lines[run.start];
        if is_spare(first) {
            if is_at_edge(lines, run.clone(), job) {
                edits.push(Edit::noise("blank lines", Gist::Words, run, Vec::new()));
            }
        } else if let Some(heading) = without_rules(first) {
            edits.push(Edit::reword_line("ruled heading", run.start, heading));
        }
    }
    sheet.apply(edits)
}

fn is_spare(line: &Line) -> bool {
    matches!(line.mark.hold, Hold::Free | Hold::Kept)
        && !line.mark.part.is_of_diff()
        && line.is_blank()
}

/// Whether blank lines border on the tool's own framing. Between other lines they may be part of a value.
fn is_at_edge(lines: &[Line], blanks: Range<usize>, job: &Job) -> bool {
    let (Some(before), Some(after)) = (lines[..blanks.start].last(), lines.get(blanks.end)) else {
        return !job.is_live;
    };
    let is_framing =
        |line: &Line| matches!(line.mark.part, Part::Title | Part::Close | Part::Listed);
    let has_lost_neighbour = after.mark.origin > before.mark.origin + 1 + blanks.len() as u32;
    has_lost_neighbour || lines[blanks.start - 1..=blanks.end].iter().any(is_framing)
}

/// `== FAILURES ==` as `FAILURES`, where a rule has said that the line is the tool's.
fn without_rules<'a>(line: &Line<'a>) -> Option<Line<'a>> {
    if line.mark.hold != Hold::Kept || line.mark.part != Part::Close || line.text.contains('|') {
        return None;
    }
    let text = line.text.trim();
    let sign = text.chars().next()?;
    if !text.ends_with(sign) || !sets::RULED.is_match(text) {
        return None;
    }
    let heading = text.trim_matches(sign).trim();
    if heading.is_empty() {
        return None;
    }
    Some(line.with(heading.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        output::tests::{sheet, with_job},
        text::line,
    };

    /// `text` tidied, where the tool has printed the lines at `framing` itself.
    fn tidied(text: &str, framing: &[usize]) -> String {
        let mut sheet = sheet(text);
        for &at in framing {
            sheet.mark(at).hold = Hold::Kept;
            sheet.mark(at).part = Part::Close;
        }
        with_job("", text, |job| tidy(&mut sheet, &job));
        line::join(sheet.lines())
    }

    #[test]
    fn rules_and_blank_lines_go_from_the_tools_framing() {
        assert_eq!(
            tidied("\none\n\n=== FAILURES ===\n\ntwo\n\n", &[3]),
            "one\nFAILURES\ntwo\n"
        );
    }

    #[test]
    fn what_a_test_drew_stays() {
        let text = "one\n\n=== FAILURES ===\n\ntwo\n";
        assert_eq!(tidied(text, &[]), text);
    }

    #[test]
    fn a_rule_without_a_heading_stays() {
        assert_eq!(tidied("======\n", &[0]), "======\n");
    }
}
