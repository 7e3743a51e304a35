//! A snapshot's lines as a tree, less the nodes and names that say nothing new.

use crate::text::line::Line;

/// Nodes with no role, name or ref. Their children take their place.
const EMPTY_NODES: [&str; 4] = ["generic", "generic:", "text:", "text: \"\""];
/// Roles that a browser names after their contents.
const NAMED_BY_CONTENTS: [&str; 7] = [
    "row",
    "cell",
    "gridcell",
    "columnheader",
    "listitem",
    "heading",
    "generic",
];
pub const BULLET: &str = "- ";

pub struct Node<'l, 'a> {
    /// Its own line and those of all its descendants.
    pub lines: &'l [Line<'a>],
    pub text: String,
    pub children: Vec<Node<'l, 'a>>,
}

/// Each of `lines` starts with a bullet, after its indentation.
pub fn parse<'l, 'a>(mut lines: &'l [Line<'a>]) -> Vec<Node<'l, 'a>> {
    let mut nodes = Vec::new();
    while let Some((first, below)) = lines.split_first() {
        let descendants = below
            .iter()
            .take_while(|line| line.indent() > first.indent())
            .count();
        let (own, rest) = lines.split_at(1 + descendants);
        lines = rest;
        let mut text = &first.text.trim_start()[BULLET.len()..];
        if descendants > 0 {
            text = text.strip_suffix(':').unwrap_or(text);
        }
        let children = parse(&own[1..]);
        if EMPTY_NODES.contains(&text) {
            nodes.extend(children);
            continue;
        }
        let mut node = Node {
            lines: own,
            text: text.into(),
            children,
        };
        node.drop_cursor();
        node.drop_repeated_name();
        node.absorb_url();
        nodes.push(node);
    }
    nodes
}

impl Node<'_, '_> {
    pub fn role(&self) -> &str {
        self.text
            .trim_start_matches('\'')
            .split([' ', ':'])
            .next()
            .unwrap_or_default()
    }

    /// The words of a text node.
    pub fn plain_text(&self) -> Option<&str> {
        self.text.strip_prefix("text: ")
    }

    fn name(&self) -> Option<&str> {
        let head = match self.text.split_once("\" [") {
            Some((head, _attributes)) => head,
            None => self.text.strip_suffix('"')?,
        };
        head.strip_prefix(self.role())?.strip_prefix(" \"")
    }

    fn value(&self) -> Option<&str> {
        let is_property = self.text.starts_with('/');
        if is_property {
            return None;
        }
        let (_, value) = self.text.split_once("]: ").or(self.text.split_once(": "))?;
        Some(value.trim_matches('"'))
    }

    /// The words that a browser would give the node as its name, without spaces.
    fn words(&self) -> String {
        match self.name().or(self.value()) {
            Some(words) => words.replace(' ', ""),
            None => self.words_of_children(),
        }
    }

    fn words_of_children(&self) -> String {
        self.children.iter().map(Node::words).collect()
    }

    /// The role already says that it can be clicked.
    fn drop_cursor(&mut self) {
        if matches!(self.role(), "link" | "button") {
            self.text = self.text.replacen(" [cursor=pointer]", "", 1);
        }
    }

    /// Drops a child that repeats the name, or the name if the children spell it out.
    fn drop_repeated_name(&mut self) {
        let Some(name) = self.name().map(String::from) else {
            return;
        };
        self.children.retain(|child| {
            child
                .plain_text()
                .is_none_or(|text| text.trim_matches('"') != name)
        });
        if NAMED_BY_CONTENTS.contains(&self.role())
            && name.replace(' ', "") == self.words_of_children()
        {
            self.text = self.text.replacen(&format!(" \"{name}\""), "", 1);
        }
    }

    /// Moves a link's address onto the link's own line.
    fn absorb_url(&mut self) {
        let Some(url) = self
            .children
            .first()
            .and_then(|child| child.text.strip_prefix("/url: "))
        else {
            return;
        };
        let is_empty = url == "\"\"";
        self.text.push(' ');
        self.text += if is_empty { url } else { url.trim_matches('"') };
        self.children.remove(0);
    }
}
