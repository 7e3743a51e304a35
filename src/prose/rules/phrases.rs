//! Applies a table of phrases.

use super::{
    editor::{Editor, is_space},
    spec::{END_OF_PHRASE, Entry, Kind, Scope},
};
use crate::prose::protected::{Prose, words};
use fst::raw::{Fst, Output};
use std::{borrow::Cow, ops::Range};

pub struct Table {
    phrases: Fst<Cow<'static, [u8]>>,
    entries: Vec<Entry>,
}

struct Hit {
    length: usize,
    rule: usize,
    replacement: usize,
}

impl Table {
    /// From what `spec::compile` gives.
    pub fn new(phrases: Cow<'static, [u8]>, entries: Vec<Entry>) -> Self {
        Self {
            phrases: Fst::new(phrases).expect("a compiled table is valid"),
            entries,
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
            for start in words::starts(&text[open.clone()], true).map(|at| open.start + at) {
                let first = text[start..].chars().next().unwrap_or_default();
                if start < editor.done || !words::is_boundary(first, text[..start].chars().rev()) {
                    continue;
                }
                let mut hits = self.hits(Kind::Match, text[start..].chars());
                hits.sort_by_key(|hit| std::cmp::Reverse(hit.length));
                for hit in hits {
                    let (entry, range) = (&self.entries[hit.rule], start..start + hit.length);
                    if is_on(&entry.scope)
                        && self.neighbours_allow(hit.rule, text, range.clone())
                        && editor.is_at(entry.scope.position, range.clone())
                        && editor.replace(range, &entry.replacements[hit.replacement])
                    {
                        used(&entry.scope.name);
                        break;
                    }
                }
            }
        }
    }

    fn neighbours_allow(&self, rule: usize, text: &str, range: Range<usize>) -> bool {
        let (left, right) = (
            text[..range.start].trim_end_matches(is_space),
            text[range.end..].trim_start_matches(is_space),
        );
        let is_own = |hits: Vec<Hit>| hits.iter().any(|hit| hit.rule == rule);
        let entry = &self.entries[rule];
        // A wrapped line does not part a word from the neighbour that forbids its deletion.
        !is_own(self.hits(Kind::NotAfter, left.trim_end().chars().rev()))
            && !is_own(self.hits(Kind::NotBefore, right.trim_start().chars()))
            && (!entry.needs_after || is_own(self.hits(Kind::After, left.chars().rev())))
            && (!entry.needs_before || is_own(self.hits(Kind::Before, right.chars())))
    }

    /// The phrases of one kind that `characters` begin with.
    fn hits(&self, kind: Kind, characters: impl Iterator<Item = char> + Clone) -> Vec<Hit> {
        let (table, mut hits) = (&self.phrases, Vec::new());
        let Some(root) = words::step(table, (table.root(), Output::zero()), kind as u8) else {
            return hits;
        };
        words::walk(table, root, characters, |length, node, output| {
            let Some((rules, output)) = words::step(table, (node, output), END_OF_PHRASE) else {
                return;
            };
            hits.extend(rules.transitions().map(|last| {
                Hit {
                    length,
                    rule: last.inp.into(),
                    replacement: output
                        .cat(last.out)
                        .cat(table.node(last.addr).final_output())
                        .value() as usize,
                }
            }));
        });
        hits
    }
}
