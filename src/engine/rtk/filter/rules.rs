//! Runs a filter's rules over the lines: the first rule that matches a line in the current state decides it.

use super::{
    Filter, Intensity,
    spec::{Action, FIRST_STATE, Rule},
};
use crate::document::line::{Hold, Line, Part, Rank, counted};
use crate::engine::rtk::{Job, Wording};
use rustc_hash::{FxHashMap, FxHashSet};

/// Joined items share a line up to this many bytes.
const JOINED_WIDTH: usize = 1500;
/// How many lines back the headings of a line are looked for.
const DEEPEST_HEADING: usize = 16;

/// Applies the rules, and says whether any line was recognised.
pub fn apply(filter: &Filter, lines: &mut Vec<Line>, job: &Job) -> bool {
    let (out, said_once) = (Vec::with_capacity(lines.len()), FxHashSet::default());
    let mut run = Run {
        filter,
        intensity: job.intensity,
        wording: job.wording,
        state: FIRST_STATE,
        out,
        marked: 0,
        totalled: 0,
        said_once,
        recognised: false,
    };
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
    /// It introduces the next line, and goes if that goes.
    Caption {
        orphaned: bool,
    },
    /// It goes if a title has the words of this name. With no name, it goes with the echo before it.
    Echo {
        rule: usize,
        name: String,
    },
    /// It is an echo whose title was found.
    Echoed,
}

struct Run<'f, 'a> {
    filter: &'f Filter,
    intensity: Intensity,
    wording: Wording,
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
            Action::Heading if rule.mark => Pending::Caption { orphaned: false },
            Action::Heading => Pending::Heading { emptied: false },
            Action::Echo if self.wording != Wording::Free || self.intensity == Intensity::Minimal => Pending::No,
            Action::Echo => Pending::Echo { rule: index, name: expand("$1") },
        };
        let may_reword = match action {
            Action::Join => true,
            Action::Title | Action::Echo => self.wording == Wording::Free,
            _ => self.wording != Wording::AsPrinted,
        };
        if let Some(template) = rule.to.as_ref().filter(|_| may_reword) {
            line.text = patterns.replace(index, &line.text, template).into();
        }
        if action == Action::Title {
            (line.mark.rank, line.mark.part) = (Rank::Failure, Part::Title);
        } else if action == Action::Echo && self.wording != Wording::Free && !rule.close {
            (line.mark.rank, line.mark.part) = (Rank::Failure, Part::Listed);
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
            self.push(line, pending, rule.mark);
        }
        if rule.mark && action != Action::Heading {
            self.marked = self.out.len();
        }
    }

    /// Tells the caption and the headings above a line that it goes, or may go.
    fn note_dropped(&mut self, dropped: &Line) {
        if dropped.is_blank() {
            return;
        }
        if let Some((_, Pending::Caption { orphaned })) = self.out.last_mut() {
            *orphaned = true;
        }
        let mut indent = dropped.indent();
        for (line, pending) in self.out.iter_mut().rev().take(DEEPEST_HEADING) {
            match pending {
                Pending::Heading { emptied } if line.indent() < indent => (*emptied, indent) = (true, line.indent()),
                Pending::Heading { .. } | Pending::Progress(_) | Pending::Echo { .. } => {}
                _ => break,
            }
        }
    }

    /// Keeps the line, as part of the one before where both are of the same run and it need not stand `alone`.
    fn push(&mut self, line: Line<'a>, pending: Pending, alone: bool) {
        if matches!(pending, Pending::Progress(_)) {
            self.out.pop_if(|(_, last)| matches!(last, Pending::Caption { .. }));
        }
        if matches!(pending, Pending::Progress(_) | Pending::Echo { .. }) {
            self.note_dropped(&line);
        }
        let open = !alone && self.out.len() > self.totalled.max(self.marked);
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

    fn finish(mut self) -> Vec<Line<'a>> {
        find_echoed(&mut self.out);
        // Backwards, so that a heading knows what stays under it.
        let mut kept: Vec<Line> = Vec::with_capacity(self.out.len());
        let (mut next_indent, mut next_is_content) = (0, true);
        for (at, (mut line, pending)) in self.out.into_iter().enumerate().rev() {
            let goes = match pending {
                Pending::Progress(_) => at < self.totalled,
                Pending::Caption { orphaned } => at < self.totalled && (orphaned || !next_is_content),
                Pending::Heading { emptied } => emptied && next_indent <= line.indent(),
                Pending::Echoed => true,
                _ => false,
            };
            if !line.is_blank() {
                next_is_content = !goes && line.mark.part != Part::Close && !matches!(pending, Pending::Caption { .. });
            }
            if goes {
                kept.extend((line.mark.part == Part::Close).then(|| line.with("")));
                continue;
            }
            match pending {
                Pending::Progress(count @ 2..) => {
                    line.text =
                        format!("{} [after {} like it]", line.text.trim_end(), counted(count - 1, "lines")).into();
                }
                Pending::Counted { rule, count } => {
                    let label = self.filter.spec.rules[rule].label.as_deref().unwrap_or_default();
                    (line.text, line.mark.rank) = (format!("[{}]", counted(count, label)).into(), Rank::Plain);
                }
                Pending::Joined { label } => line.text = format!("{label}{}", line.text.trim()).into(),
                _ => {}
            }
            next_indent = if line.is_blank() { 0 } else { line.indent() };
            kept.push(line);
        }
        kept.reverse();
        kept
    }
}

/// Marks the echoes that repeat a title. A title answers for one echo of each rule, because tests may share a name
/// and `tail` may have cut the details of some.
fn find_echoed(out: &mut [(Line, Pending)]) {
    if !out.iter().any(|(_, pending)| matches!(pending, Pending::Echo { .. })) {
        return;
    }
    let mut titles_with: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, (title, _)) in out.iter().enumerate().filter(|(_, (line, _))| line.mark.part == Part::Title) {
        words(&title.text).for_each(|word| titles_with.entry(word).or_default().push(at));
    }
    let titles = |word: &str| titles_with.get(word).map_or(&[][..], Vec::as_slice);
    let mut unclaimed: FxHashMap<(usize, &str), Vec<usize>> = FxHashMap::default();
    let mut echoed = vec![false; out.len()];
    for (at, (_, pending)) in out.iter().enumerate().rev() {
        let Pending::Echo { rule, name } = pending else { continue };
        let Some(rarest) = words(name).min_by_key(|word| titles(word).len()) else { continue };
        let candidates = unclaimed.entry((*rule, rarest)).or_insert_with(|| titles(rarest).to_vec());
        let has_name = |title: &usize| words(name).all(|word| titles(word).binary_search(title).is_ok());
        echoed[at] = candidates.iter().rposition(has_name).map(|found| candidates.remove(found)).is_some();
    }
    let mut last_went = false;
    for ((_, pending), echoed) in out.iter_mut().zip(echoed) {
        let Pending::Echo { name, .. } = pending else { continue };
        last_went = echoed || (name.is_empty() && last_went);
        if last_went {
            *pending = Pending::Echoed;
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '.', ':']).filter(|word| !word.is_empty())
}
