//! A step as users write it, and the stage that it becomes.

use crate::{
    document::Document,
    engine::{self, AllSettings, Context, ENGINES, Engine, Kind, guard},
    error::{Error, NameKind},
    stats::EngineStats,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a step is an engine's name, or { engine, intensity, config }"
)]
pub enum Step {
    /// `ID` or `ID:INTENSITY`.
    Named(String),
    Tuned {
        engine: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        intensity: Option<String>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        config: Map<String, Value>,
    },
}

/// An engine that is built and ready to run.
#[derive(Clone)]
pub struct Stage {
    pub kind: &'static Kind,
    pub engine: Arc<dyn Engine>,
    /// Its step changed its settings.
    pub is_tuned: bool,
}

impl Step {
    pub fn named(id: &str) -> Self {
        Self::Named(id.into())
    }

    pub fn stage(&self, settings: &AllSettings) -> Result<Stage, Error> {
        let (id, changes) = self.parts();
        let Some(kind) = engine::find(id.trim()) else {
            let known = ENGINES.iter().map(|kind| kind.id);
            return Err(Error::unknown(NameKind::Engine, id, known));
        };
        if changes.is_empty() {
            return Ok(Stage::new(kind, settings));
        }
        let Some(table) = kind.table else {
            return Err(Error::Settings(format!(
                "step {id}: this engine has no settings"
            )));
        };
        let tuned = settings
            .tuned(table, changes.into())
            .map_err(|error| error.in_setting(format_args!("step {id}")))?;
        Ok(Stage {
            is_tuned: true,
            ..Stage::new(kind, &tuned)
        })
    }

    /// The engine's ID, and the changes to its settings.
    fn parts(&self) -> (&str, Map<String, Value>) {
        let (id, intensity, mut changes) = match self {
            Self::Named(name) => match name.split_once([':', '/']) {
                Some((id, intensity)) => (id, Some(intensity), Map::new()),
                None => (name.as_str(), None, Map::new()),
            },
            Self::Tuned {
                engine,
                intensity,
                config,
            } => (engine.as_str(), intensity.as_deref(), config.clone()),
        };
        if let Some(intensity) = intensity {
            changes.insert("intensity".into(), intensity.to_lowercase().into());
        }
        (id, changes)
    }
}

impl Stage {
    pub fn new(kind: &'static Kind, settings: &AllSettings) -> Self {
        Self {
            kind,
            engine: (kind.build)(settings),
            is_tuned: false,
        }
    }

    /// Runs the engine under the guard.
    pub fn run(&self, document: &mut Document, context: &Context) -> EngineStats {
        guard::run(
            self.kind.id,
            &self.kind.traits,
            &*self.engine,
            document,
            context,
        )
    }
}
