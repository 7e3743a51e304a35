//! The `caveman` engine: shortens prose by the rules of its language. The other prose engines read through it.

use super::{AllSettings, Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, content::Content},
    pattern::user::TooSlow,
    prose::{
        Intensity, Languages,
        protected::{Prose, language::Language},
        rules::{
            builtin,
            editor::Editor,
            layout,
            spec::{self, Scope},
            user::Compiled,
        },
    },
};
use std::sync::Arc;

pub use crate::prose::Settings;

pub const KIND: Kind = Kind {
    id: "caveman",
    summary: "Shortens prose by rule: filler, long phrases and articles (lossy)",
    table: Some("caveman"),
    traits: Traits::PROSE,
    build: |all| Arc::new(Caveman::new(all)),
};

pub struct Caveman {
    pub settings: Settings,
    languages: Languages,
}

impl Engine for Caveman {
    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        for (index, segment) in self.open_segments(document, context) {
            let role = document.speaker(segment);
            let rewrite = self.shorten(segment.text(), role, self.settings.intensity, context);
            rewrites.push(Rewrite {
                segment: index,
                ..rewrite
            });
        }
        rewrites
    }
}

impl Caveman {
    pub fn new(all: &AllSettings) -> Self {
        Self {
            settings: all.caveman.clone(),
            languages: all.language_config.clone(),
        }
    }

    /// The segments whose prose the settings and the request allow an engine to edit.
    pub fn open_segments<'d>(
        &self,
        document: &'d Document,
        context: &Context,
    ) -> Vec<(usize, &'d Segment<'d>)> {
        let segments = document.segments.iter().enumerate();
        segments
            .filter(|(_, segment)| self.is_open(document, segment, context))
            .collect()
    }

    fn is_open(&self, document: &Document, segment: &Segment, context: &Context) -> bool {
        let is_speaker_open = match document.speaker(segment) {
            Role::System => !context.prose.keeps_system_prompt,
            Role::Assistant if context.subject.is_signed => false,
            role => self
                .settings
                .compress_roles
                .iter()
                .any(|open| open.role() == role),
        };
        if !is_speaker_open || segment.content != Content::Output || !segment.work.marks.is_empty()
        {
            return false;
        }
        let shortest = self.settings.min_message_length;
        segment.text().chars().take(shortest).count() == shortest
    }

    /// Reads `text` as the settings say: with the user's patterns protected too, and a language only on those
    /// sentences whose pack is enabled.
    pub fn read<'t>(&self, text: &'t str, context: &Context) -> Prose<'t> {
        let mut prose = Prose::read(text);
        for pattern in &self.settings.preserve_patterns {
            prose.protect(pattern.ranges(text));
        }
        if !self.languages.auto_detect
            && let Some(language) = self.languages.default_language.language()
        {
            prose.assume(language);
        }
        for sentence in &mut prose.sentences {
            sentence.language = sentence
                .language
                .filter(|&language| self.enables(language, context));
        }
        prose
    }

    fn enables(&self, language: Language, context: &Context) -> bool {
        let of_profile = &context.prose.language_packs;
        if of_profile.is_empty() {
            return self.languages.enables(language);
        }
        of_profile
            .iter()
            .any(|code| code.language() == Some(language))
    }

    /// Applies the rules for `role` at `intensity` to one text. The rewrite's `segment` is for the caller to set.
    pub fn shorten(
        &self,
        text: &str,
        role: Role,
        intensity: Intensity,
        context: &Context,
    ) -> Rewrite {
        let own = &*context.resources.rules;
        let is_on = |scope: &Scope| {
            is_for(scope.context, role)
                && scope.min_intensity <= intensity
                && !self.skips(&scope.name)
        };
        let mut rewrite = Rewrite {
            text: text.into(),
            notes: own.problems.clone(),
            ..Rewrite::default()
        };

        // Typography and each of the user's rules come first, and the text is read again after any that changes it.
        let mut prose = self.read(&rewrite.text, context);
        if !self.skips(layout::NAME)
            && let Some(text) = layout::tidy(&prose)
        {
            rewrite.text = text;
            rewrite.techniques.push(layout::NAME);
            prose = self.read(&rewrite.text, context);
        }
        for rule in own.rules.iter().filter(|own| is_on(&own.rule.scope)) {
            match rule.apply(&prose) {
                Ok(Some(text)) => {
                    rewrite.text = text;
                    rewrite.techniques.push("userRules");
                    prose = self.read(&rewrite.text, context);
                }
                Ok(None) => {}
                Err(TooSlow) => rewrite.notes.push(format!(
                    "rule {} is too slow and was skipped",
                    rule.rule.scope.name
                )),
            }
        }
        rewrite.text = apply_built_in(&prose, &own.rules, is_on, &mut rewrite.techniques);
        rewrite
    }

    fn skips(&self, rule: &str) -> bool {
        self.settings
            .skip_rules
            .iter()
            .any(|skipped| skipped == rule)
    }
}

fn is_for(context: spec::Context, role: Role) -> bool {
    match context {
        spec::Context::All => true,
        spec::Context::User => role == Role::User,
        spec::Context::Assistant => role == Role::Assistant,
        spec::Context::System => role == Role::System,
    }
}

/// A rule of the user's hides the built-in rule of the same language and name.
fn apply_built_in(
    prose: &Prose,
    own_rules: &[Compiled],
    is_on: impl Fn(&Scope) -> bool,
    used: &mut Vec<&'static str>,
) -> String {
    let mut editor = Editor::new(prose);
    for sentence in &prose.sentences {
        let Some(pack) = sentence.language.and_then(|language| language.builtin) else {
            continue;
        };
        let is_hidden = |scope: &Scope| {
            own_rules
                .iter()
                .any(|own| own.language.builtin == Some(pack) && own.rule.scope.name == scope.name)
        };
        builtin::table(pack).apply(
            prose,
            sentence.range.clone(),
            &mut editor,
            &|scope: &Scope| is_on(scope) && !is_hidden(scope),
            &mut |name| used.push(name),
        );
    }
    editor.finish()
}
