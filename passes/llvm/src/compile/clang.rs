//! A clang command without its outputs, its other inputs and its own dump options.
//!
//! What clang names after the object, such as coverage notes, follows `-o` into our folder.

use std::path::Path;

use super::command::{CompileCommand, is_source, refusal};
use crate::opt::Failure;

/// These choose what is produced, or write a file.
const DROPPED: &str = "-c -S -E -M -MM -MD -MMD -MP -MG -MV -v -H -### --compile --assemble \
    --preprocess --dependencies --user-dependencies --write-dependencies --write-user-dependencies \
    -emit-llvm -emit-ast -emit-interface-stubs -extract-api -fsyntax-only --precompile --analyze \
    -fcolor-diagnostics -gz -ftime-report -fembed-bitcode -ffat-lto-objects";
/// The same with whatever is joined to them.
const DROPPED_PREFIXES: &str = "-MF -MT -MQ -MJ --output= -save-temps --save-temps -save-stats \
    --save-stats -ftime-trace -gsplit-dwarf -fsave-optimization-record -foptimization-record- \
    -fproc-stat-report -fcrash-diagnostics -gen-reproducer -fmodule-output -fthin-link-bitcode \
    -fmodules-cache-path -fdiagnostics-color -fdiagnostics-add-output -flto -fwhole-program-vtables \
    -fvirtual-function-elimination -gz= -Wp,-M -Wa,-a -Wa,--MD -Wa,--compress-debug -Rpass \
    -fcodegen-data-generate --emit-extension-symbol-graphs --symbol-graph-dir -ftime-report=";
/// The same with the next argument.
const DROPPED_PAIRS: &str = "-o --output -MF -MT -MQ -MJ -serialize-diagnostics \
    --serialize-diagnostics -dependency-file -dependency-dot -module-dependency-dir -dumpdir \
    -index-store-path -index-unit-output-path -gen-cdb-fragment-path -dsym-dir -Xlinker";
/// The next argument is their value, and no input.
const PAIRS: &str = "-include -imacros -include-pch --include -I -D -U -x -isystem -iquote \
    -idirafter -isysroot --sysroot -ivfsoverlay -target -arch -L -F -Xassembler --config";
/// Options behind `-Xclang` or `-Xpreprocessor` whose value is a file to write.
const INNER_PAIRS: &str = "-o -MD -MMD -MF -MT -dependency-file -dependency-dot -header-include-file \
    -module-dependency-dir -split-dwarf-output -split-dwarf-file -opt-record-file -stack-usage-file \
    -coverage-notes-file -diagnostic-log-file -serialize-diagnostic-file";
const INNER_PREFIXES: &str = "-stats-file -ftime-trace -coverage-notes-file= -fmodule-output \
    -fmodules-cache-path -fthin-link-bitcode -emit- -disable-llvm-";
/// LLVM's own options that print or write.
const LLVM_PREFIXES: &str = "print- filter-print-funcs filter-passes ir-dump-directory dot- view- \
    info-output-file pass-remarks stats time-passes debug-pass debug-only stop-after stop-before";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

fn starts(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| word.starts_with(it))
}

pub(super) fn is_dump_option(option: &str) -> bool {
    starts(LLVM_PREFIXES, option.trim_start_matches('-'))
}

fn is_input(word: &str) -> bool {
    let is_ir = Path::new(word).extension().is_some_and(|it| it == "ll" || it == "bc");
    is_ir || is_source(Path::new(word))
}

/// The arguments that decide the code, with one input.
pub(super) fn arguments(command: &CompileCommand) -> Result<Vec<String>, Failure> {
    let mut words = command.expanded(shlex::split)?.into_iter();
    let (mut kept, mut inputs) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "&&" | "||" | ";" | "|" | ">" | "2>" => break,
            "--" => {}
            "-Xclang" | "-Xpreprocessor" | "-mllvm" => match words.next() {
                Some(inner) if word == "-mllvm" && is_dump_option(&inner) => {}
                Some(inner) if lists(INNER_PAIRS, &inner) => drop(words.nth(1)),
                Some(inner) if !starts(INNER_PREFIXES, &inner) => kept.extend([word, inner]),
                _ => {}
            },
            it if lists(DROPPED_PAIRS, it) => drop(words.next()),
            it if lists(PAIRS, it) => kept.extend([word].into_iter().chain(words.next())),
            it if lists(DROPPED, it) || starts(DROPPED_PREFIXES, it) => {}
            it if it.strip_prefix("-mllvm=").is_some_and(is_dump_option) => {}
            it if it.starts_with("-o") && !starts("-objcmt- -object-file-name", it) => {}
            it if !it.starts_with('-') && (is_input(it) || command.is_the_source(it)) => {
                inputs.push((kept.len(), word));
            }
            it if !it.starts_with('-')
                && it.ends_with(['s', 'S'])
                && it[..it.len() - 1].ends_with('.') => {}
            _ => kept.push(word),
        }
    }
    let own = inputs.iter().position(|it| command.is_the_source(&it.1));
    let (at, input) = match (own, inputs.len()) {
        (Some(own), _) => inputs.swap_remove(own),
        (None, 0) => (kept.len(), command.source.display().to_string()),
        (None, 1) => inputs.swap_remove(0),
        (None, _) => {
            let name = command.source.display();
            return Err(refusal(format!(
                "the command compiles several files, and {name} is none of them; leave only the \
                 one that includes it"
            )));
        }
    };
    kept.insert(at, input);
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::Origin;

    fn cleaned(line: &str) -> String {
        let command = CompileCommand {
            program: "clang".into(),
            arguments: shlex::split(line).unwrap(),
            environment: Vec::new(),
            directory: "/nowhere".into(),
            source: "/nowhere/a.h".into(),
            origin: Origin::Given,
        };
        arguments(&command).map_or_else(|it| it.message, |it| it.join(" "))
    }

    #[test]
    fn keeps_only_what_decides_the_code() {
        assert_eq!(
            cleaned(
                "-g -MD -MT a.o -MF a.d -O2 -oa.o -include b.h -save-temps=obj -c a.c -Wp,-MD,x \
                 -Xclang -dependency-file -Xclang d -Xclang -fno-pch-timestamp -gsplit-dwarf \
                 -mllvm -print-after-all -mllvm -inline-threshold=5 -ftime-trace=t start.S && rm a.c"
            ),
            "-g -O2 -include b.h a.c -Xclang -fno-pch-timestamp -mllvm -inline-threshold=5"
        );
        assert_eq!(cleaned("-g"), "-g /nowhere/a.h");
        assert!(cleaned("a.c b.c").contains("several files"));
    }
}
