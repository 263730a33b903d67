//! The verdicts on lit tests.

use irlens_driver::{EngineKind, TestResult, TestStatus};
use serde::Serialize;

use super::data::{Report, counted};
use crate::cli::input::Input;
use crate::cli::options::Format;
use crate::cli::status::Status;

#[derive(Serialize)]
pub struct TestEntry {
    file: String,
    #[serde(flatten)]
    result: TestResult,
}

impl Report {
    pub fn of_tests(format: Format, llvm: String) -> Report {
        Report {
            engine: Some(EngineKind::Opt),
            engine_name: Some(llvm),
            tests: Some(Vec::new()),
            ..Report::comparing(format, None)
        }
    }

    pub fn add_test(&mut self, input: &Input, result: TestResult) {
        if result.status == TestStatus::Failed {
            self.status = self.status.max(Status::Problems);
        }
        self.tests.get_or_insert_default().push(TestEntry { file: input.name.clone(), result });
    }
}

/// A line for each test with this status.
pub(super) fn having(tests: &[TestEntry], status: TestStatus) -> Vec<String> {
    let line = |TestEntry { file, result }: &TestEntry| match &result.reason {
        Some(reason) => format!("{file}: {reason}"),
        None => file.clone(),
    };
    tests.iter().filter(|test| test.result.status == status).map(line).collect()
}

pub(super) fn not_audited(tests: &[TestEntry]) -> Vec<String> {
    let runs = tests.iter().flat_map(|test| test.result.runs.iter().map(|run| (&test.file, run)));
    runs.filter_map(|(file, run)| {
        Some(format!("{file}:{}: {}", run.line, run.not_audited.as_ref()?))
    })
    .collect()
}

/// As in `5 tests: 3 passed, 1 failed, 1 skipped`.
pub(super) fn totals(tests: &[TestEntry]) -> String {
    let kinds = [
        (TestStatus::Passed, "passed"),
        (TestStatus::Failed, "failed"),
        (TestStatus::ExpectedFailure, "failed as expected"),
        (TestStatus::Skipped, "skipped"),
    ];
    let parts = kinds.into_iter().filter_map(|(status, words)| {
        let count = tests.iter().filter(|test| test.result.status == status).count();
        (count > 0 || status == TestStatus::Passed).then(|| format!("{count} {words}"))
    });
    format!("{}: {}", counted(tests.len(), "test"), parts.collect::<Vec<_>>().join(", "))
}
