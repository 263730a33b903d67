//! The jobs: check, preview, apply, audit, blame, reduce, why and test. The command line and the
//! language server are two thin fronts on these.
//!
//! A job's `document` is the module as the user wrote it. Spans in its results are offsets into
//! that whole text.

mod apply;
mod blame;
mod cancel;
mod compare;
mod counterexample;
mod demangle;
pub mod diff;
mod engine;
mod error;
mod finding;
mod fix;
mod foreign;
mod function_text;
mod hand_edits;
mod judgement;
mod lit;
mod llvm;
mod lost_records;
mod novelty;
mod own_files;
mod pass_log;
mod preview;
mod reduce;
mod rehash;
mod relocate;
mod rest;
mod select;
mod settings;
mod source;
mod source_ir;
mod source_place;
mod source_text;
mod src_tgt;
mod step_table;
mod survey;
mod two_engines;
mod versions;
pub mod why;
mod wrong_lines;

pub use apply::{Applied, apply};
pub use blame::{Blame, BlameOptions, Compiled, Step, blame, blame_log, blame_with_inlined};
pub use cancel::Cancel;
pub use compare::{
    CompareOptions, Comparison, Coverage, License, LineCoverage, Proving, Side, Verdict, compare,
};
pub use counterexample::Counterexample;
pub use demangle::{demangle, source_name};
pub use engine::{Engine, EngineKind, Purpose, Transformed, builtin_passes};
pub use error::{Error, MAX_FILE_BYTES};
pub use finding::{Body, Cause, Finding, LocatedFinding, Message};
pub use fix::{Fix, FixKind};
pub use foreign::foreign_format;
pub use function_text::{FunctionText, TextOptions};
pub use hand_edits::audit_edits;
pub use irlens_llvm::compile::is_source;
pub use irlens_llvm::opt::{Fact, Invocation, Pipeline, command_line, is_bitcode};
pub use judgement::{Gap, Judgement, LocatedGap, Shortfall};
pub use lit::{
    CheckAuthor, LitPipeline, RunResult, TestResult, TestStatus, Update, UpdateOptions,
    check_author, lit_pipelines, lit_script, run_test, update_checks,
};
pub use llvm::{ListedPass, Passes, opt_accepts, verify_with_opt};
pub use lost_records::apply_keeping;
pub use own_files::own_files;
pub use pass_log::{LogDump, LogStep, PassLog, Printed, is_pass_log};
pub use preview::{Preview, preview, preview_each};
pub use reduce::{ReduceOptions, Reduction, Wanted, reduce, reduce_crash};
pub use rehash::with_hashes_of;
pub use rest::Rest;
pub use select::{function_at, function_named};
pub use settings::{InlayHints, Settings};
pub use source::{Source, decoded};
pub use source_ir::{SourceIr, source_ir};
pub use source_place::{SourceLine, SourcePlace, readable};
pub use src_tgt::{JudgedRewrite, Rewrite, followed_rewrites, rewrites};
pub use step_table::{StepTable, step_tables};
pub use survey::{Survey, each_segment, survey};
pub use two_engines::compare_engines;
pub use versions::{Counterpart, compare_versions};
pub use wrong_lines::apply_mending_lines;
