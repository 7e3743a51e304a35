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

pub fn write(out: &Path) -> Result<()> {
    // The sources have a file of their own, since only the `rules` command reads them.
    let (mut blob, mut sources, mut lexicon) = (Blob::default(), Blob::default(), BTreeMap::new());
    let mut languages = Vec::new();
    for (bit, folder) in sorted(Path::new("rules"))?
        .iter()
        .filter(|folder| folder.join(WORDS).exists())
        .enumerate()
    {
        assert!(
            bit < MOST_LANGUAGES,
            "the lexicon has no room for another language"
        );
        let code = folder.file_name().unwrap_or_default().to_string_lossy();
        let (words, words_text): (Words, _) = read(&folder.join(WORDS))?;
        let protected = [words.negations, words.conditions, words.numbers].concat();
        for (field, list) in [words.common, protected, words.links]
            .into_iter()
            .enumerate()
        {
            for word in list {
                *lexicon
                    .entry(word.chars().map(rule_spec::fold).collect::<String>())
                    .or_insert(0) |= 1 << (field * MOST_LANGUAGES + bit);
            }
        }
        let (mut rules, mut texts) = (Vec::new(), Vec::new());
        for path in sorted(folder)?.iter().filter(|path| !path.ends_with(WORDS)) {
            let (pack, text): (Pack, _) = read(path)?;
            if pack.syntax != Syntax::Phrases || pack.language != code {
                return Err(format!(
                    "{}: its syntax must be phrases and its language {code}",
                    path.display()
                )
                .into());
            }
            rules.extend(pack.rules);
            texts.push(text);
        }
        let (table, entries) =
            rule_spec::compile(&rules).map_err(|error| format!("rules/{code}: {error}"))?;
        languages.push(format!(
            "Builtin {{ code: {code:?}, table: {}, entries: {}, packs: {}, words: {} }}",
            blob.add(&table),
            blob.add(&serde_json::to_vec(&entries)?),
            sources.add(format!("[{}]", texts.join(",")).as_bytes()),
            sources.add(words_text.as_bytes()),
        ));
    }
    let lexicon = blob.add(fst::Map::from_iter(lexicon)?.as_fst().as_bytes());
    let code = format!(
        "const LEXICON: Span = {lexicon};\npub const COUNT: usize = {};\npub static ALL: [Builtin; COUNT] = [{}];\n",
        languages.len(),
        languages.join(",\n")
    );
    fs::write(out.join("rules.rs"), code)?;
    fs::write(out.join("rules.bin"), blob.0)?;
    Ok(fs::write(out.join("rule-sources.bin"), sources.0)?)
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    let text = fs::read_to_string(path)?;
    Ok((
        serde_json::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?,
        text,
    ))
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
