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
    pub fn open(text: Cow<'_, str>) -> (Self, Cow<'_, str>) {
        if let Some(opened) = Self::open_json(&text) {
            return opened;
        }
        let mut body = sets::ENVELOPE_START.strip(&text).unwrap_or(&text);
        let start = text.len() - body.len();
        while let Some(reminder) = body
            .trim_end()
            .strip_suffix("</system-reminder>")
            .and_then(|rest| rest.rfind("<system-reminder>"))
        {
            body = &body[..reminder];
        }
        while let Some(last) = body
            .split_inclusive('\n')
            .next_back()
            .filter(|last| sets::ENVELOPE_END.is_match(last.trim_end()))
        {
            body = &body[..body.len() - last.len()];
        }
        body = body
            .strip_suffix("</output>")
            .filter(|_| start > 0)
            .unwrap_or(body);
        if body.len() == text.len() {
            return (Self::default(), text);
        }
        let envelope = Self {
            before: text[..start].into(),
            after: text[start + body.len()..].into(),
            quoted: false,
        };
        (envelope, line::slice(&text, start..start + body.len()))
    }

    /// Codex's `{"output": …, "metadata": …}`.
    fn open_json(text: &str) -> Option<(Self, Cow<'static, str>)> {
        let root = json::parse(text.starts_with("{\"output\":").then_some(text)?).ok()?;
        let output = root.get("output")?;
        let span = output.span_in(text);
        Some((
            Self {
                before: text[..span.start].into(),
                after: text[span.end..].into(),
                quoted: true,
            },
            output.string()?.into_owned().into(),
        ))
    }

    pub fn wrap<'t>(&self, output: &'t str) -> Cow<'t, str> {
        match self.quoted {
            true => [
                &*self.before,
                &serde_json::to_string(output).unwrap_or_default(),
                &self.after,
            ]
            .concat()
            .into(),
            false if self.before.is_empty() && self.after.is_empty() => output.into(),
            false => [&self.before, output, &self.after].concat().into(),
        }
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
        [&self.before, &self.after]
            .iter()
            .any(|part| sets::FAILED_ENVELOPE.is_match(part))
    }

    pub fn session(&self) -> Option<&str> {
        self.before.split_once("session ID ")?.1.lines().next()
    }

    /// An editor's `view` of a folder is a listing and not a file.
    pub fn lists_folder(&self) -> bool {
        self.before.starts_with("Here's the files and directories")
    }
}

/// Whether a user's message is a harness's report of a command.
pub fn is_observation(text: &str) -> bool {
    sets::OBSERVATION.is_match(text)
}
