//! Lowering types.

use internment::Intern;
use irlens_syntax::{Element, SyntaxKind as S};

use super::Lowerer;
use crate::{DataLayout, FloatKind, Keyword as K, Symbol, TargetType, Type};

/// The most that any supported release allows.
const WIDEST_INTEGER: u32 = (1 << 24) - 1;
const WIDEST_BYTE: u32 = 1 << 23;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, node: Element<'_>) -> Type {
        match (node.kind(), node.keyword(), self.text_of(node)) {
            (_, K::Ptr, "ptr") => Type::PTR,
            (_, _, "i32") => Type::Int(32),
            (_, _, "i64") => Type::Int(64),
            (_, _, "i8") => Type::Int(8),
            (_, _, "i1") => Type::BOOL,
            (S::SimpleType, K::Label, _) => Type::Label,
            (S::SimpleType, K::Void, _) => Type::Void,
            _ => self.remembered_type(node),
        }
    }

    fn remembered_type(&mut self, node: Element<'_>) -> Type {
        let text = self.text_of(node);
        if let Some(&ty) = self.types.get(text) {
            return ty;
        }
        let before = (self.diagnostics.len(), self.references.len());
        let ty = self.uncommon_type(node).unwrap_or(Type::Unknown);
        // A type that reports or refers to something has to do so at each place.
        if before == (self.diagnostics.len(), self.references.len()) {
            self.types.insert(text, ty);
        }
        ty
    }

    fn uncommon_type(&mut self, node: Element<'_>) -> Option<Type> {
        if node.kind() == S::SimpleType {
            return self.simple_type(node);
        }
        let inner = node.children().filter(|child| child.kind().is_type());
        let types: Vec<Type> = inner.map(|child| self.ty(child)).collect();
        let integers = node.children().filter(|child| child.kind() == S::Integer);
        let integers: Vec<u64> = integers.map(|child| self.unsigned(child)).collect();
        if types.contains(&Type::Unknown) {
            return None;
        }
        let is_storable = |ty: &Type| {
            !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Function(_))
        };
        let (ty, problem) = match node.kind() {
            S::PointerType => {
                let (pointee, space) = (*types.first()?, self.address_space(node)?);
                let problem = match pointee {
                    Type::Void | Type::Label | Type::Metadata | Type::Token => {
                        Some("there is no pointer to this type; use `ptr`")
                    }
                    Type::Pointer { pointee: None, .. } => Some("`ptr*` is not a type; use `ptr`"),
                    _ => None,
                };
                (Type::Pointer { space, pointee: Some(Intern::new(pointee)) }, problem)
            }
            S::FunctionType => {
                let (&result, parameters) = types.split_first()?;
                let problem = function_type_problem(result, parameters);
                (
                    Type::function(result, parameters.to_vec(), node.child(S::Ellipsis).is_some()),
                    problem,
                )
            }
            S::ArrayType => {
                let element = *types.first()?;
                let is_valid =
                    is_storable(&element) && !matches!(element, Type::Token | Type::X86Amx);
                (
                    Type::array(*integers.first()?, element),
                    (!is_valid).then_some("an array cannot hold this type"),
                )
            }
            S::VectorType => {
                let (length, element) = (*integers.first()?, *types.first()?);
                let scalable = node.children().any(|child| child.keyword() == K::Vscale);
                let problem = match element {
                    _ if length == 0 || length > u32::MAX.into() => {
                        Some("a vector has from 1 to 2^32 - 1 elements")
                    }
                    Type::Int(_)
                    | Type::Byte(_)
                    | Type::Float(_)
                    | Type::Pointer { .. }
                    | Type::Target(_) => None,
                    _ => Some("a vector holds integers, floats or pointers"),
                };
                (Type::vector(length, element, scalable), problem)
            }
            S::TargetType => {
                let name = self.unquoted(node.child(S::String)?).into();
                let mut from_integers =
                    node.children().skip_while(|child| child.kind() != S::Integer);
                let is_mixed = from_integers.any(|child| child.kind().is_type());
                let problem =
                    is_mixed.then_some("the types of a target type come before its integers");
                (Type::Target(Intern::new(TargetType { name, types, integers })), problem)
            }
            kind => {
                let is_valid = types.iter().all(|ty| is_storable(ty) && *ty != Type::Token);
                let problem = (!is_valid).then_some("a struct cannot hold one of these types");
                (Type::structure(types, kind == S::PackedStructType), problem)
            }
        };
        problem.inspect(|&problem| self.invalid(node.span(), problem)).is_none().then_some(ty)
    }

    fn simple_type(&mut self, node: Element<'_>) -> Option<Type> {
        let token = node.children().next()?;
        match (token.kind(), token.keyword()) {
            (S::IntegerType, _) => {
                let bits = self.text_of(token)[1..].parse().ok();
                let bits = bits.filter(|bits| (1..=WIDEST_INTEGER).contains(bits));
                if bits.is_none() {
                    self.invalid(token.span(), "this integer width is out of range");
                }
                bits.map(Type::Int)
            }
            (S::ByteType, _) => {
                let bits = self.text_of(token)[1..].parse().ok();
                let bits = bits.filter(|bits| (1..=WIDEST_BYTE).contains(bits));
                if bits.is_none() {
                    self.invalid(token.span(), "this width is out of range");
                }
                bits.map(Type::Byte)
            }
            (S::LocalName, _) => {
                let (name, before) = (self.name(token), self.diagnostics.len());
                self.refer(Symbol::Type(name.clone()), token.span());
                let alias = self.aliases.get(&name).copied();
                (self.diagnostics.len() == before)
                    .then(|| alias.unwrap_or_else(|| Type::Named(Intern::new(name))))
            }
            (_, K::Ptr) => Some(Type::pointer(self.address_space(node)?)),
            (_, K::Metadata) => Some(Type::Metadata),
            (_, K::Token) => Some(Type::Token),
            (_, K::X86Mmx) => Some(Type::X86Mmx),
            (_, K::X86Amx) => Some(Type::X86Amx),
            (_, keyword) => FloatKind::of(keyword).map(Type::Float),
        }
    }

    /// The address space of a pointer type. A symbolic one is unknown outside a function body,
    /// where lowering cannot read the data layout.
    fn address_space(&mut self, node: Element<'_>) -> Option<u32> {
        node.child(S::Modifier).map_or(Some(0), |modifier| self.address_space_of(modifier))
    }

    pub(super) fn address_space_of(&mut self, modifier: Element<'_>) -> Option<u32> {
        let argument = modifier.children().nth(1)?;
        if argument.kind() == S::Integer {
            let space = u32::try_from(self.unsigned(argument)).ok();
            if space.is_none() {
                self.invalid(argument.span(), "this address space is out of range");
            }
            return space;
        }
        let symbol = self.unquoted(argument);
        let space = self.module?.data_layout().named_space(symbol);
        if space.is_none() {
            self.invalid(argument.span(), "the data layout has no address space of this name");
        }
        space
    }
}

impl DataLayout {
    /// The address space that `addrspace("A")` and its kin stand for.
    pub fn named_space(&self, symbol: &str) -> Option<u32> {
        match symbol {
            "A" => Some(self.alloca_space),
            "G" => Some(self.global_space),
            "P" => Some(self.program_space),
            // `p3(local):32:32`
            _ => {
                let before = self.text.split_once(&format!("({symbol})"))?.0;
                let digits = before.rsplit(char::is_alphabetic).next()?;
                if digits.is_empty() { Some(0) } else { digits.parse().ok() }
            }
        }
    }
}

pub(super) fn function_type_problem(result: Type, parameters: &[Type]) -> Option<&'static str> {
    if matches!(result, Type::Function(_) | Type::Label | Type::Metadata) {
        return Some("a function cannot return this type");
    }
    let is_invalid = |ty: &Type| matches!(ty, Type::Void | Type::Function(_));
    parameters.iter().any(is_invalid).then_some("a parameter cannot be `void` or a function")
}
