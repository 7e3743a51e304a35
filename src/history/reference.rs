//! The words of a reference: which lines it stands for, and where the reader finds them.

use super::{
    anchor::{self, Anchor},
    index::Run,
    lines::{HashedLine, View},
    names::Names,
    seen::Seen,
};

pub struct Reference {
    /// How many lines it stands for.
    pub length: usize,
    pub text: String,
}

/// A reference to as much of `run` as can be named beyond doubt. `later` repeats it, in the last of `texts`.
pub fn write<'t>(
    later: &[HashedLine],
    run: &Run<'_, 't>,
    texts: &[Seen<'t>],
    names: &mut Names,
) -> Option<Reference> {
    let (current, earlier) = texts.split_last()?;
    let (name, anchor) = match earlier.get(run.text) {
        Some(source) => {
            let name = names.of(source.segment, &current.segment.source)?;
            let fitting = names.fitting(&name, earlier);
            let named: Vec<&Seen> = fitting.iter().map(|&at| &earlier[at]).collect();
            (Some(name), anchor::find(run, &named)?)
        }
        None => (None, anchor::find(run, &[current])?),
    };
    let hidden = &later[..anchor.length];
    let ending = if hidden.last()?.text.ends_with('\n') {
        "\n"
    } else {
        ""
    };
    let own_number = hidden[0].number.filter(|_| run.later_view == View::Plain);
    let these = match own_number {
        Some(first) => range(first, anchor.length),
        None if run.later_view == View::Added => format!("{} added lines", anchor.length),
        None => format!("{} lines", anchor.length),
    };
    let those = place(name.as_deref(), &anchor, own_number, run.earlier_view);
    Some(Reference {
        length: anchor.length,
        text: format!("[{these} same as {those}]{ending}"),
    })
}

/// Without a name, the place is in the same result.
fn place(name: Option<&str>, anchor: &Anchor, own_number: Option<u32>, view: View) -> String {
    let mut words = Vec::new();
    if let Some(name) = name {
        words.push(format!("earlier {name}"));
    }
    if view == View::Added {
        words.push("added lines".into());
    }
    let goes_without_saying =
        anchor.number == own_number && anchor.quote.is_none() && name.is_some();
    if let Some(first) = anchor.number
        && !goes_without_saying
    {
        words.push(range(first, anchor.length));
    }
    if name.is_none() {
        words.push("above".into());
    }
    if let Some(quote) = anchor.quote {
        let mark = if quote.contains('"') { '`' } else { '"' };
        words.push(format!("from {mark}{quote}{mark}"));
    }
    words.join(" ")
}

fn range(first: u32, length: usize) -> String {
    format!("lines {first}-{}", first as usize + length - 1)
}
