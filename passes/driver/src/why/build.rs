//! What one compile command makes, and the mistakes that a question about it can have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use irlens_audit::Counterexample;
use irlens_backend::{Moment, Object, Stop};
use irlens_ir::{EntityKind, FieldName, Module, Node, NodeKind, commas, did_you_mean, excerpt};
use irlens_llvm::compile::{Compiler, Family, is_source};

use super::copy::name_of;
use crate::{Cancel, Error, SourcePlace, readable};

pub(super) struct Build {
    objects: Vec<Object>,
    pub front_end: Vec<Arc<Module>>,
    /// The source file, as the objects name it.
    file: PathBuf,
    /// And as messages do.
    pub name: String,
}

impl Build {
    /// `path` is the file as the user wrote it.
    pub fn new(compiler: &Compiler, path: &Path, cancel: &Cancel) -> Result<Build, Error> {
        let (objects, front_end) = std::thread::scope(|scope| {
            let objects = scope.spawn(|| compiler.objects(cancel.flag()));
            let modules = compiler.front_end(cancel.flag());
            let modules =
                modules.map(|all| all.into_iter().map(|it| Arc::new(Module::parse(it))).collect());
            (objects.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), modules)
        });
        let (bytes, front_end): (_, Vec<Arc<Module>>) = (objects?, front_end?);

        let is_full = |unit: &Node| unit.get(FieldName::EmissionKind).as_str() == Some("FullDebug");
        let main_file = front_end.iter().find_map(|module| {
            let mut units = module.named_metadata("llvm.dbg.cu").filter_map(|it| module.node(it));
            SourcePlace::of(
                module,
                module.node(units.find(|it| is_full(it))?.get(FieldName::File))?,
            )
        });
        let Some(main_file) = main_file else {
            return Err(Error::Refused(match is_source(path) {
                true => format!("`{}` describes no variables; add -g to it", compiler.command()),
                false => format!("{} describes no variables; make it with -g", path.display()),
            }));
        };
        let mut objects = Vec::new();
        for bytes in bytes {
            match Object::parse(&bytes) {
                // rustc adds an object for the allocator.
                Err(irlens_backend::Error::NoDebugInfo) => {}
                object => objects.push(object.map_err(|it| Error::Refused(it.to_string()))?),
            }
        }
        let (file, name) = match is_source(path) {
            true => (compiler.command().source.clone(), path.display().to_string()),
            false => (PathBuf::from(&main_file.file), excerpt(&main_file.file)),
        };
        // A link or a prefix map makes the compiler name the file otherwise. Only its end is sure,
        // and a name alone may be that of a library's file as well.
        let is_main = Path::new(&main_file.file).iter().any(|it| Some(it) == file.file_name());
        let parts: Vec<_> = file.iter().collect();
        let has_others = compiler.family() == Family::Rustc && !is_main;
        let count = parts.len().saturating_sub(usize::from(has_others));
        let has_code = |tail: &PathBuf| {
            objects.iter().any(|it| !it.lines(tail, Moment::Breakpoint).is_empty())
        };
        let tail = (0..count).map(|start| parts[start..].iter().collect()).find(has_code);
        Ok(Build { file: tail.unwrap_or(file), objects, front_end, name })
    }

    /// Each copy of the line. There is at least one.
    pub fn stops(&self, line: u32, moment: Moment) -> Result<Vec<Stop>, Error> {
        let at = |moment| -> Vec<Stop> {
            self.objects.iter().flat_map(|it| it.stops(&self.file, line, moment)).collect()
        };
        let stops = at(moment);
        if !stops.is_empty() {
            return Ok(stops);
        }
        let (name, lines) = (&self.name, self.lines(moment));
        let later = lines.partition_point(|&other| other <= line);
        let nearest = lines[..later].last().into_iter().chain(lines.get(later));
        let nearest: Vec<String> = nearest.map(u32::to_string).collect();
        let advice = match &nearest[..] {
            [] => "no line of that file has; is it the one that the command compiles, and is its code used?".to_owned(),
            lines => format!("try line {}", lines.join(" or ")),
        };
        let problem = match moment {
            Moment::InCall => "makes no call in the compiled code",
            Moment::Breakpoint if self.had_code(line) => {
                "has no code left to stop at, since it was optimised away or merged into other lines"
            }
            Moment::Breakpoint => "has no code",
        };
        let other = match moment == Moment::InCall && !at(Moment::Breakpoint).is_empty() {
            true => format!(
                "ask about a breakpoint there{}",
                if nearest.is_empty() { String::new() } else { format!(", or {advice}") }
            ),
            false => advice,
        };
        Err(Error::Refused(format!("{name}:{line} {problem}; {other}")))
    }

    /// The lines that can be asked about, in order.
    pub fn lines(&self, moment: Moment) -> Vec<u32> {
        let mut lines: Vec<u32> =
            self.objects.iter().flat_map(|it| it.lines(&self.file, moment)).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    fn nodes(&self, kind: NodeKind) -> impl Iterator<Item = (&Module, &Node)> {
        self.front_end.iter().flat_map(move |module| {
            let nodes = module.definitions().filter_map(|found| match &found.entity.kind {
                EntityKind::Metadata(_, node) => Some(node),
                _ => None,
            });
            nodes.filter(move |it| it.kind == kind).map(|node| (&**module, node))
        })
    }

    /// The line of a node that is in the file.
    fn line_of(&self, module: &Module, node: &Node) -> Option<u32> {
        let place = SourcePlace::of(module, node)?;
        (Path::new(&place.file).file_name() == self.file.file_name()).then_some(place.line)
    }

    fn had_code(&self, line: u32) -> bool {
        self.nodes(NodeKind::Location)
            .any(|(module, node)| self.line_of(module, node) == Some(line))
    }

    /// `words`, with each object that `inputs` make up for a parameter called as the source calls that.
    pub fn naming_objects(&self, inputs: &Counterexample, words: &str) -> String {
        let parameters = self.front_end.iter().find_map(|module| {
            let subprogram =
                module.node(module.global(&name_of(&inputs.function))?.debug_attachment())?;
            let variables = module.node(subprogram.get(FieldName::RetainedNodes))?.elements();
            let variables = variables.filter_map(|it| module.variable(it));
            let numbered = variables
                .filter_map(|it| Some((it.node.get(FieldName::Arg).as_unsigned()?, it.name)));
            Some(numbered.collect::<BTreeMap<_, _>>())
        });
        // The front end may split a parameter, or add one for the result.
        let parameters =
            parameters.filter(|it| it.len() == inputs.arguments.len()).unwrap_or_default();
        let is_object =
            |word: &str| word.strip_prefix("object").is_some_and(|it| it.parse::<u32>().is_ok());
        let is_edge = |character: char| !character.is_alphanumeric() && character != '_';
        let renamed = words.split_inclusive(is_edge).map(|piece| {
            let word = piece.trim_end_matches(is_edge);
            let mut pairs = inputs.arguments.iter().zip(parameters.values());
            match pairs.find(|it| it.0 == word && is_object(word) && !it.1.is_empty()) {
                Some((_, name)) => format!("{name}{}", &piece[word.len()..]),
                None => piece.to_owned(),
            }
        });
        renamed.collect()
    }

    /// For a name that no copy of the line has in scope: where a variable of that name is.
    pub fn elsewhere(&self, name: &str, line: u32, stops: &[Stop]) -> Result<String, Error> {
        let is_named = |it: &(&Module, &Node)| readable(it.1.get(FieldName::Name)) == name;
        let declared = self.nodes(NodeKind::LocalVariable).filter(is_named);
        let declared = declared.filter_map(|(module, node)| self.line_of(module, node));
        if let Some(declared) = declared.min_by_key(|it| it.abs_diff(line)) {
            return Ok(format!(
                "it is declared on line {declared}, in a scope that does not hold this line's code"
            ));
        }
        let place = format!("{}:{line}", self.name);
        if self.nodes(NodeKind::GlobalVariable).any(|it| is_named(&it)) {
            return Err(Error::Refused(format!(
                "`{name}` is a global variable, and irlens follows only local ones; leave the name \
                 out to list those at {place}"
            )));
        }
        let mut names: Vec<&str> =
            stops.iter().flat_map(|it| &it.variables).map(|it| &*it.name).collect();
        names.sort_unstable();
        names.dedup();
        let hint = match did_you_mean(name, &names) {
            hint if !hint.is_empty() => hint,
            _ if names.is_empty() => "; none is in scope there".to_owned(),
            _ => format!("; in scope there: {}", commas(names.iter())),
        };
        Err(Error::Refused(format!("there is no variable `{}` at {place}{hint}", excerpt(name))))
    }
}
