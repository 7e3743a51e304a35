//! What the hooks of all agents share: which results to leave alone, the budget, and the ledger.

use crate::{
    Compressor, Input, Options, Stats,
    document::command::Command,
    mcp::{own, result},
    session::Usage,
    store::{
        ledger::{Delivery, Via},
        originals::Retention,
    },
    text::json::{self, Node},
};
use serde_json::json;

pub struct Shrinker {
    pub compressor: Compressor,
    pub options: Options,
}

/// How much of a result an agent passes on to the model, in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The most that the model would read of it without us; `None` where that is not known.
    pub shown: Option<usize>,
    /// A longer replacement is of no use.
    pub room: Option<usize>,
}

impl Limits {
    pub const UNKNOWN: Self = Self {
        shown: None,
        room: None,
    };

    pub fn showing(shown: usize) -> Self {
        Self {
            shown: Some(shown),
            room: None,
        }
    }

    pub fn with_room(self, room: usize) -> Self {
        Self {
            room: Some(room),
            ..self
        }
    }

    fn has_room_for(self, replacement: &str) -> bool {
        self.room.is_none_or(|room| replacement.len() <= room)
    }
}

/// What a command or a search printed.
pub struct Output<'a> {
    pub bytes: &'a [u8],
    pub command: &'a str,
    pub exit_code: Option<i32>,
    pub limits: Limits,
    /// The size to cut to; `None` for no cut of any kind.
    pub cut_to: Option<usize>,
}

/// The call of an MCP tool.
#[derive(Clone, Copy)]
pub struct McpCall<'a> {
    pub tool: &'a str,
    pub arguments: &'a Node<'a>,
    pub limits: Limits,
}

impl<'a> Output<'a> {
    /// Output on which the agent has yet to make its cut.
    pub fn uncut(bytes: &'a [u8], command: &'a str, limit: usize) -> Self {
        Self {
            bytes,
            command,
            exit_code: None,
            limits: Limits::showing(limit),
            cut_to: Some(limit),
        }
    }

    /// Output that the agent passes on whole, so that its limit is at least that long.
    pub fn accepted(text: &'a str, command: &'a str, usual_limit: usize) -> Self {
        Self::uncut(text.as_bytes(), command, usual_limit.max(text.len()))
    }

    /// Output that the agent moved to a file, leaving `shown` bytes. Those are better than a replacement that does not fit.
    pub fn spilled(bytes: &'a [u8], command: &'a str, limit: usize, shown: usize) -> Self {
        Self {
            limits: Limits::showing(shown).with_room(limit),
            ..Self::uncut(bytes, command, limit)
        }
    }

    pub fn exited(self, exit_code: Option<i32>) -> Self {
        Self { exit_code, ..self }
    }

    /// Whether it was asked for as it is, or has been through us already and fits.
    fn is_settled(&self) -> bool {
        if !self.command.to_ascii_lowercase().contains("omnicompress") {
            return false;
        }
        let command = Command::parse(self.command);
        let fits = self
            .limits
            .shown
            .is_none_or(|shown| self.bytes.len() <= shown);
        own::asks_for_original(&command) || (own::is_run_by(&command) && fits)
    }
}

impl Shrinker {
    /// The replacement for `output`, if there is a better one.
    pub fn output(&self, output: Output) -> Option<String> {
        if output.bytes.is_empty() || output.is_settled() {
            log::debug!("the output is empty, asked for as it is, or filtered already");
            return None;
        }
        let mut options = Options {
            input: Input::Text,
            command: Some(output.command.into()),
            exit_code: output.exit_code,
            reader_limit: output.cut_to,
            ..self.options.clone()
        };
        if output.cut_to.is_none() {
            // Nothing is cut where no original can be saved.
            options.retention = Some(Retention::Never);
        }
        let compressed = self.compressor.compress(output.bytes, &options).ok()?;
        let text = String::from_utf8_lossy(&compressed.output).into_owned();
        self.offer(text, compressed.stats, &options, output.limits)
    }

    /// The replacement for the content blocks of an MCP tool's result, as JSON.
    pub fn mcp_blocks(&self, call: McpCall, blocks: &Node) -> Option<String> {
        if !blocks.is_array() {
            return None;
        }
        let result = self.mcp_result(call, &blocks.compact())?;
        Some(json::parse(&result).ok()?.get("content")?.raw.into())
    }

    /// The replacement for an MCP tool's result that the agent has made into one text.
    pub fn mcp_text(&self, call: McpCall, text: &str) -> Option<String> {
        let blocks = json!([{ "type": "text", "text": text }]);
        let result = self.mcp_result(call, &blocks.to_string())?;
        let result = json::parse(&result).ok()?;
        Some(result.list("content").first()?.string_at("text")?.into())
    }

    fn mcp_result(&self, call: McpCall, blocks: &str) -> Option<String> {
        if result::must_stay_exact(call.tool, call.arguments) {
            return None;
        }
        let result = format!(r#"{{"content":{blocks}}}"#);
        let shrunk = result::shrink(&self.compressor, &self.options, &result)?;
        self.offer(shrunk.json, shrunk.stats, &self.options, call.limits)
    }

    /// Gives `replacement` back if it saves tokens and fits, and records what the model reads either way.
    fn offer(
        &self,
        replacement: String,
        mut stats: Stats,
        options: &Options,
        limits: Limits,
    ) -> Option<String> {
        if stats.saved_tokens() == 0 || !limits.has_room_for(&replacement) {
            log::debug!(
                "no replacement: it saves {} tokens in {} bytes, under {limits:?}",
                stats.saved_tokens(),
                replacement.len()
            );
            self.record(options, &without_saving(stats), limits);
            return None;
        }
        if limits.room.is_some()
            && let Some(shown) = limits.shown
        {
            // It is read whole, even if longer than the agent's preview. The ledger is to show that as a loss.
            stats.compressed_bytes = stats.compressed_bytes.min(shown);
        }
        self.record(options, &stats, limits);
        Some(replacement)
    }

    fn record(&self, options: &Options, stats: &Stats, limits: Limits) {
        let delivery = Delivery {
            // To the ledger, 0 is a reader that never cuts.
            limit: Some(limits.shown.unwrap_or(0)),
            ..Via::Hook.into()
        };
        Usage::of(&self.compressor).record(options, stats, delivery);
    }
}

fn without_saving(stats: Stats) -> Stats {
    Stats {
        compressed_tokens: stats.original_tokens,
        compressed_bytes: stats.original_bytes,
        engine_breakdown: Vec::new(),
        rtk_raw_output_pointers: Vec::new(),
        filter: None,
        ..stats
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_may_fill_its_room() {
        let limits = Limits::showing(1).with_room(3);
        assert!(limits.has_room_for("abc"));
        assert!(!limits.has_room_for("abcd"));
    }

    #[test]
    fn our_own_output_is_settled_while_it_fits() {
        let command = "omnicompress run -- make";
        assert!(Output::uncut(b"abc", command, 3).is_settled());
        assert!(!Output::uncut(b"abcd", command, 3).is_settled());
    }
}
