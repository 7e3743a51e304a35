//! The tool that filters a text.

use super::tools::Arguments;
use crate::{
    Choice, Options, Stats,
    session::{Usage, current::Current},
    store::ledger::{Delivery, Via},
};
use anyhow::Result;
use rmcp::{
    model::{CallToolResult, ContentBlock},
    schemars::{self, JsonSchema},
};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Compress {
    text: String,
    /// The command that printed the text
    command: Option<String>,
    exit_code: Option<i32>,
    /// A mode or a profile
    mode: Option<String>,
}

impl Arguments for Compress {
    const NAME: &str = "compress";
    const DESCRIPTION: &str =
        "Shrink command output, a log, JSON or a chat payload. Returns the text, then figures.";

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        let loaded = current.get();
        let mut options = Options {
            command: self.command,
            exit_code: self.exit_code,
            ..loaded.options.clone()
        };
        if let Some(mode) = self.mode {
            options.choice = Choice::Mode(mode);
        }
        let compressed = loaded.compressor.compress(self.text.as_bytes(), &options)?;
        let delivery = Delivery {
            // The caller has read the whole text, however long.
            limit: Some(0),
            ..Via::Mcp.into()
        };
        Usage::of(&loaded.compressor).record(&options, &compressed.stats, delivery);
        Ok(CallToolResult::success(vec![
            ContentBlock::text(String::from_utf8_lossy(&compressed.output)),
            ContentBlock::text(figures(&compressed.stats).to_string()),
        ]))
    }
}

fn figures(stats: &Stats) -> Value {
    let mut figures = json!({
        "originalTokens": stats.original_tokens,
        "compressedTokens": stats.compressed_tokens,
        "savingsPercent": stats.savings_percent,
        "mode": stats.mode,
    });
    if let Some(original) = stats.rtk_raw_output_pointers.last() {
        figures["hash"] = json!(original.id);
    }
    if !stats.notes.is_empty() {
        figures["notes"] = json!(stats.notes);
    }
    figures
}
