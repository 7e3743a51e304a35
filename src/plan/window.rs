//! The context windows of known models.

use crate::document::Subject;
use serde::Deserialize;
use std::sync::LazyLock;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("context_windows.toml")).expect("the table is valid")
});

#[derive(Clone, Copy, Deserialize)]
pub struct Window {
    pub tokens: usize,
    /// The answer takes none of these tokens.
    #[serde(default)]
    pub input_only: bool,
}

#[derive(Deserialize)]
struct Table {
    windows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    models: Vec<String>,
    #[serde(flatten)]
    window: Window,
}

pub fn built_in(subject: &Subject) -> Option<Window> {
    let mut rows = TABLE.windows.iter();
    Some(rows.find(|row| subject.is_among(&row.models))?.window)
}
