//! What a provider bills for an image, and the page that suits it.

use super::page::Grid;
use crate::document::wire::Format;

pub struct Billing<'m> {
    pub format: Format,
    pub model: &'m str,
}

impl Billing<'_> {
    /// The largest page that the provider does not scale down.
    pub fn grid(&self) -> Grid {
        match self.format {
            Format::Chat | Format::Responses => Grid {
                columns: 152,
                rows: 239,
            },
            _ => Grid {
                columns: 312,
                rows: 90,
            },
        }
    }

    /// With room left for the user's own images, under the provider's limit for a request.
    pub fn most_pages(&self) -> usize {
        if self.format == Format::Anthropic {
            80
        } else {
            400
        }
    }

    pub fn tokens(&self, (width, height): (usize, usize)) -> usize {
        let squares = |side: usize| width.div_ceil(side.max(1)) * height.div_ceil(side.max(1));
        let model = self
            .model
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let is = |names: &[&str]| names.iter().any(|name| model.starts_with(name));
        let patches = |multiplier: f64| (squares(32).min(1536) as f64 * multiplier).ceil() as usize;
        match self.format {
            _ if is(&["claude"]) => squares(28) + 4,
            Format::Anthropic => squares(28) + 4,
            _ if is(&["gemini-1", "gemini-2"]) => {
                258 * squares((width.min(height) * 2 / 3).clamp(256, 768))
            }
            _ if is(&["gemini"]) => 1120,
            Format::Gemini => 1120,
            _ if is(&["gpt-4o-mini"]) => 2833 + 5667 * squares(512),
            _ if is(&["o4-mini"]) => patches(1.72),
            _ if model.contains("mini") => patches(1.62),
            _ if model.contains("nano") => patches(2.46),
            _ if is(&["gpt-4"]) => 85 + 170 * squares(512),
            _ if is(&["o1", "o3"]) => 75 + 150 * squares(512),
            _ if model == "gpt-5" || is(&["gpt-5-"]) => 70 + 140 * squares(512),
            _ => patches(1.0),
        }
    }
}
