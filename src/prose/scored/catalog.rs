//! The models that can be pulled by name.

use crate::text::mistakes::suggest;
use serde::{Deserialize, Serialize};

pub struct Model {
    pub name: &'static str,
    pub repository: &'static str,
    pub download_mb: u64,
    pub source: Source,
}

pub enum Source {
    /// BERT weights, which are converted here. The commit and each file's SHA-256 are pinned.
    Safetensors {
        commit: &'static str,
        files: &'static [(&'static str, &'static str)],
    },
    /// A finished graph, taken at the repository's head and checked against the hashes that the hub gives.
    Onnx,
}

/// The first is the default.
pub static MODELS: &[Model] = &[
    Model {
        name: "bert-multilingual",
        repository: "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank",
        download_mb: 712,
        source: Source::Safetensors {
            commit: "5f0c82792b7ea14c6484e015b6a072009496b7f2",
            files: &[
                (
                    super::CONFIG,
                    "e6c33ec2f099e659e125efaa8b7bb07a6e65b7d9fc36211c6fa3206e1c399085",
                ),
                (
                    super::TOKENIZER,
                    "bf1b59b7b11c95f194f51708d918eea378e09d05f84c0e1656dc5180e8117088",
                ),
                (
                    super::SAFETENSORS,
                    "22b9ecde52fec5c97e8c54a293be768727df95a81c6c8dccb03f262a50c58324",
                ),
            ],
        },
    },
    Model {
        name: "tinybert",
        repository: "atjsh/llmlingua-2-js-tinybert-meetingbank",
        download_mb: 57,
        source: Source::Onnx,
    },
    Model {
        name: "bert-base",
        repository: "Arcoldd/llmlingua4j-bert-base-onnx",
        download_mb: 710,
        source: Source::Onnx,
    },
];

/// A model of the catalogue, written as its name or its repository.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Name(usize);

impl Name {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..MODELS.len()).map(Self)
    }

    pub fn model(self) -> &'static Model {
        &MODELS[self.0]
    }
}

impl std::str::FromStr for Name {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_named = |model: &Model| {
            let bare = model.repository.rsplit('/').next().unwrap_or_default();
            [model.name, model.repository, bare]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name.trim()))
        };
        let unknown = || {
            format!(
                "unknown model \"{name}\"{}",
                suggest(name, MODELS.iter().map(|model| model.name))
            )
        };
        MODELS
            .iter()
            .position(is_named)
            .map(Self)
            .ok_or_else(unknown)
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.to_string()
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.model().name)
    }
}
