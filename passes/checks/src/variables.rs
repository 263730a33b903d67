//! Names the FileCheck variable of each value, and writes its definition and its uses.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::options::Options;
use crate::output::{Output, is_number};
use crate::pattern::{Kind, Pattern, Value, push_literal};

/// The variables of attribute groups, globals and nodes, which outlive a function.
pub type Shared<'a> = FxHashMap<Value<'a>, String>;

pub struct Variables<'a, 'b> {
    options: &'a Options,
    output: &'a Output<'a>,
    /// What the directives before these have defined for the same run.
    earlier: Vec<&'b Shared<'a>>,
    pub defined: Shared<'a>,
    locals: FxHashMap<Value<'a>, Local>,
}

#[derive(Default)]
struct Local {
    name: String,
    /// Its first and last place among the values of the function.
    first: usize,
    last: usize,
    defined: bool,
}

impl<'a, 'b> Variables<'a, 'b> {
    pub fn new(options: &'a Options, output: &'a Output<'a>, earlier: Vec<&'b Shared<'a>>) -> Self {
        Self { options, output, earlier, defined: Shared::default(), locals: FxHashMap::default() }
    }

    /// Names the locals of `lines`. `%x` and `%X` both ask for `X`, and may share it only if the
    /// first is never used after the second appears.
    pub fn name_locals(&mut self, lines: &[Pattern<'a>], mut kept: FxHashMap<Value<'a>, String>) {
        let mut order = Vec::new();
        let values = lines.iter().flat_map(|line| &line.values);
        for (at, &(before, value)) in values.filter(|(_, value)| value.kind.is_local()).enumerate()
        {
            let local = self.locals.entry(value).or_insert_with(|| {
                order.push((value, local_name(value, before, self.options)));
                Local { first: at, ..Local::default() }
            });
            local.last = at;
        }
        let last = |value| self.locals.get(value).map_or(usize::MAX, |local| local.last);
        let mut busy_until: FxHashMap<_, _> =
            kept.iter().map(|(value, name)| (name.clone(), last(value))).collect();
        let asked: FxHashSet<_> = order.iter().map(|(_, name)| name).collect();
        let mut suffixes = FxHashMap::default();
        for (value, name) in &order {
            let Some(local) = self.locals.get_mut(value) else { continue };
            if let Some(name) = kept.remove(value) {
                local.name = name;
                continue;
            }
            local.name.clone_from(name);
            if busy_until.get(name).is_some_and(|&last| last > local.first) {
                let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
                let suffix = suffixes.entry(stem).or_insert(0);
                while asked.contains(&local.name) || busy_until.contains_key(&local.name) {
                    *suffix += 1;
                    local.name = format!("{stem}{suffix}");
                }
            }
            busy_until.insert(local.name.clone(), local.last);
        }
    }

    pub fn shared(&self, value: Value<'a>) -> Option<&String> {
        self.earlier
            .iter()
            .find_map(|earlier| earlier.get(&value))
            .or_else(|| self.defined.get(&value))
    }

    pub fn write(&mut self, pattern: &Pattern<'a>) -> String {
        let mut line = String::new();
        for &(before, value) in &pattern.values {
            push_literal(&mut line, before, true);
            line.push_str("[[");
            if let Some(local) = self.locals.get_mut(&value) {
                line.push_str(&local.name);
                if pattern.is_label() && local.first == local.last {
                    return line + ":.*:]]";
                }
                if !std::mem::replace(&mut local.defined, true) {
                    line.push_str(if value.kind == Kind::Block { ":.*" } else { ":%.*" });
                }
            } else if let Some(name) = self.shared(value) {
                line.push_str(name);
            } else {
                let name = self.shared_name(value, &line, before);
                line.push_str(&name);
                line.push_str(if value.kind == Kind::Node { ":![0-9]+" } else { ":[0-9]+" });
                self.defined.insert(value, name);
            }
            line.push_str("]]");
        }
        push_literal(&mut line, pattern.tail, false);
        line
    }

    /// A node is named after the attachment that first uses it.
    fn shared_name(&self, value: Value, line: &str, before: &str) -> String {
        let stem = match (value.kind, before.trim_end().rsplit(' ').next().unwrap_or_default()) {
            (Kind::Attributes, _) => "ATTR",
            (Kind::Global, _) => "GLOB",
            (_, "!dbg") if line.starts_with('@') => "META",
            (_, "!dbg") => "DBG",
            (_, "!DIAssignID") => "DIASSIGNID",
            (_, "!prof") => "PROF",
            (_, "!tbaa") => "TBAA",
            (_, "!tbaa.struct") => "TBAA_STRUCT",
            (_, "!range") => "RNG",
            (_, "!llvm.loop") => "LOOP",
            (_, "!llvm.access.group") => "ACC_GRP",
            _ => "META",
        };
        let number = value.name.trim_start_matches('!');
        match (stem == "TBAA" && self.options.version >= 6)
            .then(|| self.accessed_type(value.name))
            .flatten()
        {
            Some(accessed) => format!("{accessed}_{stem}{number}"),
            None => format!("{stem}{number}"),
        }
    }

    /// The type that a TBAA tag accesses: `INT` for "int", and `INTPTR` for "p1 int" or "p2 int".
    fn accessed_type(&self, tag: &str) -> Option<String> {
        let accessed = self.output.nodes.get(tag)?.split(", ").nth(1)?;
        let (name, _) = self.output.nodes.get(accessed)?.strip_prefix("!{!\"")?.split_once('"')?;
        let name = name.replace("omnipotent char", "char");
        let name = match name.split_once(' ') {
            Some(("any", _)) => "anyptr".to_owned(),
            Some((depth, pointee)) if depth.strip_prefix('p').is_some_and(is_number) => {
                format!("{pointee}ptr")
            }
            _ => name,
        };
        Some(identifier(&name))
    }
}

/// `before` is the text before the value's first use. A block that is first met in a `phi` is named
/// like any other value.
fn local_name(value: Value, before: &str, options: &Options) -> String {
    let is_label = value.kind == Kind::Block && (before.is_empty() || before.ends_with("label %"));
    let stem = if is_label { "BB" } else { "TMP" };
    if is_number(value.name) {
        return format!("{stem}{}", value.name);
    }
    let name = match value.name.strip_prefix('.') {
        Some(rest) => identifier(&format!("dot{rest}")),
        None => identifier(value.name),
    };
    if name.strip_prefix(stem).is_some_and(is_number) {
        identifier(&(options.name_prefix.clone() + &name))
    } else {
        name
    }
}

fn identifier(name: &str) -> String {
    let lead = name.starts_with(|c: char| c.is_ascii_digit()).then_some('_');
    let rest =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    lead.into_iter().chain(rest).collect()
}
