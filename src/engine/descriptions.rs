//! The `descriptions` engine: Caveman's rules on what tools say of themselves. Names and schemas stay.

use super::{Context, Engine, Kind, Rewrite, Traits, caveman::Caveman};
use crate::document::{Document, Role};
use std::sync::Arc;

pub const KIND: Kind = Kind {
    id: "descriptions",
    summary: "Shortens the descriptions of tools by Caveman's rules (lossy)",
    table: Some("caveman"),
    traits: Traits {
        roles: &[Role::Description],
        ..Traits::PROSE
    },
    build: |all| Arc::new(Descriptions(Caveman::new(all))),
};

struct Descriptions(Caveman);

impl Engine for Descriptions {
    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let Self(caveman) = self;
        let mut rewrites = Vec::new();
        for (index, segment) in document.of_role(Role::Description) {
            let rewrite = caveman.shorten(
                segment.text(),
                Role::Description,
                caveman.settings.intensity,
                context,
            );
            rewrites.push(Rewrite {
                segment: index,
                ..rewrite
            });
        }
        rewrites
    }
}
