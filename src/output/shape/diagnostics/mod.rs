//! Compiler and linter diagnostics. Their excerpts are reduced, and then a path or a repeated message is said once.

mod finding;
mod group;
mod noise;

use super::{Context, scan};
use crate::{output::sheet::Sheet, text::line::Hold};

pub fn apply(sheet: &mut Sheet, context: Context) -> bool {
    let edits = scan(sheet.lines(), Hold::Free, noise::library_notes);
    let mut is_changed = sheet.apply(edits);
    let edits = scan(sheet.lines(), Hold::Free, |lines| {
        noise::excerpts(lines, context.intensity)
    });
    is_changed |= sheet.apply(edits);
    let edits = scan(sheet.lines(), Hold::Answer, |lines| {
        group::findings(lines, context)
    });
    is_changed |= sheet.apply(edits);
    is_changed
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, numbered, shaped},
    };

    fn grouped(text: &str) -> String {
        shaped(Shape::Diagnostics, Expected::Alone, text)
    }

    #[test]
    fn a_path_and_a_repeated_message_are_said_once() {
        let text = "\
src/shop/cart.c:3:1: warning: unused variable
src/shop/cart.c:5:2: error: no such member
src/shop/cart.c:9:4: warning: unused variable
";
        let expected =
            "src/shop/cart.c\n3:1,9:4: warning: unused variable\n5:2: error: no such member\n";
        assert_eq!(grouped(text), expected);
    }

    #[test]
    fn an_error_keeps_its_source_and_a_warning_loses_it() {
        let finding = |severity| format!("a.c:4:1: {severity}: odd\n    4 | x = y;\n      | ^\n");
        assert_eq!(
            grouped(&finding("error")),
            "a.c:4:1: error: odd\n    4 | x = y;\n"
        );
        assert_eq!(grouped(&finding("warning")), "a.c:4:1: warning: odd\n");
    }

    #[test]
    fn times_and_addresses_are_no_locations() {
        for line in [
            "10:04:1#: warning: the disk is slow",
            "10.0.0.1:808#: error: refused",
        ] {
            assert_stays(Shape::Diagnostics, Expected::Alone, &numbered(9, line));
        }
    }
}
