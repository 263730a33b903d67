//! The tree of lexical scopes and inlined calls of one function. Keys come from the source, never
//! from metadata numbers, so they agree between versions.

use cranelift_entity::EntityRef;
use irlens_ir::{FieldName, Function, InstructionId, Metadata, Module, Node, NodeKind, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bits::{hash, mix};

/// Longer chains of scopes are taken for cycles.
const DEEPEST_SCOPE: usize = 4096;

/// A chain of call sites, hashed so that it is the same whichever of them are inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub hash: u64,
    power: u64,
}

impl Context {
    pub const OUTERMOST: Context = Context { hash: 0, power: 1 };

    pub fn of_call(position: u64) -> Context {
        Context { hash: position | 1, power: 0x9E37_79B9_7F4A_7C15 }
    }

    /// For a chain that tells calls apart only by their lines.
    pub fn of_line(line: u32) -> Context {
        Context::of_call(hash(line) << 1)
    }

    pub fn then(self, inner: Context) -> Context {
        Context {
            hash: self.hash.wrapping_mul(inner.power).wrapping_add(inner.hash),
            power: self.power.wrapping_mul(inner.power),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The root is its own parent.
    pub parent: u32,
    pub key: u64,
    pub context: Context,
    /// An index into the bodies.
    pub body: u32,
    /// The scope's place in preorder, and how many scopes it holds, itself included.
    first: u32,
    size: u32,
}

/// The code of one source function: the function's own, or that of one inlined call.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// That of its subprogram.
    pub key: u64,
    /// The body and the line of the call.
    pub call: Option<(u32, u32)>,
    /// The lines of all the calls that lead here, and whether one of them is 0.
    pub calls: Context,
    pub is_merged: bool,
    /// The lines on which it is declared and on which it starts.
    pub opening: [u32; 2],
    pub has_key_instructions: bool,
}

impl Body {
    fn of(subprogram: Option<&Node>) -> Body {
        let line = |name| subprogram.and_then(|it| it.get(name).as_unsigned()).unwrap_or(0) as u32;
        Body {
            key: subprogram.map_or(0, key_of_subprogram),
            call: None,
            calls: Context::OUTERMOST,
            is_merged: false,
            opening: [FieldName::Line, FieldName::ScopeLine].map(line),
            has_key_instructions: subprogram
                .is_some_and(|it| *it.get(FieldName::KeyInstructions) == Metadata::Bool(true)),
        }
    }
}

/// Where an instruction is in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// The root for an instruction without a location.
    pub scope: u32,
    /// A hash of the line and column.
    pub position: u64,
    pub line: u32,
    /// A debugger can stop here: the instruction has a line and becomes code.
    pub is_step: bool,
}

pub struct Scopes {
    pub all: Vec<Scope>,
    /// The function's own comes first.
    pub bodies: Vec<Body>,
    sites: Vec<Site>,
    indices: FxHashMap<(Metadata, Metadata), u32>,
    inlined: FxHashSet<u64>,
}

pub fn subprogram_key(module: &Module, subprogram: &Metadata) -> Option<u64> {
    module.node_of_kind(subprogram, NodeKind::Subprogram).map(key_of_subprogram)
}

fn key_of_subprogram(node: &Node) -> u64 {
    let name = node.get(FieldName::LinkageName).as_str().or(node.get(FieldName::Name).as_str());
    mix(hash(name), node.get(FieldName::Line).as_unsigned().unwrap_or(0))
}

/// Whether an entry is of a kind that becomes machine code.
pub fn is_code(function: &Function, id: InstructionId) -> bool {
    !matches!(function[id].opcode, Opcode::Phi | Opcode::Alloca | Opcode::Record)
        && !is_marker(function, id)
}

fn is_marker(function: &Function, id: InstructionId) -> bool {
    let name = function.callee(id).and_then(|name| name.text()?.strip_prefix("llvm."));
    let markers = ["lifetime.", "assume", "experimental.noalias", "invariant."];
    name.is_some_and(|name| markers.iter().any(|marker| name.starts_with(marker)))
}

impl Scopes {
    pub fn new(module: &Module, function: &Function) -> Scopes {
        let own =
            Body::of(module.node_of_kind(function.header.debug_attachment(), NodeKind::Subprogram));
        let (key, context) = (own.key, Context::OUTERMOST);
        let mut scopes = Scopes {
            all: vec![Scope { parent: 0, key, context, body: 0, first: 0, size: 1 }],
            bodies: vec![own],
            sites: vec![Site::default(); function.instruction_capacity()],
            indices: FxHashMap::default(),
            inlined: FxHashSet::default(),
        };
        let mut previous = None;
        for id in function.all_entries() {
            let Some(location) = module.location(&function[id].debug_location) else { continue };
            let place = (location.scope, location.inlined_at);
            let scope = match previous {
                Some((known, scope)) if known == place => scope,
                _ => scopes.add(module, place.0, place.1),
            };
            previous = Some((place, scope));
            let (line, is_step) =
                (location.line as u32, location.line > 0 && is_code(function, id));
            scopes.sites[id.index()] =
                Site { scope, position: mix(location.line, location.column), line, is_step };
        }
        scopes
    }

    /// The index of a scope, which is added with its ancestors if it is new.
    pub fn add<'m>(
        &mut self,
        module: &'m Module,
        scope: &'m Metadata,
        inlined_at: &'m Metadata,
    ) -> u32 {
        let (mut missing, mut place) = (Vec::new(), (scope, inlined_at));
        let mut parent = loop {
            if let Some(&index) = self.indices.get(&(place.0.clone(), place.1.clone())) {
                break index;
            }
            let Some(node) = module.node(place.0).filter(|_| missing.len() < DEEPEST_SCOPE) else {
                break 0;
            };
            let is_block = matches!(node.kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile);
            let call = module.location(place.1).filter(|_| !is_block);
            missing.push((place, node, call));
            place = match call {
                Some(call) => (call.scope, call.inlined_at),
                None if is_block => (node.get(FieldName::Scope), place.1),
                None => break 0,
            };
        };
        for (place, node, call) in missing.into_iter().rev() {
            let outer = self.all[parent as usize];
            let number = |name| node.get(name).as_unsigned().unwrap_or(0);
            let mut body = outer.body;
            let inner = match call {
                Some(call) => {
                    let (caller, line) = (self.bodies[body as usize], call.line as u32);
                    self.bodies.push(Body {
                        call: Some((body, line)),
                        calls: caller.calls.then(Context::of_line(line)),
                        is_merged: caller.is_merged || line == 0,
                        ..Body::of(Some(node))
                    });
                    body = self.bodies.len() as u32 - 1;
                    self.inlined.insert(key_of_subprogram(node));
                    let call = Context::of_call(mix(call.line, call.column));
                    Some((key_of_subprogram(node), outer.context.then(call)))
                }
                None if node.kind == NodeKind::LexicalBlock => {
                    let position = mix(number(FieldName::Line), number(FieldName::Column));
                    Some((mix(outer.key, position), outer.context))
                }
                None => None,
            };
            if let Some((key, context)) = inner {
                self.all.push(Scope { parent, key, context, body, first: 0, size: 1 });
                parent = self.all.len() as u32 - 1;
            }
            self.indices.insert((place.0.clone(), place.1.clone()), parent);
        }
        parent
    }

    pub fn find(&self, scope: &Metadata, inlined_at: &Metadata) -> Option<u32> {
        self.indices.get(&(scope.clone(), inlined_at.clone())).copied()
    }

    /// The subprograms that have code here, each with the call that it is inlined at.
    pub fn subprograms<'s>(
        &'s self,
        module: &'s Module,
    ) -> impl Iterator<Item = (&'s Node, &'s Metadata)> {
        let found = |(scope, at): &'s (Metadata, Metadata)| {
            Some((module.node_of_kind(scope, NodeKind::Subprogram)?, at))
        };
        self.indices.keys().filter_map(found)
    }

    /// Numbers the tree, once every scope is in it. A parent comes before its children.
    pub fn finish(&mut self) {
        for index in (1..self.all.len()).rev() {
            let Scope { parent, size, .. } = self.all[index];
            self.all[index].first = self.all[parent as usize].size;
            self.all[parent as usize].size += size;
        }
        for index in 1..self.all.len() {
            self.all[index].first += self.all[self.all[index].parent as usize].first;
        }
    }

    #[inline]
    pub fn site(&self, id: InstructionId) -> Site {
        self.sites[id.index()]
    }

    #[inline]
    pub fn of(&self, id: InstructionId) -> &Scope {
        &self.all[self.site(id).scope as usize]
    }

    #[inline]
    pub fn body_of(&self, id: InstructionId) -> &Body {
        &self.bodies[self.of(id).body as usize]
    }

    /// The instruction's body and line, then those of the calls that it is inlined at.
    pub fn lines_outwards(&self, id: InstructionId) -> impl Iterator<Item = (&Body, u32)> {
        std::iter::successors(Some((self.body_of(id), self.site(id).line)), |(body, _)| {
            body.call.map(|(caller, line)| (&self.bodies[caller as usize], line))
        })
    }

    /// Whether the instruction is in `scope`, or in a scope or an inlined call inside it.
    #[inline]
    pub fn holds(&self, scope: u32, id: InstructionId) -> bool {
        let outer = &self.all[scope as usize];
        self.of(id).first.wrapping_sub(outer.first) < outer.size
    }

    /// `scope`, then the scopes around it.
    pub fn outwards(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&scope| {
            (scope != 0).then(|| self.all[scope as usize].parent)
        })
    }

    /// Whether a debugger can stop anywhere.
    pub fn has_steps(&self) -> bool {
        self.sites.iter().any(|site| site.is_step)
    }

    pub fn inlines(&self, subprogram: u64) -> bool {
        self.inlined.contains(&subprogram)
    }
}
