//! Tests of what holds across shapes, and the helpers that each shape's own tests use.

mod check;
mod inverse;
mod stack_and_diff;

use super::{
    Cuts, Job, Record, Settings, Text,
    filter::{Catalog, Intensity, Shape},
    shape::{Context, Expected, SHAPES},
    sheet::Sheet,
};
use crate::{
    document::{Source, account::Account, content::Content},
    text::line::{self, Line},
};

pub fn lines(text: &str) -> Vec<Line<'_>> {
    line::split(text, 1).collect()
}

pub fn sheet(text: &str) -> Sheet<'_> {
    Sheet::new(lines(text), Cuts::Allowed, Account::default())
}

/// `count` lines like `template`, with each `#` replaced by the line's number.
pub fn numbered(count: usize, template: &str) -> String {
    (1..=count)
        .map(|number| template.replace('#', &number.to_string()) + "\n")
        .collect()
}

/// What one shape alone makes of `text`.
pub fn shaped(shape: Shape, expected: Expected, text: &str) -> String {
    let definition = SHAPES
        .iter()
        .find(|definition| definition.shape == shape)
        .unwrap();
    let mut sheet = sheet(text);
    definition.apply(
        &mut sheet,
        Context {
            intensity: Intensity::Standard,
            expected,
        },
    );
    line::join(sheet.lines())
}

#[track_caller]
pub fn assert_stays(shape: Shape, expected: Expected, text: &str) {
    assert_eq!(shaped(shape, expected, text), text);
}

#[track_caller]
pub fn assert_changes(shape: Shape, expected: Expected, text: &str) {
    assert_ne!(shaped(shape, expected, text), text);
}

/// Gives `work` the job of filtering `text` as the output of `command`, with the default settings.
pub fn with_job<T>(command: &str, text: &str, work: impl FnOnce(Job) -> T) -> T {
    let catalog = Catalog::default();
    let settings = Settings::default();
    let source = Source::of_command(command);
    work(Job {
        content: Content::of(text, &source.command),
        ..Job::new(&catalog, &settings, &source)
    })
}

/// What all filters and shapes together make of `text`.
pub fn filtered(command: &str, text: &str) -> String {
    with_job(command, text, |job| {
        line::join(&super::filter(Text::whole(text), &job, Account::default()).lines)
    })
}

pub fn record(command: &str, text: &str) -> Record {
    with_job(command, text, |job| {
        super::filter(Text::whole(text), &job, Account::default()).record
    })
}
