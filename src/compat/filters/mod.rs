//! Filters written for RTK or OmniRoute. Each takes the whole output, with the semantics of its own tool.

mod clock;
pub mod omniroute;
pub mod rtk_toml;
mod stages;

use crate::output::filter::{Fault, spec::TestCase, whole::Imported};
use std::collections::BTreeMap;

/// What a file in another tool's format holds.
#[derive(Default)]
pub struct Import {
    pub filters: Vec<Imported>,
    /// By the name of their filter.
    pub tests: BTreeMap<String, Vec<TestCase>>,
    pub flaws: Vec<Flaw>,
}

/// A fault in one filter, which spares the rest of its file.
pub struct Flaw {
    pub filter: String,
    pub fault: Fault,
    pub skipped: Skipped,
}

/// How much a fault costs.
#[derive(Clone, Copy)]
pub enum Skipped {
    Filter,
    Pattern,
}

impl Import {
    fn skip(&mut self, skipped: Skipped, filter: &str, fault: Fault) {
        self.flaws.push(Flaw {
            filter: filter.into(),
            fault,
            skipped,
        });
    }
}
