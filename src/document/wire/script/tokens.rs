//! The words, strings and signs of a script.

#[derive(Debug, PartialEq)]
pub enum Token<'s> {
    Word(&'s str),
    Text(String),
    /// A string that has values put into it.
    Template(String),
    Sign(char),
}

pub fn of(mut code: &str) -> Vec<Token<'_>> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let mut rest = &code[first.len_utf8()..];
        if code.starts_with("//") {
            rest = code.split_once('\n').unwrap_or_default().1;
        } else if code.starts_with("/*") {
            rest = code.split_once("*/").unwrap_or_default().1;
        } else if ['"', '\'', '`'].contains(&first) {
            let text;
            (text, rest) = string(rest, first);
            if first == '`' && text.contains("${") {
                tokens.push(Token::Template(text));
            } else {
                tokens.push(Token::Text(text));
            }
        } else if is_in_word(first) {
            rest = code.trim_start_matches(is_in_word);
            tokens.push(Token::Word(&code[..code.len() - rest.len()]));
        } else if !first.is_whitespace() {
            tokens.push(Token::Sign(first));
        }
        code = rest;
    }
    tokens
}

/// The string that `code` goes on with after its opening `quote`, and the code after it.
fn string(code: &str, quote: char) -> (String, &str) {
    let mut text = String::new();
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        if character == quote {
            return (text, characters.as_str());
        }
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(escaped) => text.push(escaped),
            None => {}
        }
    }
    (text, "")
}
