//! The `omniglyph` engine: bulky text as dense PNG pages, where an image is billed for less than its text.

mod billing;
mod limits;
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
use limits::{Age, Limits};
use page::{Font, Glyph};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, sync::Arc};

/// So that one text does not use up the images that a request may have.
const MOST_PAGES_PER_TEXT: usize = 10;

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
        if Limits::of(&self.ceiling, &self.step).is_none() {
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
        let Some(request) = &document.request else {
            return Vec::new();
        };
        let Some(limits) = Limits::of(&self.ceiling, &self.step) else {
            return Vec::new();
        };
        let old_turns = limits.old_turns(request.messages.last().map_or(0, |last| last.turn));
        let is_barred = old_turns > 0 && context.history == History::Signed;
        let latest = document.latest_request();
        let mut painter = Painter {
            limits: &limits,
            billing: Billing {
                format: request.format,
                model: context.subject.model.as_deref().unwrap_or_default(),
            },
            font: Font::new(),
            images: 0,
        };
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            if segment.role == Role::Image {
                painter.images += 1;
            }
            let Some(message) = segment.place.message else {
                continue;
            };
            let is_old = !is_barred
                && (1..=old_turns).contains(&request.messages[message].turn)
                && Some(message) != latest;
            let age = match segment.role {
                Role::Tool | Role::User if is_old => Age::Old,
                Role::Tool if limits.is_bold => Age::Fresh,
                _ => continue,
            };
            if limits.is_long_enough(segment.text().len(), age) && may_draw(segment, &limits) {
                rewrites.extend(painter.draw(index, segment));
            }
        }
        if is_barred {
            let note = "old turns stayed text, because signed thinking depends on them";
            rewrites.push(Rewrite::note(document, note));
        }
        rewrites
    }
}

/// Draws the texts of one request.
struct Painter<'a> {
    limits: &'a Limits,
    billing: Billing<'a>,
    font: Font,
    /// The request's images so far, the user's and these.
    images: usize,
}

impl Painter<'_> {
    fn draw(&mut self, index: usize, segment: &Segment) -> Option<Rewrite> {
        let Some(cells) = self.font.typeset(segment.text()) else {
            log::debug!("omniglyph: segment {index} has a character that the font lacks");
            return None;
        };
        let grid = self.billing.grid();
        let paged: Vec<&[Glyph]> = cells.chunks(grid.columns * grid.rows).collect();
        let count = paged.len();
        if count > MOST_PAGES_PER_TEXT || self.images + count > self.billing.most_pages() {
            log::debug!("omniglyph: segment {index} needs {count} pages, which is too many");
            return None;
        }
        let bill = |cells: &[Glyph]| self.billing.tokens(grid.size(cells.len()));
        let caption = caption(segment.text(), count);
        let page_tokens: usize = paged.iter().map(|cells| bill(cells)).sum();
        let tokens = segment.tokens_with(&caption) + page_tokens;
        if !self.limits.pays(segment.work.tokens, tokens) {
            log::debug!("omniglyph: segment {index} would not pay off at {tokens} tokens");
            return None;
        }
        let mut pages = Vec::new();
        for cells in paged {
            pages.push(Page {
                png: grid.draw(cells).ok()?,
                tokens: bill(cells),
            });
        }
        self.images += count;
        Some(Rewrite {
            pages,
            is_digest: true,
            ..Rewrite::new(index, caption, "pages")
        })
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
fn caption(text: &str, pages: usize) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::wire::Format;

    /// Whether a text of this many cells is drawn, after this many images.
    fn is_drawn(cells: usize, images: usize) -> bool {
        let settings = Settings::default();
        let mut painter = Painter {
            limits: &Limits::of(&settings, &settings).unwrap(),
            billing: Billing {
                format: Format::Anthropic,
                model: "",
            },
            font: Font::new(),
            images,
        };
        // The end of the line takes a cell.
        let text: String = "a,".chars().cycle().take(cells - 1).collect();
        let document = Document::raw(text.into(), Arc::default());
        painter.draw(0, &document.segments[0]).is_some()
    }

    #[test]
    fn pages_are_limited_for_a_text_and_for_a_request() {
        let page = 312 * 90;
        assert!(is_drawn(MOST_PAGES_PER_TEXT * page, 0));
        assert!(!is_drawn(MOST_PAGES_PER_TEXT * page + 1, 0));
        assert!(is_drawn(page, 79));
        assert!(!is_drawn(page, 80));
    }
}
