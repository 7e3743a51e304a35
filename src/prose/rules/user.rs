//! The user's own packs.

use super::{
    editor::Editor,
    phrases::Table,
    spec::{self, Pack, Rule, Scope, Syntax},
};
use crate::{
    pattern::user::{TooSlow, UserRegex},
    prose::protected::{Prose, language::Language},
};

/// The file of a built-in language that is no pack.
pub const WORD_LISTS: &str = "words.json";

#[derive(Default)]
pub struct UserRules {
    pub rules: Vec<Compiled>,
    /// A message for each file or rule that was left out.
    pub problems: Vec<String>,
}

/// A rule that is ready to run by itself.
pub struct Compiled {
    pub rule: Rule,
    pub language: Language,
    matcher: Matcher,
}

enum Matcher {
    Phrases(Table),
    Regex(UserRegex),
}

/// Each rule of `pack`, or what is wrong with it.
pub fn compile(pack: &Pack) -> Vec<Result<Compiled, String>> {
    let language = match Language::of_code(&pack.language) {
        Ok(language) => language,
        Err(cause) => return vec![Err(cause)],
    };
    let compile = |rule: &Rule| {
        let matcher = match pack.syntax {
            Syntax::Phrases => spec::compile([rule])
                .map(|(table, entries)| Matcher::Phrases(Table::new(table.into(), entries)))?,
            Syntax::JavaScript => Matcher::Regex(
                regex(rule).map_err(|cause| format!("rule {}: {cause}", rule.scope.name))?,
            ),
        };
        Ok(Compiled {
            rule: rule.clone(),
            language,
            matcher,
        })
    };
    pack.rules.iter().map(compile).collect()
}

fn regex(rule: &Rule) -> Result<UserRegex, String> {
    if [&rule.after, &rule.not_after, &rule.before, &rule.not_before]
        .iter()
        .any(|key| key.is_some())
    {
        return Err("neighbours need \"syntax\": \"phrases\"; use lookaround instead".into());
    }
    let is_complete = rule.replacement.is_some() || !rule.replacement_map.is_empty();
    let pattern = rule.pattern.as_ref().filter(|_| is_complete);
    UserRegex::javascript(
        pattern.ok_or("it needs a pattern, and a replacement or a replacementMap")?,
        flags(rule),
    )
}

fn flags(rule: &Rule) -> &str {
    rule.flags.as_deref().unwrap_or("gi")
}

impl Compiled {
    /// The text after this rule, if it changes a sentence in its language.
    pub fn apply(&self, prose: &Prose) -> Result<Option<String>, TooSlow> {
        let (mut editor, rule) = (Editor::new(prose), &self.rule);
        let is_own = |at: usize| prose.language_at(at) == Some(self.language);
        let mut changed = false;
        match &self.matcher {
            Matcher::Phrases(table) => {
                for sentence in prose
                    .sentences
                    .iter()
                    .filter(|sentence| is_own(sentence.range.start))
                {
                    table.apply(
                        prose,
                        sentence.range.clone(),
                        &mut editor,
                        &|_: &Scope| true,
                        &mut |_| changed = true,
                    );
                }
            }
            Matcher::Regex(regex) => {
                let matches =
                    regex.replacements(prose.text, rule.replacement.as_deref().unwrap_or("$&"))?;
                let most = if flags(rule).contains('g') {
                    usize::MAX
                } else {
                    1
                };
                for (mut range, expanded) in matches.into_iter().take(most) {
                    let found = &prose.text[range.clone()];
                    let key = found
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" ")
                        .to_lowercase();
                    let replacement = rule.replacement_map.get(&key).unwrap_or(&expanded);
                    if replacement.is_empty() {
                        // The editor takes the spaces that should go.
                        range.start += found.len() - found.trim_start().len();
                        range.end = range.start + found.trim().len();
                    }
                    changed |= range.start >= editor.done
                        && !range.is_empty()
                        && is_own(range.start)
                        && editor.is_at(rule.scope.position, range.clone())
                        && editor.replace(range, replacement);
                }
            }
        }
        Ok(changed.then(|| editor.finish()))
    }
}
