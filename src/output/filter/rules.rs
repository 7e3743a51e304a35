//! Reads the lines with a filter's rules: the first rule that matches a line in the current state gives its fate.

use super::{
    Intensity,
    fate::{Fate, Reading, Ruling},
    spec::{Action, FIRST_STATE, Rule},
};
use crate::{
    output::{Depth, Job, edit::Gist, tools::Tool},
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::FxHashSet;

/// How many lines back the headings of a line are looked for, which keeps the work linear.
const DEEPEST_HEADING: usize = 16;

pub fn read<'f>(tool: &Tool<'f>, lines: &[Line], job: &Job) -> Reading<'f> {
    let reading = Reading::new(tool, lines.len(), job);
    let mut reader = RuleRunner {
        tool,
        lines,
        intensity: if job.depth == Depth::AsPrinted {
            Intensity::Minimal
        } else {
            job.settings.intensity
        },
        state: FIRST_STATE,
        standing: Vec::with_capacity(lines.len()),
        marked: 0,
        said_once: FxHashSet::default(),
        reading,
    };
    for at in 0..lines.len() {
        reader.take(at);
    }
    reader.reading
}

struct RuleRunner<'t, 'f, 'a> {
    tool: &'t Tool<'f>,
    lines: &'t [Line<'a>],
    intensity: Intensity,
    state: &'f str,
    /// The lines that have not been dropped so far.
    standing: Vec<usize>,
    /// The line that `rewind` goes back to.
    marked: usize,
    said_once: FxHashSet<String>,
    reading: Reading<'f>,
}

/// The first rule that applies to a line.
#[derive(Clone, Copy)]
struct Chosen<'f> {
    index: usize,
    rule: &'f Rule,
    action: Action,
}

impl<'f> RuleRunner<'_, 'f, '_> {
    fn take(&mut self, at: usize) {
        let line = &self.lines[at];
        self.reading.rulings.push(Ruling::new(line.mark));
        // A user's own filter may have a say in an answer; a built-in one may not.
        let is_answer = line.mark.hold == Hold::Answer && !self.reading.is_trusted;
        if is_answer || line.mark.hold >= Hold::Evidence {
            if line.mark.hold == Hold::Exact {
                self.state = FIRST_STATE;
            }
            self.marked = at + 1;
            self.standing.push(at);
            return;
        }

        let is_quoted = line.mark.part.is_of_diff();
        let (chosen, is_totals) = self.matching(&line.text);
        // A test may print another run's totals, but then the real ones are still to come.
        let is_evidence = chosen.is_some_and(|chosen| chosen.action == Action::Evidence);
        let is_totals = is_totals && !is_quoted && !(is_evidence && self.has_totals_after(at));
        if is_totals {
            self.end_report(at);
        }
        // What another filter has kept, this one may reword but not remove. A diff it may only keep.
        let allowed = chosen.filter(|Chosen { rule, action, .. }| match action {
            Action::Keep | Action::Evidence => !is_quoted || rule.to.is_none(),
            _ => !is_quoted && !is_totals && line.mark.hold != Hold::Kept,
        });
        let mut is_recognised =
            is_totals || self.tool.signed.binary_search(&line.mark.origin).is_ok();
        match allowed {
            Some(chosen @ Chosen { rule, action, .. }) => {
                self.follow(at, chosen);
                let is_catch_all =
                    matches!(action, Action::Keep | Action::Evidence) && !rule.states.is_empty();
                is_recognised |= !is_catch_all && !line.is_blank();
                self.reading.has_matched |= !line.is_blank();
            }
            None => self.standing.push(at),
        }
        self.reading.recognised_lines += usize::from(is_recognised);
    }

    /// The first rule that applies to `text`, and whether it is the tool's totals.
    fn matching(&self, text: &str) -> (Option<Chosen<'f>>, bool) {
        let rules = &self.tool.filter.spec.rules;
        let mut first = rules.len();
        let mut is_totals = false;
        self.tool
            .filter
            .patterns
            .each(text, |index| match rules.get(index) {
                Some(rule) if index < first && self.applies(rule) => first = index,
                Some(_) => {}
                None => is_totals = true,
            });
        let chosen = rules.get(first).and_then(|rule| {
            let (action, _) = rule.action()?;
            Some(Chosen {
                index: first,
                rule,
                action,
            })
        });
        (chosen, is_totals)
    }

    fn has_totals_after(&self, at: usize) -> bool {
        self.lines[at + 1..]
            .iter()
            .any(|line| self.tool.filter.is_end(&line.text))
    }

    fn applies(&self, rule: &Rule) -> bool {
        rule.from.is_none_or(|from| self.intensity >= from)
            && (rule.states.is_empty() || rule.states.iter().any(|state| state == self.state))
    }

    fn end_report(&mut self, at: usize) {
        self.state = FIRST_STATE;
        self.reading.last_totals = at;
        self.reading.totals.push(at);
        self.reading.has_matched = true;
        let mark = &mut self.reading.rulings[at].mark;
        mark.rank = Rank::Summary;
        mark.part = Part::Close;
        mark.hold = Hold::Kept;
    }

    fn follow(&mut self, at: usize, chosen: Chosen<'f>) {
        let Chosen {
            index,
            rule,
            action,
        } = chosen;
        if let Some(state) = &rule.enter {
            self.state = state;
        }
        if rule.rewind {
            self.rewind(index);
        }
        let text = self.reworded(at, chosen);
        let fate = self.fate(at, chosen, text.as_deref());
        match fate {
            Fate::Goes(_) => self.tell_headings(at),
            Fate::Progress | Fate::Echo { .. } => {
                self.tell_headings(at);
                self.standing.push(at);
            }
            _ => self.standing.push(at),
        }
        if rule.mark && action != Action::Heading {
            self.marked = at + 1;
        }

        let ruling = &mut self.reading.rulings[at];
        ruling.rule = index;
        ruling.fate = fate;
        ruling.text = text;
        if action == Action::Title {
            ruling.mark.rank = Rank::Failure;
            ruling.mark.part = Part::Title;
        } else if rule.close {
            ruling.mark.part = Part::Close;
        } else if action == Action::List || (action == Action::Echo && ruling.fate == Fate::Stays) {
            ruling.mark.rank = Rank::Failure;
            ruling.mark.part = Part::Listed;
        }
        if action == Action::Evidence {
            ruling.mark.hold = Hold::Evidence;
        } else if action != Action::Keep || rule.to.is_none() {
            // A line that is only reworded is still open to the shapes.
            ruling.mark.hold = Hold::Kept;
        }
    }

    fn reworded(&self, at: usize, chosen: Chosen) -> Option<String> {
        let Chosen {
            index,
            rule,
            action,
        } = chosen;
        let template = rule.to.as_ref()?;
        let is_whole = action == Action::List && self.intensity == Intensity::Minimal;
        if is_whole
            || (self.reading.depth != Depth::Full && !matches!(action, Action::Join | Action::Once))
        {
            return None;
        }
        let old = &self.lines[at].text;
        Some(self.tool.filter.patterns.replace(index, old, template)).filter(|new| new != old)
    }

    fn fate(&mut self, at: usize, chosen: Chosen, reworded: Option<&str>) -> Fate {
        let Chosen {
            index,
            rule,
            action,
        } = chosen;
        let text = &self.lines[at].text;
        let expand = |template: &str| {
            self.tool
                .filter
                .patterns
                .expand(index, text, template)
                .unwrap_or_default()
        };
        let keeps_echoes = self.intensity == Intensity::Minimal;
        match action {
            Action::Keep | Action::Evidence | Action::Title => Fate::Stays,
            Action::Drop => Fate::Goes(Gist::Words),
            Action::Advice => Fate::Goes(Gist::Trouble),
            Action::Once => {
                let said = reworded.unwrap_or(text).trim();
                if self.said_once.insert(said.into()) {
                    Fate::Stays
                } else {
                    Fate::Goes(Gist::Name(said.into()))
                }
            }
            Action::Progress => Fate::Progress,
            Action::Count => Fate::Counted,
            Action::Join => Fate::Joined {
                label: rule.label.as_deref().map(expand).unwrap_or_default(),
            },
            Action::Heading if rule.mark => Fate::Caption { is_orphaned: false },
            Action::Heading => Fate::Heading { is_emptied: false },
            Action::Echo | Action::List if keeps_echoes => Fate::Stays,
            Action::Echo => Fate::Echo { name: expand("$1") },
            Action::List => Fate::Echo {
                name: expand("${name}"),
            },
        }
    }

    /// Drops the lines since the last mark.
    fn rewind(&mut self, rule: usize) {
        let start = self.marked.max(self.reading.last_totals);
        while let Some(at) = self.standing.pop_if(|at| *at >= start) {
            let ruling = &mut self.reading.rulings[at];
            ruling.fate = Fate::Goes(Gist::Trouble);
            ruling.rule = rule;
        }
    }

    /// Tells the caption and the headings above a line that it goes, or may go.
    fn tell_headings(&mut self, going: usize) {
        let going = &self.lines[going];
        if going.is_blank() {
            return;
        }
        let rulings = &mut self.reading.rulings;
        if let Some(&last) = self.standing.last()
            && let Fate::Caption { is_orphaned } = &mut rulings[last].fate
        {
            *is_orphaned = true;
        }
        let mut indent = going.indent();
        for &at in self.standing.iter().rev().take(DEEPEST_HEADING) {
            match &mut rulings[at].fate {
                Fate::Heading { is_emptied } if self.lines[at].indent() < indent => {
                    *is_emptied = true;
                    indent = self.lines[at].indent();
                }
                Fate::Heading { .. } | Fate::Progress | Fate::Echo { .. } => {}
                _ => break,
            }
        }
    }
}
