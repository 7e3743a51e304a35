//! What tells a run from all other lines in the texts that have its name.
//!
//! An anchor is given only if every place that fits it holds the same lines, so it cannot matter where a reader
//! looks first.

use super::{
    index::Run,
    lines::View,
    seen::{Opening, Seen},
};

/// In bytes. A quote has this much of its line where there is that much, so that it catches the eye.
const USUAL_QUOTE: usize = 12;
/// Less is a bracket or a keyword.
const SHORTEST_QUOTE: usize = 6;
/// More would use up what the reference saves.
const LONGEST_QUOTE: usize = 72;
/// Words that begin more lines than this point nowhere, whatever follows them.
const MOST_PLACES: usize = 16;
/// Lines behind references do not distract, so this only bounds the work.
const MOST_HIDDEN_PLACES: usize = 256;

pub struct Anchor<'t> {
    /// The printed number of the first line.
    pub number: Option<u32>,
    /// The words that the first line begins with.
    pub quote: Option<&'t str>,
    /// How many of the run's lines it is good for.
    pub length: usize,
}

pub fn find<'t>(run: &Run<'_, 't>, named: &[&Seen<'t>]) -> Option<Anchor<'t>> {
    let mut quotes = quotes(run.lines[0].read_as(run.earlier_view)?);
    let number = run.first_number();
    let whole = |quote| Anchor {
        number,
        quote,
        length: run.lines.len(),
    };
    let Some(first) = number else {
        let quote = quotes.find(|quote| is_found_by_words(run, quote, named))?;
        return Some(whole(Some(quote)));
    };
    let undisputed = named
        .iter()
        .map(|text| count_undisputed(run, first, text))
        .min()?;
    if undisputed == run.lines.len() {
        return Some(whole(None));
    }
    let picks_version = |quote: &&str| {
        named
            .iter()
            .all(|text| is_found_by_number_and_words(run, first, quote, text))
    };
    match quotes.find(picks_version) {
        Some(quote) => Some(whole(Some(quote))),
        None => Some(Anchor {
            length: undisputed,
            ..whole(None)
        }),
    }
}

/// The beginnings of a line that end with a word, shortest first, and then all that may be quoted.
fn quotes(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start();
    let line = &line[..line.floor_char_boundary(LONGEST_QUOTE)];
    let breaks_line =
        |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    let line = line.split(breaks_line).next().unwrap_or(line).trim_end();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let word_ends = line
        .char_indices()
        .filter(move |&(at, c)| !is_in_word(c) && line[..at].ends_with(is_in_word));
    word_ends
        .map(move |(at, _)| &line[..at])
        .filter(|quote| quote.len() >= USUAL_QUOTE)
        .chain([line])
        .filter(|quote| quote.len() >= SHORTEST_QUOTE && quote.contains(char::is_alphanumeric))
}

/// How many lines of the run come before the first whose number `text` gives to another line.
fn count_undisputed(run: &Run, first: u32, text: &Seen) -> usize {
    let last = first + (run.lines.len() - 1) as u32;
    let mut count = run.lines.len();
    for other in text.numbered(first..=last) {
        let at = (other.number - first) as usize;
        if other.body != run.lines[at].body {
            count = at;
            break;
        }
    }
    for unknown in text.unknown_numbers() {
        if *unknown.end() >= first {
            count = count.min(unknown.start().saturating_sub(first) as usize);
        }
    }
    count
}

/// Whether each line of `text` with this number and these words goes on as the run does, as far as its numbers go.
fn is_found_by_number_and_words(run: &Run, first: u32, quote: &str, text: &Seen) -> bool {
    let goes_on_alike = |start: usize| {
        for ((at, line), number) in (start..text.lines.len())
            .zip(run.lines)
            .zip(u64::from(first)..)
        {
            match text.numbered_line(at) {
                Some(other) if u64::from(other.number) != number => break,
                Some(other) if other.body != line.body => return false,
                Some(_) => {}
                None => return !text.lines[at].is_reference(),
            }
        }
        true
    };
    let is_unknown = text
        .unknown_numbers()
        .iter()
        .any(|numbers| numbers.contains(&first));
    let others = text.numbered(first..=first);
    !is_unknown
        && others.len() <= MOST_PLACES
        && others
            .iter()
            .filter(|other| other.body.trim_start().starts_with(quote))
            .all(|other| goes_on_alike(other.line))
}

fn is_found_by_words(run: &Run, quote: &str, named: &[&Seen]) -> bool {
    let mut places = 0;
    let mut hidden_places = 0;
    for text in named {
        for opening in text.beginning_with(quote) {
            if text.lines[opening.line].is_hidden {
                hidden_places += 1;
            } else {
                places += 1;
            }
            if places > MOST_PLACES
                || hidden_places > MOST_HIDDEN_PLACES
                || !begins_run(opening, text, run)
            {
                return false;
            }
        }
    }
    true
}

/// Whether the lines from `opening` on are those of the run, as far as their text goes.
fn begins_run(opening: &Opening, text: &Seen, run: &Run) -> bool {
    let others = &text.lines[opening.line..];
    // Numbers are left out only if the quote leaves out the first.
    let view = match opening.view {
        View::Plain if others[0].number.is_none() => View::Printed,
        view => view,
    };
    std::iter::zip(others, run.lines)
        .all(|(other, line)| other.read_as(view) == line.read_as(run.earlier_view))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_grows_by_words() {
        let all = |line| quotes(line).collect::<Vec<_>>();
        assert_eq!(
            all("\tfn round_total(cart) {\r"),
            [
                "fn round_total",
                "fn round_total(cart",
                "fn round_total(cart) {"
            ]
        );
        assert_eq!(all("  return"), ["return"]);
        assert!(all("  else").is_empty() && all("}))]);;").is_empty());
    }

    #[test]
    fn a_long_word_is_cut_between_characters() {
        let word = format!("a{}", "é".repeat(LONGEST_QUOTE));
        assert!(quotes(&word).eq([&word[..LONGEST_QUOTE - 1]]));
    }
}
