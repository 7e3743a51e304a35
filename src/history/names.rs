//! What a reference calls a text, and which other texts a reader could take for it.
//!
//! A name fits a text if each of its words stands in the text's call, or is the name of the argument that the text is.

use super::seen::Seen;
use crate::{
    document::{Role, Segment, Source},
    pattern::sets,
    text::path::{SEPARATORS, file_name},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// In bytes. A longer path or word would use up what the reference saves.
const LONGEST_WORD: usize = 64;
const LONGEST_SUBCOMMAND: usize = 24;
/// A reference has these for its own use.
const RESERVED_WORDS: [&str; 3] = ["added", "lines", "from"];

#[derive(Default)]
pub struct Names<'t> {
    /// What the model wrote to make each call, by the call's number.
    calls: BTreeMap<usize, Vec<&'t str>>,
    /// The paths of all calls, by the file's name.
    paths: FxHashMap<&'t str, FxHashSet<&'t str>>,
    fitting: FxHashMap<String, Fitting>,
}

#[derive(Default)]
struct Fitting {
    texts: Vec<usize>,
    /// How many texts have been looked at.
    checked: usize,
}

impl<'t> Names<'t> {
    /// Notes `written`, which is an argument of the call `source` or the message that holds its command.
    pub fn add_call(&mut self, source: &'t Source, written: &'t str) {
        self.calls.entry(source.number).or_default().push(written);
    }

    pub fn add_paths(&mut self, source: &'t Source) {
        for path in paths(source) {
            self.paths.entry(file_name(path)).or_default().insert(path);
        }
    }

    /// The file, the command or the tool, and after it the argument if the text is one. `later` repeats the text.
    pub fn of(&self, segment: &Segment, later: &Source) -> Option<String> {
        let source = &*segment.source;
        let written = self.written(source)?;
        let is_written = |name: &String| {
            name.split(' ')
                .all(|word| written.iter().any(|text| mentions(text, word)))
        };
        let tool = || is_word(&source.tool).then(|| source.tool.clone());
        if segment.role == Role::Call {
            let file = source
                .path
                .as_deref()
                .and_then(|path| self.unique_end(path));
            let owner = file.or_else(tool)?;
            return Some(match argument(segment) {
                Some(argument) => format!("{owner} {argument}"),
                None => owner,
            });
        }
        // Of all that a call prints, a file that `later` reads too is the likeliest to hold the same lines.
        let shared = later
            .only_file()
            .filter(|file| source.command.files().any(|own| own == *file));
        let file = source
            .only_file()
            .or(shared)
            .and_then(|path| self.unique_end(path));
        file.filter(is_written)
            .or_else(|| program(source, later).filter(is_written))
            .or_else(tool)
    }

    /// The positions of the texts that `name` fits. `texts` may only grow from one time to the next.
    pub fn fitting(&mut self, name: &str, texts: &[Seen]) -> &[usize] {
        let mut fitting = self.fitting.remove(name).unwrap_or_default();
        for (at, text) in texts.iter().enumerate().skip(fitting.checked) {
            if name.split(' ').all(|word| self.fits(word, text.segment)) {
                fitting.texts.push(at);
            }
        }
        fitting.checked = texts.len();
        &self.fitting.entry(name.into()).or_insert(fitting).texts
    }

    /// In doubt it does, which can only make a reference more exact.
    fn fits(&self, word: &str, segment: &Segment) -> bool {
        let source = &*segment.source;
        let Some(written) = self.written(source) else {
            return true;
        };
        // A poll has the command that it polls, and a path may be relative to any folder.
        let spellings = source.command.spellings.iter().map(String::as_str);
        let mut texts = written.iter().copied().chain(spellings);
        mentions(&source.tool, word)
            || argument(segment) == Some(word)
            || paths(source).any(|path| ends_with_path(word, path))
            || texts.any(|text| mentions(text, word))
    }

    /// The calls inside a script are numbered after it, and have nothing written but the script.
    fn written(&self, source: &Source) -> Option<&[&'t str]> {
        let (_, written) = self.calls.range(..=source.number).next_back()?;
        Some(written)
    }

    /// The shortest end of `path` that no other file's has. A path that ends another is taken for the same file.
    fn unique_end(&self, path: &str) -> Option<String> {
        let path = path.trim_start_matches("./");
        let namesakes = self.paths.get(file_name(path))?;
        let is_unique = |end: &&str| {
            namesakes.iter().all(|other| {
                !ends_with_path(other, end)
                    || ends_with_path(other, path)
                    || ends_with_path(path, other)
            })
        };
        let mut ends = path
            .rmatch_indices(SEPARATORS)
            .map(|(at, _)| &path[at + 1..]);
        let end = ends.find(is_unique).unwrap_or(path);
        is_word(end).then(|| end.into())
    }
}

fn paths(source: &Source) -> impl Iterator<Item = &str> {
    let paths = source
        .path
        .as_deref()
        .into_iter()
        .chain(source.command.files());
    paths.map(|path| path.trim_start_matches("./"))
}

fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|folder| folder.is_empty() || folder.ends_with(SEPARATORS))
}

/// The `new_string` of `edits[1].new_string`.
fn argument<'s>(segment: &'s Segment) -> Option<&'s str> {
    let key = segment.place.argument.rsplit('.').next()?;
    key.split('[').next().filter(|key| is_word(key))
}

/// The program that prints. Of several, only one that `later` runs too is likely to have printed the same lines.
fn program(source: &Source, later: &Source) -> Option<String> {
    if !source.tool.is_empty() && !sets::SHELL_TOOL.is_match(&source.tool) {
        return None;
    }
    let command = &source.command;
    if command.programs.is_empty() {
        // Several files are read, and any one of their names might be the wrong one.
        let prints = |spelling: &&String| !sets::SILENT.is_match(spelling);
        let reader = command.spellings.iter().find(prints)?.split(' ').next()?;
        return is_word(reader).then(|| reader.into());
    }
    let names = |source: &Source| -> Vec<String> {
        source
            .command
            .programs
            .iter()
            .filter_map(|program| short_name(program))
            .collect()
    };
    let mut own = names(source).into_iter();
    if command.programs.len() == 1 && command.reads.is_empty() {
        return own.next();
    }
    let laters = names(later);
    own.find(|name| laters.contains(name))
}

/// A program with its subcommand or script, as in `git diff`.
fn short_name(program: &str) -> Option<String> {
    let mut words = program.split(' ');
    let name = words.next().filter(|name| is_word(name))?;
    let is_subcommand = |word: &&str| {
        is_word(word) && word.len() <= LONGEST_SUBCOMMAND && word.starts_with(char::is_alphabetic)
    };
    Some(match words.next().filter(is_subcommand) {
        Some(subcommand) => format!("{name} {subcommand}"),
        None => name.into(),
    })
}

/// Whether it can stand in a reference and be told from the words around it.
fn is_word(word: &str) -> bool {
    let is_plain = |c: char| !c.is_whitespace() && !c.is_control() && !"\"'`*|".contains(c);
    (1..=LONGEST_WORD).contains(&word.len())
        && word.chars().all(is_plain)
        && !RESERVED_WORDS.contains(&word)
}

/// Whether `word` stands in `text` other than as a part of a longer word.
fn mentions(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    // `contains` is much the faster, and mostly enough.
    text.contains(word)
        && text.match_indices(word).any(|(at, _)| {
            let before = &text[..at];
            let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
            (follows_escape || !before.ends_with(is_in_word))
                && !text[at + word.len()..].starts_with(is_in_word)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_not_mentioned_by_a_longer_one() {
        for text in ["a.py", "cat src/a.py;", r"ls\na.py", "data.py a.py"] {
            assert!(mentions(text, "a.py"), "{text}");
        }
        for text in ["data.py", "a.pyc", "b_a.py"] {
            assert!(!mentions(text, "a.py"), "{text}");
        }
    }

    #[test]
    fn a_name_has_no_word_that_could_be_misread() {
        assert!(is_word(&"a".repeat(LONGEST_WORD)) && is_word("app/[id]/page.tsx"));
        for word in [
            "",
            "my notes.md",
            "a\nb",
            "a\"b",
            "*.py",
            "from",
            &"a".repeat(LONGEST_WORD + 1),
        ] {
            assert!(!is_word(word), "{word}");
        }
    }
}
