//! The last line of raw output, which says that something is missing and how to get it back.

use super::{
    commit::Saving,
    window::{Earlier, End, Window},
};
use crate::{
    document::{Segment, account::Loss},
    output::TRIMMED,
    store::originals::Originals,
    text::{encoding, line::counted},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Footer {
    /// This many lines were cut.
    Cut(usize),
    /// A script's output was filtered as a tool's. Its reader may not know of the filter, so the original is saved.
    TrimmedAndSaved,
    Trimmed,
}

impl Footer {
    pub fn of(segment: &Segment, window: &Window, saving: Saving) -> Option<Self> {
        let earlier = &window.earlier;
        let cut = earlier.cut_lines
            + segment
                .work
                .marks
                .iter()
                .map(|mark| mark.cut as usize)
                .sum::<usize>();
        if cut > 0 {
            let input_lines =
                earlier.input_lines as usize + segment.whole_original().lines().count();
            return Some(Self::Cut(cut.min(input_lines)));
        }
        if window.end == End::Pause
            || segment.work.account.loss.max(earlier.account.loss) < Loss::Presumed
        {
            return None;
        }
        if saving == Saving::Possible && !segment.source.command.is_unknown() {
            return Some(Self::TrimmedAndSaved);
        }
        Some(Self::Trimmed)
    }

    pub fn append(self, segment: &mut Segment, earlier: &Earlier) {
        let id = || match &earlier.original {
            Some(pointer) => pointer.id.clone(),
            None => Originals::pointer_to(segment.whole_original()).id,
        };
        let footer = match self {
            Self::Cut(lines) => {
                let lines = counted(lines, "lines");
                format!(
                    "[{lines} cut; full output: omnicompress show {} (--lines A-B, --grep RE)]",
                    id()
                )
            }
            Self::TrimmedAndSaved => format!("[trimmed; full output: omnicompress show {}]", id()),
            Self::Trimmed => TRIMMED.into(),
        };
        let mut text = segment
            .work
            .rewritten
            .take()
            .unwrap_or_else(|| segment.original.to_string());
        // In live output, the last line may have been written already.
        let written = if text.is_empty() {
            segment.whole_original()
        } else {
            &text
        };
        if !written.is_empty() && !written.ends_with('\n') {
            text.push('\n');
        }
        text += &footer;
        text.push('\n');
        segment.work.tokens = encoding::count_tokens(&text);
        segment.work.rewritten = Some(text);
        segment.work.saves_original |= self != Self::Trimmed;
    }
}
