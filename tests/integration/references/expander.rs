//! Undoes references as a reader would, from their wording and the conversation alone. It shares no code with the
//! engine, tries every place that fits, and fails unless they all agree.

use regex::{Captures, Regex};
use serde_json::Value;
use std::{collections::BTreeSet, sync::LazyLock};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let these = r"(?:lines (?<first>\d+)-(?<last>\d+)|(?<count>\d+) (?<signed>added )?lines)";
    let place = r"(?: earlier (?<name>.+?))?(?<added> added lines)?(?: lines (?<from>\d+)-(?<to>\d+))?(?: above)?";
    Regex::new(&format!(
        r#"^\[{these} same as{place}(?: from ["`](?<quote>.+)["`])?\]$"#
    ))
    .unwrap()
});

#[derive(Clone)]
struct Line {
    text: String,
    is_visible: bool,
}

/// An argument, or one part of a result.
struct Text {
    /// The words of its call, and its own name if it is an argument.
    words: Vec<String>,
    lines: Vec<Line>,
}

/// Every part of every result of an Anthropic request, with tabs after the numbers that references stood for.
pub fn expand(body: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    let mut calls = Vec::new();
    let mut results = Vec::new();
    let messages = body["messages"].as_array().unwrap();
    for block in messages
        .iter()
        .flat_map(|message| message["content"].as_array().unwrap())
    {
        if let Some(arguments) = block["input"].as_object() {
            let mut words = vec![block["name"].as_str().unwrap().to_string()];
            for value in arguments.values() {
                words.extend(value.as_str().unwrap().split_whitespace().map(String::from));
            }
            for (key, value) in arguments {
                texts.push(Text {
                    words: [&words[..], std::slice::from_ref(key)].concat(),
                    lines: value.as_str().unwrap().lines().map(visible).collect(),
                });
            }
            calls.push((&block["id"], words));
            continue;
        }
        let (_, words) = calls
            .iter()
            .find(|(id, _)| **id == block["tool_use_id"])
            .unwrap();
        for part in block["content"].as_array().unwrap() {
            let lines = expand_part(part["text"].as_str().unwrap(), &texts);
            results.push(lines.iter().flat_map(|line| [&line.text, "\n"]).collect());
            texts.push(Text {
                words: words.clone(),
                lines,
            });
        }
    }
    results
}

pub fn split_number(line: &str) -> Option<(usize, &str)> {
    let (number, body) = line.split_once(['\t', ':'])?;
    Some((number.parse().ok()?, body))
}

fn visible(text: &str) -> Line {
    Line {
        text: text.into(),
        is_visible: true,
    }
}

fn expand_part(part: &str, earlier: &[Text]) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in part.lines() {
        let Some(reference) = REFERENCE.captures(line) else {
            assert!(!line.contains(" same as "), "unknown wording: {line}");
            lines.push(visible(line));
            continue;
        };
        let named = match reference.name("name") {
            Some(name) => earlier
                .iter()
                .filter(|text| fits(name.as_str(), text))
                .map(|text| &text.lines[..])
                .collect(),
            None => vec![&lines[..]],
        };
        for (at, body) in resolve(&reference, &named).into_iter().enumerate() {
            let text = match number(&reference, "first") {
                Some(first) => format!("{}\t{body}", first + at),
                None if reference.name("signed").is_some() => format!("+{body}"),
                None => body,
            };
            lines.push(Line {
                text,
                is_visible: false,
            });
        }
    }
    lines
}

fn number(reference: &Captures, group: &str) -> Option<usize> {
    reference.name(group)?.as_str().parse().ok()
}

fn fits(name: &str, text: &Text) -> bool {
    let has = |word| {
        text.words
            .iter()
            .any(|own| own == word || own.ends_with(&format!("/{word}")))
    };
    name.split(' ').all(has)
}

fn resolve(reference: &Captures, named: &[&[Line]]) -> Vec<String> {
    let wording = &reference[0];
    let count = number(reference, "count").unwrap_or_else(|| {
        number(reference, "last").unwrap() + 1 - number(reference, "first").unwrap()
    });
    let quote = reference.name("quote").map(|quote| quote.as_str());
    let first =
        number(reference, "from").or(number(reference, "first").filter(|_| quote.is_none()));
    assert_eq!(
        number(reference, "to"),
        number(reference, "from").map(|from| from + count - 1)
    );

    let mut readings = BTreeSet::new();
    let mut is_shown = false;
    for place in named.iter().flat_map(|lines| lines.windows(count)) {
        for reading in read(place, first) {
            let is_quoted = quote.is_none_or(|quote| reading[0].trim_start().starts_with(quote));
            if is_quoted && (place[0].is_visible || first.is_some()) {
                is_shown |= place.iter().all(|line| line.is_visible);
                readings.insert(reading);
            }
        }
    }
    assert!(is_shown, "{wording} names nothing that is shown");
    assert_eq!(readings.len(), 1, "{wording} is ambiguous: {readings:#?}");
    let reading = readings.pop_first().unwrap();
    if let (Some(first), None) = (first, quote) {
        // Not even a part of the range may have been shown otherwise.
        for (number, body) in named
            .iter()
            .copied()
            .flatten()
            .filter_map(|line| split_number(&line.text))
        {
            let meant = number.checked_sub(first).and_then(|at| reading.get(at));
            assert!(
                meant.is_none_or(|meant| meant == body),
                "{wording}: line {number} has two versions"
            );
        }
    }
    reading
}

/// The ways to read these lines: by their numbers if `first` is given, and otherwise also whole or without a sign.
fn read(place: &[Line], first: Option<usize>) -> Vec<Vec<String>> {
    let all = |read: &dyn Fn(usize, &str) -> Option<String>| -> Option<Vec<String>> {
        place
            .iter()
            .enumerate()
            .map(|(at, line)| read(at, &line.text))
            .collect()
    };
    let from = |first: usize| {
        all(&|at, line| {
            split_number(line)
                .filter(|(number, _)| *number == first + at)
                .map(|(_, body)| body.into())
        })
    };
    if let Some(first) = first {
        return from(first).into_iter().collect();
    }
    let whole = all(&|_, line| Some(line.into()));
    let unsigned = all(&|_, line| line.strip_prefix('+').map(String::from));
    let unnumbered = split_number(&place[0].text).and_then(|(first, _)| from(first));
    [whole, unsigned, unnumbered]
        .into_iter()
        .flatten()
        .collect()
}
