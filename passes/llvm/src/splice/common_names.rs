//! One set of names for the baseline and the result: the document's, wherever it has one.
//!
//! A node or attribute group that the document lacks gets a provisional number, the same on both
//! sides for the same content. It becomes a real one only if it is written.

use irlens_ir::{
    Definition, EntityKind, Keyword, Metadata, Module, Name, Spelling, Symbol, renamed,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content_hashes::group_members;
use crate::input::{ANCHORS, OptInput, name_for_opt, symbol_in_document};
use crate::spelling::{LIFETIME, debug_spelling, respell, with_older_floats};

pub(super) const FIRST_PROVISIONAL: u32 = 3 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Baseline,
    Result,
}

/// From one side's numbers to the common ones.
#[derive(Default)]
struct Numbers {
    nodes: FxHashMap<u32, u32>,
    groups: FxHashMap<u32, u32>,
}

pub(super) struct CommonNames<'a> {
    document: &'a Module,
    modules: [&'a Module; 2],
    numbers: [Numbers; 2],
    /// From common names back to the result's, where they differ.
    in_result: FxHashMap<Symbol, Symbol>,
    /// Globals of LLVM's whose names the document has already given to something else.
    renamed: FxHashMap<Name, Name>,
    spelling: Spelling,
}

impl<'a> CommonNames<'a> {
    pub fn new(
        document: &'a Module,
        input: &OptInput,
        baseline: &'a Module,
        result: &'a Module,
    ) -> CommonNames<'a> {
        let mut interner = Interner::default();
        for symbol in document.names() {
            if let Symbol::AttributeGroup(id) = *symbol {
                let known = interner.groups.entry(group_members(document, id)).or_insert(id);
                *known = id.min(*known);
            }
        }
        let numbers = [baseline, result].map(|module| interner.number(module, &input.anchors));
        let renamed = rename_clashes(document, baseline, result);
        let mut in_result = FxHashMap::default();
        let (node, group, global) = (Symbol::Metadata, Symbol::AttributeGroup, Symbol::Global);
        in_result.extend(numbers[1].nodes.iter().map(|(&own, &new)| (node(new), node(own))));
        in_result.extend(numbers[1].groups.iter().map(|(&own, &new)| (group(new), group(own))));
        in_result
            .extend(renamed.iter().map(|(own, new)| (global(new.clone()), global(own.clone()))));
        let spelling = debug_spelling(document);
        CommonNames { document, modules: [baseline, result], numbers, in_result, renamed, spelling }
    }

    pub fn module(&self, side: Side) -> &'a Module {
        self.modules[side as usize]
    }

    /// `None` for what is never compared, but only written on demand.
    pub fn common_symbol(&self, side: Side, symbol: Symbol) -> Option<Symbol> {
        Some(match symbol {
            Symbol::Metadata(id) => {
                let common = *self.numbers[side as usize].nodes.get(&id)?;
                (common < FIRST_PROVISIONAL).then_some(Symbol::Metadata(common))?
            }
            Symbol::Global(name) if self.renamed.contains_key(&name) => {
                Symbol::Global(self.renamed[&name].clone())
            }
            Symbol::Comdat(_) | Symbol::NamedMetadata(_) => symbol,
            _ => symbol_in_document(&symbol)?,
        })
    }

    pub fn in_result(&self, common: &Symbol) -> Option<Definition<'a>> {
        let result = self.module(Side::Result);
        match (self.in_result.get(common), common) {
            (Some(own), _) => result.lookup(own),
            (None, Symbol::Metadata(_) | Symbol::AttributeGroup(_)) => None,
            (None, Symbol::Global(name))
                if self.renamed.contains_key(name) && name.text().is_some() =>
            {
                None
            }
            (None, Symbol::Global(name)) => result.lookup(&Symbol::Global(name_for_opt(name))),
            (None, Symbol::Type(name)) => {
                result.lookup(&Symbol::Type(name_for_opt(name))).or_else(|| result.lookup(common))
            }
            (None, _) => result.lookup(common),
        }
    }

    /// The globals and named metadata that the pipeline made.
    pub fn created(&self) -> impl Iterator<Item = Symbol> {
        let symbols = self.module(Side::Result).definitions().filter_map(|it| it.entity.symbol());
        symbols
            .filter(|symbol| matches!(symbol, Symbol::Global(_) | Symbol::NamedMetadata(_)))
            .filter(|symbol| !self.module(Side::Baseline).defines(symbol))
            .filter_map(|symbol| self.common_symbol(Side::Result, symbol))
    }

    /// A shortcut for the great mass of nodes: equal text whose numbers mean the same.
    pub fn are_alike(&self, before: Definition<'_>, after: Definition<'_>) -> bool {
        let EntityKind::Metadata(_, node) = &before.entity.kind else { return false };
        let [baseline, result] = &self.numbers;
        let mut is_alike = before.text() == after.text();
        node.visit_references(&mut |id, _| {
            is_alike &= baseline.nodes.get(&id) == result.nodes.get(&id)
        });
        is_alike
    }

    /// An entity's text in common names and in the document's debug spelling.
    pub fn text(&self, side: Side, definition: Definition<'_>) -> String {
        let numbers = &self.numbers[side as usize];
        let text = renamed(definition.text(), |symbol| match symbol {
            Symbol::Metadata(id) => numbers.nodes.get(id).copied().map(Symbol::Metadata),
            Symbol::AttributeGroup(id) => {
                numbers.groups.get(id).copied().map(Symbol::AttributeGroup)
            }
            _ => self.common_symbol(side, symbol.clone()),
        });
        let is_function = definition.entity.body().is_some();
        if is_function {
            respell(text, self.spelling, self.document)
        } else {
            with_older_floats(text, self.document)
        }
    }
}

#[derive(Default)]
struct Interner {
    /// By text in common numbers.
    nodes: FxHashMap<String, u32>,
    groups: FxHashMap<Vec<String>, u32>,
    count: u32,
}

impl Interner {
    fn number(&mut self, module: &Module, anchors: &[u32]) -> Numbers {
        let mut numbers = Numbers::default();
        let listed: Vec<&Metadata> = module.named_metadata(ANCHORS).collect();
        // Equal nodes of the document are one node to LLVM. The first stands for them all.
        for (node, &id) in listed.iter().zip(anchors).filter(|_| listed.len() == anchors.len()) {
            if let Metadata::Id(own) = node {
                numbers.nodes.entry(*own).or_insert(id);
            }
        }
        for definition in module.definitions() {
            match definition.entity.kind {
                EntityKind::Metadata(id, _) if !numbers.nodes.contains_key(&id) => {
                    self.number_node(module, id, &mut numbers.nodes);
                }
                EntityKind::AttributeGroup(id, _) => {
                    let fresh = self.provisional();
                    let common = *self.groups.entry(group_members(module, id)).or_insert(fresh);
                    numbers.groups.insert(id, common);
                }
                _ => {}
            }
        }
        numbers
    }

    fn provisional(&mut self) -> u32 {
        self.count += 1;
        FIRST_PROVISIONAL + self.count
    }

    /// Numbers the operands first. A distinct node, or one in a cycle, equals no other.
    fn number_node(&mut self, module: &Module, root: u32, numbers: &mut FxHashMap<u32, u32>) {
        let mut open = FxHashSet::default();
        let mut stack = vec![(root, false)];
        while let Some((id, is_ready)) = stack.pop() {
            let Some(definition) = module.lookup(&Symbol::Metadata(id)) else { continue };
            let EntityKind::Metadata(_, node) = &definition.entity.kind else { continue };
            if numbers.contains_key(&id) {
                continue;
            }
            let common = if is_ready {
                let body = definition.text().split_once('=').map_or("", |(_, body)| body);
                let key = renamed(body, |symbol| match symbol {
                    Symbol::Metadata(id) => numbers.get(id).copied().map(Symbol::Metadata),
                    _ => None,
                });
                let fresh = self.provisional();
                *self.nodes.entry(key).or_insert(fresh)
            } else if node.distinct || !open.insert(id) {
                self.provisional()
            } else {
                stack.push((id, true));
                node.visit_references(&mut |operand, _| stack.push((operand, false)));
                continue;
            };
            numbers.insert(id, common);
        }
    }
}

/// New names for the globals that LLVM made under a name that the document already uses. LLVM
/// cannot know of those: a slice lacks most names, and no input has a numbered global.
fn rename_clashes(document: &Module, baseline: &Module, result: &Module) -> FxHashMap<Name, Name> {
    let is_free = |name: &Name| document.global(name).is_none() && result.global(name).is_none();
    let mut numbers = (0..).map(Name::Number).filter(|name| document.global(name).is_none());
    let mut renamed = FxHashMap::default();
    for global in result.definitions_among_code().filter_map(|found| found.entity.global()) {
        let is_local = matches!(global.linkage(), Keyword::Private | Keyword::Internal);
        let is_upgraded = |text: &str| {
            let own = document.global(&global.name).filter(|_| text.starts_with("llvm."));
            own.is_some_and(|own| own.parameters.len() != global.parameters.len())
                && !text.starts_with("llvm.dbg.")
                && !text.starts_with(LIFETIME)
        };
        let new = match &global.name {
            // LLVM gave the intrinsic a new signature, and other functions still call it by the
            // old one. It reads past any suffix on the name of an overloaded intrinsic.
            Name::Text(text) if is_upgraded(text) => Some(format!("{text}.new").as_str().into()),
            name if baseline.global(name).is_some() => None,
            Name::Number(_) => numbers.next(),
            name @ Name::Text(text) if is_local && document.global(name).is_some() => {
                (1..).map(|suffix| Name::from(format!("{text}.{suffix}").as_str())).find(is_free)
            }
            Name::Text(_) => None,
        };
        renamed.extend(new.map(|new| (global.name.clone(), new)));
    }
    renamed
}
