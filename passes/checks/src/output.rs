//! What a run printed, cut into the parts that get checks.
//!
//! This goes by lines and does not parse: remarks may stand between the IR, and the form of the
//! checks is itself defined on text.

use rustc_hash::FxHashMap;

use crate::options::Options;

/// One `opt | FileCheck` line.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// FileCheck's prefixes, in the order given.
    pub prefixes: &'a [String],
    /// What FileCheck would read.
    pub output: &'a str,
}

/// The parts of a function that the options ask to check. Runs that agree on them can share a prefix.
#[derive(PartialEq)]
pub struct Function<'a> {
    /// LLVM's script passes over a list that has a string in it.
    pub attributes: Option<&'a str>,
    /// What stands between `define ` and `@`.
    pub result: &'a str,
    /// As printed, with any quotes.
    pub name: &'a str,
    /// From the opening parenthesis on.
    pub parameters: String,
    /// Without comments.
    pub body: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Section {
    Variables,
    Attributes,
    Metadata,
}

#[derive(Default)]
pub struct Output<'a> {
    text: &'a str,
    pub order: Vec<&'a str>,
    pub functions: FxHashMap<&'a str, Function<'a>>,
    /// The right side of each numbered node, by its `!N`.
    pub nodes: FxHashMap<&'a str, &'a str>,
    /// The function that is printed before each.
    previous: FxHashMap<&'a str, &'a str>,
    sections: [Vec<&'a str>; 3],
}

impl<'a> Output<'a> {
    pub fn read(text: &'a str, options: &Options) -> Self {
        let mut output = Self { text, ..Self::default() };
        let mut lines = text.lines();
        let mut previous = "";
        while let Some(line) = lines.next() {
            if let Some(header) = Header::read(line).filter(|_| line.ends_with('{')) {
                let body: Vec<_> = lines.by_ref().take_while(|line| *line != "}").collect();
                let function = Function {
                    attributes: previous
                        .strip_prefix("; Function Attrs: ")
                        .filter(|list| options.attributes && !list.contains('"')),
                    result: if options.signature { header.result } else { "" },
                    name: header.name,
                    parameters: if options.signature {
                        squeeze(header.parameters)
                    } else {
                        "(".to_owned()
                    },
                    body: checked_lines(&body, options),
                };
                // A function that is printed twice is checked where FileCheck first finds it.
                output.functions.entry(header.key()).or_insert_with(|| {
                    output.previous.extend(output.order.last().map(|last| (header.name, *last)));
                    output.order.push(header.key());
                    function
                });
            } else if let Some((name, value)) = line.split_once(" = ") {
                if name.starts_with('@') {
                    output.sections[Section::Variables as usize].push(line);
                } else if name.starts_with("attributes #") {
                    output.sections[Section::Attributes as usize].push(line);
                } else if name.strip_prefix('!').is_some_and(is_number) {
                    output.sections[Section::Metadata as usize].push(line);
                    output.nodes.insert(name, value);
                }
            }
            previous = line;
        }
        output
    }

    /// Then a label of the bare name would match the call, and not the definition.
    pub fn is_called_just_before(&self, function: &Function) -> bool {
        let call = format!("@{}(", function.name);
        let before =
            self.previous.get(function.name).and_then(|previous| self.functions.get(previous));
        before.is_some_and(|before| before.body.iter().any(|line| line.contains(&call)))
    }

    pub fn is_ir(&self) -> bool {
        !self.order.is_empty() || self.sections.iter().any(|lines| !lines.is_empty())
    }

    pub fn section(&self, section: Section) -> &[&'a str] {
        &self.sections[section as usize]
    }

    /// How many bytes are printed before the section.
    pub fn start(&self, section: Section) -> Option<usize> {
        Some(self.section(section).first()?.as_ptr().addr() - self.text.as_ptr().addr())
    }
}

/// The first line of a definition, in a test or in an output.
pub struct Header<'a> {
    result: &'a str,
    name: &'a str,
    parameters: &'a str,
}

impl<'a> Header<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let rest = line
            .trim_start()
            .strip_prefix("define")
            .filter(|rest| rest.starts_with([' ', '\t']))?;
        let (result, rest) = rest.trim_start().split_once('@')?;
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"')? + 2,
            None => name_length(rest),
        };
        let (name, parameters) = rest.split_at(length);
        Some(Self { result, name, parameters: parameters.trim() })
    }

    /// The name without quotes, which LLVM drops where it does not need them.
    pub fn key(&self) -> &'a str {
        self.name.trim_matches('"')
    }
}

/// The length of the unquoted name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte)).count()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// LLVM's script ends a check at a `;`, even at one in a string.
pub fn before_semicolon(line: &str) -> &str {
    line.split(';').next().unwrap_or_default().trim_end()
}

fn checked_lines(body: &[&str], options: &Options) -> Vec<String> {
    let last =
        body.iter().position(|line| options.last_lines.iter().any(|last| last.is_match(line)));
    let body = &body[..last.map_or(body.len(), |last| last + 1)];
    let lines = body.iter().filter(|line| options.keeps(line)).map(|line| {
        let mut code = before_semicolon(line);
        while options.scrub_attributes
            && let Some((rest, _)) = code.rsplit_once('#').filter(|(_, group)| is_number(group))
        {
            code = rest.trim_end();
        }
        squeeze(code)
    });
    lines.collect()
}

/// One space for each run of blanks, but for the indentation.
fn squeeze(line: &str) -> String {
    let code = line.trim_start();
    if !code.contains("  ") && !code.contains('\t') {
        return line.to_owned();
    }
    line[..line.len() - code.len()].to_owned()
        + &code.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
