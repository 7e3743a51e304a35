//! The words of a reference: which lines it stands for, and which lines of which call hold them.

use super::index::{Row, Run};
use crate::{
    document::{Role, Segment},
    pattern::sets,
    text::line::counted,
};

const LONGEST_NAME: usize = 40;

pub fn write(hidden: &[Row], run: &Run, target: &Segment) -> String {
    let range = |first: usize| format!("lines {first}-{}", first + run.length - 1);
    let these = match hidden[0].number.filter(|_| !run.whole) {
        Some(first) => range(first as usize),
        None => format!(
            "{} {}lines",
            run.length,
            if run.to_added { "added " } else { "" }
        ),
    };
    let those = match run.rows[0].number.filter(|_| run.is_numbered()) {
        Some(first) if hidden[0].number == Some(first) => String::new(),
        first => format!(
            " {}{}",
            if run.from_added { "added " } else { "" },
            range(first.map_or(run.start + 1, |first| first as usize))
        ),
    };
    let when = match target.source.number - run.segment.source.number {
        0 => "of this call".into(),
        calls => format!("from {} ago", counted(calls, "calls")),
    };
    let ending = if hidden[hidden.len() - 1].line.ends_with('\n') {
        "\n"
    } else {
        ""
    };
    format!(
        "[{these} same as {}{those} {when}]{ending}",
        name(run, target)
    )
}

/// A file's name alone means its own line numbers; in an argument or an output, lines are counted from the top.
fn name(run: &Run, target: &Segment) -> String {
    let source = &run.segment.source;
    let file = source
        .only_file()
        .map(|path| plain(path.rsplit(['/', '\\']).next().unwrap_or(path)));
    let program = source
        .command
        .programs
        .last()
        .filter(|_| source.tool.is_empty() || sets::SHELL_TOOL.is_match(&source.tool));
    let argument = plain(if run.segment.place.argument.is_empty() {
        &source.tool
    } else {
        &run.segment.place.argument
    });
    match (run.segment.role, file, program) {
        (Role::Call, Some(file), _) if source.number != target.source.number => {
            format!("{file} {argument}")
        }
        (Role::Call, ..) => argument,
        (_, Some(file), _) if run.is_numbered() => file,
        (_, Some(file), _) => format!("{file} output"),
        (_, _, Some(program)) => {
            let words = program.split(' ').enumerate().take_while(|(at, word)| {
                *at == 0 || (*at == 1 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
            });
            format!(
                "{} output",
                plain(&words.map(|(_, word)| word).collect::<Vec<_>>().join(" "))
            )
        }
        _ => format!(
            "{} output",
            if source.tool.is_empty() {
                "command".into()
            } else {
                plain(&source.tool)
            }
        ),
    }
}

fn plain(name: &str) -> String {
    name.chars()
        .take_while(|c| !c.is_control())
        .take(LONGEST_NAME)
        .collect()
}
