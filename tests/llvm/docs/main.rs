//! The manual's commands run and print what it shows, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use irlens_harness::{irlens, root};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The arguments of a line that runs irlens, up to any shell syntax.
fn arguments(line: &str) -> Option<Vec<String>> {
    let line = line.strip_prefix("$ ").unwrap_or(line);
    let rest =
        line.strip_prefix("irlens ").or_else(|| line.strip_prefix("cargo run --release -- "))?;
    Some(
        shlex::split(rest)?
            .into_iter()
            .take_while(|word| !["|", ">", "&&"].contains(&word.as_str()))
            .collect(),
    )
}

#[test]
fn commands_run() {
    let mut count = 0;
    for (path, text) in pages() {
        let blocks = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter(|block| block.starts_with("sh\n") || block.starts_with("console\n"));
        for block in blocks {
            let mut lines = block.lines().peekable();
            while let Some(line) = lines.next() {
                let Some(mut words) = arguments(line) else { continue };
                // A command on a file of the reader's, or one that writes a file, can only be parsed.
                let runs = words
                    .iter()
                    .any(|word| word.starts_with("tests/") && root().join(word).exists())
                    && !words.iter().any(|word| word == "-o" || word.starts_with("tests/inputs"));
                if !runs {
                    words.push("--help".to_owned());
                }
                let output = irlens!().run(&words, "");
                assert!(
                    matches!(output.status, 0 | 1),
                    "{}: `{line}`: {}",
                    path.display(),
                    output.stderr
                );
                let shown = std::iter::from_fn(|| {
                    lines.next_if(|next| runs && line.starts_with("$ ") && !next.starts_with("$ "))
                });
                for expected in
                    shown.flat_map(|shown| shown.split('…')).flat_map(|part| part.split("..."))
                {
                    assert!(
                        output.stdout.contains(expected.trim()),
                        "{}: `{line}` does not print `{expected}`:\n{}",
                        path.display(),
                        output.stdout
                    );
                }
                count += 1;
            }
        }
    }
    assert!(count > 10, "only {count} commands were found");
}

#[test]
fn links_lead_to_files() {
    for (path, text) in pages() {
        let prose = text.split('`').step_by(2);
        for target in prose
            .flat_map(|prose| prose.split("](").skip(1))
            .filter_map(|rest| rest.split([')', '#']).next())
        {
            let is_file = path.parent().unwrap().join(target).exists();
            assert!(is_file || target.starts_with("https://"), "{}: {target}", path.display());
        }
    }
}
