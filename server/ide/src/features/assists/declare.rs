//! Declaring a callee that the module lacks.

use irlens_ir::{
    Code, Function, FunctionType, InstructionId, Intrinsic, Name, Spelling, Type, excerpt,
};

use super::offers::Assists;
use crate::features::locals::Body;

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>, entries: &[InstructionId]) {
    let function = &*body.function;
    for &id in entries {
        let Some((name, ty)) =
            called(function, id).filter(|found| assists.module.global(&found.0).is_none())
        else {
            continue;
        };
        let edit = assists.module.addition_beside(body.definition, &ty.declaration(&name));
        let title = format!("Declare `@{}`", excerpt(&name.to_string()));
        assists.fix(title, Code::InvalidIr, function[id].span.shifted(body.base), vec![edit]);
    }
}

/// The callee of `id`, and the type that an intrinsic of its name has, or else that the call gives it.
fn called(function: &Function, id: InstructionId) -> Option<(Name, FunctionType)> {
    let entry = &function[id];
    let name = match entry.record() {
        Some(record) if record.spelling == Spelling::Intrinsic => {
            Name::from(format!("llvm.dbg.{}", record.kind.text()).as_str())
        }
        _ => function.callee(id)?.clone(),
    };
    let known = name.text().and_then(|text| Intrinsic::named(text, None)?.function_type(text));
    let parameters =
        entry.arguments().iter().map(|argument| function.type_of(argument.value)).collect();
    let written = match entry.call().map(|call| call.signature) {
        Some(Some(Type::Function(signature))) => Some((*signature).clone()),
        Some(_) => Some(FunctionType { result: entry.ty, parameters, variadic: false }),
        None => None,
    };
    let ty = match (written, known) {
        // The call may spell the same type with typed pointers, or in an older form.
        (Some(written), _) => written,
        (None, Some(Type::Function(known))) => (*known).clone(),
        _ => return None,
    };
    (!ty.parameters.contains(&Type::Unknown) && ty.result != Type::Unknown).then_some((name, ty))
}
