//! What a tool draws around its report: the blank lines beside its noise, and the rules around its headings.

use crate::{
    output::{
        Job,
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Hold, Line, Part},
};

pub fn tidy(sheet: &mut Sheet, job: &Job) -> bool {
    let lines = sheet.lines();
    let mut edits = Vec::new();
    let mut start = 0;
    for run in lines.chunk_by(|a, b| is_spare(a) && is_spare(b)) {
        let range = start..start + run.len();
        start = range.end;
        if is_spare(&run[0]) {
            if is_at_edge(lines, range.start, range.end, job) {
                edits.push(Edit::noise("blank lines", Gist::Words, range, Vec::new()));
            }
        } else if let Some(heading) = without_rules(&run[0]) {
            edits.push(Edit::noise(
                "ruled heading",
                Gist::Words,
                range,
                vec![heading],
            ));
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
fn is_at_edge(lines: &[Line], start: usize, end: usize, job: &Job) -> bool {
    let (Some(before), Some(after)) = (start.checked_sub(1).map(|at| &lines[at]), lines.get(end))
    else {
        return !job.is_live;
    };
    let is_framing =
        |line: &Line| matches!(line.mark.part, Part::Title | Part::Close | Part::Listed);
    let has_lost_neighbour = after.mark.origin > before.mark.origin + 1 + (end - start) as u32;
    has_lost_neighbour || lines[start - 1..=end].iter().any(is_framing)
}

/// `== FAILURES ==` as `FAILURES`, where a rule has said that the line is the tool's.
fn without_rules<'a>(line: &Line<'a>) -> Option<Line<'a>> {
    if line.mark.hold != Hold::Kept || line.mark.part != Part::Close || line.text.contains('|') {
        return None;
    }
    let text = line.text.trim();
    let sign = text
        .chars()
        .next()
        .filter(|&sign| text.ends_with(sign) && sets::RULED.is_match(text))?;
    Some(line.with(text.trim_matches(sign).trim().to_string()))
        .filter(|heading| !heading.is_blank())
}
