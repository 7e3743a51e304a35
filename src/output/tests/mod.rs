//! Tests of what holds across shapes: the checks on edits, and that every factoring can be undone.

mod check;
mod inverse;
