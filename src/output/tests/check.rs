//! An edit that misbehaves leaves the lines as they were, and a sound one is applied.

use crate::{
    document::account::Account,
    output::{
        Cuts,
        edit::{Edit, Gist, Kind},
        sheet::Sheet,
    },
    text::line::{self, Hold, Line, Mark, Part},
};
use std::ops::Range;

type Proposal = Edit<'static, 'static>;

const STEPS: &str = "one\ntwo\nthree\nfour\nfive\n";
const FAILED_TWICE: &str = "error: disk is full\nerror: disk is full on sda\n";

fn sheet(text: &'static str) -> Sheet<'static> {
    Sheet::new(
        line::split(text, 1).collect(),
        Cuts::Allowed,
        Account::default(),
    )
}

fn holding(hold: Hold) -> Sheet<'static> {
    let mut sheet = sheet(STEPS);
    sheet.mark(1).hold = hold;
    sheet
}

fn drop_lines(range: Range<usize>, gist: Gist) -> Proposal {
    Edit::noise("test", gist, range, Vec::new())
}

fn reword(at: usize, text: &'static str) -> Proposal {
    Edit::noise(
        "test",
        Gist::Words,
        at..at + 1,
        line::split(text, 1).collect(),
    )
}

fn factor(range: Range<usize>, text: &'static str) -> Proposal {
    Edit::factor("test", range, line::split(text, 1).collect())
}

fn cut(range: Range<usize>, count: u32) -> Proposal {
    Edit::cut(
        "test",
        range,
        vec![Line {
            text: "[cut]".into(),
            mark: Mark {
                cut: count,
                ..Mark::default()
            },
        }],
    )
}

#[track_caller]
fn assert_refused(mut sheet: Sheet<'static>, edits: Vec<Proposal>) {
    let before = line::join(sheet.lines());
    let is_changed = sheet.apply(edits);
    assert_eq!(line::join(sheet.lines()), before);
    assert!(!is_changed);
}

#[track_caller]
fn assert_gives(mut sheet: Sheet<'static>, edits: Vec<Proposal>, expected: &str) {
    assert!(sheet.apply(edits));
    assert_eq!(line::join(sheet.lines()), expected);
}

#[test]
fn noise_goes() {
    assert_gives(
        sheet(STEPS),
        vec![drop_lines(0..2, Gist::Words), reword(3, "4")],
        "three\n4\nfive\n",
    );
}

#[test]
fn a_file_an_answer_and_evidence_are_no_noise() {
    for hold in [Hold::Exact, Hold::Answer, Hold::Evidence, Hold::Settled] {
        assert_refused(holding(hold), vec![drop_lines(0..3, Gist::Words)]);
        assert_refused(holding(hold), vec![reword(1, "wo")]);
    }
}

#[test]
fn a_changed_line_is_neither_noise_nor_factored() {
    let diff = || {
        let mut sheet = sheet(" before\n-old\n after\n");
        sheet.mark(1).part = Part::Change;
        sheet
    };
    assert_refused(diff(), vec![drop_lines(0..3, Gist::Words)]);
    assert_refused(diff(), vec![reword(1, "old")]);
    assert_refused(diff(), vec![factor(0..2, "before -old")]);
    let context = Edit::noise("test", Gist::Words, 0..3, line::split("-old", 2).collect());
    assert_gives(diff(), vec![context], "-old\n");
}

#[test]
fn nothing_touches_a_file() {
    let trusted = || Edit {
        kind: Kind::Trusted,
        ..drop_lines(0..3, Gist::Words)
    };
    for edit in [factor(0..3, "one two three"), cut(0..3, 3), trusted()] {
        assert_refused(holding(Hold::Exact), vec![edit]);
    }
    assert_gives(holding(Hold::Evidence), vec![trusted()], "four\nfive\n");
}

#[test]
fn trouble_stays_without_a_witness() {
    for gist in [Gist::Words, Gist::Name("disk".into()), Gist::Trouble] {
        assert_refused(
            sheet("error: disk is full\nthe disk is full\n"),
            vec![drop_lines(0..1, gist)],
        );
    }
    assert_refused(
        sheet("error: disk is full\n"),
        vec![reword(0, "disk is full")],
    );
}

#[test]
fn trouble_goes_where_a_witness_says_the_same() {
    assert_gives(
        sheet(FAILED_TWICE),
        vec![drop_lines(0..1, Gist::Words)],
        "error: disk is full on sda\n",
    );
    for gist in [Gist::Name("disk".into()), Gist::Trouble] {
        assert_gives(
            sheet(FAILED_TWICE),
            vec![drop_lines(1..2, gist)],
            "error: disk is full\n",
        );
    }
}

#[test]
fn a_witness_that_says_less_is_none() {
    assert_refused(sheet(FAILED_TWICE), vec![drop_lines(1..2, Gist::Words)]);
    assert_refused(
        sheet(FAILED_TWICE),
        vec![drop_lines(1..2, Gist::Name("sda".into()))],
    );
    assert_refused(
        sheet("error: disk full\nerror: disk\nerror: full\n"),
        vec![drop_lines(0..1, Gist::Words)],
    );
}

#[test]
fn a_witness_that_goes_too_is_none() {
    assert_refused(
        sheet(FAILED_TWICE),
        vec![
            drop_lines(0..1, Gist::Trouble),
            drop_lines(1..2, Gist::Trouble),
        ],
    );
}

#[test]
fn a_factoring_keeps_every_word() {
    let paths = || sheet("src/a1.rs\nsrc/é.rs\n");
    assert_gives(
        paths(),
        vec![factor(0..2, "src/: a1.rs é.rs")],
        "src/: a1.rs é.rs\n",
    );
    for lossy in [
        "a1.rs é.rs",
        "src/: a.rs é.rs",
        "src/: a1.rs e.rs",
        "src/: a12.rs é.rs",
    ] {
        assert_refused(paths(), vec![factor(0..2, lossy)]);
    }
}

#[test]
fn a_factoring_keeps_a_minus_sign() {
    for text in [
        "-5 delta",
        "delta   -5",
        "delta=-5",
        "delta|-5",
        "delta(-5)",
    ] {
        assert_refused(sheet(text), vec![factor(0..1, "delta 5")]);
        assert_gives(sheet(text), vec![factor(0..1, "delta -5")], "delta -5\n");
    }
}

#[test]
fn a_factoring_keeps_a_minus_sign_after_any_separator() {
    for text in ["delta:-5", "delta,-5", "delta[-5]", "delta│-5"] {
        assert_refused(sheet(text), vec![factor(0..1, "delta 5")]);
    }
}

#[test]
fn an_answer_may_be_factored_and_evidence_only_moved() {
    assert_gives(
        holding(Hold::Answer),
        vec![factor(0..4, "one two three four")],
        "one two three four\nfive\n",
    );
    assert_refused(holding(Hold::Evidence), vec![factor(0..2, "one two")]);
    assert_gives(
        holding(Hold::Evidence),
        vec![factor(1..5, " two\nthree four five")],
        "one\n two\nthree four five\n",
    );
}

#[test]
fn a_counted_cut_is_made() {
    assert_gives(
        holding(Hold::Evidence),
        vec![cut(1..4, 3)],
        "one\n[cut]\nfive\n",
    );
    let elsewhere = Edit::cut("test", 3..5, Vec::new());
    assert_gives(
        sheet(STEPS),
        vec![cut(0..2, 4), elsewhere],
        "[cut]\nthree\n",
    );
}

#[test]
fn an_unmarked_cut_is_refused() {
    assert_refused(sheet(STEPS), vec![cut(1..4, 0)]);
    assert_refused(sheet(STEPS), vec![Edit::cut("test", 1..4, Vec::new())]);
}

#[test]
fn an_undercounted_cut_is_refused() {
    assert_refused(sheet(STEPS), vec![cut(0..5, 2)]);
    assert_refused(
        sheet(STEPS),
        vec![cut(0..2, 2), Edit::cut("test", 3..5, Vec::new())],
    );
}

#[test]
fn a_marker_does_not_count_as_a_line_that_stays() {
    assert_refused(sheet(STEPS), vec![cut(0..5, 4)]);
}

#[test]
fn a_cut_needs_a_saved_original() {
    let sheet = Sheet::new(
        line::split(STEPS, 1).collect(),
        Cuts::Forbidden,
        Account::default(),
    );
    assert_refused(sheet, vec![cut(1..4, 3)]);
}

#[test]
fn edits_that_overlap_or_are_out_of_order_are_all_refused() {
    for ranges in [[0..2, 1..3], [0..2, 0..2], [3..4, 0..1], [0..1, 2..2]] {
        assert_refused(
            sheet(STEPS),
            ranges.map(|range| drop_lines(range, Gist::Words)).into(),
        );
    }
}

#[test]
fn a_refusal_does_not_disturb_its_neighbours() {
    let edits = (0..3)
        .map(|at| drop_lines(at..at + 1, Gist::Words))
        .collect();
    assert_gives(holding(Hold::Answer), edits, "two\nfour\nfive\n");
}
