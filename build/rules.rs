//! Turns `rules/` into static tables: one of phrases for each language, and one lexicon of all their words.

use crate::{
    Result,
    dfa::Blob,
    rule_spec::{self, MOST_LANGUAGES, Pack, Syntax},
};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

const WORDS: &str = "words.json";

#[derive(serde::Deserialize)]
struct Words {
    negations: Vec<String>,
    conditions: Vec<String>,
    #[serde(default)]
    numbers: Vec<String>,
    common: Vec<String>,
    #[serde(default)]
    links: Vec<String>,
}

/// Each word, with a bit for every list of every language that has it.
type Lexicon = BTreeMap<String, u64>;

pub fn write(out: &Path) -> Result<()> {
    let mut folders = sorted(Path::new("rules"))?;
    folders.retain(|folder| folder.join(WORDS).exists());
    assert!(
        folders.len() <= MOST_LANGUAGES,
        "the lexicon has no room for another language"
    );

    let mut blob = Blob::default();
    // The sources have a file of their own, since only the `rules` command reads them.
    let mut sources = Blob::default();
    let mut lexicon = Lexicon::new();
    let mut languages = Vec::new();
    for (language, folder) in folders.iter().enumerate() {
        let (words, words_text) = read(&folder.join(WORDS))?;
        add_words(&mut lexicon, words, language);
        languages.push(add_language(folder, &words_text, &mut blob, &mut sources)?);
    }
    let lexicon = blob.add(fst::Map::from_iter(lexicon)?.as_fst().as_bytes());
    let code = format!(
        "const LEXICON: Span = {lexicon};\npub const COUNT: usize = {};\npub static ALL: [Builtin; COUNT] = [{}];\n",
        languages.len(),
        languages.join(",\n")
    );
    fs::write(out.join("rules.rs"), code)?;
    fs::write(out.join("rules.bin"), blob.bytes)?;
    fs::write(out.join("rule-sources.bin"), sources.bytes)?;
    Ok(())
}

fn add_words(lexicon: &mut Lexicon, words: Words, language: usize) {
    let protected = [words.negations, words.conditions, words.numbers].concat();
    let lists = [words.common, protected, words.links];
    for (field, list) in lists.into_iter().enumerate() {
        let bit = 1 << (field * MOST_LANGUAGES + language);
        for word in list {
            let folded = word.chars().map(rule_spec::fold).collect();
            *lexicon.entry(folded).or_default() |= bit;
        }
    }
}

/// Compiles the packs in `folder`, and gives the language's `Builtin` as Rust source.
fn add_language(
    folder: &Path,
    words_text: &str,
    blob: &mut Blob,
    sources: &mut Blob,
) -> Result<String> {
    let code = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut rules = Vec::new();
    let mut texts = Vec::new();
    for path in sorted(folder)?.iter().filter(|path| !path.ends_with(WORDS)) {
        let (pack, text) = read::<Pack>(path)?;
        if pack.syntax != Syntax::Phrases || pack.language != code {
            let path = path.display();
            return Err(
                format!("{path}: its syntax must be phrases and its language {code}").into(),
            );
        }
        rules.extend(pack.rules);
        texts.push(text);
    }
    let (table, entries) =
        rule_spec::compile(&rules).map_err(|error| format!("rules/{code}: {error}"))?;
    Ok(format!(
        "Builtin {{ code: {code:?}, table: {}, entries: {}, packs: {}, words: {} }}",
        blob.add(&table),
        blob.add(&serde_json::to_vec(&entries)?),
        sources.add(format!("[{}]", texts.join(",")).as_bytes()),
        sources.add(words_text.as_bytes()),
    ))
}

/// The value in a JSON file, and the file's text.
fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    let text = fs::read_to_string(path)?;
    let value =
        serde_json::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok((value, text))
}

/// The folders and JSON files in `folder`.
fn sorted(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.retain(|path| {
        path.is_dir()
            || path
                .extension()
                .is_some_and(|extension| extension == "json")
    });
    paths.sort();
    Ok(paths)
}
