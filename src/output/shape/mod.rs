//! The shapes of command output, each understood once. A shape proposes edits, and passes over lines that it does
//! not recognise. Each factoring has an inverse in `tests/inverse`.
//!
//! A shape is one file with a `propose` function, declared here as a module and named in `list.rs`.

pub mod blame;
pub mod diagnostics;
pub mod diff;
pub mod excerpt;
pub mod failures;
mod found;
pub mod git_log;
pub mod layout;
pub mod listing;
pub mod names;
pub mod paths;
pub mod repeats;
pub mod search;
pub mod stack;
pub mod table;
mod text;
pub mod tree;

pub use found::{Found, close, scan};
pub use text::{common_folder, split_number, squeeze};

use super::{
    edit::Edit,
    filter::{Intensity, Shape},
    sheet::Sheet,
};
use crate::text::line::Line;

macro_rules! shapes {
    ($($variant:ident = $name:literal, $method:expr, $recognition:expr;)*) => {
        /// In the order in which they see an output.
        pub const SHAPES: &[Definition] = &[
            $(Definition { shape: Shape::$variant, method: $method, recognition: $recognition },)*
        ];
    };
}
include!("list.rs");

/// One line of `list.rs`.
pub struct Definition {
    pub shape: Shape,
    pub method: Method,
    pub recognition: Recognition,
}

/// The function that does a shape's work.
#[derive(Clone, Copy)]
pub enum Method {
    /// Proposes edits from the lines alone.
    Lines(for<'a> fn(&[Line<'a>]) -> Vec<Edit<'a, 'static>>),
    /// Proposes edits, and needs the intensity or what the command says.
    InContext(for<'a> fn(&[Line<'a>], Context) -> Vec<Edit<'a, 'static>>),
    /// Applies several batches of edits, each to the result of the last, and says whether anything changed.
    Batches(fn(&mut Sheet, Context) -> bool),
    /// The log fold is a cut, so `passes` runs it after everything else.
    Fold,
}

/// When a shape is tried, and what that says about the tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Recognition {
    /// Where a filter that lists it fits the command or a line. If the command does not name that tool, an output
    /// that loses words is marked as trimmed.
    ByFilter,
    /// The same, but never marked as trimmed: the lines say what they are, or the shape counts what goes.
    SelfEvident,
    /// On any output, since no one line gives it away. It must lose nothing without counting it.
    Anywhere,
}

#[derive(Clone, Copy)]
pub struct Context {
    pub intensity: Intensity,
    pub expected: Expected,
}

/// What is known, besides the lines themselves, of whether the shape is there.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Expected {
    /// The command names other programs.
    No,
    /// There is no command.
    Unknown,
    /// A tool that prints it is one of several.
    AmongOthers,
    /// A tool that prints it is all that ran.
    Alone,
}

impl Definition {
    /// Offers the sheet to the shape, and says whether anything changed.
    pub fn apply(&self, sheet: &mut Sheet, context: Context) -> bool {
        match self.method {
            Method::Lines(propose) => sheet.apply(propose(sheet.lines())),
            Method::InContext(propose) => sheet.apply(propose(sheet.lines(), context)),
            Method::Batches(apply) => apply(sheet, context),
            Method::Fold => false,
        }
    }
}

impl Context {
    /// Whether a tool that prints the shape is known to have run, so that less evidence is enough.
    pub fn is_expected(self) -> bool {
        self.expected >= Expected::AmongOthers
    }
}
