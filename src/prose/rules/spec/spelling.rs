//! Spells out every phrase that a finite pattern matches.

use super::fold;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Alternatives multiply, so a short pattern could otherwise fill the memory.
const MOST_PHRASES: usize = 4000;

pub fn spell_out(pattern: &str) -> Result<Vec<String>, String> {
    let tree = regex_syntax::parse(pattern).map_err(|error| {
        error
            .to_string()
            .lines()
            .last()
            .unwrap_or_default()
            .replacen("error: ", "", 1)
    })?;
    let phrases = spellings(&tree).ok_or(format!(
        "{pattern} must spell at most {MOST_PHRASES} phrases, with no repetition or anchor"
    ))?;
    let folded = phrases
        .iter()
        .map(|phrase| phrase.trim().chars().map(fold).collect::<String>());
    Ok(folded.filter(|phrase| !phrase.is_empty()).collect())
}

fn spellings(tree: &Hir) -> Option<Vec<String>> {
    let all = match tree.kind() {
        HirKind::Empty => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8(literal.0.to_vec()).ok()?],
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .flat_map(|range| range.start()..=range.end())
            .take(MOST_PHRASES + 1)
            .map(Into::into)
            .collect(),
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Repetition(optional) if (optional.min, optional.max) == (0, Some(1)) => {
            [vec![String::new()], spellings(&optional.sub)?].concat()
        }
        HirKind::Alternation(choices) => choices
            .iter()
            .map(spellings)
            .collect::<Option<Vec<_>>>()?
            .concat(),
        HirKind::Concat(parts) => concatenations(parts)?,
        _ => return None,
    };
    (all.len() <= MOST_PHRASES).then_some(all)
}

fn concatenations(parts: &[Hir]) -> Option<Vec<String>> {
    let mut heads = vec![String::new()];
    for part in parts {
        let tails = spellings(part)?;
        if heads.len() * tails.len() > MOST_PHRASES {
            return None;
        }
        heads = heads
            .iter()
            .flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")))
            .collect();
    }
    Some(heads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_spells_a_limited_number_of_phrases() {
        assert_eq!(
            spell_out("[a-d][0-9][0-9][0-9]").unwrap().len(),
            MOST_PHRASES
        );
        assert!(spell_out("[a-d][0-9][0-9][0-9]|x").is_err());
    }
}
