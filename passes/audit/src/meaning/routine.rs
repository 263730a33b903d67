//! The library calls that LLVM folds, rewrites into each other, or drops, by name.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::float;
use crate::facts::Allocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    Allocation(Allocation),
    /// Run here, by this name.
    Modelled(&'static str),
    Mathematical,
    /// `printf` and the simpler calls that it may become.
    Output,
    /// Made up like any other call, but the optimiser may replace or remove it.
    Foldable,
}

const MODELLED: &str = "strlen strnlen strcmp strncmp memcmp bcmp strchr strrchr memchr memrchr \
    strcpy stpcpy strncpy strcat strncat strspn strcspn strpbrk strstr memcpy \
    memmove mempcpy memset bzero bcopy abs labs llabs isdigit isascii toascii \
    calloc realloc ffs ffsl ffsll fls flsl flsll sprintf siprintf \
    __small_sprintf snprintf __memcpy_chk __memmove_chk __mempcpy_chk \
    __memset_chk";
const OUTPUT: &str = "printf puts putchar fprintf fputs fputc putc fwrite iprintf fiprintf \
    __small_printf __small_fprintf";
const FOLDABLE: &str = "cabs cabsf cabsl erf erff erfl fdim fdimf fdiml frexp frexpf frexpl ilogb \
    ilogbf ilogbl logb logbf logbl modf modff modfl nan nanf nanl nextafter \
    nextafterf nextafterl nexttoward nexttowardf nexttowardl remainder \
    remainderf remainderl remquo remquof remquol scalbln scalblnf scalblnl \
    scalbn scalbnf scalbnl sincos sincosf sincosl tgamma tgammaf tgammal \
    fmaximum_num fmaximum_numf fmaximum_numl fminimum_num fminimum_numf \
    fminimum_numl __acos_finite __acosf_finite __acosh_finite __acoshf_finite \
    __acoshl_finite __acosl_finite __asin_finite __asinf_finite __asinl_finite \
    __atan2_finite __atan2f_finite __atan2l_finite __atanh_finite \
    __atanhf_finite __atanhl_finite __cosh_finite __coshf_finite \
    __coshl_finite __cospi __cospif __exp10_finite __exp10f_finite \
    __exp10l_finite __exp2_finite __exp2f_finite __exp2l_finite __exp_finite \
    __expf_finite __expl_finite __log10_finite __log10f_finite __log10l_finite \
    __log2_finite __log2f_finite __log2l_finite __log_finite __logf_finite \
    __logl_finite __memccpy_chk __pow_finite __powf_finite __powl_finite \
    __sincospi_stret __sincospif_stret __sinh_finite __sinhf_finite \
    __sinhl_finite __sinpi __sinpif __size_returning_new \
    __size_returning_new_aligned __size_returning_new_aligned_hot_cold \
    __size_returning_new_hot_cold __snprintf_chk __sprintf_chk __sqrt_finite \
    __sqrtf_finite __sqrtl_finite __stpcpy_chk __stpncpy_chk __strcat_chk \
    __strcpy_chk __strlcat_chk __strlcpy_chk __strlen_chk __strncat_chk \
    __strncpy_chk __vsnprintf_chk __vsprintf_chk vsprintf vsnprintf strtol \
    strtoll strtoul strtoull atoi atol atoll strdup strndup stpncpy strlcpy \
    strlcat memccpy wcslen reallocf __cxa_atexit atexit memset_pattern16 \
    __nvvm_reflect memalign valloc posix_memalign omp_get_num_threads \
    omp_get_max_threads omp_set_num_threads omp_in_parallel \
    omp_get_cancellation omp_get_thread_limit omp_get_supported_active_levels \
    omp_get_level omp_get_ancestor_thread_num omp_get_team_size \
    omp_get_active_level omp_in_final omp_get_proc_bind omp_get_num_places \
    omp_get_num_procs omp_get_place_num omp_get_partition_num_places \
    omp_get_partition_place_nums __kmpc_global_thread_num __kmpc_fork_call \
    __kmpc_alloc_shared __kmpc_free_shared __kmpc_target_init \
    __kmpc_target_deinit __kmpc_is_spmd_exec_mode __kmpc_parallel_level \
    __kmpc_parallel_51 __kmpc_get_hardware_num_threads_in_block \
    __kmpc_get_hardware_num_blocks";
const ALLOCATING: &str = "malloc aligned_alloc __rust_alloc ??2@YAPAXI@Z \
    ??2@YAPAXIABUnothrow_t@std@@@Z ??2@YAPEAX_K@Z \
    ??2@YAPEAX_KAEBUnothrow_t@std@@@Z ??_U@YAPAXI@Z \
    ??_U@YAPAXIABUnothrow_t@std@@@Z ??_U@YAPEAX_K@Z \
    ??_U@YAPEAX_KAEBUnothrow_t@std@@@Z _Znaj _ZnajRKSt9nothrow_t \
    _ZnajSt11align_val_t _ZnajSt11align_val_tRKSt9nothrow_t _Znam \
    _Znam12__hot_cold_t _ZnamRKSt9nothrow_t _ZnamRKSt9nothrow_t12__hot_cold_t \
    _ZnamSt11align_val_t _ZnamSt11align_val_t12__hot_cold_t \
    _ZnamSt11align_val_tRKSt9nothrow_t \
    _ZnamSt11align_val_tRKSt9nothrow_t12__hot_cold_t _Znwj _ZnwjRKSt9nothrow_t \
    _ZnwjSt11align_val_t _ZnwjSt11align_val_tRKSt9nothrow_t _Znwm \
    _Znwm12__hot_cold_t _ZnwmRKSt9nothrow_t _ZnwmRKSt9nothrow_t12__hot_cold_t \
    _ZnwmSt11align_val_t _ZnwmSt11align_val_t12__hot_cold_t \
    _ZnwmSt11align_val_tRKSt9nothrow_t \
    _ZnwmSt11align_val_tRKSt9nothrow_t12__hot_cold_t";
const FREEING: &str = "free __rust_dealloc ??3@YAXPAX@Z ??3@YAXPAXABUnothrow_t@std@@@Z \
    ??3@YAXPAXI@Z ??3@YAXPEAX@Z ??3@YAXPEAXAEBUnothrow_t@std@@@Z \
    ??3@YAXPEAX_K@Z ??_V@YAXPAX@Z ??_V@YAXPAXABUnothrow_t@std@@@Z \
    ??_V@YAXPAXI@Z ??_V@YAXPEAX@Z ??_V@YAXPEAXAEBUnothrow_t@std@@@Z \
    ??_V@YAXPEAX_K@Z _ZdaPv _ZdaPvRKSt9nothrow_t _ZdaPvSt11align_val_t \
    _ZdaPvSt11align_val_tRKSt9nothrow_t _ZdaPvj _ZdaPvjSt11align_val_t _ZdaPvm \
    _ZdaPvmSt11align_val_t _ZdlPv _ZdlPvRKSt9nothrow_t _ZdlPvSt11align_val_t \
    _ZdlPvSt11align_val_tRKSt9nothrow_t _ZdlPvj _ZdlPvjSt11align_val_t _ZdlPvm \
    _ZdlPvmSt11align_val_t";

impl Routine {
    pub fn named(name: &str) -> Option<Routine> {
        static ROUTINES: LazyLock<FxHashMap<&str, Routine>> = LazyLock::new(|| {
            let allocates = |zeroed| Routine::Allocation(Allocation::Allocates { zeroed });
            let lists = [
                (ALLOCATING, allocates(false)),
                ("__rust_alloc_zeroed", allocates(true)),
                (FREEING, Routine::Allocation(Allocation::Frees)),
                (OUTPUT, Routine::Output),
                (FOLDABLE, Routine::Foldable),
            ];
            let listed = lists
                .into_iter()
                .flat_map(|(names, routine)| names.split(' ').map(move |name| (name, routine)));
            listed.chain(MODELLED.split(' ').map(|name| (name, Routine::Modelled(name)))).collect()
        });
        // LLVM keeps this prefix for its intrinsics. Those that have a meaning here never come this way.
        let intrinsic = || name.starts_with("llvm.").then_some(Routine::Foldable);
        let of_libm = || mathematical(name).map(|_| Routine::Mathematical);
        ROUTINES.get(name).copied().or_else(of_libm).or_else(intrinsic)
    }

    /// The [`Routine::Output`] that is called `name`.
    pub fn printing(name: &str) -> Option<&'static str> {
        OUTPUT.split(' ').find(|&known| known == name)
    }
}

/// The function of `libm` that is called `name`, with or without the suffix for its type.
pub fn mathematical(name: &str) -> Option<&'static str> {
    let bare = name.strip_suffix(['f', 'l']);
    float::FUNCTIONS.split(' ').find(|&known| known == name || Some(known) == bare)
}

/// Whether LLVM knows what a declared function of this name does, and so may put attributes on it
/// and on its calls that restate the standard.
pub fn is_library_function(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("library_functions.txt").split_ascii_whitespace().collect());
    NAMES.contains(name) || Routine::named(name).is_some()
}
