//! What each profile allows, and when an image is cheaper than its text.

use super::{Profile, Settings};

// Prices, as multiples of that of an uncached token.
const CACHE_WRITE_PRICE: f64 = 1.25;
const CACHE_READ_PRICE: f64 = 0.1;

// Drawing can be misread, so a small saving is not worth it. The model is about to use a fresh result.
const LEAST_FRESH_BYTES: usize = 6000;
const LEAST_OLD_BYTES: usize = 2000;

#[derive(Clone, Copy)]
pub enum Age {
    Fresh,
    Old,
}

pub struct Limits {
    /// Fresh results become images too, and so does code.
    pub is_bold: bool,
    recent_turns: usize,
    /// Old turns are converted this many at a time, so that the cached prefix changes seldom.
    step_turns: usize,
    /// The requests within which converting cached text must pay off.
    horizon: u32,
    min_chars: usize,
}

impl Limits {
    /// The stricter of the two in each respect; `None` if nothing may be drawn.
    pub fn of(ceiling: &Settings, step: &Settings) -> Option<Self> {
        let mut limits = Self::of_profile(ceiling.profile.max(step.profile))?;
        for settings in [ceiling, step] {
            limits.recent_turns = limits.recent_turns.max(settings.keep_recent_turns);
            limits.min_chars = limits.min_chars.max(settings.min_chars);
        }
        Some(limits)
    }

    fn of_profile(profile: Profile) -> Option<Self> {
        match profile {
            Profile::Aggressive => Some(Self {
                is_bold: true,
                recent_turns: 4,
                step_turns: 10,
                horizon: 1,
                min_chars: 0,
            }),
            Profile::Balanced => Some(Self {
                is_bold: false,
                recent_turns: 8,
                step_turns: 12,
                horizon: 3,
                min_chars: 0,
            }),
            Profile::CodingSafe => Some(Self {
                is_bold: false,
                recent_turns: 12,
                step_turns: 16,
                horizon: 4,
                min_chars: 0,
            }),
            Profile::Passthrough => None,
        }
    }

    /// How many of a conversation's first turns count as old.
    pub fn old_turns(&self, turns: usize) -> usize {
        turns.saturating_sub(self.recent_turns) / self.step_turns * self.step_turns
    }

    pub fn is_long_enough(&self, bytes: usize, age: Age) -> bool {
        let least = match age {
            Age::Fresh => LEAST_FRESH_BYTES,
            Age::Old => LEAST_OLD_BYTES,
        };
        bytes >= least.max(self.min_chars)
    }

    /// Whether writing the image to the cache, and reading it from there, costs less than reading the cached text.
    pub fn pays(&self, text_tokens: usize, image_tokens: usize) -> bool {
        if self.horizon == 1 {
            return image_tokens < text_tokens;
        }
        let requests = f64::from(self.horizon);
        let image_price = CACHE_WRITE_PRICE + CACHE_READ_PRICE * (requests - 1.0);
        let text_price = CACHE_READ_PRICE * requests;
        image_tokens as f64 * image_price < text_price * text_tokens as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(profile: Profile) -> Limits {
        Limits::of_profile(profile).unwrap()
    }

    #[test]
    fn turns_grow_old_a_step_at_a_time() {
        for (profile, turns, old) in [
            (Profile::Aggressive, 14, 10),
            (Profile::Balanced, 20, 12),
            (Profile::CodingSafe, 28, 16),
        ] {
            assert_eq!(limits(profile).old_turns(turns - 1), 0);
            assert_eq!(limits(profile).old_turns(turns), old);
        }
    }

    #[test]
    fn short_text_is_not_drawn() {
        let limits = limits(Profile::Aggressive);
        for (age, least) in [(Age::Fresh, LEAST_FRESH_BYTES), (Age::Old, LEAST_OLD_BYTES)] {
            assert!(!limits.is_long_enough(least - 1, age));
            assert!(limits.is_long_enough(least, age));
        }
    }

    #[test]
    fn an_image_pays_off_within_the_horizon() {
        for (profile, most) in [
            (Profile::Aggressive, 999),
            (Profile::Balanced, 206),
            (Profile::CodingSafe, 258),
        ] {
            assert!(limits(profile).pays(1000, most));
            assert!(!limits(profile).pays(1000, most + 1));
        }
    }
}
