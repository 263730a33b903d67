//! The library calls that LLVM folds, rewrites into each other, or drops, by name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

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

const MODELLED: &str = "strlen strnlen strcmp strncmp memcmp bcmp strchr strrchr memchr strcpy \
    stpcpy strncpy strcat strspn strcspn strpbrk strstr memcpy memmove mempcpy memset bzero abs \
    labs llabs isdigit isascii toascii calloc";
const OUTPUT: &str = "printf puts putchar fprintf fputs fputc putc fwrite iprintf fiprintf";
const FOLDABLE: &str = "sprintf snprintf vsprintf vsnprintf strtol strtoll strtoul strtoull atoi \
    atol atoll strdup strndup strncat stpncpy strlcpy strlcat memrchr memccpy bcopy wcslen realloc \
    reallocf ffs ffsl ffsll fls frexp frexpf modf modff remquo fdim erf logb ilogb nan nanf \
    __cxa_atexit atexit";

impl Routine {
    pub fn named(name: &str) -> Option<Routine> {
        let listed = |names: &'static str| names.split(' ').find(|&known| known == name);
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let allocates = |zeroed| Routine::Allocation(Allocation::Allocates { zeroed });
        Some(match name {
            "malloc" | "aligned_alloc" | "__rust_alloc" => allocates(false),
            "__rust_alloc_zeroed" => allocates(true),
            _ if has_prefix(&["_Znwm", "_Znam", "_Znwj", "_Znaj"]) && !name.ends_with("Pv") => {
                allocates(false)
            }
            "free" | "__rust_dealloc" => Routine::Allocation(Allocation::Frees),
            _ if has_prefix(&["_ZdlPv", "_ZdaPv"]) => Routine::Allocation(Allocation::Frees),
            _ if mathematical(name).is_some() => Routine::Mathematical,
            _ if listed(OUTPUT).is_some() => Routine::Output,
            _ if listed(FOLDABLE).is_some()
                || name.ends_with("_chk")
                || has_prefix(&["__kmpc_", "omp_"]) =>
            {
                Routine::Foldable
            }
            _ => Routine::Modelled(listed(MODELLED)?),
        })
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
