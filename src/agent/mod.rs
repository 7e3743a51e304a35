//! Coding agents: where each keeps its hooks, and how it hands over a tool's result.
//!
//! A hook acts after the tool has run. None sees a call before it is approved, so none can grant anything.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod echo;
mod gemini;
mod opencode;
pub mod setup;
mod shrink;

pub use claude::failure::shrink_in_place;
pub use shrink::Shrinker;

use anyhow::{Context, Result};
use echo::Echo;
use serde_json::Value;
use setup::{Place, Setup};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Agent {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    #[value(alias = "copilot-cli")]
    Copilot,
    Cursor,
}

/// All that is particular to one agent.
struct Adapter {
    id: &'static str,
    name: &'static str,
    setup: fn(&Place, &setup::Program) -> Setup,
    answer: fn(&mut Shrinker, Value) -> Option<Value>,
    echo: Option<Echo>,
}

impl Agent {
    fn adapter(self) -> Adapter {
        match self {
            Self::Claude => claude::ADAPTER,
            Self::Codex => codex::ADAPTER,
            Self::Gemini => gemini::ADAPTER,
            Self::Opencode => opencode::ADAPTER,
            Self::Copilot => copilot::ADAPTER,
            Self::Cursor => cursor::ADAPTER,
        }
    }

    /// Its name on the command line.
    pub fn id(self) -> &'static str {
        self.adapter().id
    }

    pub fn name(self) -> &'static str {
        self.adapter().name
    }

    /// The reply to a hook's event, or `None` to leave the result as it is.
    pub fn answer(self, shrinker: &mut Shrinker, event: &str) -> Result<Option<String>> {
        let Adapter { answer, echo, .. } = self.adapter();
        let reply = answer(
            shrinker,
            serde_json::from_str(event).context("the event is not valid JSON")?,
        );
        Ok(reply.and_then(|reply| {
            echo.map_or_else(|| Some(reply.to_string()), |echo| echo.write(&reply, event))
        }))
    }
}
