//! The passes that an `opt` offers, from `-print-passes`.

use crate::opt::pipeline::{Level, base_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PassInfo {
    pub name: String,
    /// What may stand in angle brackets after the name, separated by semicolons.
    pub parameters: Option<String>,
    pub level: Level,
}

#[derive(Debug, Clone, Default)]
pub struct PassList {
    passes: Vec<PassInfo>,
    analyses: Vec<PassInfo>,
}

impl PassList {
    pub fn parse(listing: &str) -> Self {
        let mut list = Self::default();
        let mut heading = "";
        for line in listing.lines().filter(|line| !line.trim().is_empty()) {
            if !line.starts_with(' ') {
                heading = line;
                continue;
            }
            let level = match heading.split(' ').next() {
                Some("Module") => Level::Module,
                Some("CGSCC") => Level::Cgscc,
                Some("Function") => Level::Function,
                Some("Loop" | "LoopNest") => Level::Loop,
                _ => continue,
            };
            let entry = line.trim();
            let (name, parameters) = match entry.split_once('<') {
                Some((name, rest)) if heading.contains("with params") => {
                    (name, rest.strip_suffix('>').filter(|parameters| !parameters.is_empty()))
                }
                _ => (entry, None),
            };
            let section =
                if heading.contains("analyses") { &mut list.analyses } else { &mut list.passes };
            let parameters = parameters.map(str::to_owned);
            section.push(PassInfo { name: name.to_owned(), parameters, level });
        }
        list
    }

    /// A stand-in for when there is no `opt` to ask.
    pub fn of_function_passes<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let pass =
            |name: &str| PassInfo { name: name.into(), parameters: None, level: Level::Function };
        Self { passes: names.map(pass).collect(), analyses: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &PassInfo> {
        self.passes.iter()
    }

    /// The level of a pass spelled with or without parameters. As in LLVM, the outermost wins when
    /// a name exists at several.
    pub fn level(&self, spelling: &str) -> Option<Level> {
        let find = |among: &[PassInfo], name: &str| {
            among.iter().filter(|pass| pass.name == name).map(|pass| pass.level).min()
        };
        match base_name(spelling) {
            base @ ("require" | "invalidate") => {
                let analysis = spelling[base.len()..].trim_matches(['<', '>']);
                find(&self.analyses, analysis).or_else(|| find(&self.passes, spelling))
            }
            base => find(&self.passes, spelling).or_else(|| find(&self.passes, base)),
        }
    }

    pub(crate) fn is_analysis(&self, name: &str) -> bool {
        self.analyses.iter().any(|analysis| analysis.name == name)
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        let distances = self
            .iter()
            .map(|pass| (strsim::damerau_levenshtein(name, &pass.name), pass.name.as_str()));
        let (distance, nearest) = distances.min()?;
        (1..=name.len().div_ceil(3)).contains(&distance).then_some(nearest)
    }
}

#[cfg(test)]
impl PassList {
    pub(crate) fn sample() -> Self {
        Self::parse(
            "Module passes:\n  globalopt\n  debugify\n  strip\n  verify\nModule analyses:\n  \
             globals-aa\nCGSCC passes:\n  function-attrs\nCGSCC passes with params:\n  \
             inline<only-mandatory>\nFunction passes:\n  dce\n  mem2reg\n  verify\n  dot-cfg\n  \
             print<loops>\nFunction passes with params:\n  instcombine<max-iterations=N>\n\
             Function analyses:\n  domtree\n  basic-aa\nLoop passes:\n  loop-rotate\n  licm\n  \
             indvars\nMachine function passes (WIP):\n  machinelicm\n",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_level_of_each_spelling() {
        let list = PassList::sample();
        assert_eq!(list.level("instcombine<max-iterations=2>"), Some(Level::Function));
        assert_eq!(list.level("inline"), Some(Level::Cgscc));
        assert_eq!(list.level("verify"), Some(Level::Module));
        assert_eq!(list.level("print<loops>"), Some(Level::Function));
        assert_eq!(list.level("require<globals-aa>"), Some(Level::Module));
        assert_eq!(list.level("invalidate<domtree>"), Some(Level::Function));
        assert_eq!(list.level("domtree"), None);
        assert_eq!(list.level("machinelicm"), None);
    }

    #[test]
    fn suggests_only_a_near_name() {
        assert_eq!(PassList::sample().nearest("instcombien"), Some("instcombine"));
        assert_eq!(PassList::sample().nearest("frobnicate"), None);
    }
}
