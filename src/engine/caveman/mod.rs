//! The `caveman` engine: shortens prose by the rules of its language.

pub mod builtin;
pub mod check;
pub mod editor;
mod layout;
mod phrases;
mod settings;
pub mod spec;
pub mod user;

pub use settings::{Code, Languages, Settings};
pub use spec::Intensity;

use super::{
    Engine, Environment, Rewrite,
    protected::{Prose, language::Language},
};
use crate::document::{Document, Role, Segment, content::Content};
use editor::Editor;
use spec::{Context, Scope};

pub struct Caveman;

impl Engine for Caveman {
    fn id(&self) -> &'static str {
        "caveman"
    }

    fn summary(&self) -> &'static str {
        "Shortens prose by rule: filler, long phrases and articles (lossy)"
    }

    fn edits_prose(&self) -> bool {
        true
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let rewrites = open_segments(document, environment).map(|(index, segment)| {
            let role = document.speaker(segment);
            Rewrite {
                segment: index,
                ..shorten(
                    segment.text(),
                    role,
                    environment.settings.caveman.intensity,
                    environment,
                )
            }
        });
        rewrites.collect()
    }
}

/// The segments whose prose the settings and the request allow an engine to edit.
pub fn open_segments<'d>(
    document: &'d Document,
    environment: &'d Environment,
) -> impl Iterator<Item = (usize, &'d Segment<'d>)> {
    let settings = environment.settings;
    let is_signed = document
        .request
        .as_ref()
        .is_some_and(|request| request.signs_history);
    document
        .segments
        .iter()
        .enumerate()
        .filter(move |(_, segment)| {
            let is_open = match document.speaker(segment) {
                Role::System => !settings.preserve_system_prompt,
                Role::Assistant if is_signed => false,
                role => settings
                    .caveman
                    .compress_roles
                    .iter()
                    .any(|open| open.role() == role),
            };
            let is_long = || {
                segment
                    .text()
                    .chars()
                    .take(settings.caveman.min_message_length)
                    .count()
                    == settings.caveman.min_message_length
            };
            is_open && segment.content == Content::Output && segment.marks.is_empty() && is_long()
        })
}

/// Reads `text` as the settings say: with the user's patterns protected too, and a language only on those
/// sentences whose pack is enabled.
pub fn read<'t>(text: &'t str, environment: &Environment) -> Prose<'t> {
    let (settings, mut prose) = (environment.settings, Prose::read(text));
    for pattern in &settings.caveman.preserve_patterns {
        prose.protect(pattern.ranges(text));
    }
    let languages = &settings.language_config;
    if let Some(language) = languages
        .default_language
        .language()
        .filter(|_| !languages.auto_detect)
    {
        prose.assume(language);
    }
    let profile = environment
        .plan
        .profile
        .as_ref()
        .and_then(|name| settings.profiles.get(name));
    let of_profile = profile
        .map(|profile| &profile.language_packs)
        .filter(|packs| !packs.is_empty());
    let is_enabled = |&language: &Language| match of_profile {
        Some(packs) => packs.iter().any(|code| code.language() == Some(language)),
        None => languages.enables(language),
    };
    prose
        .sentences
        .iter_mut()
        .for_each(|sentence| sentence.language = sentence.language.filter(is_enabled));
    prose
}

/// Applies the rules for `role` at `intensity` to one text. The rewrite's `segment` is for the caller to set.
pub fn shorten(text: &str, role: Role, intensity: Intensity, environment: &Environment) -> Rewrite {
    let (own_rules, problems) = environment.catalog.rules.load();
    let is_skipped = |name: &str| {
        environment
            .settings
            .caveman
            .skip_rules
            .iter()
            .any(|skipped| skipped == name)
    };
    let is_on = |scope: &Scope| {
        let fits = matches!(
            (scope.context, role),
            (Context::All, _)
                | (Context::User, Role::User)
                | (Context::Assistant, Role::Assistant)
                | (Context::System, Role::System)
        );
        fits && scope.min_intensity <= intensity && !is_skipped(&scope.name)
    };
    let mut rewrite = Rewrite {
        text: text.into(),
        notes: problems.clone(),
        ..Rewrite::default()
    };
    let mut tidies = !is_skipped(layout::NAME);
    let mut pending = own_rules.iter().filter(|own| is_on(&own.rule.scope));
    // Typography and each of the user's rules come first, and the text is read again after any that changes it.
    loop {
        let prose = read(&rewrite.text, environment);
        let tidied = if std::mem::take(&mut tidies) {
            layout::tidy(&prose)
        } else {
            None
        };
        let changed = tidied.map(|text| (text, layout::NAME)).or_else(|| {
            let changed = pending.find_map(|own| {
                let too_slow = |_| {
                    rewrite.notes.push(format!(
                        "rule {} is too slow and was skipped",
                        own.rule.scope.name
                    ))
                };
                own.apply(&prose).map_err(too_slow).ok()?
            });
            Some((changed?, "userRules"))
        });
        if let Some((text, technique)) = changed {
            rewrite.text = text;
            rewrite.techniques.push(technique);
            continue;
        }
        let mut editor = Editor::new(&prose);
        for sentence in &prose.sentences {
            let Some(index) = sentence.language.and_then(|language| language.builtin) else {
                continue;
            };
            let is_hidden = |scope: &Scope| {
                own_rules.iter().any(|own| {
                    own.language.builtin == Some(index) && own.rule.scope.name == scope.name
                })
            };
            let (is_on, used) = (
                |scope: &Scope| is_on(scope) && !is_hidden(scope),
                &mut rewrite.techniques,
            );
            builtin::table(index).apply(
                &prose,
                sentence.range.clone(),
                &mut editor,
                &is_on,
                &mut |name| used.push(name),
            );
        }
        return Rewrite {
            text: editor.finish(),
            ..rewrite
        };
    }
}
