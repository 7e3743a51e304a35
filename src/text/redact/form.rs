//! The syntax in which a name is given its value, which says how likely the line is to be code.

use super::value::is_upper_case;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `DB_PASSWORD=x`, `?password=x`, `;Password=x`: never code.
    Variable,
    /// `password=x`: a log's field, or a keyword argument.
    Pair,
    /// `password = x` at the start of a line, as in an INI file.
    Setting,
    /// `password: x`: YAML, or a type.
    Field,
    /// `--password x`
    Option,
    /// Any other, such as `let password = x`.
    Statement,
}

/// `None` where the name is given nothing.
pub fn form_of(before: &str, name: &str, separator: &str) -> Option<Form> {
    // `PWD` is a folder, except in a connection string.
    let is_folder = name.eq_ignore_ascii_case("pwd") || name.eq_ignore_ascii_case("oldpwd");
    if is_folder && !before.trim_end().ends_with(';') {
        return None;
    }
    // `DerivedSecret => "derived"` is an arm of a match.
    let is_variant = name.starts_with(char::is_uppercase)
        && !is_upper_case(name)
        && separator.starts_with(" =>");
    if is_variant {
        return None;
    }
    if separator.contains('=') {
        Some(form_with_equals(before, name, separator))
    } else {
        form_with_colon(before, separator)
    }
}

fn form_with_colon(before: &str, separator: &str) -> Option<Form> {
    let is_ternary = before.trim_end_matches(['"', '\'']).ends_with("? ");
    let is_path = before.ends_with('/') || (before.ends_with(':') && separator == ":");
    if is_ternary || is_path {
        return None;
    }
    if separator == ":" {
        return Some(Form::Statement);
    }
    Some(Form::Field)
}

fn form_with_equals(before: &str, name: &str, separator: &str) -> Form {
    if separator.contains([':', '>', ']']) {
        return Form::Statement;
    }
    if separator.contains([' ', '\t']) {
        // A search puts `file:12:` before a line, and a diff a sign.
        let starts_line = before.is_empty() || before == "+" || before.ends_with(':');
        if starts_line {
            return Form::Setting;
        }
        return Form::Statement;
    }
    if is_upper_case(name) || name.starts_with("--") || before.ends_with(['?', '&', ';']) {
        return Form::Variable;
    }
    Form::Pair
}
