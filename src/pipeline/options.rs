//! What a caller says about one input. No interface changes the settings: what it overrides is here.

use crate::{
    document::{Source, account::Account, wire::Format},
    error::Error,
    output::filter::Intensity as FilterIntensity,
    plan::Choice,
    prose::{Intensity as ProseIntensity, styles},
    settings::{Output, Settings},
    store::originals::Retention,
};
use std::{borrow::Cow, sync::Arc};

/// What to do with one input.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The engines to run.
    pub choice: Choice,
    /// The command that printed the input: a hint that the content must confirm.
    pub command: Option<String>,
    /// That command's exit status.
    pub exit_code: Option<i32>,
    /// How to read the input.
    pub input: Input,
    /// The model, for a payload that does not name it.
    pub model: Option<String>,
    /// The provider may clear old tool results though the payload does not say so. Nothing then refers to them.
    pub may_lose_history: bool,
    /// Go on to lossy steps until the output has at most this many tokens.
    pub budget: Option<usize>,
    /// Output styles, each as `ID` or `ID:LEVEL`, in place of those of the settings.
    pub styles: Vec<String>,
    /// Give the result without saving any original.
    pub dry_run: bool,
    /// The input is the contents of a file, which stay exact.
    pub is_file: bool,
    /// Say in [`Stats::explanation`](crate::Stats::explanation) what was done to each range of lines.
    pub explain: bool,
    /// Cut command output to this many bytes, in place of `output.maxBytes`; 0 for never. Without a store
    /// nothing is cut, and the stats have a note.
    pub max_bytes: Option<usize>,
    /// The most bytes that the reader takes. It stands in for the default of `output.maxBytes`, and caps a size
    /// that was chosen, except a chosen 0, which means never to cut.
    pub reader_limit: Option<usize>,
    /// Which originals to save, in place of `store.retention`.
    pub retention: Option<Retention>,
    /// In place of `rtk.intensity`.
    pub filter_intensity: Option<FilterIntensity>,
    /// In place of `caveman.intensity`.
    pub prose_intensity: Option<ProseIntensity>,
    /// Keep the routine lines of long logs, whatever `rtk.foldLogs` says.
    pub no_fold: bool,
    /// Shorten the descriptions of tools too, whatever `mcpDescriptionCompressionEnabled` says.
    pub descriptions: bool,
}

/// How to read the input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Input {
    /// A chat payload if it is one, otherwise text
    #[default]
    Auto,
    /// Command output or prose
    Text,
    /// A chat payload of any format
    Payload,
    /// OpenAI Chat Completions, or an array of messages
    #[cfg_attr(feature = "cli", value(alias = "openai", alias = "messages"))]
    Chat,
    /// OpenAI Responses
    Responses,
    /// Anthropic Messages
    Anthropic,
    /// Gemini generateContent
    Gemini,
    /// An MCP tool result
    Mcp,
}

impl Input {
    /// The format that it names, if it names one.
    pub(crate) fn format(self) -> Option<Format> {
        match self {
            Self::Auto | Self::Text | Self::Payload => None,
            Self::Chat => Some(Format::Chat),
            Self::Responses => Some(Format::Responses),
            Self::Anthropic => Some(Format::Anthropic),
            Self::Gemini => Some(Format::Gemini),
            Self::Mcp => Some(Format::Mcp),
        }
    }

    /// The input that names `format`. A format that has no name here is found by detection.
    pub(crate) fn naming(format: Format) -> Self {
        [
            Self::Chat,
            Self::Responses,
            Self::Anthropic,
            Self::Gemini,
            Self::Mcp,
        ]
        .into_iter()
        .find(|input| input.format() == Some(format))
        .unwrap_or(Self::Payload)
    }
}

impl Options {
    /// `settings`, with those that these options replace.
    pub(crate) fn applied_to<'s>(&self, settings: &'s Settings) -> Cow<'s, Settings> {
        let mut settings = Cow::Borrowed(settings);
        if let Some(max_bytes) = self.max_bytes {
            settings.to_mut().output = Output {
                max_bytes,
                is_chosen: true,
            };
        }
        if let Some(limit @ 1..) = self.reader_limit {
            let output = &mut settings.to_mut().output;
            output.max_bytes = if output.is_chosen {
                output.max_bytes.min(limit)
            } else {
                limit
            };
        }
        if let Some(retention) = self.retention {
            settings.to_mut().store.retention = retention;
        }
        if let Some(intensity) = self.filter_intensity {
            settings.to_mut().engines.rtk.intensity = intensity;
        }
        if let Some(intensity) = self.prose_intensity {
            settings.to_mut().engines.caveman.intensity = intensity;
        }
        if self.no_fold {
            settings.to_mut().engines.rtk.fold_logs = false;
        }
        if self.descriptions {
            settings.to_mut().plan.mcp_description_compression_enabled = true;
        }
        settings
    }

    pub(super) fn chosen_styles(&self) -> Result<Vec<styles::Chosen>, Error> {
        self.styles.iter().map(|style| style.parse()).collect()
    }

    pub(super) fn source(&self) -> Arc<Source> {
        let mut source = match &self.command {
            Some(command) => Source::of_command(command),
            None => Source::default(),
        };
        source.shows_file = self.is_file;
        source.into()
    }

    pub(super) fn account(&self) -> Account {
        if self.explain {
            Account::detailed()
        } else {
            Account::default()
        }
    }

    pub(super) fn demands_payload(&self) -> bool {
        !matches!(self.input, Input::Auto | Input::Text)
    }

    /// What a command printed is its output, whatever it looks like.
    pub(super) fn may_be_payload(&self) -> bool {
        let has_command = self
            .command
            .as_ref()
            .is_some_and(|command| !command.trim().is_empty());
        self.input == Input::Auto && !self.is_file && !has_command
    }
}
