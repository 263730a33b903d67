//! The `UTC_ARGS` of a test, which choose the form of its checks.

use regex_lite::Regex;

use crate::refusal::Refusal;

const NEWEST_VERSION: u32 = 6;

/// The newest form that the script of an LLVM release knows, so that it can still update the test.
pub fn newest_version(release: Option<u32>) -> u32 {
    match release {
        Some(..=16) => 1,
        Some(17) => 3,
        Some(18) => 4,
        Some(19..=21) => 5,
        _ => NEWEST_VERSION,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Globals {
    None,
    /// The metadata that the checked functions lead to.
    Smart,
    All,
}

#[derive(Default)]
pub struct Options {
    pub version: u32,
    /// Of the LLVM that made the outputs.
    pub release: Option<u32>,
    pub signature: bool,
    pub attributes: bool,
    pub scrub_attributes: bool,
    pub generated_functions: bool,
    pub literal_names: bool,
    pub reset_names: bool,
    pub omit_unused_prefixes: bool,
    pub disabled: bool,
    pub function: Option<String>,
    /// Goes before a name that looks like one made for a numbered value.
    pub name_prefix: String,
    /// Each pattern, and whether a line that it matches is kept. The first match decides.
    pub filters: Vec<(Regex, bool)>,
    pub last_lines: Vec<Regex>,
    globals: Option<Globals>,
}

impl Options {
    pub fn parse(arguments: &str, release: Option<u32>) -> Result<Self, Refusal> {
        let words = shlex::split(arguments)
            .ok_or_else(|| bad(arguments.trim(), "has an unclosed quote"))?;
        let mut words = words.iter().map(String::as_str).peekable();
        let mut options = Self { version: 1, release, ..Self::default() };
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let mut value =
                || attached.or_else(|| words.next()).ok_or_else(|| bad(name, "needs a value"));
            match name {
                "--version" => {
                    let version = value()?;
                    let known = version
                        .parse()
                        .ok()
                        .filter(|version| (1..=NEWEST_VERSION).contains(version));
                    options.version = known
                        .ok_or_else(|| Refusal::UnsupportedOption(format!("{name} {version}")))?;
                }
                "--function-signature" => options.signature = true,
                "--check-attributes" => options.attributes = true,
                "--scrub-attributes" => options.scrub_attributes = true,
                "--include-generated-funcs" => options.generated_functions = true,
                "-p" | "--preserve-names" => options.literal_names = true,
                "--reset-variable-names" => options.reset_names = true,
                "--no-generate-body-for-unused-prefixes" => options.omit_unused_prefixes = true,
                "--disable" => options.disabled = true,
                "--enable" => options.disabled = false,
                "--function" => options.function = Some(value()?.to_owned()),
                "--prefix-filecheck-ir-name" => options.name_prefix = value()?.to_owned(),
                "--filter" => options.filters.push((pattern(name, value()?)?, true)),
                "--filter-out" => options.filters.push((pattern(name, value()?)?, false)),
                "--filter-out-after" => options.last_lines.push(pattern(name, value()?)?),
                "--check-globals" => {
                    options.globals = Some(
                        match attached.or_else(|| words.next_if(|next| !next.starts_with('-'))) {
                            None | Some("all") => Globals::All,
                            Some("smart") => Globals::Smart,
                            Some("none") => Globals::None,
                            Some(_) => return Err(bad(name, "takes none, smart or all")),
                        },
                    );
                }
                // These say which files to update and how loudly, not what to write.
                "--force-update" | "-u" | "--update-only" | "-v" | "--verbose" => {}
                _ => return Err(Refusal::UnsupportedOption(name.to_owned())),
            }
        }
        options.signature |= options.version >= 2;
        Ok(options)
    }

    pub fn globals(&self) -> Globals {
        self.globals.unwrap_or(if self.version >= 4 { Globals::Smart } else { Globals::None })
    }

    pub fn selects(&self, function: &str) -> bool {
        self.function.as_ref().is_none_or(|only| only == function)
    }

    pub fn keeps(&self, line: &str) -> bool {
        match self.filters.iter().find(|(filter, _)| filter.is_match(line)) {
            Some(&(_, keep)) => keep,
            None => !self.filters.iter().any(|&(_, keep)| keep),
        }
    }
}

fn pattern(option: &str, text: &str) -> Result<Regex, Refusal> {
    Regex::new(text)
        .map_err(|error| bad(option, &format!("has a pattern that irlens cannot read: {error}")))
}

fn bad(option: &str, reason: &str) -> Refusal {
    Refusal::BadOption { option: option.to_owned(), reason: reason.to_owned() }
}
