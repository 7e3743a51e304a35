//! Lines that name a failure whose details have a title of their own.

use super::fate::{Fate, Ruling};
use crate::{
    output::{edit::Gist, words::words},
    text::line::{Line, Part},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Bounds the work where thousands of lines end in one word.
const MOST_COMPARED: usize = 200;

/// Lets the echoes go that repeat a title. A title answers for one echo of each rule, because tests may share a name
/// and `tail` may have cut the details of some.
pub fn settle(rulings: &mut [Ruling], lines: &[Line]) {
    if !rulings
        .iter()
        .any(|ruling| matches!(ruling.fate, Fate::Echo { .. }))
    {
        return;
    }
    let repeats = find_repeats(rulings, lines);
    let staying = Staying::of(rulings, lines);
    let echoes: Vec<usize> = (0..rulings.len())
        .filter(|&at| matches!(rulings[at].fate, Fate::Echo { .. }))
        .collect();
    let continues = |at: usize| matches!(&rulings[at].fate, Fate::Echo { name } if name.is_empty());
    let blocks: Vec<&[usize]> = echoes.chunk_by(|_, &next| continues(next)).collect();
    for block in blocks {
        // A message that loses its first line would read as the end of whatever stands above it.
        let is_repeat = repeats[block[0]]
            && block[1..]
                .iter()
                .all(|&at| staying.one_ends_like(&lines[at].text));
        for &at in block {
            let ruling = &mut rulings[at];
            let Fate::Echo { name } = &mut ruling.fate else {
                continue;
            };
            if ruling.mark.part == Part::Listed {
                // Its ID is what runs the test again, so it is only ever shortened.
                ruling.fate = Fate::Stays;
                if !is_repeat {
                    ruling.text = None;
                }
            } else if is_repeat && name.is_empty() {
                ruling.fate = Fate::Goes(Gist::Trouble);
            } else if is_repeat {
                ruling.fate = Fate::Goes(Gist::Name(std::mem::take(name)));
            }
        }
    }
}

/// The lines that stay, by their last word.
struct Staying<'l>(FxHashMap<&'l str, FxHashSet<&'l str>>);

impl<'l> Staying<'l> {
    fn of(rulings: &[Ruling], lines: &'l [Line]) -> Self {
        let mut by_last_word: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        for (line, _) in lines
            .iter()
            .zip(rulings)
            .filter(|(_, ruling)| ruling.fate == Fate::Stays)
        {
            by_last_word
                .entry(words(&line.text).last().unwrap_or_default())
                .or_default()
                .insert(line.text.trim());
        }
        Self(by_last_word)
    }

    /// A runner puts different marks before the two copies of a message.
    fn one_ends_like(&self, text: &str) -> bool {
        let text = text.trim().trim_start_matches(['→', ' ']);
        let Some(lines) = self.0.get(words(text).last().unwrap_or_default()) else {
            return text.is_empty();
        };
        lines.contains(text)
            || lines
                .iter()
                .take(MOST_COMPARED)
                .any(|line| line.ends_with(text))
    }
}

fn find_repeats(rulings: &[Ruling], lines: &[Line]) -> Vec<bool> {
    let mut titles_with: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.mark.part == Part::Title)
    {
        for word in words(rulings[at].text.as_deref().unwrap_or(&line.text)) {
            let titles = titles_with.entry(word).or_default();
            if titles.last() != Some(&at) {
                titles.push(at);
            }
        }
    }
    let titles = |word: &str| titles_with.get(word).map_or(&[][..], Vec::as_slice);
    let mut unclaimed: FxHashMap<(usize, &str), Vec<usize>> = FxHashMap::default();
    let mut repeats = vec![false; rulings.len()];
    for (at, ruling) in rulings.iter().enumerate().rev() {
        let Fate::Echo { name } = &ruling.fate else {
            continue;
        };
        let Some(rarest) = words(name).min_by_key(|word| titles(word).len()) else {
            continue;
        };
        let candidates = unclaimed
            .entry((ruling.rule, rarest))
            .or_insert_with(|| titles(rarest).to_vec());
        let has_name = |&title: &usize| {
            let title = rulings[title].text.as_deref().unwrap_or(&lines[title].text);
            parts(name).all(|part| parts(title).any(|own| own == part))
        };
        if let Some(found) = candidates.iter().rposition(has_name) {
            candidates.remove(found);
            repeats[at] = true;
        }
    }
    repeats
}

/// Runners join the parts of a name in different ways. `test_add` must not pass for `test_add_two`.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split([' ', '.', ':']).filter(|part| !part.is_empty())
}
