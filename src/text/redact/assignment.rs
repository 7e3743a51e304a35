//! Values that are given to a name such as `password`. Code does that as often as settings do, so the name, the
//! separator and the value are weighed together.

use super::{
    form::{Form, form_of},
    http,
    look::{Look, look_of},
    value::{
        bare, ends_with_ignoring_case, head, is_name_byte, is_upper_case, is_word_byte, quoted,
        run_start,
    },
};
use crate::pattern::sets;
use std::ops::Range;

/// A shorter number is a count or a constant.
const SHORTEST_PIN: usize = 4;
/// A value that holds one of these is more likely the name of a secret than a secret.
const SECRET_STEMS: [&str; 5] = ["pass", "pwd", "secret", "token", "key"];

struct Assignment<'l> {
    line: &'l str,
    name: &'l str,
    form: Form,
    /// Where the value begins.
    start: usize,
}

/// The secret that is given to the name which ends at `at`.
pub fn after_name(line: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(line, at);
    let rest = &line[at..];
    let assignment = |form, value: &str| Assignment {
        line,
        name,
        form,
        start: line.len() - value.len(),
    };

    if let Some(value) = sets::SECRET_TYPE_ANNOTATION.strip(rest)
        && let Some(literal) = quoted(line, line.len() - value.len())
    {
        return assignment(Form::Statement, value).secret_literal(literal);
    }
    if let Some(value) = sets::SECRET_SEPARATOR.strip(rest) {
        if ends_with_ignoring_case(name, "authorization")
            && let Some(credentials) = sets::AUTHORIZATION_SCHEME.strip(value)
        {
            return http::credentials(line, line.len() - credentials.len());
        }
        let separator = &rest[..rest.len() - value.len()];
        return assignment(form_of(before, name, separator)?, value).secret();
    }
    if name.starts_with("--") {
        return assignment(Form::Option, rest.strip_prefix(' ')?).secret();
    }
    if before.ends_with('<')
        && let Some(content) = rest.strip_prefix('>')
        && let Some(length) = content.find("</")
    {
        let element = assignment(Form::Field, content);
        return element.secret_literal(element.start..element.start + length);
    }
    if labels_a_name(before) {
        return assignment(Form::Field, sets::RECORD_VALUE.strip(rest)?).secret();
    }
    None
}

/// The password that is attached to the option which ends at `at`, as in `mysql -pX`.
pub fn attached(line: &str, at: usize) -> Option<Range<usize>> {
    if line[at..].starts_with(' ') {
        return None;
    }
    Assignment {
        line,
        name: "--password",
        form: Form::Option,
        start: at,
    }
    .secret()
}

/// The name that ends at `at`, if the line ends with `name: NAME` and so leaves the value to the next.
pub fn open_record(line: &str, at: usize) -> Option<&str> {
    let after = line[at..].trim_start_matches(['"', '\'', ',', ' ']);
    if !after.is_empty() {
        return None;
    }
    let (before, name) = split_name(line, at);
    labels_a_name(before).then_some(name)
}

/// The secret of a `value:` line that follows `name`.
pub fn on_value_line(name: &str, line: &str) -> Option<Range<usize>> {
    let value = sets::RECORD_VALUE_LINE.strip(line)?;
    Assignment {
        line,
        name,
        form: Form::Field,
        start: line.len() - value.len(),
    }
    .secret()
}

/// What precedes the name that ends at `at`, and the name.
fn split_name(line: &str, at: usize) -> (&str, &str) {
    line[..at].split_at(run_start(line, at, is_name_byte))
}

fn labels_a_name(before: &str) -> bool {
    const QUOTING: [char; 4] = ['"', '\'', '\\', ' '];
    let Some(label) = before.trim_end_matches(QUOTING).strip_suffix([':', '=']) else {
        return false;
    };
    let label = label.trim_end_matches(QUOTING);
    ends_with_ignoring_case(label, "name") || ends_with_ignoring_case(label, "key")
}

impl Assignment<'_> {
    fn secret(&self) -> Option<Range<usize>> {
        if let Some(literal) = quoted(self.line, self.start) {
            return self.secret_literal(literal);
        }
        let rest = &self.line[self.start..];
        let value = bare(head(rest));
        if !self.is_bare_secret(value, &rest[value.len()..]) {
            return None;
        }
        Some(self.start..self.start + bare(rest).len())
    }

    fn secret_literal(&self, literal: Range<usize>) -> Option<Range<usize>> {
        let value = head(&self.line[literal.clone()]);
        let is_secret = match look_of(value) {
            Look::Placeholder => false,
            Look::Word => {
                self.names_a_credential() && (self.form == Form::Variable || !self.is_label(value))
            }
            Look::Mixed => self.names_a_credential() || is_one_token(value),
            Look::Random => true,
        };
        is_secret.then_some(literal)
    }

    fn is_bare_secret(&self, value: &str, after: &str) -> bool {
        // The first is the rest of `==` or `::`, and the second the letter before a string.
        if value.starts_with(['=', ':']) || (value.len() == 1 && after.starts_with(['"', '\''])) {
            return false;
        }
        let look = look_of(value);
        if look == Look::Placeholder {
            return false;
        }
        if self.form == Form::Variable {
            return self.is_variable_secret(value, look, after);
        }
        if sets::CODE_VALUE.is_match(value) && !has_stray_bracket(value, after) {
            return false;
        }
        match look {
            Look::Random => true,
            Look::Mixed => self.is_mixed_secret(value, after),
            Look::Word | Look::Placeholder => {
                self.names_a_credential() && self.is_word_secret(value, after)
            }
        }
    }

    /// A generated password may hold any punctuation, so only a whole argument or call counts as code here.
    fn is_variable_secret(&self, value: &str, look: Look, after: &str) -> bool {
        let is_argument = after.starts_with([',', ')', ']']);
        let is_code = sets::CODE_VALUE.is_match(value);
        let is_attribute = value
            .strip_suffix(self.name)
            .is_some_and(|owner| owner.ends_with('.'));
        let is_call = value.ends_with(['(', '[']) || value.starts_with('`');
        if is_code && (is_argument || is_attribute || is_call) {
            return false;
        }
        if look > Look::Word {
            return true;
        }
        if is_number(value) {
            return self.names_a_credential() && value.len() >= SHORTEST_PIN;
        }
        let is_metavariable = self.name.starts_with("--") && is_upper_case(value);
        !is_argument && !is_metavariable
    }

    fn is_mixed_secret(&self, value: &str, after: &str) -> bool {
        let is_name = value.bytes().all(|byte| is_word_byte(byte) || byte == b'.');
        let is_in_code = self.form == Form::Statement || sets::CODE_AFTER_VALUE.is_match(after);
        if !self.names_a_credential() {
            // `token2` and `utf8Token` are variables.
            let stem = value.strip_suffix(char::is_numeric).unwrap_or(value);
            let is_variable = ends_with_ignoring_case(stem, "token");
            return is_one_token(value) && !is_variable && !(is_name && is_in_code);
        }
        // `secret: PKCS-12 bag` is prose.
        if self.form == Form::Field
            && after.starts_with(' ')
            && is_upper_case(value)
            && value.contains('-')
        {
            return false;
        }
        let is_variable =
            is_name && is_in_code && (value.contains(['_', '.']) || mentions_a_secret(value));
        !is_variable
    }

    /// A plain word is a secret only where it cannot well be a variable, a type or prose.
    fn is_word_secret(&self, value: &str, after: &str) -> bool {
        if sets::CODE_AFTER_VALUE.is_match(after) || self.is_label(value) {
            return false;
        }
        if is_number(value) && value.len() < SHORTEST_PIN {
            return false;
        }
        let is_camel_case =
            value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase);
        if is_camel_case && ends_with_ignoring_case(value, self.name) {
            return false;
        }
        let is_compound = value.contains(['_', '.']);
        let ends_line =
            after.trim_start().is_empty() || after.trim_start().starts_with(['#', '\x1b']);
        match self.form {
            Form::Variable | Form::Pair => !(is_compound && mentions_a_secret(value)),
            Form::Setting => ends_line && !is_compound && !is_upper_case(self.name),
            Form::Field => ends_line && !value.contains('.'),
            Form::Option => {
                !is_upper_case(value)
                    && !value.starts_with('-')
                    && !sets::AFTER_OPTION_NAME.is_match(value)
            }
            Form::Statement => false,
        }
    }

    /// Whether the name holds a credential whatever the value looks like. Every name in `secret_clue` does, but
    /// for `authorization` and most tokens.
    fn names_a_credential(&self) -> bool {
        if ends_with_ignoring_case(self.name, "token") {
            return self.name == "--token" || sets::CREDENTIAL_TOKEN.is_match(self.name);
        }
        !ends_with_ignoring_case(self.name, "authorization")
    }

    /// Whether the value only names or describes a secret: `API_KEY = "api-key"`, `"password": "Your password"`.
    fn is_label(&self, value: &str) -> bool {
        if !mentions_a_secret(value) {
            return false;
        }
        // Python quotes the names of types.
        let is_type = value.starts_with('_') && value.ends_with("Key");
        let is_sentence = value.starts_with(char::is_uppercase) && value.contains(' ');
        if is_type || is_sentence || is_upper_case(value) {
            return true;
        }
        // `db_password=password` passes a variable on, but `DB_PASSWORD: password` sets a poor one.
        if is_upper_case(self.name) {
            return letters(self.name) == letters(value);
        }
        letters(self.name).ends_with(&letters(value))
    }
}

fn mentions_a_secret(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    SECRET_STEMS.iter().any(|stem| value.contains(stem))
}

/// Whether the line ends in a bracket that never closes, as a password may and an expression does not.
fn has_stray_bracket(value: &str, after: &str) -> bool {
    const OPENING: [char; 4] = ['(', '[', '{', '<'];
    after.is_empty()
        && value.contains(OPENING)
        && !value.ends_with(OPENING)
        && !value.contains([')', ']', '}', '>'])
}

/// Whether the value has digits, other than a count as in `step-1`, and only the characters of tokens.
fn is_one_token(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted = digits == 1 && stem.ends_with(['-', '_']);
    let is_token_byte = |byte| is_name_byte(byte) || matches!(byte, b'+' | b'/' | b'=' | b':');
    digits > 0 && !is_counted && value.bytes().all(is_token_byte)
}

fn letters(text: &str) -> Vec<u8> {
    text.bytes()
        .filter(u8::is_ascii_alphabetic)
        .map(|byte| byte.to_ascii_lowercase())
        .collect()
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
