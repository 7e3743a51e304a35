//! Ordinary values mixed with awkward ones.

use proptest::{prelude::*, sample::select};

type Choices = &'static [&'static str];

const NAMES: Choices = &[
    "cart.py",
    "tax.rs",
    "index.html",
    "Makefile",
    "lib.c",
    "notes.md",
    "main.go",
    "setup.cfg",
];
const AWKWARD_NAMES: Choices = &[
    "read me.md",
    "it's.txt",
    "say \"hi\".txt",
    "a:b.txt",
    "12",
    "2024",
    "10-intro.md",
    "01 intro.md",
    "Mar 1 2024 notes",
    "two  spaces.txt",
    "copy (1).txt",
    "café.rs",
    "日本語.md",
    "-rf",
    "#draft#",
    ".env",
    "back\\slash",
    "M",
];
const FOLDERS: Choices = &[
    "",
    "src/",
    "src/shop/",
    "src/shop/billing/",
    "tests/integration/",
    "services/storefront/packages/checkout/src/",
];
const AWKWARD_FOLDERS: Choices = &[
    "my docs/",
    "2024/01/",
    "données/",
    "./",
    "/srv/app/",
    "../up/",
    "it's/",
];
const TEXTS: Choices = &[
    "return total(items, discount)",
    "    let sum = price * count;",
    "import the_whole_shop",
    "}",
];
const AWKWARD_TEXTS: Choices = &[
    "",
    "  ",
    "\tindented by a tab",
    "12",
    "12:30 lunch with the team",
    "3:4: looks like a place",
    "7) looks like a row",
    "-5",
    "--",
    "key: \"value\", 'other'",
    "src/other.rs:9:quoted hit",
    "notes.md",
    "naïve 日本語 ✓ and so on",
    "trailing spaces stay  ",
];

/// Mostly ordinary, since one awkward value may rightly stop a whole factoring.
pub fn mostly(ordinary: Choices, awkward: Choices) -> impl Strategy<Value = &'static str> {
    prop_oneof![6 => select(ordinary), 1 => select(awkward)]
}

pub fn name() -> impl Strategy<Value = &'static str> {
    mostly(NAMES, AWKWARD_NAMES)
}

pub fn folder() -> impl Strategy<Value = &'static str> {
    mostly(FOLDERS, AWKWARD_FOLDERS)
}

pub fn text() -> impl Strategy<Value = &'static str> {
    mostly(TEXTS, AWKWARD_TEXTS)
}

/// Paths in runs that share a folder, none of them twice.
pub fn paths() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((folder(), prop::collection::vec(name(), 1..7)), 1..5).prop_map(
        |folders| {
            let paths = folders.iter().flat_map(|(folder, names)| {
                names.iter().map(move |name| format!("{folder}{name}"))
            });
            paths
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect()
        },
    )
}

/// Perhaps a line that something else printed right after the block.
pub fn after(lines: Choices) -> impl Strategy<Value = Option<String>> {
    prop::option::of(select(lines).prop_map(String::from))
}
