//! What a provider bills for an image, and the page that suits it.

use super::page::{Grid, Size};
use crate::document::wire::Format;

// The largest pages that providers do not scale down.
const OPENAI_GRID: Grid = Grid {
    columns: 152,
    rows: 239,
};
const OTHER_GRID: Grid = Grid {
    columns: 312,
    rows: 90,
};

// With room left for the user's own images, under the provider's limit for a request.
const MOST_ANTHROPIC_PAGES: usize = 80;
const MOST_OTHER_PAGES: usize = 400;

/// The most patches that OpenAI bills an image for.
const MOST_PATCHES: usize = 1536;

/// How a family of models turns an image's size into tokens. The numbers are the providers' own.
enum Tariff {
    Claude,
    /// Tiles whose size goes by the image's shorter side.
    EarlyGemini,
    /// The same for any image.
    Gemini,
    /// Squares of 512 pixels.
    Tiles {
        base: usize,
        per_tile: usize,
    },
    /// Squares of 32 pixels.
    Patches {
        per_patch: f64,
    },
}

pub struct Billing<'m> {
    pub format: Format,
    pub model: &'m str,
}

impl Billing<'_> {
    pub fn grid(&self) -> Grid {
        match self.format {
            Format::Chat | Format::Responses => OPENAI_GRID,
            _ => OTHER_GRID,
        }
    }

    pub fn most_pages(&self) -> usize {
        match self.format {
            Format::Anthropic => MOST_ANTHROPIC_PAGES,
            _ => MOST_OTHER_PAGES,
        }
    }

    pub fn tokens(&self, Size { width, height }: Size) -> usize {
        let squares = |side: usize| width.div_ceil(side) * height.div_ceil(side);
        match self.tariff() {
            Tariff::Claude => squares(28) + 4,
            Tariff::EarlyGemini => 258 * squares((width.min(height) * 2 / 3).clamp(256, 768)),
            Tariff::Gemini => 1120,
            Tariff::Tiles { base, per_tile } => base + per_tile * squares(512),
            Tariff::Patches { per_patch } => {
                (squares(32).min(MOST_PATCHES) as f64 * per_patch).ceil() as usize
            }
        }
    }

    fn tariff(&self) -> Tariff {
        let model = self
            .model
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let is = |family: &str| model.starts_with(family);
        let tiles = |base, per_tile| Tariff::Tiles { base, per_tile };
        let patches = |per_patch| Tariff::Patches { per_patch };
        if is("claude") || self.format == Format::Anthropic {
            Tariff::Claude
        } else if is("gemini-1") || is("gemini-2") {
            Tariff::EarlyGemini
        } else if is("gemini") || self.format == Format::Gemini {
            Tariff::Gemini
        } else if is("gpt-4o-mini") {
            tiles(2833, 5667)
        } else if is("o4-mini") {
            patches(1.72)
        } else if model.contains("mini") {
            patches(1.62)
        } else if model.contains("nano") {
            patches(2.46)
        } else if is("gpt-4") {
            tiles(85, 170)
        } else if is("o1") || is("o3") {
            tiles(75, 150)
        } else if model == "gpt-5" || is("gpt-5-") {
            tiles(70, 140)
        } else {
            patches(1.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_are_billed_up_to_a_limit() {
        let billing = Billing {
            format: Format::Chat,
            model: "other",
        };
        let tokens = |patches: usize| {
            billing.tokens(Size {
                width: 32,
                height: 32 * patches,
            })
        };
        assert_eq!(tokens(MOST_PATCHES - 1), MOST_PATCHES - 1);
        assert_eq!(tokens(MOST_PATCHES + 1), MOST_PATCHES);
    }
}
