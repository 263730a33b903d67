//! Calls that the second version has inlined. The first version takes the callee's body for them.
//!
//! What only the callee's attributes forbid is not encoded. That leaves the first version with less
//! undefined behaviour than it has, which can only cost a proof.

use std::mem::replace;

use irlens_debuginfo::Context;
use irlens_ir::{
    Attribute, Diagnostic, Global, InstructionId, Keyword as K, Metadata, Module, Name, Opcode,
    Type,
};
use irlens_verify::{CheckOptions, check_function};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, Encoder, Failure, Frame, Inlined, MOST_INSTRUCTIONS};
use super::operations::{ODD_INSTRUCTION, Operands};
use super::paths::chosen;
use super::scalar::Scalars;
use crate::address::Object;
use crate::pair::{Pair, is_internal};
use crate::program::Program;
use crate::sameness::each_attribute;
use crate::unmodelled;

/// The callees that the interpreter enters too, of which no call is left, and whose body is all
/// that a call of them does.
pub fn inlined<'a>(pair: &Pair<'a>) -> Inlined<'a> {
    let callees = |program: &Program<'_>| -> Vec<Name> {
        let function = &*program.function;
        function.all_instructions().filter_map(|id| function.callee(id).cloned()).collect()
    };
    let mut seen: FxHashSet<Name> = callees(&pair.after.subject).into_iter().collect();
    let (mut found, mut pending) = (FxHashMap::default(), callees(&pair.before.subject));
    while let Some(name) = pending.pop().filter(|_| found.len() < MOST_INSTRUCTIONS) {
        if seen.insert(name.clone())
            && is_seen_through(pair, &name)
            && let Some(body) = pair.before.program(&name)
            && is_plain(&body, &pair.before.subject)
        {
            pending.extend(callees(&body));
            found.insert(name, body);
        }
    }
    found
}

fn is_seen_through(pair: &Pair<'_>, name: &Name) -> bool {
    let is_defined = pair.before.target.module.global(name).is_some_and(|it| it.body.is_some());
    let object = is_defined.then(|| pair.address_of(name).map(|it| pair.space.object(it)));
    let Some(Ok(Object::Global(index))) = object else { return false };
    pair.global(index).is_some_and(|global| pair.callee(&global).is_seen_through)
}

/// Whether the linker or the loader may put another body in the place of this one.
fn may_be_replaced(module: &Module, header: &Global) -> bool {
    let is_asked = |flag: &Metadata| {
        let mut elements = module.node(flag).into_iter().flat_map(|it| it.elements());
        elements.nth(1).and_then(Metadata::as_str) == Some("SemanticInterposition")
            && elements.next().and_then(Metadata::as_unsigned) != Some(0)
    };
    let is_local = is_internal(header) || header.attributes.modifier(K::DsoLocal).is_some();
    header.is_interposable()
        || !is_local && module.named_metadata("llvm.module.flags").any(is_asked)
}

fn is_plain(callee: &Program<'_>, caller: &Program<'_>) -> bool {
    let (function, module) = (&*callee.function, callee.target.module);
    let is_special = |word: K| {
        matches!(word, K::Byval | K::Inalloca | K::Preallocated | K::Swifterror | K::Naked)
    };
    let attributes = &function.header.attributes;
    let is_valid = || {
        let found = check_function(module, function, CheckOptions::default());
        !found.iter().any(Diagnostic::is_obstacle)
    };
    !may_be_replaced(module, &function.header)
        && matches!(function.header.ty, Type::Function(ty) if !ty.variadic)
        && !each_attribute(module, attributes).any(|it| is_special(it.keyword()))
        && callee.facts().denormals == caller.facts().denormals
        && function.all_instructions().count() <= MOST_INSTRUCTIONS
        && function.all_instructions().all(|id| function[id].opcode != Opcode::Alloca)
        && is_valid()
        && !callee.has_loop()
        && unmodelled::doubt_in(0, callee).is_none()
}

impl<'s, 'a> Encoder<'_, 's, 'a> {
    /// Encodes the call `id` by the body of `callee`. Its promises are the caller's to keep.
    pub fn enter(
        &mut self,
        id: InstructionId,
        callee: &'s Program<'a>,
        operands: Operands<'s>,
    ) -> Attempt<Scalars<'s>> {
        let (call, function) = (&self.program.function[id], &*callee.function);
        let parameters = function.arguments.iter().map(|it| it.ty.opaque());
        let is_copied = |it: &Attribute| it.keyword() == K::Byval;
        if !parameters.eq(operands.iter().map(|it| it.0.opaque()))
            || function.header.result().opaque() != call.ty.opaque()
            || call.call().is_some_and(|it| it.attributes.0.iter().any(is_copied))
        {
            return Err(ODD_INSTRUCTION);
        }
        // This also ends a recursion.
        self.entered += function.all_instructions().count();
        if self.entered > MOST_INSTRUCTIONS {
            return Err(Failure::Unsupported("so much inlined code"));
        }
        let (scopes, outer) = (&self.program.variables().scopes, self.frame.as_ref());
        let context = outer.map_or(Context::OUTERMOST, |it| it.context);
        let frame = Frame {
            context: context
                .then(scopes.of(id).context)
                .then(Context::of_call(scopes.site(id).position)),
            is_tail: call.flags.has(K::Tail) && outer.is_none_or(|it| it.is_tail),
            returns: Vec::new(),
        };
        let caller = (
            replace(&mut self.program, callee),
            replace(&mut self.arguments, operands.into_iter().map(|it| it.1).collect()),
            replace(&mut self.values, vec![Scalars::new(); function.instruction_capacity()]),
            std::mem::take(&mut self.pieces),
        );
        let outer = self.frame.replace(frame);
        self.find_pieces()?;
        self.body()?;
        (self.program, self.arguments, self.values, self.pieces) = caller;
        let returns = replace(&mut self.frame, outer).map_or(Vec::new(), |it| it.returns);
        let (states, results): (Vec<_>, Vec<_>) = returns.into_iter().unzip();
        let result = chosen(states.iter().map(|it| it.guard).zip(results));
        self.state.guard = self.store.truth(false);
        self.join(states);
        // No run gets here if the callee has no `ret`.
        result.map_or_else(|| self.shared.unknown(self.program, call.ty, "unreached", &[]), Ok)
    }
}
