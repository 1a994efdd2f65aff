//! A diagnostic, as both the editor and the command line get it.

use tfcond_model::secrets::Mask;
use tfcond_model::{Code, Correction, Location, Problem, Root, Severity};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// For a failed rule, its own message.
    pub summary: String,
    pub detail: String,
    pub location: Location,
    pub related: Vec<Related>,
    /// It shows, in a second place, what another diagnostic reports in full.
    pub is_echo: bool,
    /// Inputs that show a fault in a rule, as the text of a `terraform.tfvars.json`.
    pub witness: Option<String>,
    pub fixes: Vec<Fix>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fix {
    pub title: String,
    /// It keeps the meaning, so `--fix` applies it.
    pub is_safe: bool,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}

impl Diagnostic {
    pub(crate) fn new(
        code: Code,
        location: Location,
        summary: impl Into<String>,
        detail: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            severity: code.severity(),
            code,
            summary: summary.into(),
            detail: detail.into(),
            location,
            related: Vec::new(),
            is_echo: false,
            witness: None,
            fixes: Vec::new(),
        }
    }

    /// The summary and the detail, for a format that has one field for both.
    pub fn message(&self) -> String {
        format!("{}\n{}", self.summary, self.detail).trim_end().to_owned()
    }

    /// For a problem that was put into words before it was known which text is secret.
    pub(crate) fn without_secrets_of(mut self, root: &Root) -> Diagnostic {
        let is_inside = |mask: &Mask| mask.range.contains_range(self.location.range);
        // The parser quotes no value.
        if !root.secrets.is_wary()
            || self.code == Code::SyntaxError
            || !root.masks(&self.location).iter().any(is_inside)
        {
            return self;
        }
        let words = self.location.text().split(|it: char| !it.is_alphanumeric());
        let words: Vec<&str> = words.filter(|word| word.len() > 2).collect();
        let echoes = |text: &str| words.iter().any(|word| text.contains(word));
        if echoes(&self.summary) {
            self.summary = "There is a mistake in a sensitive value".to_owned();
        }
        if echoes(&self.detail) || self.detail.contains(|it: char| it == '"' || it.is_numeric()) {
            self.detail = "No more is shown, because the text may be a secret.".to_owned();
        }
        self.fixes.clear();
        self
    }

    pub(crate) fn add_line(&mut self, line: &str) {
        if !self.detail.is_empty() {
            self.detail.push('\n');
        }
        self.detail.push_str(line);
    }
}

impl Related {
    pub(crate) fn new(location: Location, message: impl Into<String>) -> Related {
        Related { location, message: message.into() }
    }
}

impl Fix {
    /// A guess at what was meant, so never safe.
    pub(crate) fn correction(location: Location, text: String) -> Fix {
        Fix {
            title: format!("Change to {text}"),
            is_safe: false,
            edits: vec![Edit { location, text }],
        }
    }
}

impl From<Correction> for Fix {
    fn from(Correction { location, text }: Correction) -> Fix {
        Fix::correction(location, text)
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Diagnostic {
        Diagnostic {
            severity: problem.severity,
            fixes: problem.correction.into_iter().map(Fix::from).collect(),
            ..Diagnostic::new(problem.code, problem.location, problem.summary, problem.detail)
        }
    }
}
