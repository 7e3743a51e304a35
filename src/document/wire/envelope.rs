//! What an agent puts around a tool's output. Engines see the output alone, and the rest stays as it is.

use crate::{
    pattern::sets,
    text::{json, line},
};
use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub struct Envelope {
    before: String,
    after: String,
    /// The output is a string inside JSON.
    quoted: bool,
}

impl Envelope {
    /// Splits a tool's result into its envelope and the output inside.
    pub fn open(text: Cow<'_, str>) -> (Self, Cow<'_, str>) {
        if let Some(opened) = Self::open_json(&text) {
            return opened;
        }
        let after_start = sets::ENVELOPE_START.strip(&text).unwrap_or(&text);
        let start = text.len() - after_start.len();
        let mut output = without_closing_lines(without_reminders(after_start));
        if start > 0 {
            output = output.strip_suffix("</output>").unwrap_or(output);
        }
        if output.len() == text.len() {
            return (Self::default(), text);
        }
        let end = start + output.len();
        let envelope = Self {
            before: text[..start].into(),
            after: text[end..].into(),
            quoted: false,
        };
        (envelope, line::slice(&text, start..end))
    }

    /// Codex's `{"output": …, "metadata": …}`.
    fn open_json(text: &str) -> Option<(Self, Cow<'static, str>)> {
        if !text.starts_with(r#"{"output":"#) {
            return None;
        }
        let root = json::parse(text).ok()?;
        let output = root.get("output")?;
        let span = output.span_in(text);
        let envelope = Self {
            before: text[..span.start].into(),
            after: text[span.end..].into(),
            quoted: true,
        };
        Some((envelope, output.string()?.into_owned().into()))
    }

    pub fn wrap<'t>(&self, output: &'t str) -> Cow<'t, str> {
        let output: Cow<str> = if self.quoted {
            serde_json::to_string(output).unwrap_or_default().into()
        } else {
            output.into()
        };
        if self.before.is_empty() && self.after.is_empty() {
            return output;
        }
        [&*self.before, &*output, &*self.after].concat().into()
    }

    /// For an argument that a call gives as JSON inside a string.
    pub fn quotes() -> Self {
        Self {
            quoted: true,
            ..Self::default()
        }
    }

    pub fn is_quoted(&self) -> bool {
        self.quoted
    }

    pub fn reports_failure(&self) -> bool {
        sets::FAILED_ENVELOPE.is_match(&self.before) || sets::FAILED_ENVELOPE.is_match(&self.after)
    }

    /// The ID under which the agent polls a command that is still running.
    pub fn session(&self) -> Option<&str> {
        let (_, rest) = self.before.split_once("session ID ")?;
        rest.lines().next()
    }

    /// An editor's `view` of a folder is a listing and not a file.
    pub fn lists_folder(&self) -> bool {
        self.before.starts_with("Here's the files and directories")
    }
}

fn without_reminders(mut text: &str) -> &str {
    while let Some(rest) = text.trim_end().strip_suffix("</system-reminder>")
        && let Some(start) = rest.rfind("<system-reminder>")
    {
        text = &text[..start];
    }
    text
}

fn without_closing_lines(mut text: &str) -> &str {
    while let Some(last) = text.split_inclusive('\n').next_back()
        && sets::ENVELOPE_END.is_match(last.trim_end())
    {
        text = &text[..text.len() - last.len()];
    }
    text
}

/// Whether a user's message is a harness's report of a command.
pub fn is_observation(text: &str) -> bool {
    sets::OBSERVATION.is_match(text)
}
