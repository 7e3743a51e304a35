//! The last line of raw output, which says that something is missing and how to get it back.

use crate::{
    document::{Segment, account::Loss},
    output::TRIMMED,
    pipeline::{
        commit::Saving,
        window::{Earlier, End, Window},
    },
    store::originals::Originals,
    text::{
        encoding,
        line::{self, counted},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Footer {
    /// This many lines were cut.
    Cut(usize),
    /// A script's output was filtered as a tool's. Its reader may not know of the filter, so the original is saved.
    TrimmedAndSaved,
    /// The same, where the command is not known or nothing can be saved.
    Trimmed,
}

impl Footer {
    pub fn of(segment: &Segment, window: &Window, saving: Saving) -> Option<Self> {
        let earlier = &window.earlier;
        let cut = earlier.cut_lines + line::cut_count(&segment.work.marks);
        if cut > 0 {
            let input_lines =
                earlier.input_lines as usize + segment.whole_original().lines().count();
            return Some(Self::Cut(cut.min(input_lines)));
        }
        let loss = segment.work.account.loss.max(earlier.account.loss);
        if window.end == End::Pause || loss < Loss::Presumed {
            return None;
        }
        if saving == Saving::Possible && !segment.source.command.is_unknown() {
            return Some(Self::TrimmedAndSaved);
        }
        Some(Self::Trimmed)
    }

    fn text(self, segment: &Segment, earlier: &Earlier) -> String {
        let id = || match &earlier.original {
            Some(pointer) => pointer.id.clone(),
            None => Originals::pointer_to(segment.whole_original()).id,
        };
        match self {
            Self::Cut(lines) => format!(
                "[{} cut; full output: omnicompress show {} (--lines A-B, --grep RE)]",
                counted(lines, "lines"),
                id()
            ),
            Self::TrimmedAndSaved => format!("[trimmed; full output: omnicompress show {}]", id()),
            Self::Trimmed => TRIMMED.into(),
        }
    }

    pub fn append(self, segment: &mut Segment, earlier: &Earlier) {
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
        text += &self.text(segment, earlier);
        text.push('\n');
        segment.work.tokens = encoding::count_tokens(&text);
        segment.work.rewritten = Some(text);
        if self != Self::Trimmed {
            segment.work.saves_original = true;
        }
    }
}
