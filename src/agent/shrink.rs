//! What the hooks of all agents share: which results to leave alone, the budget, and the ledger.

use crate::{
    Compressor, Input, Options, Stats,
    document::{command::Command, wire::tools},
    session::Usage,
    store::{
        ledger::{Delivery, Via},
        originals::Retention,
    },
    text::json,
};
use serde_json::{Value, json};
use std::{fs::File, io::Read, path::Path};

/// A spill file larger than this is left to the agent, rather than held in memory.
const LARGEST_SPILL: u64 = 64 << 20;

pub struct Shrinker {
    pub compressor: Compressor,
    pub options: Options,
}

/// What a command or a search printed.
pub struct Output<'a> {
    pub bytes: &'a [u8],
    pub command: &'a str,
    pub exit_code: Option<i32>,
    /// The most bytes that the model would read of it without us.
    pub limit: usize,
    /// The size to cut to; `None` for no cut of any kind.
    pub budget: Option<usize>,
    /// A replacement longer than this is of no use.
    pub room: usize,
}

/// The call of an MCP tool.
pub struct McpCall<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    /// As for `Output`; 0 where it is not known.
    pub limit: usize,
    pub room: usize,
}

impl<'a> McpCall<'a> {
    pub fn new(tool: &'a str, arguments: &'a Value, limit: usize) -> Self {
        Self {
            tool,
            arguments,
            limit,
            room: usize::MAX,
        }
    }
}

impl<'a> Output<'a> {
    /// Output on which the agent has yet to make its cut.
    pub fn uncut(bytes: &'a [u8], command: &'a str, limit: usize) -> Self {
        Self {
            bytes,
            command,
            exit_code: None,
            limit,
            budget: Some(limit),
            room: usize::MAX,
        }
    }

    /// Output that the agent passes on whole, so that its limit is at least that long.
    pub fn accepted(text: &'a str, command: &'a str, usual_limit: usize) -> Self {
        Self::uncut(text.as_bytes(), command, usual_limit.max(text.len()))
    }

    /// Output that the agent moved to a file, leaving `shown` bytes. Those are better than a replacement that does not fit.
    pub fn spilled(bytes: &'a [u8], command: &'a str, limit: usize, shown: usize) -> Self {
        Self {
            limit: shown,
            room: limit,
            ..Self::uncut(bytes, command, limit)
        }
    }

    pub fn exited(self, exit_code: Option<i32>) -> Self {
        Self { exit_code, ..self }
    }
}

impl Shrinker {
    /// The replacement for `output`, if there is a better one.
    pub fn output(&mut self, output: Output) -> Option<String> {
        if output.bytes.is_empty() || is_settled(&output) {
            return None;
        }
        let mut options = self.options(Input::Text);
        options.command = Some(output.command.into());
        options.exit_code = output.exit_code;
        options.reader_limit = output.budget;
        if output.budget.is_none() {
            options.retention = Some(Retention::Never);
        }
        let compressed = self.compressor.compress(output.bytes, &options).ok()?;
        let text = String::from_utf8_lossy(&compressed.output);
        let is_used = compressed.stats.saved_tokens() > 0 && text.len() <= output.room;
        self.record(
            &options,
            compressed.stats,
            output.limit,
            output.room,
            is_used,
        );
        is_used.then(|| text.into())
    }

    /// The replacement for the content blocks of an MCP tool's result. It is never cut.
    pub fn mcp(&mut self, call: McpCall, blocks: &Value) -> Option<Value> {
        let McpCall {
            tool,
            arguments,
            limit,
            room,
        } = call;
        let arguments = arguments.to_string();
        let source = tools::source(tool, &json::parse(&arguments).ok()?);
        if crate::mcp::is_own_tool(tool)
            || source.must_stay_exact()
            || asks_for_original(&source.command)
        {
            return None;
        }
        let (result, options) = (
            json!({ "content": blocks.as_array()? }).to_string(),
            self.options(Input::Mcp),
        );
        let compressed = self.compressor.compress(result.as_bytes(), &options).ok()?;
        let is_used = compressed.stats.saved_tokens() > 0 && compressed.output.len() <= room;
        self.record(&options, compressed.stats, limit, room, is_used);
        is_used.then(|| {
            Some(serde_json::from_slice::<Value>(&compressed.output).ok()?["content"].take())
        })?
    }

    /// The same, for a result that the agent has made into one text.
    pub fn mcp_text(&mut self, call: McpCall, text: &str) -> Option<String> {
        let blocks = self.mcp(call, &json!([{ "type": "text", "text": text }]))?;
        blocks[0]["text"].as_str().map(String::from)
    }

    fn options(&self, input: Input) -> Options {
        Options {
            input,
            ..self.options.clone()
        }
    }

    fn record(
        &self,
        options: &Options,
        mut stats: Stats,
        limit: usize,
        room: usize,
        is_used: bool,
    ) {
        if !is_used {
            (stats.compressed_tokens, stats.compressed_bytes) =
                (stats.original_tokens, stats.original_bytes);
            (
                stats.engine_breakdown,
                stats.rtk_raw_output_pointers,
                stats.filter,
            ) = Default::default();
        } else if room < usize::MAX {
            // It is read whole, even if longer than the agent's preview. The ledger is to show that as a loss.
            stats.compressed_bytes = stats.compressed_bytes.min(limit);
        }
        Usage::of(&self.compressor).record(
            options,
            &stats,
            Delivery {
                limit: Some(limit),
                ..Via::Hook.into()
            },
        );
    }
}

/// Whether the output was asked for as it is, or has been through us already and fits.
fn is_settled(output: &Output) -> bool {
    if !output.command.to_ascii_lowercase().contains("omnicompress") {
        return false;
    }
    let command = Command::parse(output.command);
    let bypasses = output
        .command
        .to_ascii_lowercase()
        .replace(['"', '\''], "")
        .contains("omnicompress_mode=off");
    bypasses
        || asks_for_original(&command)
        || (own_calls(&command).count() > 0 && output.bytes.len() <= output.limit)
}

fn asks_for_original(command: &Command) -> bool {
    own_calls(command).any(|arguments| {
        let options = arguments.split(" -- ").next().unwrap_or(arguments);
        arguments.starts_with(" show")
            || [" --mode off", " --mode=off", " -m off"]
                .iter()
                .any(|it| options.contains(it))
    })
}

/// The arguments of each call of this program.
fn own_calls(command: &Command) -> impl Iterator<Item = &str> {
    let rests = command
        .spellings
        .iter()
        .filter_map(|spelling| spelling.strip_prefix("omnicompress"));
    rests.filter(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The command that a shell, search or listing tool stands for.
pub fn command_of(tool: &str, arguments: &Value) -> Option<String> {
    tools::command(tool, &json::parse(&arguments.to_string()).ok()?)
}

pub fn exit_code(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}

/// The file in which an agent put output that was too long for it.
pub fn read_spill(path: impl AsRef<Path>) -> Option<Vec<u8>> {
    // Neither a link, which could lead anywhere, nor a pipe, which could block.
    let size = path
        .as_ref()
        .symlink_metadata()
        .ok()
        .filter(|it| it.is_file() && it.len() <= LARGEST_SPILL)?
        .len();
    let mut bytes = Vec::with_capacity(size as usize);
    File::open(path)
        .ok()?
        .take(size)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}
