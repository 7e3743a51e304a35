//! Splits a command line into pipelines of words, as far as a shell's syntax can be read without running it.

/// One simple command of a pipeline.
#[derive(Default)]
pub struct Stage {
    pub words: Vec<String>,
    /// Standard output goes to a file.
    pub redirected: bool,
    /// The file after `<`.
    pub input: Option<String>,
}

/// The pipelines of `line`, in order. Bodies of here-documents are skipped.
pub fn pipelines(line: &str) -> Vec<Vec<Stage>> {
    let mut pipelines = Vec::new();
    let mut pipeline = Vec::new();
    let mut here_document = None;
    let mut rest = line;
    while !rest.is_empty() {
        let (text, after) = rest.split_at(end_of_stage(rest));
        let stage = parse_stage(text, &mut here_document);
        if !stage.words.is_empty() {
            pipeline.push(stage);
        }
        let operator = operator_at(after);
        rest = &after[operator.len()..];
        if !matches!(operator, "|" | "|&") {
            pipelines.push(std::mem::take(&mut pipeline));
        }
        if operator == "\n"
            && let Some(delimiter) = here_document.take()
        {
            rest = after_here_document(rest, &delimiter);
        }
    }
    pipelines.push(pipeline);
    pipelines.retain(|pipeline| !pipeline.is_empty());
    pipelines
}

/// The operator that `text` starts with; empty at the end of the line.
fn operator_at(text: &str) -> &str {
    match text.get(..2) {
        Some(operator @ ("&&" | "||" | "|&")) => operator,
        _ => text.get(..1).unwrap_or_default(),
    }
}

fn after_here_document<'t>(mut text: &'t str, delimiter: &str) -> &'t str {
    while let Some((line, rest)) = text.split_once('\n') {
        if line.trim() == delimiter {
            return rest;
        }
        text = rest;
    }
    ""
}

/// The offset of the first operator outside quotes and substitutions.
fn end_of_stage(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut quote = None;
    let mut depth = 0;
    while let Some(&byte) = bytes.get(at) {
        let before = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => at += 1,
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'\'' | b'"' | b'`') => quote = Some(byte),
            (None, b'#') if before.is_ascii_whitespace() => {
                return text[at..]
                    .find('\n')
                    .map_or(text.len(), |length| at + length);
            }
            (None, b'(') if depth > 0 || matches!(before, b'$' | b'<' | b'>') => depth += 1,
            (None, b')') if depth > 0 => depth -= 1,
            // The `&` of `2>&1` and of `&>` is part of a redirection.
            (None, b'&') if matches!(before, b'>' | b'<') || bytes.get(at + 1) == Some(&b'>') => {}
            (None, b';' | b'&' | b'|' | b'\n' | b'(' | b')') if depth == 0 => return at,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// Sets `here_document` to the delimiter of one that the stage opens.
fn parse_stage(text: &str, here_document: &mut Option<String>) -> Stage {
    let words =
        shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect());
    let mut words = words.into_iter();
    let mut stage = Stage::default();
    while let Some(word) = words.next() {
        let redirection = word.trim_start_matches(['1', '2', '&']);
        let is_quoted =
            || text.contains(&format!("'{word}")) || text.contains(&format!("\"{word}"));
        if !redirection.starts_with(['<', '>']) || is_quoted() {
            stage.words.push(word);
            continue;
        }
        let attached = redirection.trim_start_matches(['<', '>', '-']);
        let target = if attached.is_empty() {
            words.next()
        } else {
            Some(attached.into())
        };
        match redirection.as_bytes() {
            [b'<', b'<', b'<', ..] => {}
            [b'<', b'<', ..] => *here_document = target,
            [b'<', ..] => stage.input = target,
            // `2>` moves standard error, and `>&` names no file.
            _ if word.starts_with('2') || attached.starts_with('&') => {}
            _ => stage.redirected = true,
        }
    }
    stage
}
