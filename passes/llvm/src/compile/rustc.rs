//! A rustc command without its outputs.
//!
//! Asking rustc for an object file or for IR makes it use one codegen unit, which changes the code.
//! So it is stopped before it links, and leaves the objects that it would have linked.

use std::path::Path;

use super::clang::is_dump_option;
use super::command::CompileCommand;
use crate::opt::Failure;

const DROPPED: [&str; 6] = ["-o", "--out-dir", "--error-format", "--json", "--color", "--print"];
const DROPPED_SETTINGS: [&str; 9] = [
    "save-temps",
    "split-debuginfo",
    "remark",
    "linker-plugin-lto",
    "temps-dir",
    "self-profile",
    "metrics-dir",
    "no-link",
    "llvm-time-trace",
];

/// The arguments that decide the code, for a run that writes to `folder`.
pub(super) fn arguments(command: &CompileCommand, folder: &Path) -> Result<Vec<String>, Failure> {
    let mut words =
        command.expanded(|it| Some(it.lines().map(String::from).collect()))?.into_iter();
    let (mut kept, mut has_input) = (Vec::new(), false);
    while let Some(word) = words.next() {
        let (option, joined) = match word.split_once('=') {
            Some((option, value)) if word.starts_with("--") => (option, Some(value)),
            _ if word.len() > 2 && ["-C", "-Z", "-o"].iter().any(|it| word.starts_with(it)) => {
                (&word[..2], Some(&word[2..]))
            }
            _ => (word.as_str(), None),
        };
        let mut value = || joined.map(String::from).or_else(|| words.next()).unwrap_or_default();
        match option {
            "--emit" => {
                let has_one_unit = |kind: &str| {
                    matches!(kind.split('=').next(), Some("obj" | "asm" | "llvm-ir" | "llvm-bc"))
                };
                kept.extend(value().split(',').any(has_one_unit).then(|| "--emit=obj".to_owned()));
            }
            "-C" | "--codegen" | "-Z" => {
                let (setting, option) = (value(), if option == "-Z" { "-Z" } else { "-C" });
                let (name, rest) = setting.split_once('=').unwrap_or((&setting, ""));
                match name.replace('_', "-").as_str() {
                    // An incremental build cuts the crate into other units, so it stays one.
                    "incremental" => {
                        kept.push(format!("-Cincremental={}", folder.join("cache").display()));
                    }
                    "llvm-args" => {
                        let own = rest.split_whitespace().filter(|it| !is_dump_option(it));
                        kept.extend(own.map(|it| format!("-Cllvm-args={it}")));
                    }
                    name if DROPPED_SETTINGS.contains(&name) => {}
                    name if name.starts_with("dump-") || name.starts_with("remark-") => {}
                    _ => kept.push(format!("{option}{setting}")),
                }
            }
            _ if DROPPED.contains(&option) => drop(value()),
            _ => {
                has_input |= word.ends_with(".rs") || command.is_the_source(&word);
                kept.push(word);
            }
        }
    }
    kept.extend((!has_input).then(|| command.source.display().to_string()));
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::Origin;

    #[test]
    fn takes_the_outputs_out_of_what_cargo_runs() {
        let line = "--crate-name a src/main.rs --error-format=json --json=artifacts \
                    --emit=dep-info,link -C opt-level=3 -C incremental=target/i --out-dir target \
                    -Csave-temps -C 'llvm-args=-print-changed -unroll-count=2' -o a";
        let command = CompileCommand {
            program: "rustc".into(),
            arguments: shlex::split(line).unwrap(),
            environment: Vec::new(),
            directory: "/nowhere".into(),
            source: "/nowhere/src/b.rs".into(),
            origin: Origin::Given,
        };
        assert_eq!(
            arguments(&command, Path::new("ours")).unwrap().join(" ").replace('\\', "/"),
            "--crate-name a src/main.rs -Copt-level=3 -Cincremental=ours/cache \
             -Cllvm-args=-unroll-count=2"
        );
    }
}
