//! Chooses the prefix that checks each function and each section of globals, and writes its directives.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use crate::old_names::old_names;
use crate::options::{Globals, Options};
use crate::output::{Function, Output, Run, Section, before_semicolon, is_number};
use crate::pattern::{Kind, Pattern, Scope, Value, push_literal};
use crate::variables::{Shared, Variables};

/// A directive that is being replaced.
#[derive(Clone, Copy)]
pub struct Old<'a> {
    pub prefix: &'a str,
    pub text: &'a str,
    /// It is of a kind that is generated, which `-NOT`, `-DAG` and `-COUNT` are not.
    pub is_positional: bool,
}

struct Prefix<'a> {
    name: &'a str,
    runs: Vec<usize>,
    variables: Shared<'a>,
    used: bool,
}

pub struct Writer<'a> {
    options: &'a Options,
    outputs: &'a [Output<'a>],
    prefixes: Vec<Prefix<'a>>,
    /// The prefixes of each run.
    runs: Vec<Vec<usize>>,
    follow_names: bool,
    /// The functions that some run prints, and that no prefix of that run can check.
    pub conflicts: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(
        options: &'a Options,
        runs: &[Run<'a>],
        outputs: &'a [Output<'a>],
        follow_names: bool,
    ) -> Self {
        let mut prefixes: Vec<Prefix> = Vec::new();
        let mut lists = vec![Vec::new(); runs.len()];
        for (index, run) in runs.iter().enumerate() {
            for name in run.prefixes {
                let at = prefixes
                    .iter()
                    .position(|prefix| prefix.name == name)
                    .unwrap_or(prefixes.len());
                if at == prefixes.len() {
                    prefixes.push(Prefix {
                        name,
                        runs: Vec::new(),
                        variables: Shared::default(),
                        used: false,
                    });
                }
                prefixes[at].runs.push(index);
                lists[index].push(at);
            }
        }
        Self { options, outputs, prefixes, runs: lists, follow_names, conflicts: Vec::new() }
    }

    pub fn unused_prefixes(&self) -> Vec<&'a str> {
        let mut unused: Vec<_> =
            self.prefixes.iter().filter(|prefix| !prefix.used).map(|prefix| prefix.name).collect();
        unused.sort_unstable();
        unused
    }

    /// Whether some run of this prefix prints IR, and not only remarks or the like.
    pub fn checks_ir(&self, name: &str) -> bool {
        let runs = self
            .prefixes
            .iter()
            .filter(|prefix| prefix.name == name)
            .flat_map(|prefix| &prefix.runs);
        runs.copied().any(|run| self.outputs[run].is_ir())
    }

    pub fn wrote_nothing(&self) -> bool {
        !self.prefixes.iter().any(|prefix| prefix.used)
    }

    /// The checks of one function, for all runs.
    pub fn function(&mut self, name: &str, old: &[Old]) -> Vec<String> {
        let mut lines = Vec::new();
        for (run, prefix) in self.choose_for(name) {
            self.write_function(run, prefix, name, old, &mut lines);
        }
        lines
    }

    /// The checks of every function that is printed, prefix by prefix.
    pub fn all_functions(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for prefix in 0..self.prefixes.len() {
            let run = self.prefixes[prefix].runs[0];
            for name in self.outputs[run].order.iter().filter(|name| self.options.selects(name)) {
                if self.choose_for(name).iter().any(|&(_, chosen)| chosen == prefix) {
                    if !lines.is_empty() {
                        lines.push(";".to_owned());
                    }
                    self.write_function(run, prefix, name, &[], &mut lines);
                }
            }
        }
        lines
    }

    pub fn globals(&mut self, sections: &[Section]) -> Vec<String> {
        let mut lines = Vec::new();
        for &section in sections {
            let part = |output: &'a Output<'a>| {
                Some(output.section(section)).filter(|lines| !lines.is_empty())
            };
            for (run, prefix) in self.choose(part, |output| output.start(section)) {
                self.write_section(run, prefix, section, &mut lines);
            }
        }
        if !lines.is_empty() {
            lines.push(";.".to_owned());
        }
        lines
    }

    fn choose_for(&mut self, name: &str) -> Vec<(usize, usize)> {
        let chosen = self.choose(|output| output.functions.get(name), |_| None);
        let checked = |run: usize| chosen.iter().any(|(_, prefix)| self.runs[run].contains(prefix));
        let missed = (0..self.runs.len())
            .any(|run| self.outputs[run].functions.contains_key(name) && !checked(run));
        if missed && !self.conflicts.iter().any(|known| known == name) {
            self.conflicts.push(name.to_owned());
        }
        chosen
    }

    /// For each run, the first of its prefixes whose runs all print the same `part`.
    /// Like LLVM's script, this prefers one whose runs also print it at the same `place`.
    fn choose<T: PartialEq>(
        &self,
        part: impl Fn(&'a Output<'a>) -> Option<T>,
        place: impl Fn(&Output) -> Option<usize>,
    ) -> Vec<(usize, usize)> {
        let mut chosen: Vec<(usize, usize)> = Vec::new();
        for (run, prefixes) in self.runs.iter().enumerate() {
            let Some(own) = part(&self.outputs[run]) else { continue };
            if chosen.iter().any(|(_, prefix)| prefixes.contains(prefix)) {
                continue;
            }
            let agrees =
                |&other: &usize| other == run || part(&self.outputs[other]).as_ref() == Some(&own);
            let aligned = |&other: &usize| place(&self.outputs[other]) == place(&self.outputs[run]);
            let mut fitting =
                prefixes.iter().filter(|&&prefix| self.prefixes[prefix].runs.iter().all(agrees));
            let best =
                fitting.clone().find(|&&prefix| self.prefixes[prefix].runs.iter().all(aligned));
            if let Some(&prefix) = best.or_else(|| fitting.next()) {
                // A run that had two prefixes here would have to print the part twice.
                let runs = &self.prefixes[prefix].runs;
                chosen.retain(|&(_, other)| {
                    !self.prefixes[other].runs.iter().any(|run| runs.contains(run))
                });
                chosen.push((run, prefix));
            }
        }
        chosen
    }

    /// A variable can be used under `prefix` if every run of that prefix has seen it defined.
    fn variables(&self, run: usize, prefix: usize) -> Variables<'a, '_> {
        let runs = &self.prefixes[prefix].runs;
        let others = self.runs[run].iter().map(|&other| &self.prefixes[other]);
        let earlier = others.filter(|other| runs.iter().all(|run| other.runs.contains(run)));
        Variables::new(
            self.options,
            &self.outputs[run],
            earlier.map(|other| &other.variables).collect(),
        )
    }

    fn pattern(&self, line: &'a str, scope: Scope) -> Pattern<'a> {
        if self.options.literal_names { Pattern::literal(line) } else { Pattern::read(line, scope) }
    }

    fn write_function(
        &mut self,
        run: usize,
        prefix: usize,
        name: &str,
        old: &[Old],
        lines: &mut Vec<String>,
    ) {
        let function = &self.outputs[run].functions[name];
        let check = self.prefixes[prefix].name;
        let opening = usize::from(self.options.version >= 3);
        let parameters = function.parameters.get(opening..).unwrap_or_default();
        let body = function.body.iter().map(String::as_str);
        let labels = body
            .clone()
            .filter(|_| self.options.version >= 5)
            .filter_map(|line| line.strip_suffix(':'));
        let labels = labels.collect();
        let scope = Scope::Function(&labels);
        let patterns: Vec<_> =
            [parameters].into_iter().chain(body).map(|line| self.pattern(line, scope)).collect();

        let old = old.iter().filter(|old| old.prefix == check && !self.options.reset_names);
        let old: Vec<_> = old.map(|old| old.text).collect();
        let wanted =
            |value: Value| value.kind.is_local() && (!self.follow_names || is_number(value.name));
        let mut variables = self.variables(run, prefix);
        variables.name_locals(&patterns, old_names(&old, &patterns, wanted));

        if let Some(attributes) = function.attributes {
            lines.push(format!("; {check}: Function Attrs: {attributes}"));
        }
        let label = format!(
            "; {check}-LABEL: {}{}",
            self.label(function, &self.outputs[run]),
            &"("[..opening]
        );
        let parameters = variables.write(&patterns[0]);
        if patterns[0].values.is_empty() {
            lines.push(label + &parameters);
        } else {
            // FileCheck allows no variable in a label.
            lines.extend([label, format!("; {check}-SAME: {parameters}")]);
        }
        let mut after_gap = false;
        for (line, pattern) in function.body.iter().zip(&patterns[1..]) {
            if !line.is_empty() {
                let directive = match (after_gap, self.options.filters.is_empty()) {
                    (true, _) => ":       ",
                    (false, true) => "-NEXT:  ",
                    (false, false) => ":  ",
                };
                lines.push(["; ", check, directive, &variables.write(pattern)].concat());
            }
            after_gap = line.is_empty();
        }
        if !function.body.is_empty() {
            lines.push(";".to_owned());
        }
        let defined = variables.defined;
        self.prefixes[prefix].variables.extend(defined);
        self.prefixes[prefix].used = true;
    }

    fn label(&self, function: &Function, output: &Output) -> String {
        let mut label = String::new();
        if self.options.version >= 2 {
            label.push_str("define ");
            push_literal(&mut label, function.result, false);
        } else if self.options.signature || output.is_called_just_before(function) {
            label.push_str("define {{[^@]+}}");
        }
        label.push('@');
        push_literal(&mut label, function.name, false);
        label
    }

    fn write_section(
        &mut self,
        run: usize,
        prefix: usize,
        section: Section,
        lines: &mut Vec<String>,
    ) {
        let output = &self.outputs[run];
        let mut variables = self.variables(run, prefix);
        let mut checked = output.section(section).to_vec();
        match (self.options.globals(), section) {
            (Globals::All, _) => {}
            (Globals::Smart, Section::Metadata) => {
                let reached = reached_nodes(output, &variables);
                checked.retain(|line| {
                    line.split(' ').next().is_some_and(|node| reached.contains(node))
                });
            }
            _ => return,
        }
        if checked.is_empty() {
            return;
        }
        lines.push(";.".to_owned());
        for line in checked {
            let pattern = self.pattern(before_semicolon(line), Scope::Module);
            lines.push(format!(
                "; {}: {}",
                self.prefixes[prefix].name,
                portable(variables.write(&pattern), self.options.release)
            ));
        }
        let defined = variables.defined;
        self.prefixes[prefix].variables.extend(defined);
        self.prefixes[prefix].used = true;
    }
}

/// The nodes that the checks so far name, and all that those lead to.
fn reached_nodes<'a>(output: &Output<'a>, variables: &Variables<'a, '_>) -> FxHashSet<&'a str> {
    let named = |name: &&'a str| variables.shared(Value { kind: Kind::Node, name }).is_some();
    let mut pending: Vec<_> = output.nodes.keys().copied().filter(named).collect();
    let mut reached = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if let Some(operands) = output.nodes.get(node).filter(|_| reached.insert(node)) {
            let values =
                Pattern::read(operands, Scope::Module).values.into_iter().map(|(_, value)| value);
            pending.extend(values.filter(|value| value.kind == Kind::Node).map(|value| value.name));
        }
    }
    reached
}

/// Leaves open what depends on the machine: a compiler's version, and a file's folder.
fn portable(line: String, release: Option<u32>) -> String {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"]* )?(\w+ version )[0-9.]+[^" ]*(?: \([^)"]*\))?"#)
            .expect("the pattern is valid")
    });
    if let Some((start, rest)) = line.split_once("!DIFile(filename: \"")
        && let Some((path, rest)) = rest.split_once("\", directory: \"")
        && let Some((open, end)) = rest.rsplit_once('"')
        && !open.is_empty()
    {
        // All strings after the path are left open, a checksum too. Older scripts keep the path.
        let path = if release.is_some_and(|release| release < 21) {
            path
        } else {
            &["{{.*}}", path.rsplit('/').next().unwrap_or_default()].concat()
        };
        return [start, "!DIFile(filename: \"", path, "\", directory: {{.*}}", end].concat();
    }
    if line.contains(" version ") {
        VERSION.replace(&line, "\"{{.*}}${1}{{.*}}").into_owned()
    } else {
        line
    }
}
