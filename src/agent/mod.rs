//! Coding agents: where each keeps its hooks, and how it hands over a tool's result.
//!
//! A hook acts after the tool has run. None sees a call before it is approved, so none can grant anything.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod json;
mod opencode;
pub mod setup;
mod shrink;
mod spill;

pub use claude::failure::shrink_in_place;
pub use opencode::is_under_code_mode;
pub use shrink::Shrinker;

use crate::text::json::{Error as JsonError, Node, parse};
use anyhow::{Result, bail};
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
    /// The reply to an event, as JSON.
    answer: fn(&Shrinker, &Node) -> Option<String>,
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
    pub fn answer(self, shrinker: &Shrinker, event: &str) -> Result<Option<String>> {
        let event = match parse(event) {
            Ok(event) => event,
            Err(JsonError::Syntax(cause)) => bail!("the event is not valid JSON: {cause}"),
            Err(cause) => bail!("the event is not valid JSON: {cause}"),
        };
        Ok((self.adapter().answer)(shrinker, &event))
    }
}
