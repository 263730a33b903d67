//! Which names in machine code are parts of one register.

const X86: [&[&str]; 8] = [
    &["rax", "eax", "ax", "al", "ah"],
    &["rbx", "ebx", "bx", "bl", "bh"],
    &["rcx", "ecx", "cx", "cl", "ch"],
    &["rdx", "edx", "dx", "dl", "dh"],
    &["rsi", "esi", "si", "sil"],
    &["rdi", "edi", "di", "dil"],
    &["rbp", "ebp", "bp", "bpl"],
    &["rsp", "esp", "sp", "spl"],
];

pub(super) fn overlap(a: &str, b: &str) -> bool {
    whole(a) == whole(b)
}

/// A call moves it, but puts it back.
pub(super) fn is_stack_pointer(name: &str) -> bool {
    overlap(name, "rsp")
}

/// The class and number of the widest register that `name` is part of, on x86 and AArch64.
fn whole(name: &str) -> (&str, &str) {
    if let Some(family) = X86.iter().find(|family| family.contains(&name)) {
        return (family[0], "");
    }
    let (class, rest) =
        name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    match class {
        "r" => (class, rest.trim_end_matches(['d', 'w', 'b'])),
        "xmm" | "ymm" | "zmm" => ("zmm", rest),
        "w" | "x" => ("x", rest),
        "b" | "h" | "s" | "d" | "q" | "z" => ("z", rest),
        _ => (class, rest),
    }
}
