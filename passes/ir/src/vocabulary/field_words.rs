//! The words that fields of debug-info nodes take, such as DWARF tags and flags.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::Metadata;

/// A set of words with a common prefix, each of which stands for a number.
#[derive(Debug)]
pub struct FieldWords {
    /// What a message calls one of the words.
    pub description: &'static str,
    prefix: &'static str,
    /// The largest number that may be written in place of a word, if one may.
    pub limit: Option<u64>,
    /// `word=hex`, or a bare word whose number follows that of the one before.
    listing: &'static str,
    numbers: OnceLock<FxHashMap<&'static str, u64>>,
}

impl FieldWords {
    const fn new(
        description: &'static str,
        prefix: &'static str,
        limit: Option<u64>,
        listing: &'static str,
    ) -> FieldWords {
        FieldWords { description, prefix, limit, listing, numbers: OnceLock::new() }
    }

    fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.listing.split(' ').scan(0, |next, entry| {
            let (word, written) = entry.split_once('=').unwrap_or((entry, ""));
            let number = u64::from_str_radix(written, 16).unwrap_or(*next);
            *next = number + 1;
            Some((word, number))
        })
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.entries().map(|(word, _)| format!("{}{word}", self.prefix))
    }

    pub fn number(&self, word: &str) -> Option<u64> {
        let numbers = self.numbers.get_or_init(|| self.entries().collect());
        numbers.get(word.strip_prefix(self.prefix)?).copied()
    }

    /// The word that a field is or has the number of, without the prefix. Empty if there is none.
    pub fn bare_word<'f>(&self, field: &'f Metadata) -> &'f str {
        let word = match field {
            Metadata::Word(word) => word.strip_prefix(self.prefix),
            Metadata::Unsigned(number) => self.entries().find(|it| it.1 == *number).map(|it| it.0),
            _ => None,
        };
        word.unwrap_or_default()
    }

    /// The number that a field stands for: a word, a number, or flags joined by `|`.
    pub fn value(&self, field: &Metadata) -> Option<u64> {
        match field {
            Metadata::Unsigned(number) => Some(*number),
            Metadata::Word(words) => {
                words.split('|').map(str::trim_ascii).try_fold(0, |all, word| {
                    Some(all | self.number(word).or_else(|| word.parse().ok())?)
                })
            }
            _ => None,
        }
    }
}

pub static TAGS: FieldWords = FieldWords::new(
    "DWARF tag",
    "DW_TAG_",
    Some(0xffff),
    "null array_type class_type entry_point enumeration_type formal_parameter \
     imported_declaration=8 label=a lexical_block member=d pointer_type=f reference_type \
     compile_unit string_type structure_type subroutine_type=15 typedef union_type \
     unspecified_parameters variant common_block common_inclusion inheritance \
     inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt \
     access_declaration base_type catch_block const_type constant enumerator file_type friend \
     namelist namelist_item packed_type subprogram template_type_parameter \
     template_value_parameter thrown_type try_block variant_part variable volatile_type \
     dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type \
     partial_unit imported_unit condition=3f shared_type type_unit rvalue_reference_type \
     template_alias coarray_type generic_subrange dynamic_type atomic_type call_site \
     call_site_parameter skeleton_unit immutable_type MIPS_loop=4081 format_label=4101 \
     function_template class_template GNU_BINCL GNU_EINCL GNU_template_template_param \
     GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site \
     GNU_call_site_parameter APPLE_property=4200 SUN_function_template SUN_class_template \
     SUN_struct_template SUN_union_template SUN_indirect_inheritance SUN_codeflags \
     SUN_memop_info SUN_omp_child_func SUN_rtti_descriptor SUN_dtor_info SUN_dtor \
     SUN_f90_interface SUN_fortran_vax_structure SUN_hi=42ff LLVM_ptrauth_type \
     ALTIUM_circ_type=5101 ALTIUM_mwa_circ_type ALTIUM_rev_carry_type ALTIUM_rom=5111 \
     LLVM_annotation=6000 GHS_namespace=8004 GHS_using_namespace GHS_using_declaration \
     GHS_template_templ_param UPC_shared_type=8765 UPC_strict_type UPC_relaxed \
     PGI_kanji_type=a000 PGI_interface_block=a020 BORLAND_property=b000 BORLAND_Delphi_string \
     BORLAND_Delphi_dynamic_array BORLAND_Delphi_set BORLAND_Delphi_variant",
);

pub static LANGUAGES: FieldWords = FieldWords::new(
    "DWARF language",
    "DW_LANG_",
    Some(0xffff),
    "C89=1 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 \
     Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell \
     C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 \
     Fortran08 RenderScript BLISS Kotlin Zig Crystal C_plus_plus_17=2a C_plus_plus_20 C17 \
     Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP \
     CPP_for_OpenCL SYCL Metal=3d Ruby=40 Move Hylo Mips_Assembler=8001 \
     GOOGLE_RenderScript=8e57 BORLAND_Delphi=b000",
);

pub static LANGUAGE_NAMES: FieldWords = FieldWords::new(
    "DWARF language name",
    "DW_LNAME_",
    Some(0xffff_ffff),
    "Ada=1 BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin \
     Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust \
     Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Ruby \
     Move Hylo HIP Metal=2c",
);

pub static DIALECTS: FieldWords =
    FieldWords::new("language dialect", "DW_LLVM_LANG_DIALECT_", Some(2), "simt=1 tile");

pub static ENCODINGS: FieldWords = FieldWords::new(
    "DWARF encoding",
    "DW_ATE_",
    Some(0xff),
    "address=1 boolean complex_float float signed signed_char unsigned unsigned_char \
     imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed \
     decimal_float UTF UCS ASCII HP_complex_float=81 HP_float128 HP_complex_float128 \
     HP_floathpintel HP_imaginary_float90 HP_imaginary_float128",
);

pub static CONVENTIONS: FieldWords = FieldWords::new(
    "DWARF calling convention",
    "DW_CC_",
    Some(0xff),
    "normal=1 program nocall pass_by_reference pass_by_value GNU_renesas_sh=40 \
     GNU_borland_fastcall_i386 BORLAND_safecall=b0 BORLAND_stdcall BORLAND_pascal \
     BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall LLVM_vectorcall=c0 \
     LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction \
     LLVM_DeviceKernel LLVM_OpenCLKernel=c7 LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall \
     LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall \
     GDB_IBM_OpenCL=ff",
);

pub static VIRTUALITIES: FieldWords =
    FieldWords::new("DWARF virtuality", "DW_VIRTUALITY_", Some(2), "none virtual pure_virtual");

pub static ENUM_KINDS: FieldWords =
    FieldWords::new("enum kind", "DW_APPLE_ENUM_KIND_", Some(1), "Closed Open");

pub static MACRO_KINDS: FieldWords = FieldWords::new(
    "macro kind",
    "DW_MACINFO_",
    Some(0xff),
    "define=1 undef start_file end_file vendor_ext=ff",
);

pub static EMISSION_KINDS: FieldWords = FieldWords::new(
    "emission kind",
    "",
    Some(3),
    "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly",
);

pub static NAME_TABLE_KINDS: FieldWords =
    FieldWords::new("name table kind", "", Some(3), "Default GNU None Apple");

pub static FIXED_POINT_KINDS: FieldWords =
    FieldWords::new("fixed-point kind", "", Some(2), "Binary Decimal Rational");

pub static CHECKSUM_KINDS: FieldWords =
    FieldWords::new("checksum kind", "CSK_", None, "MD5 SHA1 SHA256");

pub static DI_FLAGS: FieldWords = FieldWords::new(
    "flag",
    "DIFlag",
    Some(0xffff_ffff),
    "Zero Private Protected Public FwdDecl AppleBlock=8 ReservedBit4=10 Virtual=20 \
     Artificial=40 Explicit=80 Prototyped=100 ObjcClassComplete=200 ObjectPointer=400 \
     Vector=800 StaticMember=1000 LValueReference=2000 RValueReference=4000 ExportSymbols=8000 \
     SingleInheritance=10000 MultipleInheritance=20000 VirtualInheritance=30000 \
     IntroducedVirtual=40000 BitField=80000 NoReturn=100000 TypePassByValue=400000 \
     TypePassByReference=800000 EnumClass=1000000 Thunk=2000000 NonTrivial=4000000 \
     BigEndian=8000000 LittleEndian=10000000 AllCallsDescribed=20000000 \
     NameIsSimplified=40000000 IndirectVirtualBase=24",
);

pub static SUBPROGRAM_FLAGS: FieldWords = FieldWords::new(
    "subprogram flag",
    "DISPFlag",
    Some(0xffff_ffff),
    "Zero Virtual PureVirtual LocalToUnit=4 Definition=8 Optimized=10 Pure=20 Elemental=40 \
     Recursive=80 MainSubprogram=100 Deleted=200 ObjCDirect=800",
);
