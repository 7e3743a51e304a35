// Every shape, in the order in which they see an output: its variant of `Shape`, its name in filters and stats, its
// function, and how it is recognised. `filter/spec.rs` makes the enum from this list, and `mod.rs` the table.
//
// Diffs come first, since they delimit themselves. Noise goes before the rest is regrouped.
shapes! {
    GitLog = "git-log", Method::InContext(git_log::propose), Recognition::SelfEvident;
    Diff = "diff", Method::InContext(diff::propose), Recognition::SelfEvident;
    Blame = "blame", Method::Lines(blame::propose), Recognition::ByFilter;
    Search = "search", Method::InContext(search::propose), Recognition::ByFilter;
    StackTrace = "stack-trace", Method::InContext(stack::propose), Recognition::SelfEvident;
    Diagnostics = "diagnostics", Method::Batches(diagnostics::apply), Recognition::ByFilter;
    CodeFrames = "code-frames", Method::Lines(excerpt::propose), Recognition::ByFilter;
    LongListing = "long-listing", Method::Lines(listing::propose), Recognition::ByFilter;
    Tree = "tree", Method::InContext(tree::propose), Recognition::ByFilter;
    Names = "names", Method::InContext(names::propose), Recognition::ByFilter;
    Paths = "paths", Method::InContext(paths::propose), Recognition::Anywhere;
    Table = "table", Method::InContext(table::propose), Recognition::Anywhere;
    Log = "log", Method::Fold, Recognition::Anywhere;
}
