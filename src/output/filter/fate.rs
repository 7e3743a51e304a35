//! Turns what a filter's rules said of each line into edits, once it is known what followed.

use super::{Filter, echo};
use crate::{
    document::account::Action,
    output::{
        Depth, Job,
        edit::{Edit, Gist, Kind, Rule},
        sheet::Sheet,
        tools::Tool,
    },
    text::line::{Hold, Line, Mark, Part, Rank, counted},
};

/// Joined items share a line up to this many bytes, so that a cut can take some and leave the rest.
const JOINED_WIDTH: usize = 1500;

#[derive(Debug, PartialEq)]
pub enum Fate {
    Stays,
    Goes(Gist),
    /// It goes when the totals come. Until then the last of a run stands for the others.
    Progress,
    Counted,
    Joined {
        label: String,
    },
    /// It goes if lines under it went and none stays.
    Heading {
        is_emptied: bool,
    },
    /// It introduces the next line, and goes if that goes and nothing stays under it.
    Caption {
        is_orphaned: bool,
    },
    /// It goes if a title has the words of this name. With no name, it goes with the echo before it.
    Echo {
        name: String,
    },
}

/// What the rules make of one line.
pub struct Ruling {
    pub fate: Fate,
    /// The index of the rule that gave the fate.
    pub rule: usize,
    /// Its new wording.
    pub text: Option<String>,
    pub mark: Mark,
}

/// What the rules make of all lines.
pub struct Reading<'f> {
    pub filter: &'f Filter,
    pub depth: Depth,
    pub is_trusted: bool,
    pub rulings: Vec<Ruling>,
    /// Progress before this line has been followed by totals.
    pub last_totals: usize,
    pub has_matched: bool,
    /// The lines with the tool's totals.
    pub totals: Vec<usize>,
    /// How many lines show that the tool printed them.
    pub recognised_lines: usize,
}

impl Ruling {
    pub fn new(mark: Mark) -> Self {
        Self {
            fate: Fate::Stays,
            rule: 0,
            text: None,
            mark,
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.fate == Fate::Stays && self.text.is_none() && self.mark.hold == Hold::Free
    }

    pub fn goes(&self) -> bool {
        matches!(self.fate, Fate::Goes(_))
    }
}

impl<'f> Reading<'f> {
    pub fn new(tool: &Tool<'f>, lines: usize, job: &Job) -> Self {
        Self {
            filter: tool.filter,
            depth: job.depth,
            is_trusted: job.catalog.is_custom(tool.id),
            rulings: Vec::with_capacity(lines),
            last_totals: 0,
            has_matched: false,
            totals: Vec::new(),
            recognised_lines: 0,
        }
    }

    /// Marks the lines and proposes the edits. Says whether any was applied.
    pub fn apply(mut self, sheet: &mut Sheet) -> bool {
        for (at, ruling) in self.rulings.iter().enumerate() {
            let old = std::mem::replace(sheet.mark(at), ruling.mark);
            if ruling.mark.hold == Hold::Evidence && old.hold != Hold::Evidence {
                sheet.account().record_range(
                    Action::Protected,
                    &"evidence",
                    old.origin,
                    old.origin,
                );
            }
        }
        self.keep_what_tests_may_have_printed(sheet.lines());
        if self.depth == Depth::Triage {
            self.hold_back_undecided(sheet.lines());
        }
        echo::settle(&mut self.rulings, sheet.lines());
        self.settle(sheet.lines());
        let edits = self.edits(sheet.lines());
        sheet.apply(edits)
    }

    /// For live output: treats the totals as come, and the run of lines at the end as one that may go on.
    fn hold_back_undecided(&mut self, lines: &[Line]) {
        if !self.filter.spec.ends.is_empty() {
            self.last_totals = usize::MAX;
        }
        // An echo waits for its title, but none comes after the totals.
        let end_of_report = self.totals.last().copied().unwrap_or(usize::MAX);
        let mut is_at_end = true;
        for (at, (ruling, line)) in self.rulings.iter_mut().zip(lines).enumerate().rev() {
            match ruling.fate {
                Fate::Goes(_) => {}
                Fate::Stays => is_at_end &= line.is_blank(),
                _ if is_at_end => ruling.fate = Fate::Goes(Gist::Trouble),
                Fate::Echo { .. } if at < end_of_report => ruling.fate = Fate::Goes(Gist::Trouble),
                _ => {}
            }
        }
    }

    /// Decides on progress and headings. It goes backwards, so that a heading knows what stays under it.
    fn settle(&mut self, lines: &[Line]) {
        let mut next_indent = 0;
        let mut next_is_content = true;
        let mut next_is_progress = false;
        for (at, ruling) in self.rulings.iter_mut().enumerate().rev() {
            if ruling.goes() && ruling.mark.part != Part::Close {
                continue;
            }
            let line = &lines[at];
            let is_totalled = at < self.last_totals;
            let is_caption = matches!(ruling.fate, Fate::Caption { .. });
            let is_progress = ruling.fate == Fate::Progress;
            let goes = match ruling.fate {
                Fate::Progress => is_totalled,
                Fate::Caption { .. }
                    if next_indent > line.indent() && next_indent != usize::MAX =>
                {
                    false
                }
                Fate::Caption { is_orphaned } => {
                    next_is_progress || (is_totalled && (is_orphaned || !next_is_content))
                }
                Fate::Heading { is_emptied } => is_emptied && next_indent <= line.indent(),
                _ => false,
            };
            if goes {
                ruling.fate = Fate::Goes(Gist::Words);
            }
            next_is_progress = is_progress;
            if !line.is_blank() {
                next_is_content = !ruling.goes() && line.mark.part != Part::Close && !is_caption;
            }
            if !ruling.goes() && !line.is_blank() {
                // What a test printed is under its heading, however it is indented.
                next_indent = if ruling.is_unknown() {
                    usize::MAX
                } else {
                    line.indent()
                };
            }
        }
    }

    fn edits<'a>(&self, lines: &[Line<'a>]) -> Vec<Edit<'a, 'f>> {
        let mut edits = Vec::new();
        let mut at = 0;
        while at < lines.len() {
            let ruling = &self.rulings[at];
            if ruling.fate == Fate::Stays && ruling.text.is_none() {
                at += 1;
                continue;
            }
            let line = &lines[at];
            let run = self.run_from(at, lines);
            let end = run[run.len() - 1] + 1;
            let proposal = match &ruling.fate {
                _ if line.mark.is_backdrop => None,
                // A blank line is left where a failure's details end.
                Fate::Goes(gist)
                    if line.mark.part == Part::Close && self.depth != Depth::Triage =>
                {
                    Some((gist.clone(), vec![line.with("")]))
                }
                Fate::Goes(gist) => Some((gist.clone(), Vec::new())),
                _ if self.depth == Depth::Triage => None,
                Fate::Progress if run.len() > 1 => {
                    Some((Gist::Words, vec![self.last_of(&run, lines)]))
                }
                Fate::Counted => Some((Gist::Words, vec![self.count_of(&run, lines)])),
                Fate::Joined { label } => {
                    Some((Gist::Words, vec![self.join_of(label, &run, lines)]))
                }
                _ => ruling.text.as_ref().map(|text| reworded(line, text)),
            };
            if let Some((gist, with)) = proposal {
                // Whatever waits in live output is checked when it is decided.
                let is_waiting = self.depth == Depth::Triage && gist == Gist::Trouble;
                let kind = if self.is_trusted || is_waiting {
                    Kind::Trusted
                } else {
                    Kind::Noise(gist)
                };
                let rule = Rule {
                    name: &self.filter.name,
                    number: Some(ruling.rule + 1),
                };
                edits.push(Edit {
                    kind,
                    rule,
                    range: at..end,
                    with,
                });
            }
            at = end;
        }
        edits
    }

    /// The lines from `start` on that are said together. Plain noise between them goes with them.
    fn run_from(&self, start: usize, lines: &[Line]) -> Vec<usize> {
        let first = &self.rulings[start];
        let mut run = vec![start];
        let is_run = matches!(
            first.fate,
            Fate::Progress | Fate::Counted | Fate::Joined { .. }
        );
        if !is_run
            || first.mark.is_backdrop
            || self.depth == Depth::Triage
            || self.stands_alone(first)
        {
            return run;
        }
        let mut width = 0;
        for (at, next) in self.rulings.iter().enumerate().skip(start + 1) {
            if next.goes() && !next.mark.is_backdrop && next.mark.part != Part::Close {
                continue;
            }
            let is_alike = match first.fate {
                Fate::Progress => {
                    next.rule == first.rule && flags(&lines[at].text).eq(flags(&lines[start].text))
                }
                Fate::Counted => next.rule == first.rule,
                _ => width < JOINED_WIDTH,
            };
            if next.fate != first.fate
                || !is_alike
                || next.mark.is_backdrop
                || self.stands_alone(next)
            {
                break;
            }
            width += self.wording(at, lines).len();
            run.push(at);
        }
        run
    }

    fn stands_alone(&self, ruling: &Ruling) -> bool {
        self.filter.spec.rules[ruling.rule].mark
    }

    fn wording<'s>(&'s self, at: usize, lines: &'s [Line]) -> &'s str {
        self.rulings[at].text.as_deref().unwrap_or(&lines[at].text)
    }

    fn last_of<'a>(&self, run: &[usize], lines: &[Line<'a>]) -> Line<'a> {
        let last = run[run.len() - 1];
        let others = counted(run.len() - 1, "lines");
        lines[last].with(format!(
            "{} [after {others} like it]",
            self.wording(last, lines).trim_end()
        ))
    }

    fn count_of<'a>(&self, run: &[usize], lines: &[Line<'a>]) -> Line<'a> {
        let label = self.filter.spec.rules[self.rulings[run[0]].rule]
            .label
            .as_deref()
            .unwrap_or_default();
        let mut line = lines[run[0]].with(format!("[{}]", counted(run.len(), label)));
        line.mark.rank = Rank::Plain;
        line
    }

    fn join_of<'a>(&self, label: &str, run: &[usize], lines: &[Line<'a>]) -> Line<'a> {
        let items: Vec<&str> = run
            .iter()
            .map(|&at| self.wording(at, lines).trim())
            .collect();
        lines[run[0]].with(format!("{label}{}", items.join(", ")))
    }
}

fn reworded<'a>(line: &Line<'a>, text: &str) -> (Gist, Vec<Line<'a>>) {
    // A prefix on every line of an error says no more than the first line does.
    let gist = if line.text.ends_with(text.trim_start()) {
        Gist::Trouble
    } else {
        Gist::Words
    };
    (gist, vec![line.with(text.to_string())])
}

/// Two commands are alike only if they have the same options.
fn flags(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').filter(|word| word.starts_with('-'))
}
