//! The DWARF operations and base type encodings that a `DIExpression` can hold.

use std::borrow::Cow;
use std::sync::LazyLock;

use irlens_syntax::WordTable;

macro_rules! constants {
    ($table:ident: $($name:ident $text:literal $code:literal),*) => {
        $(pub const $name: u64 = $code;)*
        pub const $table: &[(&str, u64)] = &[$(($text, $code),)*];
    };
}

constants! {
    OPERATIONS:
    OP_ADDR "DW_OP_addr" 0x03, OP_DEREF "DW_OP_deref" 0x06, OP_CONST1U "DW_OP_const1u" 0x08,
    OP_CONST1S "DW_OP_const1s" 0x09, OP_CONST2U "DW_OP_const2u" 0x0a,
    OP_CONST2S "DW_OP_const2s" 0x0b, OP_CONST4U "DW_OP_const4u" 0x0c,
    OP_CONST4S "DW_OP_const4s" 0x0d, OP_CONST8U "DW_OP_const8u" 0x0e,
    OP_CONST8S "DW_OP_const8s" 0x0f, OP_CONSTU "DW_OP_constu" 0x10, OP_CONSTS "DW_OP_consts" 0x11,
    OP_DUP "DW_OP_dup" 0x12, OP_DROP "DW_OP_drop" 0x13, OP_OVER "DW_OP_over" 0x14,
    OP_PICK "DW_OP_pick" 0x15, OP_SWAP "DW_OP_swap" 0x16, OP_ROT "DW_OP_rot" 0x17,
    OP_XDEREF "DW_OP_xderef" 0x18, OP_ABS "DW_OP_abs" 0x19, OP_AND "DW_OP_and" 0x1a,
    OP_DIV "DW_OP_div" 0x1b, OP_MINUS "DW_OP_minus" 0x1c, OP_MOD "DW_OP_mod" 0x1d,
    OP_MUL "DW_OP_mul" 0x1e, OP_NEG "DW_OP_neg" 0x1f, OP_NOT "DW_OP_not" 0x20,
    OP_OR "DW_OP_or" 0x21, OP_PLUS "DW_OP_plus" 0x22, OP_PLUS_UCONST "DW_OP_plus_uconst" 0x23,
    OP_SHL "DW_OP_shl" 0x24, OP_SHR "DW_OP_shr" 0x25, OP_SHRA "DW_OP_shra" 0x26,
    OP_XOR "DW_OP_xor" 0x27, OP_BRA "DW_OP_bra" 0x28, OP_EQ "DW_OP_eq" 0x29, OP_GE "DW_OP_ge" 0x2a,
    OP_GT "DW_OP_gt" 0x2b, OP_LE "DW_OP_le" 0x2c, OP_LT "DW_OP_lt" 0x2d, OP_NE "DW_OP_ne" 0x2e,
    OP_SKIP "DW_OP_skip" 0x2f, OP_LIT0 "DW_OP_lit0" 0x30, OP_REG0 "DW_OP_reg0" 0x50,
    OP_BREG0 "DW_OP_breg0" 0x70, OP_REGX "DW_OP_regx" 0x90, OP_FBREG "DW_OP_fbreg" 0x91,
    OP_BREGX "DW_OP_bregx" 0x92, OP_PIECE "DW_OP_piece" 0x93, OP_DEREF_SIZE "DW_OP_deref_size" 0x94,
    OP_XDEREF_SIZE "DW_OP_xderef_size" 0x95, OP_NOP "DW_OP_nop" 0x96,
    OP_PUSH_OBJECT_ADDRESS "DW_OP_push_object_address" 0x97, OP_CALL2 "DW_OP_call2" 0x98,
    OP_CALL4 "DW_OP_call4" 0x99, OP_CALL_REF "DW_OP_call_ref" 0x9a,
    OP_FORM_TLS_ADDRESS "DW_OP_form_tls_address" 0x9b,
    OP_CALL_FRAME_CFA "DW_OP_call_frame_cfa" 0x9c, OP_BIT_PIECE "DW_OP_bit_piece" 0x9d,
    OP_IMPLICIT_VALUE "DW_OP_implicit_value" 0x9e, OP_STACK_VALUE "DW_OP_stack_value" 0x9f,
    OP_IMPLICIT_POINTER "DW_OP_implicit_pointer" 0xa0, OP_ADDRX "DW_OP_addrx" 0xa1,
    OP_CONSTX "DW_OP_constx" 0xa2, OP_ENTRY_VALUE "DW_OP_entry_value" 0xa3,
    OP_CONST_TYPE "DW_OP_const_type" 0xa4, OP_REGVAL_TYPE "DW_OP_regval_type" 0xa5,
    OP_DEREF_TYPE "DW_OP_deref_type" 0xa6, OP_XDEREF_TYPE "DW_OP_xderef_type" 0xa7,
    OP_CONVERT "DW_OP_convert" 0xa8, OP_REINTERPRET "DW_OP_reinterpret" 0xa9,
    OP_GNU_PUSH_TLS_ADDRESS "DW_OP_GNU_push_tls_address" 0xe0,
    OP_WASM_LOCATION "DW_OP_WASM_location" 0xed, OP_GNU_ENTRY_VALUE "DW_OP_GNU_entry_value" 0xf3,
    OP_LLVM_FRAGMENT "DW_OP_LLVM_fragment" 0x1000, OP_LLVM_CONVERT "DW_OP_LLVM_convert" 0x1001,
    OP_LLVM_TAG_OFFSET "DW_OP_LLVM_tag_offset" 0x1002,
    OP_LLVM_ENTRY_VALUE "DW_OP_LLVM_entry_value" 0x1003,
    OP_LLVM_IMPLICIT_POINTER "DW_OP_LLVM_implicit_pointer" 0x1004,
    OP_LLVM_ARG "DW_OP_LLVM_arg" 0x1005,
    OP_LLVM_EXTRACT_BITS_SEXT "DW_OP_LLVM_extract_bits_sext" 0x1006,
    OP_LLVM_EXTRACT_BITS_ZEXT "DW_OP_LLVM_extract_bits_zext" 0x1007
}

constants! {
    ENCODINGS:
    ATE_ADDRESS "DW_ATE_address" 0x01, ATE_BOOLEAN "DW_ATE_boolean" 0x02,
    ATE_COMPLEX_FLOAT "DW_ATE_complex_float" 0x03, ATE_FLOAT "DW_ATE_float" 0x04,
    ATE_SIGNED "DW_ATE_signed" 0x05, ATE_SIGNED_CHAR "DW_ATE_signed_char" 0x06,
    ATE_UNSIGNED "DW_ATE_unsigned" 0x07, ATE_UNSIGNED_CHAR "DW_ATE_unsigned_char" 0x08,
    ATE_IMAGINARY_FLOAT "DW_ATE_imaginary_float" 0x09,
    ATE_PACKED_DECIMAL "DW_ATE_packed_decimal" 0x0a,
    ATE_NUMERIC_STRING "DW_ATE_numeric_string" 0x0b, ATE_EDITED "DW_ATE_edited" 0x0c,
    ATE_SIGNED_FIXED "DW_ATE_signed_fixed" 0x0d, ATE_UNSIGNED_FIXED "DW_ATE_unsigned_fixed" 0x0e,
    ATE_DECIMAL_FLOAT "DW_ATE_decimal_float" 0x0f, ATE_UTF "DW_ATE_UTF" 0x10,
    ATE_UCS "DW_ATE_UCS" 0x11, ATE_ASCII "DW_ATE_ASCII" 0x12
}

/// Operations that come as a run of 32, such as `DW_OP_lit0` to `DW_OP_lit31`.
const FAMILIES: [(&str, u64); 3] =
    [("DW_OP_lit", OP_LIT0), ("DW_OP_reg", OP_REG0), ("DW_OP_breg", OP_BREG0)];

/// The number of an operation or an encoding.
pub fn code(name: &str) -> Option<u64> {
    static TABLE: LazyLock<WordTable<u64>> =
        LazyLock::new(|| WordTable::new([OPERATIONS, ENCODINGS].concat().into_iter()));
    TABLE.get(name.as_bytes()).or_else(|| {
        FAMILIES.iter().find_map(|(prefix, first)| {
            let index: u64 = name.strip_prefix(prefix)?.parse().ok()?;
            (index < 32).then_some(first + index)
        })
    })
}

pub fn operation_name(code: u64) -> Option<Cow<'static, str>> {
    match FAMILIES.iter().find(|(_, first)| (*first..first + 32).contains(&code)) {
        Some((prefix, first)) => Some(format!("{prefix}{}", code - first).into()),
        None => OPERATIONS.iter().find(|row| row.1 == code).map(|row| row.0.into()),
    }
}

pub fn encoding_name(code: u64) -> Option<&'static str> {
    ENCODINGS.iter().find(|row| row.1 == code).map(|row| row.0)
}

/// How many elements follow an operation as its arguments.
pub fn argument_count(operation: u64) -> usize {
    match operation {
        OP_LLVM_CONVERT | OP_LLVM_FRAGMENT | OP_BREGX => 2,
        OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT => 2,
        OP_CONSTU | OP_CONSTS | OP_DEREF_SIZE | OP_PLUS_UCONST | OP_REGX => 1,
        OP_LLVM_TAG_OFFSET | OP_LLVM_ENTRY_VALUE | OP_LLVM_ARG => 1,
        _ => usize::from((OP_BREG0..OP_BREG0 + 32).contains(&operation)),
    }
}
