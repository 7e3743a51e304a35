//! Applies a table of phrases.

use super::{
    editor::{Editor, is_space},
    spec::{
        Scope,
        table::{END_OF_PHRASE, PhraseKind, TableRule},
    },
};
use crate::prose::protected::{
    Prose,
    cursor::Cursor,
    words::{self, Starts},
};
use fst::raw::Fst;
use std::{borrow::Cow, ops::Range};

pub struct Table {
    phrases: Fst<Cow<'static, [u8]>>,
    rules: Vec<TableRule>,
}

struct Hit {
    length: usize,
    rule: usize,
    replacement: usize,
}

impl Table {
    /// From what `spec::compile` gives.
    pub fn new(phrases: Cow<'static, [u8]>, rules: Vec<TableRule>) -> Self {
        Self {
            phrases: Fst::new(phrases).expect("a compiled table is valid"),
            rules,
        }
    }

    /// Applies to one sentence the rules that `is_on` accepts, and tells `used` of each match.
    pub fn apply<'t>(
        &'t self,
        prose: &Prose,
        sentence: Range<usize>,
        editor: &mut Editor,
        is_on: &dyn Fn(&Scope) -> bool,
        used: &mut dyn FnMut(&'t str),
    ) {
        let text = prose.text;
        for open in prose.open(sentence) {
            for start in
                words::starts(&text[open.clone()], Starts::WordsAndCommas).map(|at| open.start + at)
            {
                let first = text[start..].chars().next().unwrap_or_default();
                if start < editor.done || !words::is_boundary(first, text[..start].chars().rev()) {
                    continue;
                }
                let mut hits = self.hits(PhraseKind::Match, text[start..].chars());
                hits.sort_by_key(|hit| std::cmp::Reverse(hit.length));
                for hit in hits {
                    let rule = &self.rules[hit.rule];
                    let range = start..start + hit.length;
                    if is_on(&rule.scope)
                        && self.neighbours_allow(hit.rule, text, range.clone())
                        && editor.is_at(rule.scope.position, range.clone())
                        && editor.replace(range, &rule.replacements[hit.replacement])
                    {
                        used(&rule.scope.name);
                        break;
                    }
                }
            }
        }
    }

    fn neighbours_allow(&self, number: usize, text: &str, range: Range<usize>) -> bool {
        let left = text[..range.start].trim_end_matches(is_space);
        let right = text[range.end..].trim_start_matches(is_space);
        let is_own = |hits: Vec<Hit>| hits.iter().any(|hit| hit.rule == number);
        let rule = &self.rules[number];
        // A wrapped line does not part a word from the neighbour that forbids its deletion.
        !is_own(self.hits(PhraseKind::NotAfter, left.trim_end().chars().rev()))
            && !is_own(self.hits(PhraseKind::NotBefore, right.trim_start().chars()))
            && (!rule.needs_after || is_own(self.hits(PhraseKind::After, left.chars().rev())))
            && (!rule.needs_before || is_own(self.hits(PhraseKind::Before, right.chars())))
    }

    /// The phrases of one kind that `characters` begin with.
    fn hits(&self, kind: PhraseKind, characters: impl Iterator<Item = char> + Clone) -> Vec<Hit> {
        let table = &self.phrases;
        let mut hits = Vec::new();
        let Some(start) = Cursor::root(table).step(table, kind as u8) else {
            return hits;
        };
        start.walk(table, characters, |length, cursor| {
            let Some(end) = cursor.step(table, END_OF_PHRASE) else {
                return;
            };
            // The last byte of a key is the rule's number.
            for last in end.node.transitions() {
                hits.push(Hit {
                    length,
                    rule: last.inp.into(),
                    replacement: end.follow(table, last).value() as usize,
                });
            }
        });
        hits
    }
}
