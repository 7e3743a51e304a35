//! The `omniglyph` engine: bulky text as dense PNG pages, where an image is billed for less than its text.

mod billing;
mod page;

use super::{Context, Engine, History, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Page, Role, Segment, content::Content, wire::Holder},
    pattern::sets,
    text::{
        gutter::Gutter,
        line::{Hold, counted},
        redact::Redactor,
    },
};
use billing::Billing;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, sync::Arc};

const MOST_PAGES_PER_TEXT: usize = 10;
const LEAST_LIVE_CHARS: usize = 6000;
const LEAST_OLD_CHARS: usize = 2000;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub profile: Profile,
    /// The models that get images. Only the default ones have been measured to read them.
    pub models: Vec<String>,
    /// These two count only where they are stricter than the profile.
    pub keep_recent_turns: usize,
    pub min_chars: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            profile: Profile::Aggressive,
            models: vec!["claude-fable-5".into(), "claude-fable-5-20*".into()],
            keep_recent_turns: 0,
            min_chars: 0,
        }
    }
}

/// From the boldest to the most cautious.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Aggressive,
    Balanced,
    CodingSafe,
    Passthrough,
}

struct Limits {
    /// Fresh results become images too, and so does code.
    is_bold: bool,
    recent_turns: usize,
    /// Old turns are converted this many at a time.
    step_turns: usize,
    /// The requests within which converting cached text must pay off.
    horizon: f64,
    min_chars: usize,
}

impl Limits {
    fn of(OmniGlyph { ceiling, step }: &OmniGlyph) -> Option<Self> {
        let (is_bold, recent_turns, step_turns, horizon) = match ceiling.profile.max(step.profile) {
            Profile::Aggressive => (true, 4, 10, 1.0),
            Profile::Balanced => (false, 8, 12, 3.0),
            Profile::CodingSafe => (false, 12, 16, 4.0),
            Profile::Passthrough => return None,
        };
        let recent_turns = ceiling
            .keep_recent_turns
            .max(step.keep_recent_turns)
            .max(recent_turns);
        Some(Self {
            is_bold,
            recent_turns,
            step_turns,
            horizon,
            min_chars: ceiling.min_chars.max(step.min_chars),
        })
    }

    /// Writing to the cache costs 1.25 a token, and reading from it 0.1.
    fn pays(&self, text_tokens: usize, image_tokens: usize) -> bool {
        let (text, image) = (text_tokens as f64, image_tokens as f64);
        if self.horizon > 1.0 {
            image * (1.25 + 0.1 * (self.horizon - 1.0)) < 0.1 * self.horizon * text
        } else {
            image < text
        }
    }
}

pub const KIND: Kind = Kind {
    id: "omniglyph",
    summary: "Draws bulky text as PNG pages for models that can read them (lossy)",
    table: Some("omniglyph"),
    traits: Traits {
        roles: &[Role::Tool, Role::User],
        touches_files: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| {
        Arc::new(OmniGlyph {
            ceiling: all.untuned().glyph.clone(),
            step: all.glyph.clone(),
        })
    },
};

/// The settings are a ceiling, which a pipeline's step can only lower.
struct OmniGlyph {
    ceiling: Settings,
    step: Settings,
}

impl Engine for OmniGlyph {
    fn skip_reason(&self, document: &Document, context: &Context) -> Option<&'static str> {
        if document
            .request
            .as_ref()
            .is_none_or(|request| request.format.provider().is_none())
        {
            return Some("the input is not a chat request");
        }
        if Limits::of(self).is_none() {
            return Some("its profile is passthrough");
        }
        let mut lists = [&self.ceiling.models, &self.step.models]
            .into_iter()
            .chain(&context.resources.image_models);
        if !lists.all(|list| context.subject.is_among(list)) {
            return Some("the model is not in omniglyph.models, or OMNIGLYPH_MODELS leaves it out");
        }
        None
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let Some((request, limits)) = document.request.as_ref().zip(Limits::of(self)) else {
            return Vec::new();
        };
        let billing = Billing {
            format: request.format,
            model: context.subject.model.as_deref().unwrap_or_default(),
        };
        let turns = request.messages.last().map_or(0, |last| last.turn);
        let old_turns =
            turns.saturating_sub(limits.recent_turns) / limits.step_turns * limits.step_turns;
        let is_barred = old_turns > 0 && context.history == History::Signed;
        let (mut font, mut images, latest) = (page::Font::new(), 0, document.latest_request());
        let rewrites = document
            .segments
            .iter()
            .enumerate()
            .filter_map(|(index, segment)| {
                images += usize::from(segment.role == Role::Image);
                let is_old = (1..=old_turns)
                    .contains(&request.messages[segment.place.message?].turn)
                    && !is_barred
                    && segment.place.message != latest;
                let least = match segment.role {
                    Role::Tool | Role::User if is_old => LEAST_OLD_CHARS,
                    Role::Tool if limits.is_bold => LEAST_LIVE_CHARS,
                    _ => return None,
                };
                (segment.text().len() >= least.max(limits.min_chars) && may_draw(segment, &limits))
                    .then_some(())?;
                let cells = font.typeset(segment.text())?;
                let grid = billing.grid();
                let pages: Vec<_> = cells
                    .chunks(grid.columns * grid.rows)
                    .map(|cells| (cells, billing.tokens(grid.size(cells.len()))))
                    .collect();
                let sheet = sheet(segment.text(), pages.len());
                let tokens = segment.tokens_with(&sheet)
                    + pages.iter().map(|(_, tokens)| tokens).sum::<usize>();
                (pages.len() <= MOST_PAGES_PER_TEXT
                    && images + pages.len() <= billing.most_pages()
                    && limits.pays(segment.work.tokens, tokens))
                .then_some(())?;
                images += pages.len();
                let pages = pages
                    .into_iter()
                    .map(|(cells, tokens)| {
                        Some(Page {
                            png: grid.draw(cells).ok()?,
                            tokens,
                        })
                    })
                    .collect::<Option<_>>()?;
                Some(Rewrite {
                    pages,
                    is_digest: true,
                    ..Rewrite::new(index, sheet, "pages")
                })
            });
        let note = is_barred.then(|| {
            Rewrite::note(
                document,
                "old turns stayed text, because signed thinking depends on them",
            )
        });
        rewrites.chain(note).collect()
    }
}

fn may_draw(segment: &Segment, limits: &Limits) -> bool {
    let text = segment.text();
    let takes_images = !matches!(segment.place.holder, Holder::TextOnly);
    let must_be_exact = || {
        segment.content != Content::Output
            || text.trim_start().starts_with(['{', '['])
            || segment.lines().iter().any(|line| {
                line.mark.hold == Hold::Exact || sets::NEEDS_EXACT_READING.is_match(&line.text)
            })
    };
    takes_images
        && !segment.envelope.reports_failure()
        && (limits.is_bold || !must_be_exact())
        && matches!(Redactor::default().redact(text), Cow::Borrowed(_))
}

/// The words that go with the pages: what they are, and the values that must not be misread.
fn sheet(text: &str, pages: usize) -> String {
    let bodies = text
        .lines()
        .map(|line| Gutter::of_reader(line).map_or(line, |gutter| gutter.body));
    let words = bodies
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`()[]{}<>,;=|".contains(c)));
    let values: IndexSet<&str> = words
        .map(|word| word.trim_end_matches(['.', ':']))
        .filter(|word| sets::EXACT_VALUE.is_match(word))
        .collect();
    let values = if values.is_empty() {
        String::new()
    } else {
        format!(" Its exact values: {}", Vec::from_iter(values).join(" "))
    };
    format!(
        "[This text is drawn in the {} before it; ↵ ends a line.{values}]\n",
        counted(pages, "images")
    )
}
