//! What is learnt about an output while it is filtered.

use std::ops::RangeInclusive;

/// The filters and techniques that changed an output.
#[derive(Default)]
pub struct Record {
    pub filters: Vec<String>,
    pub techniques: Vec<&'static str>,
    pub has_user_filter: bool,
    /// A tool was recognised, whether or not anything changed.
    pub(super) knows_tool: bool,
    /// The command runs that tool and nothing else.
    pub(super) is_one_named_tool: bool,
    /// For each tool, the numbers of the first and the last line that only it prints.
    pub(super) reports: Vec<RangeInclusive<u32>>,
}

impl Record {
    pub(super) fn add_technique(&mut self, technique: &'static str) {
        if !self.techniques.contains(&technique) {
            self.techniques.push(technique);
        }
    }

    pub(super) fn add_filter(&mut self, filter: &str) {
        if !self.has_filter(filter) {
            self.filters.push(filter.into());
        }
    }

    pub(super) fn has_filter(&self, filter: &str) -> bool {
        self.filters.iter().any(|known| known == filter)
    }
}
