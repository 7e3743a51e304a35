//! Output styles: an instruction that asks the model for shorter answers. It adds input tokens on purpose.

use super::{
    Intensity, Languages,
    protected::{Prose, language::Language},
};
use crate::{
    document::{Document, Role, Segment, wire::Slot},
    error::{Error, NameKind},
    stats::StyleReport,
    text::json,
    tokens,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// OmniRoute's marker, so that neither tool adds its styles after the other has.
const MARKER: &str = "[OmniRoute Output Styles]";

macro_rules! languages {
    ($($code:literal),*) => { [$(($code, include_str!(concat!("../../rules/styles/", $code, ".toml")))),*] };
}
pub const LANGUAGES: [(&str, &str); 11] = languages!(
    "en", "pt-BR", "es", "de", "fr", "it", "ru", "zh", "ja", "id", "vi"
);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    pub id: String,
    #[serde(default = "full")]
    pub level: Intensity,
}

fn full() -> Intensity {
    Intensity::Full
}

#[derive(Deserialize, Serialize)]
pub struct Style {
    pub id: String,
    pub description: String,
    /// The style is about code, and so needs the safety clause.
    #[serde(skip_serializing)]
    safety: bool,
}

#[derive(Deserialize)]
struct Wording {
    boundary: String,
    safety: String,
    clarity: String,
    styles: BTreeMap<String, BTreeMap<Intensity, String>>,
}

/// In the order in which they are written.
pub fn catalog() -> Vec<Style> {
    let file = toml::from_str::<BTreeMap<String, Vec<Style>>>(include_str!(
        "../../rules/styles/catalog.toml"
    ));
    file.expect("the catalogue is valid")
        .into_values()
        .flatten()
        .collect()
}

impl std::str::FromStr for Chosen {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_lowercase();
        let (id, level) = text.split_once(':').unwrap_or((&text, "full"));
        let Ok(level) = serde_json::from_value(level.into()) else {
            return Err(Error::Settings(
                "a style's level is lite, full or ultra".into(),
            ));
        };
        let chosen = Self {
            id: id.into(),
            level,
        };
        chosen.check()?;
        Ok(chosen)
    }
}

impl Chosen {
    pub fn check(&self) -> Result<(), Error> {
        let catalog = catalog();
        if catalog.iter().any(|style| style.id == self.id) {
            return Ok(());
        }
        let known = catalog.iter().map(|style| style.id.as_str());
        Err(Error::unknown(NameKind::Style, &self.id, known))
    }
}

/// The instruction for the styles that exist in the language, and their IDs.
pub fn instruction(
    chosen: &[Chosen],
    language: &str,
    auto_clarity: bool,
) -> Option<(String, Vec<String>)> {
    let (_, file) = LANGUAGES.iter().find(|(code, _)| *code == language)?;
    let wording: Wording = toml::from_str(file).expect("the built-in styles are valid");
    let mut lines = vec![MARKER];
    let mut ids = Vec::new();
    let mut needs_safety = false;
    for style in catalog() {
        if let Some(choice) = chosen.iter().rfind(|own| own.id == style.id)
            && let Some(levels) = wording.styles.get(&style.id)
            && let Some(text) = levels.get(&choice.level)
        {
            lines.push(text);
            ids.push(style.id);
            needs_safety |= style.safety;
        }
    }
    lines.push(&wording.boundary);
    if needs_safety {
        lines.push(&wording.safety);
    }
    if auto_clarity {
        lines.push(&wording.clarity);
    }
    (!ids.is_empty()).then(|| (lines.join("\n"), ids))
}

/// Adds the instruction to the document.
pub fn apply(
    document: &mut Document,
    chosen: &[Chosen],
    languages: &Languages,
    auto_clarity: bool,
) -> StyleReport {
    let language = language_of(document, languages);
    let mut report = StyleReport {
        applied: Vec::new(),
        language,
        added_tokens: 0,
        skipped: None,
    };
    if has_styles(document) {
        report.skipped = Some("the styles are there already");
        return report;
    }
    let Some((text, ids)) = instruction(chosen, language, auto_clarity) else {
        report.skipped = Some("no chosen style exists in this language");
        return report;
    };
    let slot = match &document.request {
        Some(request) => request.instruction_slot.clone(),
        // It may be a request of a kind that is not known, which text after its end would break.
        None if document.segments.iter().any(is_json_object) => None,
        None => Some(Slot::Segment(0..0)),
    };
    let Some(slot) = slot else {
        report.skipped = Some("the input has no place for an instruction");
        return report;
    };
    log::debug!("styles: {ids:?} are added in {language}");
    report.applied = ids;
    report.added_tokens = tokens::count(&text);
    document.instruct(slot, &text);
    report
}

fn is_json_object(segment: &Segment) -> bool {
    json::parse(&segment.original).is_ok_and(|root| root.is_object())
}

fn has_styles(document: &Document) -> bool {
    document
        .segments
        .iter()
        .filter(|segment| segment.role == Role::System || document.request.is_none())
        .any(|segment| segment.text().contains(MARKER))
}

/// The language of the first request and not of the latest, which would change the prefix from turn to turn.
fn language_of(document: &Document, languages: &Languages) -> &'static str {
    let mut segments = document.segments.iter();
    if languages.enabled
        && languages.auto_detect
        && let Some(first) = segments.find(|segment| document.speaker(segment) == Role::User)
        && let Some(code) = main_language(&first.original)
    {
        return code;
    }
    let default = languages.default_language.language();
    codes()
        .find(|code| Language::of_code(code).ok() == default)
        .unwrap_or("en")
}

/// Of the languages that have styles, the one that most of `text` is in.
fn main_language(text: &str) -> Option<&'static str> {
    let sentences = Prose::read(text).sentences;
    let bytes_in = |code: &str| -> usize {
        let Ok(language) = Language::of_code(code) else {
            return 0;
        };
        sentences
            .iter()
            .filter(|sentence| sentence.language == Some(language))
            .map(|sentence| sentence.range.len())
            .sum()
    };
    let (bytes, code) = codes().map(|code| (bytes_in(code), code)).max()?;
    (bytes > 0).then_some(code)
}

fn codes() -> impl Iterator<Item = &'static str> {
    LANGUAGES.into_iter().map(|(code, _)| code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_has_its_own_words_at_every_level_in_every_language() {
        let mut seen = std::collections::BTreeSet::new();
        for (language, file) in LANGUAGES {
            let wording: Wording = toml::from_str(file).unwrap();
            for (style, level) in catalog()
                .iter()
                .flat_map(|style| ["lite", "full", "ultra"].map(|level| (style, level)))
            {
                let written = instruction(
                    &[format!("{}:{level}", style.id).parse().unwrap()],
                    language,
                    true,
                );
                assert_eq!(
                    written.is_some(),
                    style.id != "terse-cjk" || language == "zh",
                    "{language} {}",
                    style.id
                );
                let Some((text, _)) = written else { continue };
                assert_eq!(
                    [&wording.boundary, &wording.clarity, &wording.safety]
                        .map(|clause| text.matches(clause).count()),
                    [1, 1, usize::from(style.safety)]
                );
                assert!(
                    seen.insert(text.lines().nth(1).unwrap().to_string()),
                    "{language} {} {level} repeats another",
                    style.id
                );
            }
        }
    }
}
