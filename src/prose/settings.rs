//! The `caveman` and `languageConfig` settings.

use super::{Intensity, protected::language::Language};
use crate::{document::Role, pattern::user::UserRegex};
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range, sync::Arc};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub intensity: Intensity,
    pub compress_roles: Vec<Speaker>,
    /// In characters.
    pub min_message_length: usize,
    pub skip_rules: Vec<String>,
    pub preserve_patterns: Vec<Preserved>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            intensity: Intensity::Full,
            compress_roles: vec![Speaker::User],
            min_message_length: 50,
            skip_rules: Vec::new(),
            preserve_patterns: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Assistant,
    System,
}

impl Speaker {
    pub fn role(self) -> Role {
        match self {
            Self::User => Role::User,
            Self::Assistant => Role::Assistant,
            Self::System => Role::System,
        }
    }
}

/// A JavaScript pattern for more text to protect.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Preserved {
    source: String,
    regex: Arc<UserRegex>,
}

impl Preserved {
    /// A pattern that is too slow to say protects everything.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self
            .regex
            .replacements(text, "")
            .unwrap_or_else(|_| vec![(0..text.len(), String::new())]);
        matches.into_iter().map(|(range, _)| range).collect()
    }
}

impl TryFrom<String> for Preserved {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let regex = UserRegex::javascript(&source, "m")
            .map_err(|cause| format!("pattern {source}: {cause}"))?;
        Ok(Self {
            source,
            regex: regex.into(),
        })
    }
}

impl From<Preserved> for String {
    fn from(pattern: Preserved) -> Self {
        pattern.source
    }
}

impl fmt::Debug for Preserved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.source.fmt(formatter)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Languages {
    /// When off, only text in the default language is edited.
    pub enabled: bool,
    pub default_language: Code,
    /// When off, all text is taken to be in the default language.
    pub auto_detect: bool,
    /// Empty for all.
    pub enabled_packs: Vec<Code>,
}

impl Default for Languages {
    fn default() -> Self {
        Self {
            enabled: true,
            default_language: Code("en".into()),
            auto_detect: true,
            enabled_packs: Vec::new(),
        }
    }
}

impl Languages {
    pub fn enables(&self, language: Language) -> bool {
        let is_it = |code: &Code| code.language() == Some(language);
        if !self.enabled || !self.auto_detect {
            return is_it(&self.default_language);
        }
        self.enabled_packs.is_empty() || self.enabled_packs.iter().any(is_it)
    }
}

/// The code of a known language.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Code(String);

impl Code {
    pub fn language(&self) -> Option<Language> {
        Language::of_code(&self.0).ok()
    }
}

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        Language::of_code(&code).map(|_| Self(code))
    }
}
