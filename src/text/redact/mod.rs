//! Removes secrets from text that is about to be saved. Line numbers stay as they were.
//!
//! One pass of a built-in DFA finds the clues in a line, and plain code reads what follows each. Nothing is compiled
//! at run time, which would take longer than all the rest of a typical run.

mod assignment;
mod form;
mod http;
mod keys;
mod look;
#[cfg(test)]
mod tests;
mod value;

use crate::pattern::sets;
use keys::PrivateKey;
use std::{borrow::Cow, ops::Range};

pub const REDACTED: &str = "[REDACTED]";

/// What each pattern of `secret_clue` finds.
const CLUES: [Clue; 11] = [
    Clue::Name,
    Clue::IssuerPrefix,
    Clue::Webhook,
    Clue::Bearer,
    Clue::UrlUser,
    Clue::Signature,
    Clue::Cookie,
    Clue::Curl,
    Clue::UserOption,
    Clue::PrivateKey,
    Clue::MysqlOption,
];

#[derive(Clone, Copy)]
enum Clue {
    Name,
    IssuerPrefix,
    Webhook,
    Bearer,
    UrlUser,
    Signature,
    Cookie,
    Curl,
    UserOption,
    PrivateKey,
    MysqlOption,
}

pub struct Secret {
    /// Counted from 1, over all the text that the redactor has seen.
    pub line: u64,
    range: Range<usize>,
}

/// Remembers what is open from one line, and one window of a stream, to the next.
#[derive(Clone, Default)]
pub struct Redactor {
    lines_ended: u64,
    key: PrivateKey,
    /// `-u` takes a password in curl's arguments alone.
    in_curl: bool,
    /// The name on the line before, in a record whose value is to come.
    record_name: Option<String>,
}

impl Redactor {
    pub fn redact<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let secrets = self.find(text);
        if secrets.is_empty() {
            text.into()
        } else {
            hide(text, &secrets).concat().into()
        }
    }

    /// The secrets of `text`, in order and without overlap.
    pub fn find(&mut self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            for range in self.find_in_line(line.trim_end_matches(['\r', '\n'])) {
                secrets.push(Secret {
                    line: self.lines_ended + 1,
                    range: start + range.start..start + range.end,
                });
            }
            start += line.len();
            if line.ends_with('\n') {
                self.lines_ended += 1;
            }
        }
        secrets
    }

    fn find_in_line(&mut self, line: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.key.takes(line) {
            found.push(0..line.len());
            return found;
        }
        if let Some(name) = self.record_name.take() {
            found.extend(assignment::on_value_line(&name, line));
        }
        sets::SECRET_CLUE.each_end(line, |index, at| {
            let is_in_secret = found.last().is_some_and(|last| last.contains(&at));
            if !is_in_secret {
                self.follow(CLUES[index], line, at, &mut found);
            }
        });
        if !line.ends_with('\\') {
            self.in_curl = false;
        }
        merge(&mut found);
        found
    }

    /// Adds the secrets that a clue which ends at `at` leads to.
    fn follow(&mut self, clue: Clue, line: &str, at: usize, found: &mut Vec<Range<usize>>) {
        match clue {
            Clue::Name => {
                found.extend(assignment::after_name(line, at));
                self.record_name = assignment::open_record(line, at).map(String::from);
            }
            Clue::IssuerPrefix => found.extend(keys::issued(line, at)),
            Clue::Webhook => found.extend(http::webhook(line, at)),
            Clue::Bearer => found.extend(http::bearer(line, at)),
            Clue::UrlUser => found.extend(http::url_user(line, at)),
            Clue::Signature => found.extend(http::signature(line, at)),
            Clue::Cookie => http::cookies(line, at, found),
            Clue::Curl => self.in_curl = true,
            Clue::UserOption if self.in_curl => found.extend(http::curl_user(line, at)),
            Clue::UserOption => {}
            Clue::PrivateKey => found.extend(self.key.begin(line, at)),
            Clue::MysqlOption => found.extend(assignment::attached(line, at)),
        }
    }
}

/// `text` in pieces, with a marker in place of each of its secrets.
pub fn hide<'t>(text: &'t str, secrets: &[Secret]) -> Vec<&'t str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for secret in secrets {
        pieces.extend([&text[start..secret.range.start], REDACTED]);
        start = secret.range.end;
    }
    pieces.push(&text[start..]);
    pieces
}

/// Two clues may lead to one secret.
fn merge(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        if next.start > kept.end {
            return false;
        }
        kept.end = kept.end.max(next.end);
        true
    });
}
