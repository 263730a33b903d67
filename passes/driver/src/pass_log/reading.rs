//! Pairing the dumps of a log into steps.
//!
//! A function's change belongs to the passes that ran on it since it was last shown. That is one
//! pass, unless a dump between shows only a loop, or nothing because the pass deleted its loop.

use irlens_ir::tokens::significant;
use irlens_ir::{Name, Span};
use irlens_llvm::compile::LAST_PASS;
use irlens_llvm::log::{self, Content, Dump, Moment};
use irlens_syntax::SyntaxKind;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::steps::{ATTRIBUTES, LogDump, LogStep, PassLog, Printed};

const MACHINE_START: &str = "# Machine code for function ";
/// From these on, code generation makes IR that calls its own runtime. `-O0` has no [`LAST_PASS`].
const LOWERING: [&str; 5] =
    ["dwarf-eh-prepare", "dwarfehprepare", "win-eh-prepare", "winehprepare", "safe-stack"];

#[derive(Default)]
struct Followed<'a> {
    last: Option<Printed>,
    /// What has run on it since.
    passes: Vec<&'a str>,
    is_interprocedural: bool,
    /// A banner says that one of `passes` has run, and not only that it was about to.
    awaits_result: bool,
    /// A banner names it, so `-filter-print-funcs` does not hide what happens to it.
    is_named: bool,
    is_filtered: bool,
    is_lowered: bool,
    is_compared: bool,
}

/// What is known of one of the log's modules.
#[derive(Default)]
struct Unit<'a> {
    functions: FxHashMap<Name, Followed<'a>>,
    context: Option<usize>,
    has_start: bool,
    has_machine_code: bool,
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    log: PassLog,
    unit: Unit<'a>,
    id: Option<&'a str>,
    others: FxHashMap<Option<&'a str>, Unit<'a>>,
    /// The function of the last dump, for banners that name none.
    latest: Option<Name>,
}

impl PassLog {
    pub fn read(text: &str) -> PassLog {
        let mut reader = Reader { text, ..Reader::default() };
        let mut last = None;
        for dump in log::dumps(text) {
            reader.take(&dump);
            last = Some(dump);
        }
        if let Some(last) = last {
            match log::result_after(text, &last) {
                Some(result) => reader.take(&result),
                None if last.moment == Moment::Before && !last.is_of_code_generation => {
                    reader.log.last_unseen = Some(last.pass_name().to_owned());
                }
                None => {}
            }
        }
        let mut units: Vec<Unit<'_>> = std::mem::take(&mut reader.others).into_values().collect();
        units.push(std::mem::take(&mut reader.unit));
        units.into_iter().for_each(|unit| reader.close(unit));
        reader.log.functions.sort_by_cached_key(|it| (it.0.plain(), it.1.clone()));
        reader.log
    }
}

impl<'a> Reader<'a> {
    fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Span::from(start..start + part.len())
    }

    fn take(&mut self, dump: &Dump<'a>) {
        let content = dump.content();
        self.enter_unit(dump, content);
        let shown = functions_in(dump.text, content);
        let named = dump.function.filter(|_| !dump.is_of_component()).map(Name::from);
        let scope: Vec<Name> = match named {
            // A banner does not quote a name, so one with a space is known only from the text.
            Some(name) if content != Content::Part || shown.is_empty() => vec![name],
            None if shown.is_empty() && !dump.is_of_component() && !dump.is_of_module() => {
                self.latest.iter().cloned().collect()
            }
            _ => shown.iter().map(|it| it.0.clone()).collect(),
        };
        if let [only] = &scope[..] {
            self.latest = Some(only.clone());
        }
        if dump.function.is_some() || content != Content::Module {
            for name in scope.iter().filter(|_| content == Content::Part || scope.len() == 1) {
                self.unit.functions.entry(name.clone()).or_default().is_named = true;
            }
        }
        if dump.moment == Moment::After && !dump.is_unchanged() {
            self.run(dump, &scope);
        }
        if content != Content::Nothing {
            self.show(dump, content, shown);
        }
        if dump.moment == Moment::Before {
            self.run(dump, &scope);
        }
        let is_last = dump.moment == Moment::After && dump.pass == LAST_PASS;
        if dump.is_of_code_generation && (is_last || LOWERING.contains(&dump.pass)) {
            for name in scope {
                self.unit.functions.entry(name).or_default().is_lowered = true;
            }
        }
    }

    fn enter_unit(&mut self, dump: &Dump<'a>, content: Content) {
        if let Some(id) = dump.module_id().filter(|&id| Some(id) != self.id) {
            // What came before the first whole dump was of the same module.
            if self.id.is_some() {
                let unit = self.others.remove(&Some(id)).unwrap_or_default();
                self.others.insert(self.id, std::mem::replace(&mut self.unit, unit));
            }
            self.id = Some(id);
        }
        let is_next_run = self.unit.has_machine_code
            && content != Content::Nothing
            && dump.moment != Moment::Start
            && !dump.is_of_code_generation;
        if dump.moment == Moment::Start || is_next_run {
            let next = Unit { has_start: dump.moment == Moment::Start, ..Unit::default() };
            let done = std::mem::replace(&mut self.unit, next);
            self.close(done);
        }
        self.unit.has_machine_code |= content == Content::Machine;
    }

    fn run(&mut self, dump: &Dump<'a>, scope: &[Name]) {
        let pass = dump.pass_name();
        for name in scope {
            let followed = self.unit.functions.entry(name.clone()).or_default();
            if !followed.passes.contains(&pass) {
                followed.passes.push(pass);
            }
            followed.is_interprocedural |= dump.is_of_module() || dump.is_of_component();
            followed.awaits_result |= dump.moment == Moment::After;
            followed.is_lowered |= dump.is_of_code_generation && LOWERING.contains(&dump.pass);
        }
    }

    fn show(&mut self, dump: &Dump<'a>, content: Content, shown: Vec<(Name, &'a str, &'a str)>) {
        let index = self.log.dumps.len();
        if content == Content::Module {
            self.unit.context = Some(index);
        }
        if index == 0 && dump.moment == Moment::After {
            self.log.first_unseen = Some(dump.pass_name().to_owned());
        }
        let mut functions = Vec::new();
        for (name, attributes, text) in shown {
            let (span, attributes) = (self.span_of(text), self.span_of(attributes));
            let after = Printed { dump: index, span, attributes, context: self.unit.context };
            functions.push((name.clone(), span));
            let followed = self.unit.functions.entry(name.clone()).or_default();
            let passes = std::mem::take(&mut followed.passes);
            let is_interprocedural = std::mem::take(&mut followed.is_interprocedural);
            followed.awaits_result = false;
            followed.is_lowered |= content == Content::Machine;
            let is_alike = |before: &Printed| {
                let earlier = self.log.dumps.get(before.dump).map(|it| it.content);
                earlier.is_some_and(|it| (it == Content::Machine) == (content == Content::Machine))
            };
            let Some(before) = followed.last.replace(after).filter(is_alike) else { continue };
            let differs = self.text[before.attributes] != self.text[after.attributes]
                || !is_same_but_for_numbers(&self.text[before.span], text);
            followed.is_filtered |= differs && passes.is_empty() && !followed.is_named;
            followed.is_compared |= !passes.is_empty();
            if differs || !passes.is_empty() {
                let is_hidden = followed.is_filtered && !followed.is_named;
                let passes = if is_hidden { String::new() } else { passes.join(",") };
                self.log.steps.push(LogStep {
                    function: name,
                    passes,
                    before,
                    after,
                    differs,
                    is_interprocedural,
                    is_lowered: followed.is_lowered,
                });
            }
        }
        let title = match dump.moment {
            Moment::Start => "at the start".to_owned(),
            Moment::Before => format!("before {}", dump.pass_name()),
            Moment::After => format!("after {}", dump.pass_name()),
            Moment::SelectionInput => "before instruction selection".to_owned(),
            Moment::End => "at the end".to_owned(),
        };
        let sole = if let [(name, _)] = &functions[..] { Some(name.plain()) } else { None };
        let function =
            dump.function.map(String::from).or(sole.filter(|_| content != Content::Module));
        let (banner, text) = (self.span_of(dump.banner), self.span_of(dump.text));
        self.log.dumps.push(LogDump { title, function, banner, text, content, functions });
    }

    fn close(&mut self, unit: Unit<'a>) {
        for (name, followed) in unit.functions {
            let passes = followed.passes.join(",");
            let gap = match () {
                () if followed.last.is_none() => {
                    Some("the log never shows it whole, as `-print-module-scope` would".to_owned())
                }
                () if followed.awaits_result && !followed.is_lowered => Some(format!(
                    "the log does not show all of it after `{passes}`; `-print-after-all \
                     -print-module-scope` would"
                )),
                () if !followed.is_compared && !unit.has_start => Some(
                    "the log does not show it on both sides of any pass; `-print-changed` would"
                        .to_owned(),
                ),
                () => None,
            };
            self.log.functions.push((name, gap));
        }
    }
}

/// Each function that `text` has to its end: its name, its attributes and its text.
fn functions_in(text: &str, content: Content) -> Vec<(Name, &str, &str)> {
    let (opening, closing) = match content {
        Content::Machine => (MACHINE_START, "\n# End machine code"),
        _ => ("define ", "\n}"),
    };
    let mut done = 0;
    let function = |start: usize| {
        let above = &text[..start];
        if start < done || !(above.is_empty() || above.ends_with('\n')) {
            return None;
        }
        let length = memmem::find(&text.as_bytes()[start..], closing.as_bytes());
        done = length.map_or(text.len(), |length| start + length);
        let is_machine = content == Content::Machine;
        let own = &text[start..start + length? + if is_machine { 0 } else { closing.len() }];
        let header = own.lines().next()?;
        let name = match is_machine {
            true => Name::from(header[opening.len()..].rsplit_once(':')?.0),
            false => {
                let name = significant(header).find(|it| it.kind == SyntaxKind::GlobalName)?;
                Name::parse(&header[name.span][1..])
            }
        };
        let comment = above.lines().next_back().and_then(|line| line.strip_prefix(ATTRIBUTES));
        Some((name, comment.unwrap_or(&own[..0]), own.trim_end()))
    };
    memmem::find_iter(text.as_bytes(), opening).filter_map(function).collect()
}

/// LLVM numbers metadata and attribute groups afresh in each dump.
fn is_same_but_for_numbers(one: &str, other: &str) -> bool {
    fn pieces(text: &str) -> impl Iterator<Item = &str> {
        text.split(['!', '#']).map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()))
    }
    one == other || pieces(one).eq(pieces(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(name: &str, result: u32) -> String {
        format!("define i32 @{name}() {{\n  ret i32 {result}\n}}\n")
    }

    fn changes(log: &str) -> Vec<String> {
        PassLog::read(log).changes().map(LogStep::title).collect()
    }

    #[test]
    fn a_change_belongs_to_the_passes_since_the_function_was_last_shown() {
        let [a, b, c] = [1, 2, 3].map(|result| function("f", result));
        let after = format!(
            "; *** IR Dump After SROAPass on f ***\n{a}note: noise\n\
             ; *** IR Dump After GVNPass on g ***\n{}\
             ; *** IR Dump After InstCombinePass on f ***\n{b}\
             ; *** IR Dump After LICMPass on loop %l in function f ***\n\n; Loop:\nl:\n  br label %l\n\
             *** IR Pass LoopDeletionPass invalidated ***\n\
             ; *** IR Dump After SimplifyCFGPass on f ***\n{c}\
             ; *** IR Dump After GVNPass on f ***\ndefine i32 @f() {{\n  ret",
            function("g", 1)
        );
        for log in [after.replace('\n', "\r\n"), after] {
            assert_eq!(
                changes(&log),
                ["instcombine on @f", "licm,loop-deletion,simplifycfg on @f"]
            );
        }
        let before = format!(
            "; *** IR Dump Before SROAPass on f ***\n{a}\
             ; *** IR Dump Before GVNPass on f ***\n{b}; ModuleID = 'm'\nsource_filename = \"m\"\n{c}"
        );
        assert_eq!(changes(&before), ["sroa on @f", "gvn on @f"]);
    }

    #[test]
    fn no_step_leads_from_one_module_to_another() {
        let dump = |id: &str, result: u32| {
            let text = function("main", result);
            format!("; *** IR Dump After GVNPass on main ***\n; ModuleID = '{id}'\n{text}")
        };
        let log = [dump("a", 1), dump("b", 2), dump("a", 1), dump("b", 3)].concat();
        assert_eq!(changes(&log), ["gvn on @main"]);
    }
}
