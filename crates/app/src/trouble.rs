//! What went wrong: first in the user's language, and then in the library's exact English.

use panecam::{Error, ErrorKind, Finding};

use crate::words::Words;

/// The start of a finding's id, and its text. The first that fits counts.
const FINDINGS: [(&str, &str); 11] = [
    ("camera.v4l2.secure-boot", "finding-secure-boot"),
    ("camera.v4l2.module", "finding-module"),
    ("camera.v4l2", "finding-device"),
    ("camera.pipewire.portal", "finding-portal"),
    ("camera.pipewire", "finding-pipewire"),
    ("camera.dshow.32-bit", "finding-32-bit"),
    ("camera.dshow", "finding-dshow"),
    ("camera.mf", "finding-mf"),
    ("capture", "finding-capture"),
    ("engine", "finding-engine"),
    ("", "finding-other"),
];

/// `what` and `why` are ids of texts.
#[derive(Clone)]
pub struct Trouble {
    pub what: &'static str,
    why: Option<&'static str>,
    pub detail: String,
}

impl Trouble {
    pub fn new(what: &'static str, detail: impl ToString) -> Self {
        Self { what, why: None, detail: detail.to_string() }
    }

    pub fn of_error(what: &'static str, error: &Error) -> Self {
        let why = match error.kind() {
            ErrorKind::InvalidSettings => "cause-settings",
            ErrorKind::NotFound => "cause-not-found",
            ErrorKind::Unavailable => "cause-unavailable",
            ErrorKind::Busy => "cause-busy",
            ErrorKind::PermissionDenied => "cause-permission",
            ErrorKind::InvalidData => "cause-data",
            ErrorKind::Io => "cause-io",
            _ => return Self::new(what, error),
        };
        Self::new(why, error).leading_to(what)
    }

    pub fn of_finding(finding: &Finding) -> Self {
        let known = FINDINGS.iter().find(|(start, _)| finding.id.starts_with(start));
        let parts: Vec<_> = [&finding.summary].into_iter().chain(&finding.fix).cloned().collect();
        Self::new(known.expect("the last fits every id").1, parts.join("; "))
    }

    /// The same, as the reason for something else.
    pub fn leading_to(self, what: &'static str) -> Self {
        Self { what, why: Some(self.what), detail: self.detail }
    }

    pub fn without_detail(self) -> Self {
        Self { detail: String::new(), ..self }
    }

    pub fn headline(&self, words: &Words) -> String {
        let what = words.get(self.what);
        let Some(why) = self.why else { return what };
        words.with("what-and-why", &[("what", &what), ("why", &words.get(why))])
    }
}

#[cfg(test)]
mod tests {
    use panecam::{Size, Source};

    use super::*;

    #[test]
    fn japanese_leads_and_the_exact_cause_follows() {
        let words = Words::new("ja");
        let missing = Source::Image("missing.png".into());
        let error = panecam::thumbnail(&missing, Size::new(16, 16)).unwrap_err();
        let trouble = Trouble::of_error("notice-image", &error);
        assert_eq!(
            trouble.headline(&words),
            "その画像は使えません。ファイルを読み書きできません。"
        );
        assert!(trouble.detail.contains("missing.png"));
        assert!(FINDINGS.iter().all(|(_, id)| words.get(id).ends_with('。')));
    }
}
