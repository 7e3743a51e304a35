//! A segment's lines, made ready for comparing: hashed, and without their line numbers.

use crate::{
    document::{Role, Segment, Source},
    pattern::sets,
    text::gutter::Gutter,
};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

#[derive(Clone, Copy)]
pub struct HashedLine<'t> {
    /// All of it, with its ending.
    pub text: &'t str,
    /// Less its number and its line feed.
    pub body: &'t str,
    pub number: Option<u32>,
    /// Its number may be its own text, so it matches only as printed.
    pub may_be_data: bool,
    /// A reference stands in its place, so it matches none.
    pub is_hidden: bool,
    identity: Identity,
}

#[derive(Clone, Copy, PartialEq)]
enum Identity {
    /// It came as a reference, to lines that are not known, and matches none.
    Reference,
    /// The model sees it with escapes, which it would copy into an edit, so it matches none.
    Escaped,
    Plain {
        hash: u64,
    },
    /// It starts with `+`, and may be an added line of a diff.
    Added {
        hash: u64,
        unsigned_hash: u64,
    },
}

/// How a line is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// Without its number.
    Plain,
    /// With its number as mere text, as that of a scattered hit is.
    Printed,
    /// As an added line of a diff, without its sign.
    Added,
}

impl View {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Printed, Self::Added];
    /// Lines that are the same as printed are also the same without their numbers.
    pub const HASHED: [Self; 2] = [Self::Plain, Self::Added];
}

impl<'t> HashedLine<'t> {
    pub fn is_reference(&self) -> bool {
        self.identity == Identity::Reference
    }

    /// The hash and the text to compare, if the line can match in this view.
    pub fn seen_as(&self, view: View) -> Option<(u64, &'t str)> {
        if self.is_hidden {
            return None;
        }
        match (view, self.identity) {
            (View::Plain, Identity::Plain { hash } | Identity::Added { hash, .. }) => {
                Some((hash, self.body))
            }
            (View::Added, Identity::Added { unsigned_hash, .. }) => {
                Some((unsigned_hash, &self.body[1..]))
            }
            _ => None,
        }
    }

    /// What a reader would take it for in this view, even if it may not be referred to.
    pub fn read_as(&self, view: View) -> Option<&'t str> {
        match view {
            _ if self.is_reference() => None,
            View::Plain => Some(self.body),
            View::Printed => Some(self.text.strip_suffix('\n').unwrap_or(self.text)),
            View::Added if self.number.is_some() => None,
            View::Added => self.body.strip_prefix('+'),
        }
    }

    /// Whether it goes on from `previous` in the same numbering.
    pub fn follows(&self, previous: &Self) -> bool {
        self.number == previous.number.and_then(|number| number.checked_add(1))
    }

    /// What follows its number, which in a search tells a hit from its context.
    pub fn separator(&self) -> Option<u8> {
        self.number?;
        self.text
            .bytes()
            .find(|byte| !byte.is_ascii_digit() && *byte != b' ')
    }
}

pub fn of<'t>(segment: &'t Segment) -> Vec<HashedLine<'t>> {
    let has_escapes = segment.is_escaped();
    let separators = number_separators(&segment.source);
    let mut texts = segment.text().split_inclusive('\n').peekable();
    let mut lines = Vec::new();
    let mut previous = None;
    while let Some(text) = texts.next() {
        if text.starts_with('[') && sets::REFERENCE.is_match(text) {
            lines.push(HashedLine {
                text,
                body: "",
                number: None,
                may_be_data: false,
                is_hidden: false,
                identity: Identity::Reference,
            });
            continue;
        }
        let gutter = match segment.role {
            Role::Tool => counting_gutter(text, previous, texts.peek().copied()),
            _ => None,
        };
        let may_be_data = gutter
            .as_ref()
            .is_some_and(|gutter| !separators.contains(&gutter.separator));
        let number = gutter.as_ref().map(|gutter| gutter.number);
        let body = gutter.map_or(text, |gutter| gutter.body);
        let body = body.strip_suffix('\n').unwrap_or(body);
        let identity = if has_escapes && body.contains(['"', '\\']) {
            Identity::Escaped
        } else {
            identify(body, number)
        };
        lines.push(HashedLine {
            text,
            body,
            number,
            may_be_data,
            is_hidden: false,
            identity,
        });
        previous = number;
    }
    lines
}

/// What may follow a line's number in this text. Dates, times and IDs count on too, so the call must give cause.
fn number_separators(source: &Source) -> &'static [&'static str] {
    let command = &source.command;
    let numbers_hits = |program: &String| sets::NUMBERING_SEARCH.is_match(program);
    if source.numbers_lines && command.is_unknown() {
        &["\t", "→", "|", ":"]
    } else if source.numbers_lines || command.is_unknown() {
        &["\t", "→", "|"]
    } else if command.reads.is_empty() && command.spellings.iter().any(numbers_hits) {
        &[":", "-"]
    } else {
        &[]
    }
}

/// The line's number, if a neighbour's counts with it. One number alone may be the line's own text.
fn counting_gutter<'t>(
    line: &'t str,
    previous: Option<u32>,
    next: Option<&str>,
) -> Option<Gutter<'t>> {
    let gutter = Gutter::of(line)?;
    if previous == gutter.number.checked_sub(1) {
        return Some(gutter);
    }
    let next = Gutter::of(next?)?;
    (next.number.checked_sub(1) == Some(gutter.number)).then_some(gutter)
}

fn identify(body: &str, number: Option<u32>) -> Identity {
    let hash = FxBuildHasher.hash_one(body);
    match body.strip_prefix('+') {
        Some(unsigned) if number.is_none() => Identity::Added {
            hash,
            unsigned_hash: FxBuildHasher.hash_one(unsigned),
        },
        _ => Identity::Plain { hash },
    }
}
