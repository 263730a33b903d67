//! Readable names for local values, which owe nothing to those of the input.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Function, Module, Name, Opcode, Symbol, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) type Names = FxHashMap<Value, Name>;

/// Hands out `stem`, `stem2`, `stem3` and so on.
#[derive(Default)]
pub(crate) struct Namer {
    counts: FxHashMap<String, u32>,
    given: FxHashSet<Name>,
}

impl Namer {
    pub fn fresh(&mut self, stem: &str, is_taken: impl Fn(&Name) -> bool) -> Name {
        loop {
            let count = self.counts.entry(stem.to_owned()).or_default();
            *count += 1;
            let text = if *count == 1 { stem.to_owned() } else { format!("{stem}{count}") };
            let name = Name::from(text.as_str());
            if !is_taken(&name) && self.given.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// Names for the arguments, and for the blocks that `cfg` reaches with their instructions. None is
/// also the name of a type.
pub(crate) fn local_names(module: &Module, function: &Function, cfg: &Cfg) -> Names {
    let mut described: FxHashMap<Value, &str> = FxHashMap::default();
    for (_, record) in function.all_records() {
        let name = module.variable(&record.variable).map_or("", |variable| variable.name);
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if let ([location], true) = (&*record.locations, is_word) {
            described.entry(location.value).or_insert(name);
        }
    }
    let (mut names, mut namer) = (Names::default(), Namer::default());
    let mut name = |value: Value, stem: &str| {
        let stem = described.get(&value).copied().unwrap_or(stem);
        names.insert(value, namer.fresh(stem, |name| module.defines(&Symbol::Type(name.clone()))));
    };
    for (index, argument) in (0..).zip(&function.arguments) {
        let stem = match argument.ty {
            Type::BOOL => "cond",
            ty if ty.is_pointer() => "p",
            _ => "x",
        };
        name(Value::Argument(index), stem);
    }
    let order: FxHashMap<BlockId, usize> =
        cfg.reverse_postorder().iter().copied().zip(0..).collect();
    for block in function.blocks().filter(|&block| cfg.is_reachable(block)) {
        let stem = match block {
            _ if block == function.entry() => "entry",
            _ if cfg.predecessors(block).iter().any(|it| order.get(it) >= order.get(&block)) => {
                "loop"
            }
            _ if cfg.successors(block).is_empty() => "exit",
            _ if cfg.predecessors(block).len() > 1 => "join",
            _ => "block",
        };
        name(block.into(), stem);
        for id in function.instructions(block).filter(|&id| function[id].name.is_some()) {
            match function[id].opcode {
                Opcode::Alloca => name(id.into(), "slot"),
                Opcode::GetElementPtr => name(id.into(), "address"),
                Opcode::ICmp | Opcode::FCmp => name(id.into(), "test"),
                opcode => name(id.into(), &opcode.to_string()),
            }
        }
    }
    names
}
