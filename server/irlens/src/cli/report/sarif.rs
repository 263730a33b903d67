//! SARIF 2.1.0.

use std::path::{Path, is_separator};

use irlens_driver::{LocatedFinding, Shortfall};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use tower_lsp::ls_types::Uri;

use super::data::{Report, Reported};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Serialize)]
pub(super) struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    head: Value,
    #[serde(serialize_with = "results")]
    results: &'a [Reported],
}

pub(super) fn log(report: &Report) -> Log<'_> {
    let mut codes: Vec<(&str, &str)> =
        report.findings.iter().map(|it| (it.found.code, level(&it.found))).collect();
    codes.sort_unstable();
    codes.dedup();
    let rule = |(code, level): (&'static str, &str)| {
        let summary = irlens_ir::Code::from_text(code).map_or(code, irlens_ir::Code::summary);
        json!({"id": code, "shortDescription": message(summary), "defaultConfiguration": {"level": level}})
    };
    let failures =
        report.failures.iter().map(|it| json!({"level": "error", "message": message(it)}));
    let partial = report.partial.iter().map(|it| shortfall("partial", it));
    let unchecked = report.unchecked.iter().map(|it| shortfall("unchecked", it));
    let notes = report.story.iter().chain(&report.notes);
    let notes = notes.map(|it| json!({"level": "note", "message": message(it)}));
    let head = json!({
        "tool": {"driver": {
            "name": "irlens",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": codes.into_iter().map(rule).collect::<Value>(),
        }},
        "invocations": [{
            "executionSuccessful": report.failures.is_empty(),
            "toolExecutionNotifications": failures.chain(partial).chain(unchecked).chain(notes).collect::<Value>(),
        }],
        "columnKind": "unicodeCodePoints",
        "properties": {
            "engine": report.engine_name,
            "checked": report.checked,
            "proved": report.proved,
            "partial": report.partial.len(),
            "unchecked": report.unchecked.len(),
        },
    });
    Log { schema: SCHEMA, version: "2.1.0", runs: [Run { head, results: &report.findings }] }
}

fn shortfall(verdict: &str, Shortfall { file, function, reason, gaps }: &Shortfall) -> Value {
    let mut lines: Vec<Option<u32>> = gaps.iter().filter_map(|it| it.line).map(Some).collect();
    lines.sort_unstable();
    lines.dedup();
    lines.resize(lines.len().max(1), None);
    json!({
        "level": "warning",
        "message": message(&format!("{verdict}: @{function}: {reason}")),
        "locations": lines.into_iter().map(|line| place(file, line)).collect::<Value>(),
    })
}

fn place(file: &str, line: Option<u32>) -> Value {
    let mut place = json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}}});
    if let Some(line) = line {
        place["physicalLocation"]["region"] = json!({"startLine": line});
    }
    place
}

/// One at a time, since all of them as values would take many times the report's memory.
fn results<S: Serializer>(entries: &[Reported], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(entries.iter().map(result))
}

fn result(entry: &Reported) -> Value {
    let Reported { found, cause, end, test, .. } = entry;
    let region = json!({"startLine": found.line, "startColumn": found.column, "endLine": end.0, "endColumn": end.1});
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri(&found.file)}, "region": region}});
    if let Some(function) = &found.function {
        location["logicalLocations"] = json!([{"name": function, "kind": "function"}]);
    }
    let pass = found.pass.as_ref().map_or_else(String::new, |pass| format!("after `{pass}`: "));
    let source = found.source.iter().map(|source| {
        let mut related = place(&source.file, Some(source.line));
        related["message"] = message("in the source");
        related
    });
    let mut result = json!({
        "ruleId": found.code,
        "level": if entry.is_denied { "error" } else { level(found) },
        "message": message(&(pass + &found.message)),
        "locations": [location],
        "relatedLocations": source.collect::<Value>(),
        "partialFingerprints": {"irlens/v1": found.fingerprint},
        "properties": {"pass": found.pass, "variable": found.variable, "cause": cause.to_string(), "test": test, "counterexample": found.counterexample},
    });
    if let Some(state) = entry.baseline_state {
        result["baselineState"] = json!(state);
    }
    result
}

fn level(found: &LocatedFinding) -> &'static str {
    if matches!(found.severity, "error" | "warning") { found.severity } else { "note" }
}

/// In SARIF, `{0}` is a placeholder unless its braces are doubled (3.11.5), and `[text](target)` is a
/// link even in plain text (3.11.6). Version 2.1.0 has no escape for a bracket outside a link, so
/// brackets stay as they are, and a space keeps a name from spelling a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn uri(file: &str) -> String {
    let absolute = Some(Path::new(file)).filter(|path| path.is_absolute());
    absolute.and_then(Uri::from_file_path).map_or_else(
        || {
            let parts = file.split(is_separator).filter(|part| *part != ".");
            let parts = parts.map(|part| utf8_percent_encode(part, RESERVED).to_string());
            parts.collect::<Vec<_>>().join("/")
        },
        |uri| uri.as_str().to_owned(),
    )
}
