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
    for (at, line) in lines.iter().enumerate() {
        let follows_blank = at == 0 || lines[at - 1].text.is_empty();
        if line.text.is_empty() || (follows_blank && line.text.ends_with(':')) {
            out.push(line.settled(line.text.clone(), Rank::Plain, Part::Heading));
            continue;
        }
        let name = quoted(&line.text);
        if let Some(last) = out.last_mut()
            && last.mark.part == Part::Row
            && last.text.len() < WIDTH
        {
            last.text.to_mut().extend([" ", &name]);
        } else {
            out.push(line.settled(name, Rank::Plain, Part::Row));
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        tests::{assert_stays, numbered, shaped},
    };

    #[test]
    fn names_share_a_line() {
        let text = format!("src:\n{}read me.md\n", numbered(9, "#.rs"));
        let expected = "src:\n1.rs 2.rs 3.rs 4.rs 5.rs 6.rs 7.rs 8.rs 9.rs 'read me.md'\n";
        assert_eq!(shaped(Shape::Names, Expected::Alone, &text), expected);
    }

    #[test]
    fn names_stay_beside_another_program_a_complaint_or_a_path() {
        let names = numbered(20, "#.rs");
        assert_stays(Shape::Names, Expected::AmongOthers, &names);
        assert_stays(
            Shape::Names,
            Expected::Alone,
            &format!("{names}ls: cannot access 'x'\n"),
        );
        assert_stays(Shape::Names, Expected::Alone, &format!("{names}src/a.rs\n"));
    }

    #[test]
    fn a_full_line_takes_no_more_names() {
        let on_first_line = |length| {
            let text = format!("{}\n{}", "x".repeat(length), numbered(30, "#.rs"));
            let output = shaped(Shape::Names, Expected::Alone, &text);
            output.lines().next().unwrap().split(' ').count()
        };
        assert_eq!(on_first_line(WIDTH - 1), 2);
        assert_eq!(on_first_line(WIDTH), 1);
    }
}
