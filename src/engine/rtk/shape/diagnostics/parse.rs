//! Reads a run of diagnostics in any of the four common layouts.

use crate::{
    document::line::{Line, Rank},
    engine::rtk::{
        filter::Intensity,
        shape::{
            excerpt::{self, Row},
            split_number, squeeze,
        },
    },
    pattern::sets,
};
use rustc_hash::FxHashSet;

pub struct Diagnostic {
    /// The index of its first line.
    pub at: usize,
    pub path: String,
    /// `line` or `line:column`.
    pub position: String,
    pub message: String,
    pub rank: Rank,
    pub details: Vec<String>,
}

pub struct Parser<'l, 'a> {
    lines: &'l [Line<'a>],
    intensity: Intensity,
    at: usize,
    found: Vec<Diagnostic>,
    /// Notes that point elsewhere, whose excerpts need showing only once.
    notes_shown: FxHashSet<&'l str>,
}

impl<'l, 'a> Parser<'l, 'a> {
    pub fn new(lines: &'l [Line<'a>], intensity: Intensity) -> Self {
        Self { lines, intensity, at: 0, found: Vec::new(), notes_shown: FxHashSet::default() }
    }

    /// The diagnostics at the start, and how many lines they take.
    pub fn run(mut self) -> (usize, Vec<Diagnostic>) {
        let mut length = 0;
        while self.arrow().or_else(|| self.one_line()).or_else(|| self.listed()).or_else(|| self.annotated()).is_some()
        {
            length = self.at;
            self.at = self.next_filled();
        }
        (length, self.found)
    }

    fn text(&self, at: usize) -> Option<&'l str> {
        self.lines.get(at).map(|line| &*line.text)
    }

    fn next_filled(&self) -> usize {
        self.at + self.lines[self.at..].iter().take_while(|line| line.is_blank()).count()
    }

    /// Starts a diagnostic at the current line, and says whether its source lines are to be shown.
    fn open(&mut self, path: &str, position: String, message: &str) -> bool {
        let rank = if sets::ERROR_MESSAGE.is_match(message) { Rank::Failure } else { Rank::Warning };
        let (path, message) = (path.trim_start_matches("./").into(), message.trim().replace("  [", " ["));
        self.found.push(Diagnostic { at: self.at, path, position, message, rank, details: Vec::new() });
        rank == Rank::Failure || self.intensity == Intensity::Minimal
    }

    fn detail(&mut self, details: impl IntoIterator<Item = String>) {
        self.found.last_mut().expect("a diagnostic is open").details.extend(details);
    }

    /// Takes the excerpt at the current line, if there is one.
    fn excerpt(&mut self, source: bool) -> bool {
        let elided = |text: &'l str| {
            if text.starts_with("...") && text.trim_matches(['.', ' ', '|']).is_empty() { "|" } else { text }
        };
        let rows: Vec<Row> = self.lines[self.at..].iter().map_while(|line| Row::parse(elided(&line.text))).collect();
        let own_line = self.found.last().and_then(|open| open.position.split(':').next()).unwrap_or_default();
        let details = excerpt::reduce(&rows, own_line, source);
        self.detail(details);
        self.at += rows.len();
        !rows.is_empty()
    }

    /// rustc's layout: the message, then `--> path:line:column`, an excerpt, and notes up to a blank line.
    fn arrow(&mut self) -> Option<()> {
        let (path, position, _) = location(self.text(self.at + 1)?.trim_start().strip_prefix("--> ")?)?;
        let error = self.open(path, position, self.text(self.at)?);
        self.at += 2;
        let mut source = error;
        while let Some(text) = self.text(self.at) {
            if self.excerpt(source) {
                continue;
            }
            let trimmed = text.trim();
            let is_note = ["help: ", "note: ", "info: "].iter().any(|kind| text.starts_with(kind));
            if trimmed.is_empty() || !(is_note || text.starts_with("  ") || trimmed.starts_with("--> ")) {
                break;
            }
            self.at += 1;
            if let Some(elsewhere) = trimmed.strip_prefix("--> ").or(trimmed.strip_prefix("::: ")) {
                let library = sets::LIBRARY.is_match(elsewhere);
                source = error && !library && self.notes_shown.insert(elsewhere);
                let shown = if library { elsewhere.rsplit('/').next()? } else { elsewhere };
                let place = format!("at {shown}{}", if library { " (library)" } else { "" });
                match self.found.last_mut()?.details.last_mut().filter(|_| trimmed.starts_with('-')) {
                    Some(note) => *note += &format!(" {place}"),
                    None => self.detail([place]),
                }
            } else if error || !trimmed.starts_with("- ") {
                source = if is_note { error } else { source };
                self.detail([trimmed.trim_start_matches("= ").to_string()]);
            }
        }
        Some(())
    }

    /// `path:line:column: message`, then indented detail or an excerpt.
    fn one_line(&mut self) -> Option<()> {
        let head = self.lines.get(self.at)?;
        let (path, position, rest) = location(head.text.trim_start())?;
        let message = [": ", " - ", " "].iter().find_map(|separator| rest.strip_prefix(separator))?;
        if message.is_empty() || message.starts_with(' ') || (rest.starts_with(' ') && !position.contains(':')) {
            return None;
        }
        let mut source = self.open(path, position.clone(), message);
        let is_note = message.starts_with("note: ") && self.found.len() > 1;
        if let Some(note) = self.found.pop_if(|_| is_note) {
            let open = self.found.last()?;
            source = open.rank == Rank::Failure && !sets::LIBRARY.is_match(path);
            let same_place = open.path == note.path && open.position == position;
            self.detail([if same_place { note.message } else { format!("{path}:{position}: {}", note.message) }]);
        }
        self.at += 1;
        loop {
            let (end, next) = (self.at, self.next_filled());
            self.at = next;
            let Some(line) = self.lines.get(next) else { break self.at = end };
            if self.text(next + 1).is_some_and(|under| sets::UNDERLINE.is_match(under))
                && Row::parse(&line.text).is_none()
            {
                self.detail(source.then(|| squeeze(&line.text)));
                self.at += 2;
            } else if !self.excerpt(source) {
                let starts_another = location(line.text.trim_start()).is_some_and(|(.., rest)| !rest.is_empty());
                if line.indent() <= head.indent()
                    || starts_another
                    || sets::NOT_DETAIL.is_match(&line.text)
                    || (next > end && line.indent() > 4)
                {
                    break self.at = end;
                }
                self.detail([line.text.trim().to_string()]);
                self.at += 1;
            }
        }
        Some(())
    }

    /// ESLint's layout: a path, then indented rows of `line:column  severity  message  rule`.
    fn listed(&mut self) -> Option<()> {
        let path = self.text(self.at).filter(|path| !path.is_empty() && !path.starts_with(' '))?;
        let row = |text: &'l str| text.trim_start().split_once("  ").filter(|_| sets::LISTED_DIAGNOSTIC.is_match(text));
        let first = self.text(self.at + 1)?;
        if first.starts_with(' ') && first.trim_start().strip_prefix(path).is_some_and(|rest| rest.starts_with(':')) {
            // The rows name the file themselves.
            self.at += 1;
            return self.one_line().or_else(|| {
                self.at -= 1;
                None
            });
        }
        row(first)?;
        self.at += 1;
        while let Some((position, message)) = self.text(self.at).and_then(row) {
            let cells: Vec<&str> = message.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
            let message = match cells[..] {
                [severity, text, rule] => format!("{severity}: {text} ({rule})"),
                _ => cells.join(" "),
            };
            self.open(path, position.into(), &message);
            self.at += 1;
        }
        Some(())
    }

    /// ShellCheck's layout: `In path line N:`, the source line, and a pointer with a message for each finding.
    fn annotated(&mut self) -> Option<()> {
        let (path, line) = self.text(self.at)?.strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
        let source = self.text(self.at + 1)?;
        let finding = |text: &'l str| text.trim_start().strip_prefix("^-")?.split_once(' ').map(|(_, message)| message);
        finding(self.text(self.at + 2)?)?;
        self.at += 2;
        let mut any_error = false;
        while let Some(message) = self.text(self.at).and_then(finding) {
            let error = self.open(path, format!("{line}:{}", self.lines[self.at].indent() + 1), message);
            self.detail(error.then(|| format!("{line}| {}", source.trim())));
            any_error |= error;
            self.at += 1;
        }
        let next = self.next_filled();
        if self.text(next).is_some_and(|text| text.trim_end() == "Did you mean:") {
            let fix: Vec<_> = self.lines[next + 1..].iter().take_while(|line| !line.is_blank()).collect();
            self.at = next + 1 + fix.len();
            self.detail(fix.iter().filter(|_| any_error).map(|line| format!("did you mean: {}", line.text.trim())));
        }
        Some(())
    }
}

/// Reads `path:12`, `path:12:5`, `path(12,5)` or `path:[12,5]`: the path, the position, and what follows.
fn location(text: &str) -> Option<(&str, String, &str)> {
    let rest = sets::LOCATION.strip(text)?;
    let located = &text[..text.len() - rest.len()];
    let start = located.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]-".contains(c)).len();
    let start = start + located[start..].find([':', '('])?;
    let position = located[start..].trim_matches([':', '(', ')', '[', ']']).replace(',', ":");
    split_number(&position)?;
    Some((&located[..start], position, rest))
}
