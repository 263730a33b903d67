//! The user's `opt`, found once for each choice of settings and again when it is rebuilt.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use irlens_ir::{Code, Module, Span};
use irlens_llvm::opt::{Config, Failure, FailureKind, Limits, Opt, Pipeline, Request};
use serde::Serialize;

use crate::{Cancel, EngineKind, Error, Finding, Settings, builtin_passes};

/// Enough for the two engines of a comparison, and for settings that have just been replaced.
const REMEMBERED: usize = 4;

static FOUND: Mutex<Vec<(Config, Arc<Opt>)>> = Mutex::new(Vec::new());

fn found() -> MutexGuard<'static, Vec<(Config, Arc<Opt>)>> {
    FOUND.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure.kind {
            FailureKind::Cancelled => Error::Cancelled,
            _ => Error::Opt(Box::new(failure)),
        }
    }
}

impl Settings {
    /// Whether the user has named an `opt`, rather than left it to `PATH`.
    pub fn names_opt(&self) -> bool {
        self.opt.as_ref().is_some_and(|opt| !opt.is_empty())
    }

    /// Starts a child, unless this `opt` is already known and has not changed.
    pub fn find_opt(&self) -> Result<Arc<Opt>, Error> {
        if let Some(known) = self.known_opt().filter(|known| !known.is_stale()) {
            return Ok(known);
        }
        let config = self.opt_config();
        let opt = Arc::new(Opt::find(&config)?);
        let mut found = found();
        found.retain(|(other, _)| *other != config);
        found.insert(0, (config, opt.clone()));
        found.truncate(REMEMBERED);
        Ok(opt)
    }

    /// What [`Settings::find_opt`] last gave. This never waits.
    pub fn known_opt(&self) -> Option<Arc<Opt>> {
        let config = self.opt_config();
        found().iter().find(|(other, _)| *other == config).map(|(_, opt)| opt.clone())
    }

    fn opt_config(&self) -> Config {
        let seconds = self.opt_timeout.and_then(|it| Duration::try_from_secs_f64(it).ok());
        Config {
            program: self.opt.as_ref().filter(|_| self.names_opt()).map(Into::into),
            arguments: self.opt_arguments.clone(),
            plugins: self.plugins.iter().map(Into::into).collect(),
            limits: Limits {
                time: seconds.filter(|time| !time.is_zero()),
                memory: self
                    .opt_memory
                    .filter(|&limit| limit > 0)
                    .map(|it| it.saturating_mul(1 << 20)),
                output: None,
            },
        }
    }
}

/// A pass that a pipeline can name.
#[derive(Clone, Debug, Serialize)]
pub struct ListedPass {
    pub name: String,
    pub engine: EngineKind,
    pub description: String,
}

/// The passes of both engines, in the form that JSON output and `irlens/passes` give.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Passes {
    pub passes: Vec<ListedPass>,
    pub opt: Option<OptInUse>,
    /// Why there is no `opt`.
    pub opt_problem: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OptInUse {
    pub path: String,
    pub version: String,
}

impl Passes {
    pub fn list(settings: &Settings) -> Passes {
        let builtin = builtin_passes().iter().map(|pass| ListedPass {
            name: pass.name.to_owned(),
            engine: EngineKind::Builtin,
            description: pass.description.to_owned(),
        });
        let mut passes: Vec<ListedPass> = builtin.collect();
        let found = settings.find_opt().and_then(|opt| {
            let mut listed: Vec<_> = opt.passes()?.iter().collect();
            listed.sort_by_key(|pass| &pass.name);
            listed.dedup_by_key(|pass| &pass.name);
            passes.extend(listed.into_iter().map(|pass| {
                let parameters = pass.parameters.as_ref().map(|it| format!(", with <{it}>"));
                let description =
                    format!("{} pass{}", pass.level.name(), parameters.unwrap_or_default());
                ListedPass { name: pass.name.clone(), engine: EngineKind::Opt, description }
            }));
            Ok(OptInUse {
                path: opt.path().display().to_string(),
                version: opt.version().to_string(),
            })
        });
        let opt_problem = found.as_ref().err().map(ToString::to_string);
        Passes { passes, opt: found.ok(), opt_problem }
    }
}

/// Whether `opt` reads the document, and so knows every word in it.
pub fn opt_accepts(document: &Module, opt: &Opt, cancel: &Cancel) -> Result<bool, Error> {
    Ok(verify_with_opt(document, opt, cancel)?.is_none_or(|found| found.code == Code::DbgMalformed))
}

/// What `opt` has against the document, as at most one finding.
pub fn verify_with_opt(
    document: &Module,
    opt: &Opt,
    cancel: &Cancel,
) -> Result<Option<Finding>, Error> {
    const FILE: &str = "<document>";
    let module = &document.text();
    let request = Request {
        module,
        pipeline: Pipeline::EMPTY,
        options: &[],
        file: FILE,
        cancel: cancel.flag(),
    };
    let Err(failure) = opt.verify(&request) else { return Ok(None) };
    let code = match failure.kind {
        FailureKind::Input => Code::InvalidIr,
        FailureKind::DebugInfoStripped => Code::DbgMalformed,
        _ => return Err(failure.into()),
    };

    // The parser gives a line and a column in bytes. The verifier only quotes what it rejects.
    let parsed = failure.words.lines().find_map(|line| {
        let (place, message) = line.split_once(FILE)?.1.split_once(": error: ")?;
        let (line, column) = place.strip_prefix(':')?.split_once(':')?;
        Some((line.parse::<u32>().ok()?, column.parse::<u32>().ok()?, message))
    });
    let lines = document.lines();
    let (start, words) = match parsed {
        Some((line, column, message)) => {
            let at = irlens_ir::Position {
                line: line.saturating_sub(1),
                column: column.saturating_sub(1),
            };
            (lines.offset(at, irlens_ir::Encoding::Utf8), message.to_owned())
        }
        None => {
            let own = || failure.words.lines().filter(|line| !line.contains(FILE));
            let quoted = own().skip(1).map(|line| line.split(", !").next().unwrap_or(line).trim());
            let mut places =
                quoted.filter(|line| line.len() > 8).filter_map(|line| module.find(line));
            let words = own().collect::<Vec<_>>().join("\n");
            let words = if words.is_empty() { failure.message.clone() } else { words };
            (places.next().unwrap_or(0) as u32, words)
        }
    };
    let span = Span::new(start, lines.line_span(lines.line_of(start)).end.max(start));
    Ok(Some(Finding::new(code, span, format!("{}: {words}", opt.name()))))
}
