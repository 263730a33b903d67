//! Telling when a file is not textual LLVM IR at all, so that it gets one message.

use irlens_ir::{Code, Module, Span};

use crate::{Finding, is_pass_log};

/// Only the start of a file is looked at.
const LOOKED_AT: usize = 16 << 10;

/// The one finding for a file in another format. A module without a syntax error never is one.
pub fn foreign_format(module: &Module) -> Option<Finding> {
    if is_pass_log(module) {
        let message = "this is a log of passes, not one module; `irlens blame` audits its steps";
        return Some(Finding::new(Code::Syntax, module.lines().line_span(0), message.to_owned()));
    }
    let head = module.segments_in(Span::new(0, module.len().min(LOOKED_AT as u32)));
    let has_errors =
        |&id| module.segment(id).diagnostics.iter().any(|found| found.code == Code::Syntax);
    if !head.iter().any(has_errors) {
        return None;
    }
    let mut text = String::new();
    for &id in head {
        let piece = module.segment(id).text.as_str();
        text.push_str(&piece[..piece.floor_char_boundary(LOOKED_AT)]);
    }
    let first_line = text.find(['\n', '\r']).unwrap_or(text.len());
    let span = Span::from(0..text.floor_char_boundary(first_line.min(80)));
    Some(Finding::new(Code::Syntax, span, format_of(&text)?.to_owned()))
}

fn format_of(text: &str) -> Option<&'static str> {
    let lines = || text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim());
    let is_code = |line: &&str| {
        !line.is_empty()
            && ![";", "# ", "//"].iter().any(|mark| line.starts_with(mark))
            && *line != "#"
    };
    let first = lines().find(is_code).unwrap_or("");
    const MLIR: [&str; 7] = [
        "module {",
        "module @",
        "module attributes",
        "func.func ",
        "llvm.func ",
        "\"builtin.module\"",
        "builtin.module",
    ];
    Some(if text.starts_with("BC\u{fffd}") || text.starts_with("\u{fffd}\u{fffd}\u{17}\u{b}") {
        "this is LLVM bitcode, not textual IR; `llvm-dis` turns it into text"
    } else if text.bytes().take(256).filter(|&byte| byte == 0).count() > 4 {
        "this is a binary file, or UTF-16 without a byte order mark, not textual LLVM IR"
    } else if first == "---" || first.starts_with("--- |") {
        "this is machine IR (MIR), not LLVM IR"
    } else if lines().any(|line| MLIR.iter().any(|start| line.starts_with(start))) {
        "this is MLIR, not LLVM IR"
    } else if lines().any(|line| line == "%%" || line == "%{" || line.starts_with("%option ")) {
        "this is a lex or flex scanner, not LLVM IR"
    } else {
        return None;
    })
}
