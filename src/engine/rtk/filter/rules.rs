//! Runs a filter's rules over the lines: the first rule that matches a line in the current state decides it.

use super::{
    Filter, Intensity,
    spec::{Action, FIRST_STATE, Rule},
};
use crate::document::line::{Hold, Line, Part, Rank, counted};
use rustc_hash::FxHashSet;

/// Joined items share a line up to this many bytes.
const JOINED_WIDTH: usize = 1500;

/// Applies the rules, and says whether any line was recognised.
pub fn apply(filter: &Filter, lines: &mut Vec<Line>, intensity: Intensity) -> bool {
    let (out, said_once) = (Vec::with_capacity(lines.len()), FxHashSet::default());
    let mut run =
        Run { filter, intensity, state: FIRST_STATE, out, marked: 0, totalled: 0, said_once, recognised: false };
    std::mem::take(lines).into_iter().for_each(|line| run.take(line));
    let recognised = run.recognised;
    *lines = run.finish();
    recognised
}

/// What is still to be decided about a line that has been kept so far.
#[derive(PartialEq)]
enum Pending {
    No,
    /// It stands for this many lines of progress, and goes when the totals come.
    Progress(usize),
    Counted {
        rule: usize,
        count: usize,
    },
    Joined {
        label: String,
    },
    /// It goes if lines under it were dropped and none stays.
    Heading {
        emptied: bool,
    },
    /// It goes if a title has these words.
    Echo(String),
}

struct Run<'f, 'a> {
    filter: &'f Filter,
    intensity: Intensity,
    state: &'f str,
    out: Vec<(Line<'a>, Pending)>,
    /// Where `rewind` goes back to.
    marked: usize,
    /// Progress before this position has been followed by totals.
    totalled: usize,
    said_once: FxHashSet<String>,
    recognised: bool,
}

impl<'f, 'a> Run<'f, 'a> {
    fn take(&mut self, mut line: Line<'a>) {
        if line.mark.hold >= Hold::Settled {
            self.state = if line.mark.hold == Hold::Exact { FIRST_STATE } else { self.state };
            self.marked = self.out.len() + 1;
            return self.out.push((line, Pending::No));
        }
        let rules = &self.filter.spec.rules;
        let (mut chosen, mut ends) = (rules.len(), false);
        self.filter.patterns.each(&line.text, |index| match rules.get(index) {
            Some(rule) if index < chosen && self.applies(rule) => chosen = index,
            Some(_) => {}
            None => ends = true,
        });
        if ends {
            (self.state, self.totalled, self.recognised) = (FIRST_STATE, self.out.len(), true);
            (line.mark.rank, line.mark.part, line.mark.hold) = (Rank::Summary, Part::Close, Hold::Kept);
        }
        match rules.get(chosen) {
            // What one filter has decided to keep, another may reword but not remove.
            Some(rule)
                if line.mark.hold == Hold::Free || rule.action().is_some_and(|(action, _)| action == Action::Keep) =>
            {
                self.follow(chosen, rule, line);
            }
            _ => self.out.push((line, Pending::No)),
        }
    }

    fn applies(&self, rule: &Rule) -> bool {
        rule.from.is_none_or(|from| self.intensity >= from)
            && (rule.states.is_empty() || rule.states.iter().any(|state| state == self.state))
    }

    fn follow(&mut self, index: usize, rule: &'f Rule, mut line: Line<'a>) {
        let Some((action, _)) = rule.action() else { return };
        self.recognised |= !line.is_blank();
        self.state = rule.enter.as_deref().unwrap_or(self.state);
        if rule.rewind {
            self.out.truncate(self.marked.max(self.totalled));
        }
        let patterns = &self.filter.patterns;
        let expand = |template: &str| patterns.expand(index, &line.text, template).unwrap_or_default();
        let pending = match action {
            Action::Keep | Action::Title | Action::Drop | Action::Once => Pending::No,
            Action::Progress => Pending::Progress(1),
            Action::Count => Pending::Counted { rule: index, count: 1 },
            Action::Join => Pending::Joined { label: rule.label.as_deref().map(expand).unwrap_or_default() },
            Action::Heading => Pending::Heading { emptied: false },
            Action::Echo => Pending::Echo(expand("$1")),
        };
        if let Some(template) = &rule.to {
            line.text = patterns.replace(index, &line.text, template).into();
        }
        if action == Action::Title {
            (line.mark.rank, line.mark.part) = (Rank::Failure, Part::Title);
        } else if rule.close {
            line.mark.part = Part::Close;
        }
        // A line that is only reworded is still open to the shapes.
        if action != Action::Keep || rule.to.is_none() {
            line.mark.hold = Hold::Kept;
        }
        if action == Action::Drop || (action == Action::Once && !self.said_once.insert(line.text.trim().into())) {
            self.note_dropped(&line);
            self.out.extend(rule.close.then(|| (line.with(""), Pending::No)));
        } else {
            self.push(line, pending);
        }
        if rule.mark {
            self.marked = self.out.len();
        }
    }

    fn note_dropped(&mut self, dropped: &Line) {
        let headings = self
            .out
            .iter_mut()
            .rev()
            .take_while(|(_, pending)| matches!(pending, Pending::Heading { .. } | Pending::Progress(_)));
        for (line, pending) in headings.take(16) {
            if let Pending::Heading { emptied } = pending {
                *emptied |= line.indent() < dropped.indent();
            }
        }
    }

    /// Keeps the line, as part of the one before where both are of the same run.
    fn push(&mut self, line: Line<'a>, pending: Pending) {
        if matches!(pending, Pending::Progress(_)) {
            self.note_dropped(&line);
        }
        let open = self.out.len() > self.totalled;
        match (self.out.last_mut().filter(|_| open), pending) {
            (Some((last, Pending::Progress(count))), Pending::Progress(_)) => (*last, *count) = (line, *count + 1),
            (Some((_, Pending::Counted { rule, count })), Pending::Counted { rule: same, .. }) if *rule == same => {
                *count += 1
            }
            (Some((last, Pending::Joined { label })), Pending::Joined { label: same })
                if *label == same && last.text.len() < JOINED_WIDTH =>
            {
                last.text.to_mut().extend([", ", line.text.trim()]);
            }
            (_, pending) => self.out.push((line, pending)),
        }
    }

    fn finish(self) -> Vec<Line<'a>> {
        let titles = self.out.iter().filter(|(line, _)| line.mark.part == Part::Title);
        let has_echoes = self.out.iter().any(|(_, pending)| matches!(pending, Pending::Echo(_)));
        let titled: FxHashSet<String> =
            titles.filter(|_| has_echoes).flat_map(|(line, _)| words(&line.text)).map(String::from).collect();

        // Backwards, so that a heading knows what stays under it.
        let mut kept: Vec<Line> = Vec::with_capacity(self.out.len());
        let mut next_indent = 0;
        for (at, (mut line, pending)) in self.out.into_iter().enumerate().rev() {
            match pending {
                Pending::Progress(_) if at < self.totalled => continue,
                Pending::Progress(count @ 2..) => {
                    line.text =
                        format!("{} [after {} like it]", line.text.trim_end(), counted(count - 1, "lines")).into();
                }
                Pending::Counted { rule, count } => {
                    let label = self.filter.spec.rules[rule].label.as_deref().unwrap_or_default();
                    (line.text, line.mark.rank) = (format!("[{}]", counted(count, label)).into(), Rank::Plain);
                }
                Pending::Joined { label } => line.text = format!("{label}{}", line.text.trim()).into(),
                Pending::Heading { emptied: true } if next_indent <= line.indent() => continue,
                Pending::Echo(name) if !titled.is_empty() && words(&name).all(|word| titled.contains(word)) => continue,
                _ => {}
            }
            next_indent = if line.is_blank() { 0 } else { line.indent() };
            kept.push(line);
        }
        kept.reverse();
        kept
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '.', ':']).filter(|word| !word.is_empty())
}
