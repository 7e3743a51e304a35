//! What `rules test` asks of a rule.

use super::{builtin, spec::Test, user::Compiled};
use crate::{
    prose::protected::{Prose, language},
    tokens,
};

/// What is wrong with a rule. A built-in rule must also be tested, save tokens and spare protected text.
pub fn faults(compiled: &Compiled, is_builtin: bool) -> Vec<String> {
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
    if is_builtin {
        let changing = compiled
            .rule
            .tests
            .iter()
            .find(|test| test.input != test.expected);
        faults.extend(
            changing.map_or(Some("no test shows what it changes".into()), |test| {
                harm(compiled, test)
            }),
        );
        faults.extend(phrase_faults(compiled));
    }
    faults
}

fn run(compiled: &Compiled, text: &str) -> Option<String> {
    let mut prose = Prose::read(text);
    prose.assume(compiled.language);
    Some(compiled.apply(&prose).ok()?.unwrap_or(text.into()))
}

fn phrase_faults(compiled: &Compiled) -> Vec<String> {
    let phrases = compiled.rule.phrases().unwrap_or_default();
    let fault = |(phrase, replacement): (String, &str)| {
        let mut known = Vec::new();
        for text in [&phrase, replacement] {
            language::look_up(text, 0..text.len(), &mut known);
        }
        let cost = |text: &str| match text.chars().next() {
            None => 0,
            Some(first) if crate::prose::protected::words::is_unspaced(first) => {
                tokens::count(text)
            }
            Some(_) => tokens::count(&format!(" {text}")),
        };
        if known
            .iter()
            .any(|word| word.protected_in & compiled.language.bit() != 0)
        {
            Some(format!(
                "{phrase:?} to {replacement:?} holds a negation, a condition or a number"
            ))
        } else {
            (cost(replacement) >= cost(&phrase))
                .then(|| format!("{phrase:?} to {replacement:?} saves no tokens"))
        }
    };
    phrases.into_iter().filter_map(fault).collect()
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
