//! Declaring a callee that the module lacks.

use irlens_ir::{
    Code, Definition, Edit, Function, FunctionType, InstructionId, Module, Name, Span, Spelling,
    Type, excerpt,
};
use irlens_verify::Intrinsic;

use super::{Assists, end_of_statement};
use crate::features::locals::Body;

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>, entries: &[InstructionId]) {
    let function = &*body.function;
    for &id in entries {
        let Some((name, ty)) =
            called(function, id).filter(|found| assists.module.global(&found.0).is_none())
        else {
            continue;
        };
        let edit = declaration_after(assists.module, body.definition, &name, &ty);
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

/// Adds a declaration below `function`, or above it if its body is still open.
pub(in crate::features) fn declaration_after(
    module: &Module,
    function: Definition<'_>,
    name: &Name,
    ty: &FunctionType,
) -> Edit {
    lines_after(module, function, &ty.declaration(name))
}

pub(super) fn lines_after(module: &Module, function: Definition<'_>, lines: &str) -> Edit {
    let gap = module.newline().repeat(2);
    let (offset, text) = match function.text().ends_with('}') {
        true => (
            end_of_statement(&function.segment.text, function.entity.span.end),
            format!("{gap}{lines}"),
        ),
        false => (function.entity.span.start, format!("{lines}{gap}")),
    };
    Edit { span: Span::new(offset, offset).shifted(module.start_of(function.segment_id)), text }
}
