//! Typical stack traces and diffs, and text that only looks like them.

use super::filtered;

#[test]
fn library_frames_become_a_count() {
    let trace = "\
TypeError: cart is undefined
    at total (/app/cart.js:12:5)
    at next (/app/node_modules/express/lib/route.js:149:13)
    at dispatch (/app/node_modules/express/lib/route.js:119:3)
    at main (/app/main.js:3:1)
";
    let expected = "\
TypeError: cart is undefined
    at total (/app/cart.js:12:5)
    [2 library frames]
    at main (/app/main.js:3:1)
";
    assert_eq!(filtered("node main.js", trace), expected);
}

#[test]
fn the_frame_that_threw_stays_although_it_is_a_librarys() {
    let trace = r#"Traceback (most recent call last):
  File "/app/main.py", line 3, in <module>
    load(text)
  File "/usr/lib/python3.12/json/decoder.py", line 355, in raw_decode
    raise JSONDecodeError("Expecting value", s, err.value) from None
json.decoder.JSONDecodeError: Expecting value
"#;
    assert_eq!(filtered("python main.py", trace), trace);
}

#[test]
fn sentences_that_begin_with_at_are_no_frames() {
    let text = "We met\n    at noon in node_modules/\n    at the station\n";
    assert_eq!(filtered("node main.js", text), text);
}

#[test]
fn a_diff_keeps_its_changes_and_the_context_next_to_them() {
    let diff = "\
diff --git a/list.txt b/list.txt
index de98044..98d23e4 100644
--- a/list.txt
+++ b/list.txt
@@ -1,7 +1,7 @@
 apples and pears
 bread and butter
 cheese and wine
-dates
+damsons
 eggs and bacon
 fish and chips
 gin and tonic
";
    let expected = "\
diff list.txt
@@ -3,3 +3,3 @@
 cheese and wine
-dates
+damsons
 eggs and bacon
";
    assert_eq!(filtered("git diff", diff), expected);
}

#[test]
fn a_list_under_dashes_is_no_diff() {
    let text = "--- shopping\n- apples\n+ pears\n bread\n";
    assert_eq!(filtered("", text), text);
}
