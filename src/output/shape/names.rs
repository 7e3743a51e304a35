//! The names of `ls`, side by side and quoted as a terminal would show them.

use super::{Context, Expected, Found};
use crate::{
    output::edit::Edit,
    text::line::{Hold, Line, Part, Rank},
};

/// Names share a line up to this many bytes, so that a cut can take some and leave the rest.
pub const WIDTH: usize = 400;

/// It takes the whole output or none of it, since a line that is left alone would read as several names.
pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    let is_plain = |line: &Line| line.mark.hold <= Hold::Answer && !line.text.starts_with("ls: ");
    // Whole paths are better served by saying their folders once.
    let is_path =
        |line: &Line| !line.text.ends_with(':') && line.text.trim_end_matches('/').contains('/');
    if context.expected != Expected::Alone
        || !lines.iter().all(is_plain)
        || lines.iter().any(is_path)
    {
        return Vec::new();
    }
    let mut out: Vec<Line> = Vec::new();
    let mut is_open = false;
    for (at, line) in lines.iter().enumerate() {
        let follows_blank = at == 0 || lines[at - 1].text.is_empty();
        if line.text.is_empty() || (follows_blank && line.text.ends_with(':')) {
            out.push(line.settled(line.text.clone(), Rank::Plain, Part::Heading));
            is_open = false;
            continue;
        }
        let name = quoted(&line.text);
        match out.last_mut() {
            Some(last) if is_open && last.text.len() < WIDTH => {
                last.text.to_mut().extend([" ", &name]);
            }
            _ => out.push(line.settled(name, Rank::Plain, Part::Row)),
        }
        is_open = true;
    }
    Found::if_worthwhile("names", lines, out).edits
}

/// The name as a shell would need it, if it could be taken for several or for a heading.
pub fn quoted(name: &str) -> String {
    if name.contains(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | '\\' | ':')) {
        format!("'{}'", name.replace('\'', "'\\''"))
    } else {
        name.into()
    }
}
