//! Types. They are interned for the life of the process, so they are `Copy`, compare in constant
//! time, and compare across modules. A named struct is only its name: its body is the module's.

use std::fmt::{self, Display};

use internment::Intern;
use irlens_syntax::Keyword;
use smol_str::SmolStr;

use crate::Name;
use crate::print::commas;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of something that has an error. Checks stay silent about it.
    Unknown,
    Void,
    Int(u32),
    /// `b8`: bits as memory holds them, be they of an integer, of a pointer or poison.
    Byte(u32),
    Float(FloatKind),
    /// `ptr`, or with a pointee `i8*`, which matters only for printing.
    Pointer {
        space: u32,
        pointee: Option<Intern<Type>>,
    },
    Label,
    Metadata,
    Token,
    X86Mmx,
    X86Amx,
    Array(Intern<ArrayType>),
    Vector(Intern<VectorType>),
    Struct(Intern<StructType>),
    Named(Intern<Name>),
    Function(Intern<FunctionType>),
    Target(Intern<TargetType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub length: u64,
    pub element: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub length: u64,
    pub element: Type,
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub fields: Vec<Type>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

impl FunctionType {
    /// The line that declares a function of this type, with no attributes.
    pub fn declaration(&self, name: &Name) -> String {
        let types = self.parameters.iter().map(Type::to_string);
        let list: Vec<String> = types.chain(self.variadic.then(|| "...".to_owned())).collect();
        format!("declare {} @{name}({})", self.result, list.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: SmolStr,
    pub types: Vec<Type>,
    pub integers: Vec<u64>,
}

impl FloatKind {
    const SPELLINGS: [(FloatKind, Keyword, u32); 7] = [
        (FloatKind::Half, Keyword::Half, 16),
        (FloatKind::BFloat, Keyword::Bfloat, 16),
        (FloatKind::Float, Keyword::Float, 32),
        (FloatKind::Double, Keyword::Double, 64),
        (FloatKind::X86Fp80, Keyword::X86Fp80, 80),
        (FloatKind::Fp128, Keyword::Fp128, 128),
        (FloatKind::PpcFp128, Keyword::PpcFp128, 128),
    ];

    pub(crate) fn of(keyword: Keyword) -> Option<FloatKind> {
        Self::SPELLINGS.iter().find(|row| row.1 == keyword).map(|row| row.0)
    }

    pub fn bits(self) -> u32 {
        Self::SPELLINGS[self as usize].2
    }
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const PTR: Type = Type::pointer(0);

    pub const fn pointer(space: u32) -> Type {
        Type::Pointer { space, pointee: None }
    }

    pub fn array(length: u64, element: Type) -> Type {
        Type::Array(Intern::new(ArrayType { length, element }))
    }

    pub fn vector(length: u64, element: Type, scalable: bool) -> Type {
        Type::Vector(Intern::new(VectorType { length, element, scalable }))
    }

    pub fn structure(fields: Vec<Type>, packed: bool) -> Type {
        Type::Struct(Intern::new(StructType { fields, packed }))
    }

    pub fn function(result: Type, parameters: Vec<Type>, variadic: bool) -> Type {
        Type::Function(Intern::new(FunctionType { result, parameters, variadic }))
    }

    pub fn int_bits(self) -> Option<u32> {
        if let Type::Int(bits) = self { Some(bits) } else { None }
    }

    /// The width of a type whose constants are written as integers.
    pub fn literal_bits(self) -> Option<u32> {
        if let Type::Int(bits) | Type::Byte(bits) = self { Some(bits) } else { None }
    }

    pub fn is_byte(self) -> bool {
        matches!(self, Type::Byte(_))
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float(_))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer { .. })
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(_) | Type::Struct(_) | Type::Named(_))
    }

    /// The address space of a pointer, or of a vector of pointers.
    pub fn address_space(self) -> Option<u32> {
        if let Type::Pointer { space, .. } = self.scalar() { Some(space) } else { None }
    }

    /// The element of a vector, or else the type itself.
    pub fn scalar(self) -> Type {
        if let Type::Vector(vector) = self { vector.element } else { self }
    }

    /// `scalar`, or a vector of it if this type is a vector.
    pub fn with_scalar(self, scalar: Type) -> Type {
        match self {
            Type::Vector(vector) => Type::vector(vector.length, scalar, vector.scalable),
            _ => scalar,
        }
    }

    /// This type as LLVM 17 and later read it, with every `T*` a `ptr`.
    pub fn opaque(self) -> Type {
        let all = |types: &[Type]| types.iter().map(|ty| ty.opaque()).collect();
        match self {
            Type::Pointer { space, .. } => Type::pointer(space),
            Type::Array(array) => Type::array(array.length, array.element.opaque()),
            Type::Vector(vector) => self.with_scalar(vector.element.opaque()),
            Type::Struct(body) => Type::structure(all(&body.fields), body.packed),
            Type::Function(function) => Type::function(
                function.result.opaque(),
                all(&function.parameters),
                function.variadic,
            ),
            _ => self,
        }
    }

    /// Whether a check should take the two for the same type.
    #[inline]
    pub fn agrees_with(self, other: Type) -> bool {
        self == other
            || self == Type::Unknown
            || other == Type::Unknown
            || self.opaque() == other.opaque()
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Type::Unknown => out.write_str("<unknown>"),
            Type::Void => out.write_str("void"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Byte(bits) => write!(out, "b{bits}"),
            Type::Float(kind) => FloatKind::SPELLINGS[kind as usize].1.fmt(out),
            Type::Pointer { space: 0, pointee: None } => out.write_str("ptr"),
            Type::Pointer { space, pointee: None } => write!(out, "ptr addrspace({space})"),
            Type::Pointer { space: 0, pointee: Some(pointee) } => write!(out, "{pointee}*"),
            Type::Pointer { space, pointee: Some(to) } => write!(out, "{to} addrspace({space})*"),
            Type::Label => out.write_str("label"),
            Type::Metadata => out.write_str("metadata"),
            Type::Token => out.write_str("token"),
            Type::X86Mmx => out.write_str("x86_mmx"),
            Type::X86Amx => out.write_str("x86_amx"),
            Type::Array(array) => write!(out, "[{} x {}]", array.length, array.element),
            Type::Vector(vector) => {
                let scale = if vector.scalable { "vscale x " } else { "" };
                write!(out, "<{scale}{} x {}>", vector.length, vector.element)
            }
            Type::Struct(body) => match (body.packed, body.fields.is_empty()) {
                (false, true) => out.write_str("{}"),
                (true, true) => out.write_str("<{}>"),
                (false, false) => write!(out, "{{ {} }}", commas(&body.fields)),
                (true, false) => write!(out, "<{{ {} }}>", commas(&body.fields)),
            },
            Type::Named(name) => write!(out, "%{name}"),
            Type::Function(function) => {
                let rest = match (function.variadic, function.parameters.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                write!(out, "{} ({}{rest})", function.result, commas(&function.parameters))
            }
            Type::Target(target) => {
                write!(out, "target(\"{}\"", target.name)?;
                target.types.iter().try_for_each(|ty| write!(out, ", {ty}"))?;
                target.integers.iter().try_for_each(|integer| write!(out, ", {integer}"))?;
                out.write_str(")")
            }
        }
    }
}
