//! Follows each call's result through a script to where it is printed.
//!
//! Only declarations, `text(…)` and loops over a list of results are understood. Any other code gives `None`.

use super::tokens::Token;

/// These limits keep the work linear and the stack shallow. Models write much smaller scripts.
const MOST_CALLS: usize = 64;
const MOST_VARIABLES: usize = 64;
const DEEPEST_NESTING: usize = 16;

#[derive(Clone)]
enum Value {
    /// What the call at this position returned, or the output in it.
    Result(usize),
    /// One result an item.
    List(Vec<usize>),
    /// Anything else, with the results in it. A label has none.
    Other(Vec<usize>),
    /// A template, which may hold any output.
    Unknown,
}

struct Interpreter<'t, 's> {
    rest: &'t [Token<'s>],
    variables: Vec<(&'s str, Value)>,
    calls: usize,
    depth: usize,
    prints: Vec<Vec<usize>>,
}

/// For each printed value, the positions of the calls whose results it holds. The script has `calls` calls in its text.
pub fn of(tokens: &[Token], calls: usize) -> Option<Vec<Vec<usize>>> {
    let mut interpreter = Interpreter {
        rest: tokens,
        variables: Vec::new(),
        calls: 0,
        depth: 0,
        prints: Vec::new(),
    };
    while !interpreter.rest.is_empty() {
        interpreter.statement()?;
    }
    // A call in a loop runs more often than it is written.
    (interpreter.calls == calls).then_some(interpreter.prints)
}

impl Value {
    fn calls(self) -> Option<Vec<usize>> {
        match self {
            Self::Result(call) => Some(vec![call]),
            Self::List(calls) | Self::Other(calls) => Some(calls),
            Self::Unknown => None,
        }
    }
}

impl<'s> Interpreter<'_, 's> {
    /// Takes the words and signs in `code`, which are parted by spaces, if they come next.
    fn take(&mut self, code: &str) -> bool {
        let mut tokens = self.rest.iter();
        for expected in code.split(' ') {
            match tokens.next() {
                Some(Token::Word(word)) if *word == expected => {}
                Some(Token::Sign(sign)) if expected.starts_with(*sign) => {}
                _ => return false,
            }
        }
        self.rest = tokens.as_slice();
        true
    }

    fn expect(&mut self, code: &str) -> Option<()> {
        self.take(code).then_some(())
    }

    fn word(&mut self) -> Option<&'s str> {
        match self.rest.split_off_first()? {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }

    fn take_declaration(&mut self) -> bool {
        self.take("const") || self.take("let") || self.take("var")
    }

    fn statement(&mut self) -> Option<()> {
        if self.take(";") {
            return Some(());
        }
        if self.take("text (") {
            return self.print();
        }
        if self.take_declaration() {
            return self.declaration();
        }
        if self.take("for (") {
            self.take_declaration();
            let name = self.word()?;
            self.expect("of")?;
            let list = self.expression()?;
            self.expect(")")?;
            return self.repeat(list, &[name]);
        }
        let list = self.expression()?;
        if !self.take(". forEach (") {
            return Some(());
        }
        let names = if self.take("(") {
            self.names(")")?
        } else {
            vec![self.word()?]
        };
        self.expect("= >")?;
        self.repeat(list, &names)?;
        self.expect(")")
    }

    fn print(&mut self) -> Option<()> {
        let value = self.expression()?;
        self.prints.push(value.calls().unwrap_or_default());
        self.expect(")")
    }

    fn declaration(&mut self) -> Option<()> {
        if self.take("[") {
            let names = self.names("]")?;
            self.expect("=")?;
            let Value::List(calls) = self.expression()? else {
                return None;
            };
            for (name, call) in names.into_iter().zip(calls) {
                self.variables.push((name, Value::Result(call)));
            }
        } else {
            let name = self.word()?;
            self.expect("=")?;
            let value = self.expression()?;
            self.variables.push((name, value));
        }
        (self.variables.len() <= MOST_VARIABLES).then_some(())
    }

    fn names(&mut self, close: &str) -> Option<Vec<&'s str>> {
        let mut names = Vec::new();
        while !self.take(close) {
            names.push(self.word()?);
            self.take(",");
        }
        Some(names)
    }

    /// Runs a loop's body, which may only print, for each item. `names` are the item's and perhaps its position's.
    fn repeat(&mut self, list: Value, names: &[&'s str]) -> Option<()> {
        let (Value::List(calls), [item] | [item, _]) = (list, names) else {
            return None;
        };
        let body = self.rest;
        let outer = self.variables.len();
        for call in calls {
            self.rest = body;
            self.variables.push((item, Value::Result(call)));
            if let Some(position) = names.get(1) {
                self.variables.push((position, Value::Other(Vec::new())));
            }
            self.body()?;
            self.variables.truncate(outer);
        }
        Some(())
    }

    fn body(&mut self) -> Option<()> {
        if !self.take("{") {
            self.expect("text (")?;
            return self.print();
        }
        while !self.take("}") {
            self.expect("text (")?;
            self.print()?;
            self.take(";");
        }
        Some(())
    }

    fn expression(&mut self) -> Option<Value> {
        if self.depth == DEEPEST_NESTING {
            return None;
        }
        self.depth += 1;
        self.take("await");
        let mut value = self.operand()?;
        self.depth -= 1;
        while matches!(value, Value::Result(_)) && self.take(".") {
            match self.word()? {
                "value" | "output" => {}
                "exit_code" | "status" | "session_id" => value = Value::Other(Vec::new()),
                _ => return None,
            }
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<Value> {
        if self.take("tools .") {
            return self.call();
        }
        if self.take("(") || self.take("Promise . all (") || self.take("Promise . allSettled (") {
            let value = self.expression()?;
            self.expect(")")?;
            return Some(value);
        }
        if self.take("JSON . stringify (") {
            let calls = self.expression()?.calls()?;
            self.expect(")")?;
            return Some(Value::Other(calls));
        }
        match self.rest.split_off_first()? {
            Token::Sign('[') => self.list(),
            Token::Sign('{') => self.object(),
            Token::Sign(_) => None,
            Token::Text(_) => Some(Value::Other(Vec::new())),
            Token::Template(_) => Some(Value::Unknown),
            Token::Word(name) => self.variable(name),
        }
    }

    fn variable(&self, name: &str) -> Option<Value> {
        let (_, value) = self.variables.iter().rfind(|(own, _)| *own == name)?;
        Some(value.clone())
    }

    /// Brackets in its arguments could make calls or print.
    fn call(&mut self) -> Option<Value> {
        self.word()?;
        self.expect("(")?;
        while !self.take(")") {
            if *self.rest.split_off_first()? == Token::Sign('(') {
                return None;
            }
        }
        self.calls += 1;
        Some(Value::Result(self.calls - 1))
    }

    fn list(&mut self) -> Option<Value> {
        let mut calls = Vec::new();
        while !self.take("]") {
            let Value::Result(call) = self.expression()? else {
                return None;
            };
            calls.push(call);
            self.take(",");
        }
        (1..=MOST_CALLS)
            .contains(&calls.len())
            .then_some(Value::List(calls))
    }

    fn object(&mut self) -> Option<Value> {
        let mut calls = Vec::new();
        let mut has_spread = false;
        while !self.take("}") {
            let value = if self.take(". . .") {
                has_spread = true;
                self.expression()?
            } else {
                self.member()?
            };
            calls.extend(value.calls()?);
            // A spread may override another result's members.
            if calls.len() > MOST_CALLS || (has_spread && calls.len() > 1) {
                return None;
            }
            self.take(",");
        }
        Some(Value::Other(calls))
    }

    fn member(&mut self) -> Option<Value> {
        let key = match self.rest.split_off_first()? {
            Token::Word(word) => *word,
            Token::Text(text) => text,
            _ => return None,
        };
        // JavaScript sorts the keys that are numbers.
        if key.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if self.take(":") {
            return self.expression();
        }
        self.variable(key)
    }
}
