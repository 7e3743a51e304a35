//! Where a text stands in its stream. Whole input is the last window of a stream that has no others.

use crate::{
    document::{Backdrop, account::Account},
    stats::Pointer,
    text::line::Line,
};
use std::sync::Arc;

#[derive(Default)]
pub struct Window {
    pub end: End,
    pub earlier: Earlier,
    /// For live output, all that has come so far.
    pub backdrop: Option<Arc<Backdrop>>,
    /// The store has failed, or this stream has filled it.
    pub is_store_closed: bool,
}

impl Window {
    /// Whether no line was taken into an earlier window.
    pub fn is_first(&self) -> bool {
        self.earlier.input_lines == 0
    }

    /// Whether it begins with the first byte of the input, which alone shows the encoding and the format.
    pub fn starts_input(&self) -> bool {
        self.earlier.input_tokens == 0 && self.backdrop.is_none()
    }
}

/// What comes after a window.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum End {
    /// Nothing: the input ends here.
    #[default]
    Input,
    /// More input, which is read as a new output.
    Output,
    /// More of the same output.
    Pause,
}

/// What is left of the windows before this one.
#[derive(Default)]
pub struct Earlier {
    /// Filtered and not yet written.
    pub lines: Vec<Line<'static>>,
    /// How many lines of input they and those already written came from, and how many tokens.
    pub input_lines: u32,
    pub input_tokens: usize,
    /// How many lines were cut from what is already written.
    pub cut_lines: usize,
    /// The original that holds them and this window too.
    pub original: Option<Pointer>,
    /// A user's filter took part, so the original is needed.
    pub must_save: bool,
    pub account: Account,
}
