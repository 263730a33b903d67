//! What lit reads in a test: its RUN lines, cut into commands and words, and its conditions.

/// The RUN lines of a test, and when it applies.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    pub steps: Vec<Step>,
    pub conditions: Vec<Condition>,
}

/// Commands that are joined by pipes. A RUN line with `&&` has several.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Step {
    /// The first and last line, numbered as they were given.
    pub lines: (usize, usize),
    pub commands: Vec<Command>,
    /// Why only a shell could run it.
    pub flaw: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// Without quotes, and with lit's substitutions still in them.
    pub words: Vec<String>,
    /// Each operator, such as `2>`, with the word after it.
    pub redirections: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    /// `REQUIRES`, `UNSUPPORTED` or `XFAIL`.
    pub keyword: &'static str,
    pub expression: String,
}

const KEYWORDS: [&str; 6] = ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "END."];

impl Script {
    /// Lines are numbered from 0.
    pub fn of(text: &str) -> Script {
        Script::read(text.lines().enumerate())
    }

    /// Takes numbered lines in order. As in lit, a keyword counts wherever it stands in a line.
    pub fn read<'a>(lines: impl IntoIterator<Item = (usize, &'a str)>) -> Script {
        let mut script = Script::default();
        let mut pending: [Option<(usize, String)>; KEYWORDS.len()] = Default::default();
        for (number, line) in lines {
            let places = KEYWORDS.iter().enumerate();
            let first = places.filter_map(|(index, word)| Some((line.find(word)?, index))).min();
            let Some((at, index)) = first else { continue };
            let rest = line[at + KEYWORDS[index].len()..].trim();
            let (first, mut text) = pending[index].take().unwrap_or((number, String::new()));
            text.push_str(rest);
            if text.ends_with('\\') {
                text.pop();
                text.push(' ');
                pending[index] = Some((first, text));
                continue;
            }
            match KEYWORDS[index].trim_end_matches(':') {
                "RUN" => script.steps.extend(steps(&text, (first, number))),
                "END." if rest.is_empty() => break,
                "END." | "DEFINE" => {}
                keyword => {
                    let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
                    let condition = |part: &str| Condition { keyword, expression: part.to_owned() };
                    script.conditions.extend(parts.map(condition));
                }
            }
        }
        if let Some((first, _)) = pending[0] {
            let flaw = Some("it ends in `\\`, and no RUN line continues it".to_owned());
            script.steps.push(Step { lines: (first, first), commands: Vec::new(), flaw });
        }
        script
    }
}

impl Step {
    /// The prefixes of its FileCheck, or none if it has no FileCheck.
    pub fn prefixes(&self) -> Vec<&str> {
        let Some(check) = self.file_check() else { return Vec::new() };
        let given = check.values_of(&["check-prefix", "check-prefixes"]);
        let given: Vec<&str> = given.into_iter().flat_map(|list| list.split(',')).collect();
        if given.is_empty() { vec!["CHECK"] } else { given }
    }

    pub fn file_check(&self) -> Option<&Command> {
        self.commands.iter().rfind(|command| command.runs("FileCheck"))
    }

    /// Its first `opt`.
    pub fn opt(&self) -> Option<&Command> {
        self.commands.iter().find(|command| command.runs("opt"))
    }
}

impl Command {
    /// The words before the program: `not`, and its `--crash`.
    pub fn negation(&self) -> &[String] {
        let is_negation = |word: &&String| *word == "not" || *word == "--crash";
        &self.words[..self.words.iter().take_while(is_negation).count()]
    }

    pub fn program(&self) -> &str {
        self.words.get(self.negation().len()).map_or("", String::as_str)
    }

    /// As they were written, unchecked.
    pub fn arguments(&self) -> &[String] {
        self.words.get(self.negation().len() + 1..).unwrap_or_default()
    }

    /// Whether its program is this tool of LLVM, as in `opt`, `%opt`, `opt-19` or `opt-mp-19`.
    pub fn runs(&self, tool: &str) -> bool {
        self.program().trim_start_matches('%').strip_prefix(tool).is_some_and(|suffix| {
            let digits = suffix.strip_prefix("-mp-").or(suffix.strip_prefix('-')).unwrap_or(suffix);
            suffix.is_empty() || digits.parse::<u32>().is_ok()
        })
    }

    /// What is given to the options with these names, after `=` or as the next word.
    pub fn values_of(&self, names: &[&str]) -> Vec<&str> {
        let mut words = self.arguments().iter().map(String::as_str);
        let mut values = Vec::new();
        while let Some(word) = words.next() {
            match option(word) {
                Some((name, value)) if names.contains(&name) => {
                    values.extend(value.or_else(|| words.next()));
                }
                _ => {}
            }
        }
        values
    }
}

/// The name of the option that `word` is, and what follows its `=`.
pub(crate) fn option(word: &str) -> Option<(&str, Option<&str>)> {
    let option = word.strip_prefix("--").or(word.strip_prefix('-')).filter(|it| !it.is_empty())?;
    Some(option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value))))
}

fn steps(text: &str, lines: (usize, usize)) -> Vec<Step> {
    let (tokens, mut flaw) = tokens(text);
    let mut pipelines = vec![vec![Command::default()]];
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let commands = pipelines.last_mut().expect("it starts with one");
        let command = commands.last_mut().expect("each starts with one");
        let mut note = |reason: String| flaw = flaw.take().or(Some(reason));
        match token {
            Token::Word("%{") => {
                note("it has a `%if`".to_owned());
                *command = Command::default();
            }
            Token::Word(word) => command.words.push(unquoted(word)),
            Token::Operator("|") => commands.push(Command::default()),
            Token::Operator(operator) if operator.contains(['<', '>']) => match tokens.next() {
                Some(Token::Word(word)) => {
                    command.redirections.push((operator.to_owned(), unquoted(word)));
                }
                _ => note(format!("nothing follows its `{operator}`")),
            },
            Token::Operator(operator) => {
                if operator != "&&" {
                    note(format!("its `{operator}` needs a shell"));
                }
                pipelines.push(vec![Command::default()]);
            }
        }
    }
    pipelines.retain(|commands| *commands != [Command::default()]);
    pipelines.into_iter().map(|commands| Step { lines, commands, flaw: flaw.clone() }).collect()
}

fn unquoted(word: &str) -> String {
    shlex::split(word).and_then(|mut words| words.pop()).unwrap_or_else(|| word.to_owned())
}

enum Token<'a> {
    /// With its quotes.
    Word(&'a str),
    Operator(&'a str),
}

/// With the first thing that only a shell could make sense of.
fn tokens(text: &str) -> (Vec<Token<'_>>, Option<String>) {
    const OPERATORS: [&str; 16] = [
        "2>>", "1>>", "2>&", "1>&", "2>", "1>", ">>", ">&", "&>", "&&", "||", "|", "&", ";", "<",
        ">",
    ];
    let (mut tokens, mut flaw) = (Vec::new(), None);
    let mut rest = text.trim_start();
    while !rest.is_empty() && !rest.starts_with('#') {
        let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
        let length = operator.map_or_else(|| word_length(rest, &mut flaw), str::len);
        tokens.push(operator.map_or(Token::Word(&rest[..length]), Token::Operator));
        rest = rest[length..].trim_start();
    }
    (tokens, flaw.map(str::to_owned))
}

fn word_length(text: &str, flaw: &mut Option<&'static str>) -> usize {
    // A preview can still make out what `-passes=default<O2>` means.
    let has_bare_parameters = option(text.split_whitespace().next().unwrap_or(text))
        .is_some_and(|(name, value)| name == "passes" && value.is_some_and(|it| it.contains('>')));
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '`') | (None, '$') => *flaw = flaw.or(Some("only a shell could expand its words")),
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '<' | '>') if has_bare_parameters => {
                *flaw =
                    flaw.or(Some("the `<` in its pipeline needs quotes, or it is a redirection"));
            }
            (None, _) if character.is_whitespace() || "|&;<>".contains(character) => return at,
            (None, _) => {}
        }
    }
    *flaw = flaw.or(quote.map(|_| "a quote in it is not closed"));
    text.len()
}
