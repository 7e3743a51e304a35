//! The words of one simple command: its wrappers, the program behind them, and a script that it hands on.

use crate::pattern::sets;
use crate::text::path::file_name;

/// A wrapper is looked for in this many words, which keeps a long line of wrappers linear.
const LONGEST_WRAPPER: usize = 12;

/// The words from the program that prints a file, which may stand behind a wrapper that is not known.
pub fn reader_in<'w>(program: &str, words: &'w [String]) -> Option<&'w [String]> {
    if sets::READER.is_match(program) {
        return Some(words);
    }
    if sets::TAKES_PLAIN_WORDS.is_match(program) {
        return None;
    }
    let start = words
        .iter()
        .position(|word| sets::WRAPPED_READER.is_match(word))?;
    // Without an argument, it has no file to print.
    if start + 1 == words.len() {
        return None;
    }
    Some(&words[start..])
}

/// A line that is handed on as one word, as by `sh -c`, `ssh host` or `docker run image sh -c`.
pub fn script_in<'w>(program: &str, words: &'w [String]) -> Option<&'w str> {
    if let [line] = words
        && line.contains(' ')
        && !line.starts_with(['/', '.', '~'])
    {
        return Some(line);
    }
    if sets::TAKES_PLAIN_WORDS.is_match(program) {
        return None;
    }
    if let Some(script) = script_of_shell(words) {
        return Some(script);
    }
    // Whatever runs it, a word that is a whole line and begins with a reader prints a file.
    let begins_with_reader = |word: &&String| {
        word.split_once(' ')
            .is_some_and(|(first, _)| sets::WRAPPED_READER.is_match(first))
    };
    words.iter().find(begins_with_reader).map(String::as_str)
}

/// The word after a shell's `-c`, if that is all of the script.
fn script_of_shell(words: &[String]) -> Option<&str> {
    let shell = words.iter().position(|word| sets::SHELL.is_match(word))?;
    let flag = words[shell..]
        .iter()
        .position(|word| is_script_flag(word))?;
    match &words[shell + flag + 1..] {
        [script] => Some(script),
        [script, ..] if script.contains(' ') => Some(script),
        _ => None,
    }
}

fn is_script_flag(word: &str) -> bool {
    let is_long = ["-command", "/c", "--command"]
        .iter()
        .any(|flag| word.eq_ignore_ascii_case(flag));
    is_long || (word.starts_with('-') && !word.starts_with("--") && word.ends_with('c'))
}

/// The words as one line, with the program's base name and without the options that precede a subcommand.
pub fn spell(words: &[String]) -> String {
    let Some((program, mut arguments)) = words.split_first() else {
        return String::new();
    };
    let name = base_name(program);
    if matches!(name, "git" | "cargo") {
        arguments = from_subcommand(arguments);
    }
    let mut line = name.to_string();
    for argument in arguments {
        line.push(' ');
        line.push_str(argument);
    }
    line
}

fn base_name(program: &str) -> &str {
    let name = file_name(program);
    [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name)
}

fn from_subcommand(mut arguments: &[String]) -> &[String] {
    while let [option, rest @ ..] = arguments
        && option.starts_with(['-', '+'])
    {
        arguments = match option.as_str() {
            // These take a value.
            "-C" | "-c" | "--git-dir" | "--work-tree" => rest.get(1..).unwrap_or_default(),
            _ => rest,
        };
    }
    arguments
}

/// The words from the program that does the work: past assignments, keywords, `sudo`, `npx` and the like.
pub fn without_wrappers(mut words: &[String]) -> &[String] {
    while let Some(length) = wrapper_length(words)
        && let Some(rest) = words.get(length..)
    {
        // A wrapper with nothing behind it is the program, but an assignment is none.
        if rest.is_empty() && !words[0].contains('=') {
            break;
        }
        words = rest;
    }
    words
}

/// How many words the first wrapper takes.
fn wrapper_length(words: &[String]) -> Option<usize> {
    if is_assignment(words.first()?) {
        return Some(1);
    }
    // With no space inside a word, the spaces in the match count the words.
    let near: Vec<String> = words
        .iter()
        .take(LONGEST_WRAPPER)
        .map(|word| word.replace(' ', "_"))
        .collect();
    let line = spell(&near) + " ";
    let rest = sets::WRAPPER.strip(&line)?;
    match line[..line.len() - rest.len()].matches(' ').count() {
        0 => None,
        length => Some(length),
    }
}

fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else {
        return false;
    };
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapper_is_read_to_a_length() {
        let words_left = |wrapper_words: usize| {
            let line = format!("npx {}jest", "--yes ".repeat(wrapper_words - 1));
            without_wrappers(&shlex::split(&line).unwrap()).len()
        };
        assert_eq!(words_left(LONGEST_WRAPPER), 1);
        assert_eq!(words_left(LONGEST_WRAPPER + 1), 2);
    }
}
