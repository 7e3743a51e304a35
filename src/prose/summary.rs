//! An extractive summary: the sentences that say most, whole and in their order.

use super::protected::Prose;
use rustc_hash::FxHashMap;

const CUT: &str = "[…] ";

pub fn reads_as_prose(text: &str) -> bool {
    let sentences = Prose::read(text).sentences;
    let is_sentence = |own: &&crate::prose::protected::Sentence| {
        own.language.is_some()
            && text[own.range.clone()]
                .trim_end()
                .ends_with(['.', '?', '!', '。'])
    };
    sentences
        .iter()
        .filter(is_sentence)
        .map(|own| own.range.len())
        .sum::<usize>()
        * 2
        > text.len()
}

/// At most about `room` bytes of `text`; `None` if it fits as it is. A block of code is kept whole or not at all.
pub fn write(text: &str, room: usize) -> Option<String> {
    let prose = (text.len() > room).then(|| Prose::read(text))?;
    let mut ends: Vec<usize> = prose
        .sentences
        .iter()
        .flat_map(|own| [own.range.start, own.range.end])
        .chain([0, text.len()])
        .collect();
    ends.retain(|&at| {
        at == 0
            || at == text.len()
            || !prose
                .protected
                .iter()
                .skip(prose.protected.partition_point(|own| own.end <= at))
                .take(1)
                .any(|own| own.start < at)
    });
    ends.sort_unstable();
    ends.dedup();
    let units: Vec<_> = ends
        .windows(2)
        .map(|pair| pair[0]..pair[1])
        .filter(|unit| !text[unit.clone()].trim().is_empty())
        .collect();

    let words = |unit: &std::ops::Range<usize>| {
        text[unit.clone()]
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| word.len() > 3)
    };
    let mut uses: FxHashMap<&str, f64> = FxHashMap::default();
    units
        .iter()
        .flat_map(words)
        .for_each(|word| *uses.entry(word).or_default() += 1.0);
    let score = |at: usize| {
        let unit = &units[at];
        // What the text returns to is its subject; exact values and conditions are what a reader cannot guess.
        let subject = words(unit)
            .map(|word| uses[word].min(6.0).ln())
            .sum::<f64>()
            / (unit.len() as f64).sqrt();
        let exact = 1.0
            - prose
                .open(unit.clone())
                .map(|open| open.len())
                .sum::<usize>() as f64
                / unit.len() as f64;
        subject
            + (4.0 * exact).min(1.0)
            + if at == 0 || at + 1 == units.len() {
                2.0
            } else {
                0.0
            }
    };
    let mut order: Vec<(f64, usize)> = (0..units.len()).map(|at| (score(at), at)).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut kept, mut used, mut seen) = (
        vec![false; units.len()],
        0,
        rustc_hash::FxHashSet::default(),
    );
    for (_, at) in order {
        kept[at] = used + units[at].len() <= room && seen.insert(text[units[at].clone()].trim());
        used += if kept[at] {
            units[at].len() + CUT.len()
        } else {
            0
        };
    }

    let mut summary = String::new();
    for (at, unit) in units.iter().enumerate() {
        if kept[at] {
            summary += &text[unit.clone()];
        } else if at == 0 || kept[at - 1] {
            summary += CUT.trim_end();
            summary += if kept[at..]
                .iter()
                .position(|&kept| kept)
                .is_some_and(|next| text[..units[at + next].start].ends_with('\n'))
            {
                "\n"
            } else {
                " "
            };
        }
    }
    kept.contains(&true).then(|| summary.trim_end().into())
}
