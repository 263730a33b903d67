//! The reserved words of LLVM 13 to 22, each with its class.

use std::sync::LazyLock;

use crate::words::WordTable;

macro_rules! keywords {
    ($($(#[$doc:meta])* $class:ident { $($name:ident $text:literal),* })*) => {
        /// A reserved word. Its variant is its spelling in camel case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Keyword {
            /// Not a reserved word.
            Unknown,
            $($($name,)*)*
        }

        /// Where in the grammar a reserved word belongs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum KeywordClass {
            Unknown,
            $($(#[$doc])* $class,)*
        }

        impl Keyword {
            pub const ALL: &[Keyword] = &[$($(Keyword::$name,)*)*];

            pub fn text(self) -> &'static str {
                match self {
                    Keyword::Unknown => "",
                    $($(Keyword::$name => $text,)*)*
                }
            }

            #[inline]
            pub fn class(self) -> KeywordClass {
                const CLASSES: &[KeywordClass] =
                    &[KeywordClass::Unknown, $($({ let _ = $text; KeywordClass::$class },)*)*];
                CLASSES[self as usize]
            }
        }
    };
}

keywords! {
    /// An instruction, or the operator of a constant expression.
    Opcode {
        Ret "ret", Br "br", Switch "switch", IndirectBr "indirectbr", Invoke "invoke",
        CallBr "callbr", Resume "resume", CatchSwitch "catchswitch", CatchRet "catchret",
        CleanupRet "cleanupret", Unreachable "unreachable", FNeg "fneg", Add "add", FAdd "fadd",
        Sub "sub", FSub "fsub", Mul "mul", FMul "fmul", UDiv "udiv", SDiv "sdiv", FDiv "fdiv",
        URem "urem", SRem "srem", FRem "frem", Shl "shl", LShr "lshr", AShr "ashr", And "and",
        Or "or", Xor "xor", Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc",
        FpExt "fpext", FpToUi "fptoui", FpToSi "fptosi", UiToFp "uitofp", SiToFp "sitofp",
        PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr", IntToPtr "inttoptr", BitCast "bitcast",
        AddrSpaceCast "addrspacecast", ExtractElement "extractelement",
        InsertElement "insertelement", ShuffleVector "shufflevector", ExtractValue "extractvalue",
        InsertValue "insertvalue", Alloca "alloca", Load "load", Store "store", Fence "fence",
        CmpXchg "cmpxchg", AtomicRmw "atomicrmw", GetElementPtr "getelementptr", ICmp "icmp",
        FCmp "fcmp", Phi "phi", Select "select", Freeze "freeze", Call "call", VaArg "va_arg",
        LandingPad "landingpad", CatchPad "catchpad", CleanupPad "cleanuppad"
    }
    /// A word that switches something on in an instruction.
    Flag {
        Tail "tail", Musttail "musttail", Notail "notail", Nuw "nuw", Nsw "nsw", Exact "exact",
        Disjoint "disjoint", Nneg "nneg", Samesign "samesign", Inbounds "inbounds", Nusw "nusw",
        Fast "fast", Nnan "nnan", Ninf "ninf", Nsz "nsz", Arcp "arcp", Contract "contract",
        Afn "afn", Reassoc "reassoc", Atomic "atomic", Volatile "volatile", Cleanup "cleanup"
    }
    /// A type spelled as one word.
    Type {
        Void "void", Half "half", Bfloat "bfloat", Float "float", Double "double",
        X86Fp80 "x86_fp80", Fp128 "fp128", PpcFp128 "ppc_fp128", Label "label", Metadata "metadata",
        Token "token", Ptr "ptr", X86Mmx "x86_mmx", X86Amx "x86_amx"
    }
    /// A constant spelled as one word.
    Constant {
        True "true", False "false", Null "null", None "none", Undef "undef", Poison "poison",
        Zeroinitializer "zeroinitializer"
    }
    /// The condition of `icmp` or `fcmp`, other than `true` and `false`.
    Predicate {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge",
        Slt "slt", Sle "sle", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one",
        Ord "ord", Ueq "ueq", Une "une", Uno "uno"
    }
    /// An atomic ordering.
    Ordering {
        Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst"
    }
    /// An `atomicrmw` operation that is not also an opcode.
    AtomicOperation {
        Xchg "xchg", Nand "nand", Max "max", Min "min", Umax "umax", Umin "umin", Fmax "fmax",
        Fmin "fmin", Fmaximum "fmaximum", Fminimum "fminimum", UincWrap "uinc_wrap",
        UdecWrap "udec_wrap", UsubCond "usub_cond", UsubSat "usub_sat"
    }
    /// The linkage of a global.
    Linkage {
        Private "private", Internal "internal", AvailableExternally "available_externally",
        Linkonce "linkonce", Weak "weak", Common "common", Appending "appending",
        ExternWeak "extern_weak", LinkonceOdr "linkonce_odr", WeakOdr "weak_odr",
        External "external"
    }
    /// Another word that stands before a global's type.
    Property {
        DsoLocal "dso_local", DsoPreemptable "dso_preemptable", Default "default", Hidden "hidden",
        Protected "protected", Dllimport "dllimport", Dllexport "dllexport",
        ThreadLocal "thread_local", UnnamedAddr "unnamed_addr",
        LocalUnnamedAddr "local_unnamed_addr", ExternallyInitialized "externally_initialized"
    }
    /// A calling convention.
    CallingConvention {
        Cc "cc", Ccc "ccc", Fastcc "fastcc", Coldcc "coldcc", Tailcc "tailcc", Ghccc "ghccc",
        Anyregcc "anyregcc", WebkitJscc "webkit_jscc", Swiftcc "swiftcc", Swifttailcc "swifttailcc",
        PreserveMostcc "preserve_mostcc", PreserveAllcc "preserve_allcc",
        PreserveNonecc "preserve_nonecc", CxxFastTlscc "cxx_fast_tlscc",
        CfguardCheckcc "cfguard_checkcc", Graalcc "graalcc", IntelOclBicc "intel_ocl_bicc",
        X86Stdcallcc "x86_stdcallcc", X86Fastcallcc "x86_fastcallcc",
        X86Thiscallcc "x86_thiscallcc", X86Vectorcallcc "x86_vectorcallcc",
        X86Regcallcc "x86_regcallcc", X86Intrcc "x86_intrcc", X8664Sysvcc "x86_64_sysvcc",
        Win64cc "win64cc", ArmApcscc "arm_apcscc", ArmAapcscc "arm_aapcscc",
        ArmAapcsVfpcc "arm_aapcs_vfpcc", Aarch64VectorPcs "aarch64_vector_pcs",
        Aarch64SveVectorPcs "aarch64_sve_vector_pcs",
        Aarch64SmePreservemostFromX0 "aarch64_sme_preservemost_from_x0",
        Aarch64SmePreservemostFromX1 "aarch64_sme_preservemost_from_x1",
        Aarch64SmePreservemostFromX2 "aarch64_sme_preservemost_from_x2",
        Msp430Intrcc "msp430_intrcc", AvrIntrcc "avr_intrcc", AvrSignalcc "avr_signalcc",
        PtxKernel "ptx_kernel", PtxDevice "ptx_device", SpirKernel "spir_kernel",
        SpirFunc "spir_func", Hhvmcc "hhvmcc", HhvmCcc "hhvm_ccc", AmdgpuVs "amdgpu_vs",
        AmdgpuLs "amdgpu_ls", AmdgpuHs "amdgpu_hs", AmdgpuEs "amdgpu_es", AmdgpuGs "amdgpu_gs",
        AmdgpuPs "amdgpu_ps", AmdgpuCs "amdgpu_cs", AmdgpuCsChain "amdgpu_cs_chain",
        AmdgpuCsChainPreserve "amdgpu_cs_chain_preserve", AmdgpuKernel "amdgpu_kernel",
        AmdgpuGfx "amdgpu_gfx", AmdgpuGfxWholeWave "amdgpu_gfx_whole_wave", M68kRtdcc "m68k_rtdcc",
        RiscvVectorCc "riscv_vector_cc", RiscvVlsCc "riscv_vls_cc",
        CheriotCompartmentcallcc "cheriot_compartmentcallcc",
        CheriotCompartmentcalleecc "cheriot_compartmentcalleecc",
        CheriotLibrarycallcc "cheriot_librarycallcc"
    }
    /// An attribute of a function, a parameter or a result.
    Attribute {
        Align "align", Alignstack "alignstack", Allocalign "allocalign", Allockind "allockind",
        Allocptr "allocptr", Allocsize "allocsize", Alwaysinline "alwaysinline",
        Argmemonly "argmemonly", Builtin "builtin", Byref "byref", Byval "byval",
        Captures "captures", Cold "cold", Convergent "convergent", CoroElideSafe "coro_elide_safe",
        CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete",
        DeadOnReturn "dead_on_return", DeadOnUnwind "dead_on_unwind",
        Dereferenceable "dereferenceable", DereferenceableOrNull "dereferenceable_or_null",
        DisableSanitizerInstrumentation "disable_sanitizer_instrumentation",
        Elementtype "elementtype", FnRetThunkExtern "fn_ret_thunk_extern", Hot "hot",
        HybridPatchable "hybrid_patchable", Immarg "immarg",
        InaccessiblememOrArgmemonly "inaccessiblemem_or_argmemonly",
        Inaccessiblememonly "inaccessiblememonly", Inalloca "inalloca", Initializes "initializes",
        Inlinehint "inlinehint", Inreg "inreg", Jumptable "jumptable", Memory "memory",
        Minsize "minsize", Mustprogress "mustprogress", Naked "naked", Nest "nest",
        Noalias "noalias", Nobuiltin "nobuiltin", Nocallback "nocallback", Nocapture "nocapture",
        NocfCheck "nocf_check", Nocreateundeforpoison "nocreateundeforpoison",
        Nodivergencesource "nodivergencesource", Noduplicate "noduplicate", Noext "noext",
        Nofpclass "nofpclass", Nofree "nofree", Noimplicitfloat "noimplicitfloat",
        Noinline "noinline", Nomerge "nomerge", Nonlazybind "nonlazybind", Nonnull "nonnull",
        Noprofile "noprofile", Norecurse "norecurse", Noredzone "noredzone", Noreturn "noreturn",
        NosanitizeBounds "nosanitize_bounds", NosanitizeCoverage "nosanitize_coverage",
        Nosync "nosync", Noundef "noundef", Nounwind "nounwind",
        NullPointerIsValid "null_pointer_is_valid", Optdebug "optdebug",
        Optforfuzzing "optforfuzzing", Optnone "optnone", Optsize "optsize",
        Preallocated "preallocated", Presplitcoroutine "presplitcoroutine", Range "range",
        Readnone "readnone", Readonly "readonly", Returned "returned", ReturnsTwice "returns_twice",
        Safestack "safestack", SanitizeAddress "sanitize_address",
        SanitizeAllocToken "sanitize_alloc_token", SanitizeHwaddress "sanitize_hwaddress",
        SanitizeMemory "sanitize_memory", SanitizeMemtag "sanitize_memtag",
        SanitizeNumericalStability "sanitize_numerical_stability",
        SanitizeRealtime "sanitize_realtime", SanitizeRealtimeBlocking "sanitize_realtime_blocking",
        SanitizeThread "sanitize_thread", SanitizeType "sanitize_type",
        Shadowcallstack "shadowcallstack", Signext "signext", Skipprofile "skipprofile",
        Speculatable "speculatable", SpeculativeLoadHardening "speculative_load_hardening",
        Sret "sret", Ssp "ssp", Sspreq "sspreq", Sspstrong "sspstrong", Strictfp "strictfp",
        Swiftasync "swiftasync", Swifterror "swifterror", Swiftself "swiftself", Uwtable "uwtable",
        VscaleRange "vscale_range", Willreturn "willreturn", Writable "writable",
        Writeonly "writeonly", Zeroext "zeroext"
    }
    /// How the linker picks among comdats.
    SelectionKind {
        Any "any", Exactmatch "exactmatch", Largest "largest", Nodeduplicate "nodeduplicate",
        Noduplicates "noduplicates", Samesize "samesize"
    }
    /// Any other word of the grammar.
    Structure {
        Define "define", Declare "declare", Global "global", Constant "constant", Alias "alias",
        Ifunc "ifunc", Type "type", Opaque "opaque", Comdat "comdat", Attributes "attributes",
        Target "target", Triple "triple", Datalayout "datalayout", SourceFilename "source_filename",
        Module "module", Asm "asm", Sideeffect "sideeffect", Inteldialect "inteldialect",
        Distinct "distinct", Uselistorder "uselistorder", UselistorderBb "uselistorder_bb", X "x",
        Vscale "vscale", C "c", To "to", From "from", Within "within", Caller "caller",
        Unwind "unwind", Catch "catch", Filter "filter", Syncscope "syncscope", Inrange "inrange",
        Addrspace "addrspace", Section "section", Partition "partition", CodeModel "code_model",
        Gc "gc", Prefix "prefix", Prologue "prologue", Personality "personality",
        NoSanitizeAddress "no_sanitize_address", NoSanitizeHwaddress "no_sanitize_hwaddress",
        SanitizeAddressDyninit "sanitize_address_dyninit", Blockaddress "blockaddress",
        DsoLocalEquivalent "dso_local_equivalent", NoCfi "no_cfi", Ptrauth "ptrauth", Splat "splat"
    }
}

pub(crate) static KEYWORDS: LazyLock<WordTable<Keyword>> =
    LazyLock::new(|| WordTable::new(Keyword::ALL.iter().map(|&word| (word.text(), word))));

impl Keyword {
    pub fn from_text(text: &str) -> Keyword {
        KEYWORDS.get(text.as_bytes()).unwrap_or(Keyword::Unknown)
    }

    pub fn is_terminator(self) -> bool {
        (Keyword::Ret..=Keyword::Unreachable).contains(&self)
    }

    pub fn is_binary_operator(self) -> bool {
        (Keyword::Add..=Keyword::Xor).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Keyword::Trunc..=Keyword::AddrSpaceCast).contains(&self)
    }

    pub fn is_fast_math_flag(self) -> bool {
        (Keyword::Fast..=Keyword::Reassoc).contains(&self)
    }
}

impl std::fmt::Display for Keyword {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.text())
    }
}

impl KeywordClass {
    pub fn keywords(self) -> impl Iterator<Item = Keyword> {
        Keyword::ALL.iter().copied().filter(move |word| word.class() == self)
    }
}
