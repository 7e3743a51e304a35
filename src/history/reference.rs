//! The words of a reference: which lines it stands for, and which lines of which call hold them.

use super::{
    index::Run,
    lines::{HashedLine, View},
};
use crate::{
    document::{Role, Segment, Source},
    pattern::sets,
    text::line::counted,
};

/// In characters. A longer name would use up what the reference saves.
const LONGEST_NAME: usize = 40;

pub fn write(hidden: &[HashedLine], run: &Run, target: &Segment) -> String {
    let count = run.lines.len();
    let range = |first: usize| format!("lines {first}-{}", first + count - 1);
    let these = match hidden[0].number {
        Some(first) if !run.numbers_are_text => range(first as usize),
        _ => format!("{count} {}lines", adjective(run.later_view)),
    };
    let those = match run.first_number() {
        Some(first) if hidden[0].number == Some(first) => String::new(),
        number => {
            let first = number.map_or(run.start + 1, |first| first as usize);
            format!(" {}{}", adjective(run.earlier_view), range(first))
        }
    };
    let when = match target.source.number - run.segment.source.number {
        0 => "of this call".into(),
        calls => format!("from {} ago", counted(calls, "calls")),
    };
    let mut reference = format!("[{these} same as {}{those} {when}]", name(run, target));
    if hidden.last().is_some_and(|last| last.text.ends_with('\n')) {
        reference.push('\n');
    }
    reference
}

fn adjective(view: View) -> &'static str {
    match view {
        View::Plain => "",
        View::Added => "added ",
    }
}

/// A file's name alone means its own line numbers; in an argument or an output, lines are counted from the top.
fn name(run: &Run, target: &Segment) -> String {
    let source = &run.segment.source;
    let file = source
        .only_file()
        .map(|path| plain(path.rsplit(['/', '\\']).next().unwrap_or(path)));
    if run.segment.role == Role::Call {
        let argument = match run.segment.place.argument.as_str() {
            "" => plain(&source.tool),
            argument => plain(argument),
        };
        return match file {
            Some(file) if source.number != target.source.number => format!("{file} {argument}"),
            _ => argument,
        };
    }
    match file {
        Some(file) if run.is_numbered() => file,
        Some(file) => format!("{file} output"),
        None => format!("{} output", plain(&producer(source))),
    }
}

/// The program and its subcommand, as in `git diff`, or else the tool.
fn producer(source: &Source) -> String {
    if let Some(program) = source.command.programs.last()
        && (source.tool.is_empty() || sets::SHELL_TOOL.is_match(&source.tool))
    {
        let mut words = program.split(' ');
        let name = words.next().unwrap_or_default();
        return match words.next() {
            Some(word) if word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                format!("{name} {word}")
            }
            _ => name.into(),
        };
    }
    if source.tool.is_empty() {
        return "command".into();
    }
    source.tool.clone()
}

fn plain(name: &str) -> String {
    name.chars()
        .take_while(|c| !c.is_control())
        .take(LONGEST_NAME)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_cut() {
        let longest = "é".repeat(LONGEST_NAME);
        assert_eq!(plain(&longest), longest);
        assert_eq!(plain(&format!("{longest}a")), longest);
    }
}
