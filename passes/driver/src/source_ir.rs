//! The IR of the function around a line of C, C++ or Rust, from the user's own compiler.

use irlens_ir::{FieldName, Module, Name, Node};
use irlens_llvm::compile::Compiler;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Cancel, Error, SourcePlace, source_name};

pub struct SourceIr {
    pub module: Module,
    pub function: Name,
    pub notes: Vec<String>,
}

/// The code that one function of the source has in one function of the IR.
struct Presence {
    /// Which of the compiler's modules.
    module: usize,
    function: Name,
    is_inlined: bool,
    /// With the line of its header, this tells the source's function from any other.
    name: String,
    first_line: u32,
    last_line: u32,
}

/// The function around `line` of the command's source, as the optimiser receives it or, if
/// `is_optimised`, leaves it.
pub fn source_ir(
    compiler: &Compiler,
    line: u32,
    is_optimised: bool,
    cancel: &Cancel,
    progress: &dyn Fn(&str),
) -> Result<SourceIr, Error> {
    progress("running the front end");
    let mut modules = parsed(compiler.front_end(cancel.flag())?);
    let file = compiler.command().source.file_name().unwrap_or_default().display();
    if !modules.iter().any(|it| it.named_metadata("llvm.dbg.cu").next().is_some()) {
        let command = compiler.command();
        return Err(Error::Refused(format!("`{command}` makes no debug info; add `-g` to it")));
    }
    let mut found = presences(compiler, &modules);
    let reach = above_closing_brackets(compiler, line);
    let around = found.iter().filter(|it| it.first_line <= line && it.last_line >= reach);
    let innermost =
        around.max_by_key(|it| (it.last_line >= line, it.first_line)).ok_or_else(|| {
            Error::Refused(format!(
                "no function has code at {file}:{line}; one that is never used may not be compiled"
            ))
        })?;
    let (name, first_line) = (innermost.name.clone(), innermost.first_line);
    if is_optimised {
        progress("running the optimiser");
        modules = parsed(compiler.optimised(cancel.flag())?);
        found = presences(compiler, &modules);
    }

    found.retain(|it| it.first_line == first_line && it.name == name);
    found.sort_by_key(|it| it.is_inlined);
    let first = found.first().ok_or_else(|| {
        Error::Refused(format!(
            "the optimiser leaves no code of `{name}`; open it before optimisation"
        ))
    })?;
    let others = found.iter().filter(|it| it.is_inlined == first.is_inlined).count() - 1;
    let mut notes = Vec::new();
    if first.is_inlined {
        let caller = source_name(&first.function);
        let more = if others > 0 { format!(", and into {others} more") } else { String::new() };
        notes.push(format!("`{name}` is inlined into `{caller}`, which is shown{more}"));
    } else if others > 0 {
        notes.push(format!("this is the first of {} instances of `{name}`", others + 1));
    }
    Ok(SourceIr {
        module: modules.swap_remove(first.module),
        function: first.function.clone(),
        notes,
    })
}

/// A function's last brace may have no code, so lines of such brackets go with the line above them.
fn above_closing_brackets(compiler: &Compiler, line: u32) -> u32 {
    let text = std::fs::read(&compiler.command().source).unwrap_or_default();
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').take(line as usize).collect();
    let only_closes = |line: &[u8]| !line.is_empty() && line.iter().all(|it| b"}); ".contains(it));
    line - lines.iter().rev().take_while(|line| only_closes(line.trim_ascii())).count() as u32
}

fn parsed(texts: Vec<String>) -> Vec<Module> {
    texts.into_iter().map(Module::parse).collect()
}

/// Of the functions of the command's source, in text order.
fn presences(compiler: &Compiler, modules: &[Module]) -> Vec<Presence> {
    let command = compiler.command();
    let is_in_source = |place: &SourcePlace| {
        let path = place.path(&command.directory).and_then(|it| it.0.canonicalize().ok());
        path.is_some_and(|path| path == command.source)
    };
    let mut all = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        let within = |definition| {
            let Some(function) = module.lower(definition) else { return Vec::new() };
            let own = module.node(function.header.debug_attachment());
            let mut last_lines: FxHashMap<*const Node, (&Node, u64)> = FxHashMap::default();
            last_lines.extend(own.map(|own| (std::ptr::from_ref(own), (own, 0))));
            for at in function
                .all_entries()
                .flat_map(|id| module.inline_chain(&function[id].debug_location))
            {
                if let Some(node) = module.subprogram_of(at.scope).and_then(|it| module.node(it)) {
                    let last = &mut last_lines.entry(node).or_insert((node, 0)).1;
                    *last = at.line.max(*last);
                }
            }
            let presence = |(node, last_line): (&Node, u64)| {
                let place = SourcePlace::of(module, node).filter(is_in_source)?;
                let name = crate::readable(node.get(FieldName::Name));
                Some(Presence {
                    module: index,
                    function: function.name().clone(),
                    is_inlined: !own.is_some_and(|own| std::ptr::eq(own, node)),
                    name: name
                        .split('<')
                        .next()
                        .filter(|it| *it != "operator")
                        .unwrap_or(&name)
                        .to_owned(),
                    first_line: place.line,
                    last_line: place.line.max(last_line as u32),
                })
            };
            last_lines.into_values().filter_map(presence).collect()
        };
        let functions: Vec<_> = module.functions().collect();
        all.par_extend(functions.into_par_iter().flat_map_iter(within));
    }
    all
}
