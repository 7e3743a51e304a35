//! Command output. Filters and shapes propose edits, and [`sheet::Sheet`] checks and applies them.
//!
//! An output goes through `terminal`, `tools` and `nature`, then the rules of each `filter`, each `shape`, and the
//! log fold of `cut`. `ci` first splits a CI log into steps, and `passes` has the order of the rest.

mod check;
mod ci;
pub mod cut;
mod edit;
pub mod filter;
pub mod live;
mod nature;
mod passes;
mod record;
mod runs;
mod settings;
mod shape;
mod sheet;
mod terminal;
#[cfg(test)]
mod tests;
mod tools;
mod words;

pub use check::Cuts;
pub use record::Record;
pub use settings::Settings;
pub use terminal::has_controls;

use crate::{
    document::{
        Backdrop, Segment, Source,
        account::{Account, Loss},
        content::Content,
    },
    pattern::transitions,
    text::line::{self, Hold, Line, Mark, Rank},
};
use filter::Catalog;
use sheet::Sheet;

/// The last line of an output that lost words by the rules of a tool that the command does not name.
pub const TRIMMED: &str = "[trimmed]";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Everything that filtering one output depends on.
#[derive(Clone, Copy)]
pub struct Job<'c> {
    pub catalog: &'c Catalog,
    pub settings: &'c Settings,
    pub source: &'c Source,
    pub content: Content,
    pub cuts: Cuts,
    /// The size in bytes above which output is cut.
    pub budget: usize,
    pub depth: Depth,
    /// Something has shown that the text is a program's output, however it reads.
    pub is_known_output: bool,
    /// The lines are a part of live output, so their first and last are no edges.
    pub is_live: bool,
    /// A filter to treat as named by the command, for its own tests.
    pub forced: Option<usize>,
}

/// How far the work goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Only what a terminal would not show goes.
    Terminal,
    /// Lines go that a rule drops or is still to decide on, which shows what live output must print now.
    Triage,
    /// Noise goes, and what stays is as it was printed.
    AsPrinted,
    Full,
}

/// The text to filter.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub text: &'t str,
    /// The number of its first line.
    pub first_line: u32,
    /// For a part of live output, all that has come so far.
    pub backdrop: Option<&'t Backdrop>,
}

pub struct Filtered<'t> {
    pub lines: Vec<Line<'t>>,
    pub record: Record,
    pub account: Account,
}

impl<'c> Job<'c> {
    pub fn new(catalog: &'c Catalog, settings: &'c Settings, source: &'c Source) -> Self {
        Self {
            catalog,
            settings,
            source,
            content: Content::Output,
            cuts: Cuts::Forbidden,
            budget: usize::MAX,
            depth: Depth::Full,
            is_known_output: false,
            is_live: false,
            forced: None,
        }
    }
}

impl<'t> Text<'t> {
    pub fn whole(text: &'t str) -> Self {
        Self {
            text,
            first_line: 1,
            backdrop: None,
        }
    }

    pub fn of(segment: &'t Segment) -> Self {
        let backdrop = if segment.work.rewritten.is_none() {
            segment.place.backdrop.as_deref()
        } else {
            None
        };
        Self {
            text: segment.text(),
            first_line: segment.place.first_line,
            backdrop,
        }
    }

    fn all(&self) -> &'t str {
        self.backdrop.map_or(self.text, |backdrop| &backdrop.text)
    }

    fn lines(&self) -> Vec<Line<'t>> {
        let mut lines: Vec<Line> = line::split(self.all(), self.first_line).collect();
        if let Some(backdrop) = self.backdrop {
            for (line, &is_due) in lines.iter_mut().zip(&backdrop.due) {
                line.mark.is_backdrop = !is_due;
            }
        }
        lines
    }
}

impl Filtered<'_> {
    /// For text that gets no footer from the pipeline, as in a payload.
    pub fn mark_if_trimmed(&mut self) {
        if self.account.loss == Loss::Presumed {
            let mark = Mark {
                hold: Hold::Settled,
                rank: Rank::Summary,
                ..Mark::default()
            };
            self.lines.push(Line {
                text: TRIMMED.into(),
                mark,
            });
        }
    }
}

/// Filters `text`. If the record names no technique, the text is to stay exactly as it is.
pub fn filter<'t>(text: Text<'t>, job: &Job, account: Account) -> Filtered<'t> {
    transitions::expect(text.all().len());
    let mut lines = text.lines();
    if let Some(first) = lines.first_mut()
        && first.text.starts_with(BYTE_ORDER_MARK)
    {
        first.text = first.from(BYTE_ORDER_MARK.len_utf8());
    }
    if nature::is_all_file(&lines, job) || nature::is_filtered_already(&lines) {
        return unfiltered(lines, job, account);
    }

    let mut record = Record::default();
    let is_all_crlf = lines.iter().rev().skip(1).all(|line| line.mark.crlf);
    let (mut sheet, screen) = terminal::read(lines, job, account);
    if screen != terminal::Screen::Unused {
        record.add_technique("terminal-noise");
    }
    let is_ci_log =
        job.depth != Depth::Terminal && ci::filter(&mut sheet, text.all(), job, &mut record);
    if !is_ci_log {
        passes::run(&mut sheet, job, &mut record);
    }
    sheet.forget_backdrop();

    let (mut lines, mut account) = sheet.finish();
    if screen != terminal::Screen::Unused {
        if !record.knows_tool && terminal::colour_may_be_the_meaning(text.all()) {
            log::debug!("the output stays as it is, because its colours may be its meaning");
            record = Record::default();
            account = account.fresh();
        } else if !record.is_one_named_tool && !is_ci_log {
            terminal::restore_telling_colours(&mut lines, &text.lines(), &record.reports);
        }
    }
    // A carriage return on some lines only may be the very change or fault.
    for line in &mut lines {
        let is_usual_ending = if line.mark.hold == Hold::Exact {
            screen == terminal::Screen::Whole
        } else {
            is_all_crlf
        };
        if is_usual_ending {
            line.mark.crlf = false;
        }
    }
    Filtered {
        lines,
        record,
        account,
    }
}

/// The lines as they are, marked so that the budget knows which it may cut.
fn unfiltered<'t>(lines: Vec<Line<'t>>, job: &Job, account: Account) -> Filtered<'t> {
    let mut sheet = Sheet::new(lines, job.cuts, account);
    nature::decide(&mut sheet, &[], job);
    sheet.forget_backdrop();
    let (lines, account) = sheet.finish();
    Filtered {
        lines,
        record: Record::default(),
        account,
    }
}

/// The lines of `text`, unchanged, with those of files and answers marked.
pub fn read<'t>(text: Text<'t>, job: &Job) -> Vec<Line<'t>> {
    let mut sheet = Sheet::new(text.lines(), job.cuts, Account::default());
    let tools = tools::find(sheet.lines(), job);
    nature::decide(&mut sheet, &tools, job);
    passes::mark_diffs(&mut sheet, &tools);
    sheet.forget_backdrop();
    let (lines, _) = sheet.finish();
    lines
}
