//! The `descriptions` engine: Caveman's rules on what tools say of themselves. Names and schemas stay.

use super::{Engine, Environment, Rewrite, caveman};
use crate::document::{Document, Role};

pub struct Descriptions;

impl Engine for Descriptions {
    fn id(&self) -> &'static str {
        "descriptions"
    }

    fn summary(&self) -> &'static str {
        "Shortens the descriptions of tools by Caveman's rules (lossy)"
    }

    fn section(&self) -> &'static str {
        "caveman"
    }

    fn edits_prose(&self) -> bool {
        true
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let intensity = environment.settings.caveman.intensity;
        let rewrites = document
            .of_role(Role::Description)
            .map(|(index, segment)| Rewrite {
                segment: index,
                ..caveman::shorten(segment.text(), Role::Description, intensity, environment)
            });
        rewrites.collect()
    }
}
