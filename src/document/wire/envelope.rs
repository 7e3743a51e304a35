//! What an agent puts around a tool's output. Engines see the output alone.
//!
//! Some envelopes have a plain form, without escapes and idle fields. A result that changes is written in that form.

use crate::{
    pattern::sets,
    text::{line, path::file_name},
};
use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub struct Envelope {
    before: String,
    after: String,
    /// The output is a string inside JSON.
    quoted: bool,
    /// What stands before the output in the plain form, if there is one.
    plain_before: Option<String>,
}

impl Envelope {
    /// Splits a tool's result into its envelope and the output inside.
    pub fn open(text: Cow<'_, str>) -> (Self, Cow<'_, str>) {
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
            plain_before: without_idle_lines(&text[..start]),
        };
        (envelope, line::slice(&text, start..end))
    }

    /// The JSON around an output's string, and the heading that stands for it in the plain form.
    pub fn in_json(before: &str, after: &str, heading: String) -> Self {
        Self {
            before: before.into(),
            after: after.into(),
            quoted: true,
            plain_before: Some(heading),
        }
    }

    /// An editor repeats the path that its call gave, so in the plain form the file's name is enough.
    pub fn shorten_echo_of(&mut self, path: &str) {
        let name = file_name(path);
        if name.is_empty() || name == path || self.lists_folder() {
            return;
        }
        let mut shortened = self.before.clone();
        for after in [" ", ":", "\n"] {
            shortened = shortened.replace(&format!(" {path}{after}"), &format!(" {name}{after}"));
        }
        if let Some(start) = shortened.strip_suffix(&format!(" {path}")) {
            shortened = format!("{start} {name}");
        }
        if shortened != self.before {
            self.plain_before = Some(shortened);
        }
    }

    pub fn has_plain_form(&self) -> bool {
        self.plain_before.is_some()
    }

    /// `output` in the plain form, or as it was given where there is no other.
    pub fn wrap_plainly<'t>(&self, output: &'t str) -> Cow<'t, str> {
        let Some(before) = &self.plain_before else {
            return self.wrap(output);
        };
        let after = if self.quoted { "" } else { &self.after };
        [before, output, after].concat().into()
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
        let heading = self.plain_before.as_ref().unwrap_or(&self.before);
        let (_, rest) = heading
            .split_once("session ID ")
            .or_else(|| heading.split_once("session_id: "))?;
        rest.split([',', '\n'])
            .next()
            .map(|id| id.trim_matches('"'))
    }

    /// Whether it says that a script has run to its end.
    pub fn ends_script(&self) -> bool {
        self.before.starts_with("Script completed")
    }

    /// An editor's `view` of a folder is a listing and not a file.
    pub fn lists_folder(&self) -> bool {
        self.before.starts_with("Here's the files and directories")
    }
}

/// `None` if no line goes. Only Codex's envelope is shortened, whose `Command` line repeats the call.
fn without_idle_lines(before: &str) -> Option<String> {
    if !before.contains("Wall time") {
        return None;
    }
    let lines = before.split_inclusive('\n');
    let kept: String = lines
        .filter(|line| !sets::IDLE_ENVELOPE_LINE.is_match(line.trim_end()))
        .collect();
    (kept.len() < before.len()).then_some(kept)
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
