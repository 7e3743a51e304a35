//! What `rules test` asks of a rule.

use super::{builtin, spec::Test, user::Compiled};
use crate::{
    prose::protected::{Prose, language, words},
    tokens,
};

/// What is wrong with a rule.
pub fn faults(compiled: &Compiled) -> Vec<String> {
    let mut faults = Vec::new();
    for Test { input, expected } in &compiled.rule.tests {
        match run(compiled, input) {
            None => faults.push(format!("the pattern is too slow on {input:?}")),
            Some(actual) if actual != *expected => {
                faults.push(format!("{input:?} gives {actual:?}, not {expected:?}"));
            }
            Some(actual) if actual != *input && tokens::count(&actual) >= tokens::count(input) => {
                faults.push(format!("{input:?} to {actual:?} saves no tokens"));
            }
            Some(_) => {}
        }
    }
    faults
}

/// A built-in rule must also be tested, save tokens and spare protected text.
pub fn built_in_faults(compiled: &Compiled) -> Vec<String> {
    let mut faults = faults(compiled);
    let mut tests = compiled.rule.tests.iter();
    match tests.find(|test| test.input != test.expected) {
        Some(test) => faults.extend(harm(compiled, test)),
        None => faults.push("no test shows what it changes".into()),
    }
    faults.extend(phrase_faults(compiled));
    faults
}

fn run(compiled: &Compiled, text: &str) -> Option<String> {
    let mut prose = Prose::read(text);
    prose.assume(compiled.language);
    Some(compiled.apply(&prose).ok()?.unwrap_or(text.into()))
}

fn phrase_faults(compiled: &Compiled) -> Vec<String> {
    let mut faults = Vec::new();
    for (phrase, replacement) in compiled.rule.phrases().unwrap_or_default() {
        let mut known = Vec::new();
        for text in [&phrase, replacement] {
            language::look_up(text, 0..text.len(), &mut known);
        }
        let own = compiled.language.bit();
        if known.iter().any(|word| word.protected_in & own != 0) {
            faults.push(format!(
                "{phrase:?} to {replacement:?} holds a negation, a condition or a number"
            ));
        } else if cost(replacement) >= cost(&phrase) {
            faults.push(format!("{phrase:?} to {replacement:?} saves no tokens"));
        }
    }
    faults
}

/// A phrase's tokens in a sentence, where a space goes before it in scripts that have spaces.
fn cost(phrase: &str) -> usize {
    if phrase.is_empty() || phrase.starts_with(words::is_unspaced) {
        tokens::count(phrase)
    } else {
        tokens::count(&format!(" {phrase}"))
    }
}

/// Sets the test's input inside code and quotes, and every negation and condition of its language beside it.
fn harm(compiled: &Compiled, Test { input, .. }: &Test) -> Option<String> {
    let keeps = |text: &str, piece: &str| {
        run(compiled, text)
            .is_some_and(|after| after.matches(piece).count() >= text.matches(piece).count())
    };
    let line = input.replace(['`', '"', '“', '”', '\n'], " ");
    let wrapped = [
        format!("```\n{input}\n```"),
        format!("`{line}`"),
        format!("\"{line}\""),
        format!("# {line}"),
    ];
    if let Some(text) = wrapped.iter().find(|text| !keeps(text, text)) {
        return Some(format!("it changes {text:?}"));
    }
    let words = compiled
        .language
        .builtin
        .map(|index| builtin::ALL[index].negations_and_conditions())?;
    let text: String = words
        .iter()
        .map(|word| format!("{word} {input} {word}\n\n"))
        .collect();
    let after = run(compiled, &text)?;
    let mut paragraphs = words.iter().zip(after.split("\n\n"));
    let lost = paragraphs.find(|(word, text)| !(text.starts_with(*word) && text.ends_with(*word)));
    lost.map(|(word, _)| format!("it changes {word:?}"))
}
