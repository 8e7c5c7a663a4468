use std::process::Command;

use serde_json::Value;

use crate::Process;

/// What `panecam doctor --json` printed.
pub struct Report(pub Value);

impl Report {
    /// Also asserts that the exit status agrees with the findings, and that each fault has a fix.
    #[track_caller]
    pub fn of(doctor: &mut Command) -> Self {
        let output = Process::output_of(doctor);
        let report =
            Self(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")));
        let is_healthy = report.findings().all(|finding| finding["status"] != "problem");
        assert_eq!(report.is_healthy(), is_healthy, "{report}");
        assert_eq!(output.status.code(), Some((!is_healthy).into()), "{output:?}");
        let is_fault =
            |finding: &&Value| finding["status"] == "problem" || finding["status"] == "warning";
        assert!(
            report.findings().filter(is_fault).all(|fault| fault["fix"].is_string()),
            "{report}"
        );
        report
    }

    pub fn is_healthy(&self) -> bool {
        self.0["healthy"].as_bool().unwrap()
    }

    fn findings(&self) -> impl Iterator<Item = &Value> {
        self.0["findings"].as_array().unwrap().iter()
    }

    pub fn has(&self, id: &str) -> bool {
        self.findings().any(|finding| finding["id"] == id)
    }

    /// Asserts that there is such a finding, with all these words in its summary and fix, and
    /// returns its details.
    #[track_caller]
    pub fn expect(&self, id: &str, status: &str, words: &[&str]) -> &Value {
        let found = self.findings().find(|finding| {
            let text =
                ["summary", "fix"].map(|key| finding[key].as_str().unwrap_or_default()).join(" ");
            finding["id"] == id
                && finding["status"] == status
                && words.iter().all(|word| text.contains(word))
        });
        let Some(finding) = found else { panic!("no {status} for {id} with {words:?} in {self}") };
        &finding["details"]
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#}", self.0)
    }
}
