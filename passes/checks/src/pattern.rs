//! A line of IR as literal text and the values in it, which become FileCheck variables.

use rustc_hash::FxHashSet;

use crate::output::{is_number, name_length};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `%x`
    Local,
    /// `%x` where it names a block, from version 5 on.
    Block,
    /// `#0`
    Attributes,
    /// `@0`
    Global,
    /// `!0`
    Node,
}

impl Kind {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::Block)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'a> {
    pub kind: Kind,
    /// Without its sigil, unless it is a node.
    pub name: &'a str,
}

/// Where a line stands, which decides the values that become variables.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Module,
    /// With the labels that are told apart from other locals.
    Function(&'a FxHashSet<&'a str>),
}

pub struct Pattern<'a> {
    /// Each value, and the literal text before it.
    pub values: Vec<(&'a str, Value<'a>)>,
    pub tail: &'a str,
}

impl<'a> Pattern<'a> {
    pub fn literal(line: &'a str) -> Self {
        Self { values: Vec::new(), tail: line }
    }

    pub fn read(line: &'a str, scope: Scope) -> Self {
        let is_block = |name| matches!(scope, Scope::Function(labels) if labels.contains(name));
        let label = name_length(line);
        if &line[label..] == ":" && is_block(&line[..label]) {
            return Self {
                values: vec![("", Value { kind: Kind::Block, name: &line[..label] })],
                tail: ":",
            };
        }
        let mut values = Vec::new();
        let mut done = 0;
        let mut quoted = false;
        for (at, sigil) in line.bytes().enumerate().filter(|(_, byte)| b"%#@!\"".contains(byte)) {
            quoted ^= sigil == b'"';
            if quoted || sigil == b'"' {
                continue;
            }
            let end = at + 1 + name_length(&line[at + 1..]);
            let (name, after) = (&line[at + 1..end], &line[end..]);
            if name.is_empty()
                || !(after.is_empty() || after.starts_with([',', ' ', '(', ')', '}']))
            {
                continue;
            }
            // The variable of a local or a node matches its sigil too.
            let (kind, start, name) = match sigil {
                b'%' if matches!(scope, Scope::Module) => continue,
                b'%' if is_block(name) => (Kind::Block, at + 1, name),
                b'%' => (Kind::Local, at, name),
                _ if !is_number(name) => continue,
                b'#' => (Kind::Attributes, at + 1, name),
                b'@' => (Kind::Global, at + 1, name),
                _ => (Kind::Node, at, &line[at..end]),
            };
            values.push((&line[done..start], Value { kind, name }));
            done = end;
        }
        Self { values, tail: &line[done..] }
    }

    pub fn is_label(&self) -> bool {
        self.tail == ":" && matches!(self.values[..], [("", _)])
    }
}

/// Appends `text` so that FileCheck takes none of it for a pattern.
pub fn push_literal(line: &mut String, text: &str, before_variable: bool) {
    let start = line.len();
    if text.contains("[[") || text.contains("{{") {
        line.push_str(&text.replace("{{", r"{{\{\{}}").replace("[[", r"{{\[\[}}"));
    } else {
        line.push_str(text);
    }
    if before_variable && line[start..].ends_with('[') {
        line.pop();
        line.push_str(r"{{\[}}");
    }
}
