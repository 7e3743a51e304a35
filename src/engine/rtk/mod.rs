//! The `rtk` engine: command output, understood by shape and by per-tool filters.

mod ci;
pub mod filter;
mod imported;
mod output;
mod parts;
pub mod shape;

use super::{Engine, Environment, Rewrite};
use crate::document::{
    Document, Role, Segment,
    command::Command,
    content::Content,
    line::{self, Hold, Line, Mark, Part},
};
use crate::pattern::{sets, transitions, user::TooSlow};
use filter::{Catalog, Intensity};
use output::Record;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub intensity: Intensity,
    /// When not empty, the only filters that apply.
    pub enabled_filters: Vec<String>,
    pub disabled_filters: Vec<String>,
    pub custom_filters_enabled: bool,
    pub apply_to_tool_results: bool,
    pub apply_to_code_blocks: bool,
    pub apply_to_assistant_messages: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            intensity: Intensity::Standard,
            enabled_filters: Vec::new(),
            disabled_filters: Vec::new(),
            custom_filters_enabled: true,
            apply_to_tool_results: true,
            apply_to_code_blocks: false,
            apply_to_assistant_messages: false,
        }
    }
}

impl Settings {
    pub fn allows(&self, answers_to: impl Fn(&str) -> bool) -> bool {
        let listed = |names: &[String]| names.iter().any(|name| answers_to(name));
        !listed(&self.disabled_filters) && (self.enabled_filters.is_empty() || listed(&self.enabled_filters))
    }
}

/// How much of what stays may be reworded.
#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    Free,
    /// Failures keep their titles and their closing list, by which they are run again.
    NamesAsPrinted,
    AsPrinted,
}

/// Everything that filtering one output depends on.
#[derive(Clone, Copy)]
pub struct Job<'c> {
    pub catalog: &'c Catalog,
    pub settings: &'c Settings,
    pub command: &'c Command,
    pub content: Content,
    pub intensity: Intensity,
    pub may_cut: bool,
    pub budget: usize,
    /// Nothing has shown yet that the text is a program's output.
    pub may_be_file: bool,
    pub wording: Wording,
    /// A filter to treat as named by the command, for its own tests.
    pub forced: Option<usize>,
}

impl<'c> Job<'c> {
    fn new(catalog: &'c Catalog, settings: &'c Settings, command: &'c Command) -> Self {
        let (content, intensity, budget) = (Content::Output, settings.intensity, usize::MAX);
        Self {
            catalog,
            settings,
            command,
            content,
            intensity,
            may_cut: true,
            budget,
            may_be_file: true,
            wording: Wording::Free,
            forced: None,
        }
    }

    fn reads_files(&self) -> bool {
        self.content == Content::Mixed
    }
}

pub struct Rtk;

impl Engine for Rtk {
    fn id(&self) -> &'static str {
        "rtk"
    }

    fn summary(&self) -> &'static str {
        "Removes recognised noise from command output and says repeated things once"
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let settings = &environment.settings.rtk;
        let rewrites = document.segments.iter().enumerate().filter_map(|(index, segment)| {
            let job = Job::new(environment.catalog, settings, &segment.source.command);
            let job = Job {
                content: segment.content,
                may_cut: environment.may_cut,
                budget: environment.settings.output.budget().unwrap_or(usize::MAX),
                ..job
            };
            // An earlier engine has settled what it knows to be exact.
            let is_open = segment.marks.first().is_none_or(|mark| mark.hold != Hold::Exact);
            let whole = match segment.role {
                Role::Tool => settings.apply_to_tool_results && is_open,
                Role::Assistant => settings.apply_to_assistant_messages,
                _ => false,
            };
            let fenced =
                settings.apply_to_code_blocks && matches!(document.speaker(segment), Role::User | Role::Assistant);
            let fences = fenced.then(|| filter_fences(segment.text(), &Job { may_cut: false, ..job })).flatten();
            fences
                .map(|text| Rewrite::new(index, text, "code-blocks"))
                .or_else(|| whole.then(|| rewrite(index, segment, job))?)
        });
        rewrites.collect()
    }
}

fn rewrite(index: usize, segment: &Segment, job: Job) -> Option<Rewrite> {
    let mut notes = Vec::new();
    if let Some(filter) = parts::imported(segment.text(), &job) {
        match filter.apply(segment.text()) {
            Ok(mut text) => {
                if segment.text().ends_with('\n') && !text.ends_with('\n') && !text.is_empty() {
                    text.push('\n');
                }
                let marks = line::split(&text, 0).map(|_| Mark::default()).collect();
                return Some(Rewrite {
                    marks,
                    filters: vec![filter.name.clone()],
                    saves_original: true,
                    ..Rewrite::new(index, text, "user-filter")
                });
            }
            Err(TooSlow) => notes.push(format!(
                "{}: filter {} was skipped: a pattern in it is too slow",
                filter.origin.path.display(),
                filter.name
            )),
        }
    }
    let Some((lines, record)) = filter_text(segment.text(), segment.first_line, &job) else {
        return (!notes.is_empty())
            .then(|| Rewrite { notes, ..Rewrite::new(index, segment.text().into(), "user-filter") });
    };
    let Record { techniques, filters, custom } = record;
    Some(Rewrite {
        techniques,
        filters,
        saves_original: custom,
        notes,
        ..Rewrite::of_lines(index, &lines, segment.text())
    })
}

/// Filters output that was pasted into a message.
fn filter_fences(text: &str, job: &Job) -> Option<String> {
    const OUTPUT_LABELS: [&str; 10] =
        ["", "text", "txt", "console", "terminal", "output", "log", "shell", "sh", "bash"];
    crate::document::fence::replace(text, |label, block| {
        OUTPUT_LABELS.iter().find(|known| known.eq_ignore_ascii_case(label))?;
        filter_text(block, 1, job).map(|(lines, _)| line::join(&lines))
    })
}

/// The filtered lines of `text`, or `None` if nothing in it was recognised.
fn filter_text<'t>(text: &'t str, first_line: u32, job: &Job) -> Option<(Vec<Line<'t>>, Record)> {
    if job.content == Content::File {
        return None;
    }
    transitions::expect(text.len());
    let mut record = Record::default();
    let mut lines: Vec<Line> = line::split(text.strip_prefix('\u{feff}').unwrap_or(text), first_line).collect();
    if lines.iter().any(|line| line.text.ends_with([']', ':']) && sets::OWN_NOTE.is_match(&line.text)) {
        return None;
    }
    let all_crlf = lines.iter().rev().skip(1).all(|line| line.mark.crlf);
    let rendered = shape::terminal::render_if_noisy(&mut lines, job.reads_files());
    let from_terminal = rendered == Some(true);
    record.note("terminal-noise", rendered.is_some());
    if !ci::filter(&mut lines, text, job, &mut record) {
        output::filter(&mut lines, job, &mut record);
    }
    for line in &mut lines {
        // In a diff, a carriage return on some lines only may be the change itself.
        line.mark.crlf &=
            if line.mark.hold == Hold::Exact { !from_terminal } else { !all_crlf && line.mark.part == Part::Row };
    }
    (!record.techniques.is_empty()).then_some((lines, record))
}

/// What a filter makes of `input`, for its inline tests.
pub fn try_filter(catalog: &Catalog, name: &str, command: Option<&str>, input: &str) -> Result<String, &'static str> {
    if let Some(filter) = catalog.imported.iter().find(|filter| filter.name == name) {
        return filter.apply(input).map_err(|TooSlow| "a pattern is too slow");
    }
    let id = (0..catalog.len())
        .find(|&id| catalog.get(id).is_some_and(|filter| filter.name == name))
        .ok_or("there is no such filter")?;
    let (settings, parsed) = (Settings::default(), Command::parse(command.unwrap_or_default()));
    // A test that gives a command, even an empty one, tests detection too.
    let job = Job { forced: command.is_none().then_some(id), ..Job::new(catalog, &settings, &parsed) };
    Ok(filter_text(input, 1, &job).map_or_else(|| input.into(), |(lines, _)| line::join(&lines)))
}
