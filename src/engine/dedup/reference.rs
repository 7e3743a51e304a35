//! The words of a reference: which lines it stands for, and which lines of which call hold them.

use super::index::{Row, Run};
use crate::document::{Role, Segment, line::counted};

const LONGEST_NAME: usize = 40;

pub fn write(hidden: &[Row], run: &Run, target: &Segment) -> String {
    let range = |first: usize| format!("{first}-{}", first + run.length - 1);
    let these = match hidden[0].number {
        Some(first) => format!("lines {}", range(first as usize)),
        None => format!("{} {}lines", run.length, if run.to_added { "added " } else { "" }),
    };
    let those = range(run.rows[0].number.map_or(run.start + 1, |first| first as usize));
    let when = match target.source.number - run.segment.source.number {
        0 => "in this call".into(),
        calls => format!("{} earlier", counted(calls, "calls")),
    };
    let ending = if hidden[hidden.len() - 1].line.ends_with('\n') { "\n" } else { "" };
    format!(
        "[{these}: same as {}lines {those} of {} {when}]{ending}",
        if run.from_added { "added " } else { "" },
        name(run)
    )
}

fn name(run: &Run) -> String {
    let source = &run.segment.source;
    let mut files = source.command.files();
    let only_file = files.next().filter(|file| source.command.programs.is_empty() && files.all(|other| other == *file));
    let file = source.path.as_deref().or(only_file).map(|path| plain(path.rsplit(['/', '\\']).next().unwrap_or(path)));
    let program = source
        .command
        .programs
        .last()
        .filter(|_| source.tool.is_empty() || crate::pattern::sets::SHELL_TOOL.is_match(&source.tool));
    match (run.segment.role, file, program) {
        (Role::Call, Some(file), _) => format!("the text for {file}"),
        (Role::Call, ..) => format!("the {} input", plain(&source.tool)),
        (_, Some(file), _) if run.is_numbered() => format!("{file} as shown"),
        (_, Some(file), _) => format!("the output for {file}"),
        (_, _, Some(program)) => {
            format!("the `{}` output", plain(&program.split(' ').take(2).collect::<Vec<_>>().join(" ")))
        }
        _ => format!("the {} output", if source.tool.is_empty() { "command's".into() } else { plain(&source.tool) }),
    }
}

fn plain(name: &str) -> String {
    name.chars().take_while(|c| !c.is_control()).take(LONGEST_NAME).collect()
}
