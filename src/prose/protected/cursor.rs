//! Looking words and phrases up in a table, a character at a time.

use super::words::is_boundary;
use crate::prose::rules::spec::fold;
use fst::raw::{Fst, Node, Output, Transition};

/// A place in a finite-state transducer, with the output on the way there.
#[derive(Clone, Copy)]
pub struct Cursor<'f> {
    pub node: Node<'f>,
    pub output: Output,
}

impl<'f> Cursor<'f> {
    pub fn root<D: AsRef<[u8]>>(table: &'f Fst<D>) -> Self {
        Self {
            node: table.root(),
            output: Output::zero(),
        }
    }

    pub fn step<D: AsRef<[u8]>>(self, table: &'f Fst<D>, byte: u8) -> Option<Self> {
        let transition = self.node.transition(self.node.find_input(byte)?);
        Some(self.follow(table, transition))
    }

    pub fn follow<D: AsRef<[u8]>>(self, table: &'f Fst<D>, transition: Transition) -> Self {
        Self {
            node: table.node(transition.addr),
            output: self.output.cat(transition.out),
        }
    }

    /// The value of the key that ends here.
    pub fn value(self) -> u64 {
        self.output.cat(self.node.final_output()).value()
    }

    /// Follows `characters` through `table`, and reports the length and the cursor at each word's end.
    pub fn walk<D: AsRef<[u8]>>(
        mut self,
        table: &'f Fst<D>,
        mut characters: impl Iterator<Item = char> + Clone,
        mut at_end: impl FnMut(usize, Self),
    ) {
        let mut length = 0;
        while let Some(character) = characters.next() {
            for byte in fold(character).encode_utf8(&mut [0; 4]).bytes() {
                let Some(next) = self.step(table, byte) else {
                    return;
                };
                self = next;
            }
            length += character.len_utf8();
            if is_boundary(character, characters.clone()) {
                at_end(length, self);
            }
        }
    }
}
