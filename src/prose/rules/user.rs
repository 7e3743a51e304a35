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
        Ok(Compiled {
            matcher: matcher(rule, pack.syntax)?,
            rule: rule.clone(),
            language,
        })
    };
    pack.rules.iter().map(compile).collect()
}

fn matcher(rule: &Rule, syntax: Syntax) -> Result<Matcher, String> {
    match syntax {
        Syntax::Phrases => {
            let (phrases, rules) = spec::compile([rule])?;
            Ok(Matcher::Phrases(Table::new(phrases.into(), rules)))
        }
        Syntax::JavaScript => regex(rule)
            .map(Matcher::Regex)
            .map_err(|cause| format!("rule {}: {cause}", rule.scope.name)),
    }
}

fn regex(rule: &Rule) -> Result<UserRegex, String> {
    if [&rule.after, &rule.not_after, &rule.before, &rule.not_before]
        .iter()
        .any(|key| key.is_some())
    {
        return Err("neighbours need \"syntax\": \"phrases\"; use lookaround instead".into());
    }
    let has_replacement = rule.replacement.is_some() || !rule.replacement_map.is_empty();
    match &rule.pattern {
        Some(pattern) if has_replacement => UserRegex::javascript(pattern, flags(rule)),
        _ => Err("it needs a pattern, and a replacement or a replacementMap".into()),
    }
}

fn flags(rule: &Rule) -> &str {
    rule.flags.as_deref().unwrap_or("gi")
}

impl Compiled {
    /// The text after this rule, if it changes a sentence in its language.
    pub fn apply(&self, prose: &Prose) -> Result<Option<String>, TooSlow> {
        match &self.matcher {
            Matcher::Phrases(table) => Ok(self.apply_phrases(table, prose)),
            Matcher::Regex(regex) => self.apply_regex(regex, prose),
        }
    }

    fn apply_phrases(&self, table: &Table, prose: &Prose) -> Option<String> {
        let mut editor = Editor::new(prose);
        let mut changed = false;
        for sentence in &prose.sentences {
            if sentence.language == Some(self.language) {
                table.apply(
                    prose,
                    sentence.range.clone(),
                    &mut editor,
                    &|_: &Scope| true,
                    &mut |_| changed = true,
                );
            }
        }
        changed.then(|| editor.finish())
    }

    fn apply_regex(&self, regex: &UserRegex, prose: &Prose) -> Result<Option<String>, TooSlow> {
        let rule = &self.rule;
        let mut matches =
            regex.replacements(prose.text, rule.replacement.as_deref().unwrap_or("$&"))?;
        if !flags(rule).contains('g') {
            matches.truncate(1);
        }
        let mut editor = Editor::new(prose);
        let mut changed = false;
        for (mut range, expanded) in matches {
            let found = &prose.text[range.clone()];
            let words: Vec<&str> = found.split_whitespace().collect();
            let key = words.join(" ").to_lowercase();
            let replacement = rule.replacement_map.get(&key).unwrap_or(&expanded);
            if replacement.is_empty() {
                // The editor takes the spaces that should go.
                range.start += found.len() - found.trim_start().len();
                range.end = range.start + found.trim().len();
            }
            if range.start >= editor.done
                && !range.is_empty()
                && prose.language_at(range.start) == Some(self.language)
                && editor.is_at(rule.scope.position, range.clone())
            {
                changed |= editor.replace(range, replacement);
            }
        }
        Ok(changed.then(|| editor.finish()))
    }
}
