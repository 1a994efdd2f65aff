//! What is wrong, and where. Whoever finds it states the facts; how it is shown is decided later.

mod files;

use smol_str::SmolStr;
use tfcond_eval::{Error, Misspelling, closest_name};
use tfcond_syntax::is_identifier;

use crate::{Code, Location, Severity, Site};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    /// The code that earlier releases gave it, which users' comments, settings and baselines name.
    pub former_code: Option<Code>,
    /// Where earlier releases marked it, and so where those comments and baselines point.
    pub former_location: Option<Location>,
    /// That of its code, until the policy has weighed the caveats and the user's settings.
    pub severity: Severity,
    pub caveats: Vec<Caveat>,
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
    /// The block of the rule that it is about.
    pub rule: Option<Location>,
    /// Empty if it holds whatever the inputs are.
    pub occurrences: Vec<Occurrence>,
    /// How many things are wrong at this place, since one value may hold several bad elements.
    pub fault_count: usize,
    /// A silenced diagnostic is not shown, but reports count it.
    pub silenced_by: Option<Silencer>,
}

/// How the user asked not to see a diagnostic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Silencer {
    Comment,
    /// `exclude` in `tfcond.toml`, or a severity of `off`.
    Settings,
    Baseline,
}

/// A fact that makes a diagnostic matter less than its code says.
#[derive(Debug, Clone, PartialEq)]
pub enum Caveat {
    /// Terraform only warns of it.
    TerraformWarns,
    /// It is ignored without a word, so the plan goes on without it.
    Ignored,
    /// Terraform does not come to it with the configuration as it stands.
    NotReachedYet,
    /// Something outside the repository may settle it: a command line, a build step or a key.
    MayBeSupplied,
    /// It holds only if a real provider keeps a configured string as it is written.
    MayBeRewritten,
    /// It is in the file of another tool, which may understand more than we do.
    InOtherToolsFile,
    /// Nothing is known to be wrong. It says why a value is unknown.
    OnlyUnknown,
    /// Every rule still has its verdict.
    CostsNoVerdict,
    /// The test expects it, or expects a failure that keeps Terraform from reaching it.
    Expected,
    /// Nobody chose its inputs, and a test of this module expects it.
    FailsOnPurpose,
    /// It only repeats another failure.
    FollowsFromAnother,
    /// The rule also reads this variable, which is not valid.
    WaitsForVariable(String),
    /// The rule also reads this resource, whose own conditions fail.
    WaitsForResource(String),
    /// A rule refuses values that are yet to be set: empty defaults, or placeholders.
    OnlyBlanks,
    /// It might not happen once such values are set.
    InvolvesBlank,
    /// It comes from the defaults of a module that is only called, which a caller can replace.
    OwnDefaults,
    /// It is of the default scenario, and the root is planned with var files instead.
    NotDeployed,
    /// The same, but it rests on a value that somebody wrote for the default scenario.
    OverriddenElsewhere,
    /// A var file that we did not think to add may mend it.
    GuessedLayers,
    /// It is in a folder of pieces that are pasted or linked into modules.
    InFragment,
    /// It is in a file that a template engine is yet to render.
    InTemplate,
    /// Nobody chose a workspace, and another one may not have it.
    AssumedWorkspace,
    /// It rests on what stands in for this environment variable, which is not set here.
    AssumedEnvironment(String),
    /// It comes from this environment variable, which is probably meant for another module.
    ForeignEnvironment(String),
    /// It is wrong only in a root module, and this module may be none.
    MayBeNoRoot,
    /// It is wrong only in a root module, and this module is plainly meant to be called.
    IsNoRoot,
    /// The input that crashes a rule would be refused if it did not.
    RefusedAnyway,
    /// Nothing in the module speaks for the input that crashes a rule.
    NotMeantToPass,
    /// It affects only releases that are long out of use.
    OnlyOutdatedReleases,
    /// It shows only on a value that hardly anybody would write.
    UnlikelyInput,
    /// The rule differs from what is said of it in a way that authors often intend.
    MayBeMeant,
    /// It rests on a reading of prose that the rule itself does not bear out.
    Uncorroborated,
}

/// One instance in one scenario.
#[derive(Debug, Clone, PartialEq)]
pub struct Occurrence {
    /// Empty for the root module's own blocks.
    pub instance: String,
    pub within: Within,
    /// The marked place already tells the scenario.
    pub is_evident: bool,
}

/// How a person would name the scenario of an occurrence.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Within {
    Scenario(SmolStr),
    Run(SmolStr),
    /// The default scenario of a calling module in this folder.
    Caller(SmolStr),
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
    pub fn new(code: Code, location: Location, summary: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            former_code: None,
            former_location: None,
            severity: code.severity(),
            caveats: Vec::new(),
            summary: summary.into(),
            detail: String::new(),
            location,
            related: Vec::new(),
            is_echo: false,
            witness: None,
            fixes: Vec::new(),
            rule: None,
            occurrences: Vec::new(),
            fault_count: 1,
            silenced_by: None,
        }
    }

    pub fn from_error(code: Code, site: &Site, error: &Error) -> Diagnostic {
        let diagnostic = Diagnostic::new(code, site.locate(error.range), &error.summary);
        let fixes = Vec::from_iter(Fix::of_misspelling(site, error));
        Diagnostic { fixes, ..diagnostic.with_detail(&error.detail) }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Diagnostic {
        Diagnostic { detail: detail.into(), ..self }
    }

    pub fn with_caveat(mut self, caveat: Caveat) -> Diagnostic {
        self.caveats.push(caveat);
        self
    }

    /// Suggests the candidate that `written`, which stands in the marked text, is a slip for.
    pub fn suggesting<'a>(
        mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        let Some(meant) = closest_name(written, candidates) else { return self };
        self.detail = format!("{} Did you mean {meant:?}?", self.detail).trim_start().to_owned();
        if let Some((before, after)) = self.location.text().rsplit_once(written) {
            let text = format!("{before}{meant}{after}");
            self.fixes = vec![Fix::correction(self.location.clone(), text)];
        }
        self
    }

    /// The codes that a user may know it by.
    pub fn codes(&self) -> impl Iterator<Item = Code> {
        [self.code].into_iter().chain(self.former_code)
    }

    pub fn add_line(&mut self, line: &str) {
        if !self.detail.is_empty() {
            self.detail.push('\n');
        }
        self.detail.push_str(line);
    }

    /// Whether it leaves no plan to rely on, however the user has chosen to have it shown.
    pub fn is_fatal(&self) -> bool {
        self.code.severity() == Severity::Error && self.caveats.is_empty()
    }

    /// Whether it is about a name that is not declared, and is no slip for one that is.
    pub(crate) fn is_about_stranger(&self) -> bool {
        self.code == Code::InvalidReference && self.fixes.is_empty()
    }

    /// The summary and the detail, for a format that has one field for both.
    pub fn message(&self) -> String {
        format!("{}\n{}", self.summary, self.detail).trim_end().to_owned()
    }
}

impl Within {
    /// The name of the scenario.
    pub fn scenario(&self) -> &str {
        match self {
            Within::Scenario(name) | Within::Run(name) => name,
            Within::Caller(_) => "default",
        }
    }
}

impl Related {
    pub fn new(location: Location, message: impl Into<String>) -> Related {
        Related { location, message: message.into() }
    }
}

impl Fix {
    /// A guess at what was meant, so never safe.
    pub fn correction(location: Location, text: String) -> Fix {
        Fix {
            title: format!("Change to {text}"),
            is_safe: false,
            edits: vec![Edit { location, text }],
        }
    }

    /// `None` too if the misspelt name is computed, and so not written where the error is.
    pub fn of_misspelling(site: &Site, error: &Error) -> Option<Fix> {
        let Misspelling { written, meant } = error.misspelling.as_ref()?;
        let location = site.locate(error.range);
        let is_written = location.text().trim_matches(['.', '[', '"', ']']) == written;
        let is_computed = location.text() == format!("[{written}]");
        if !is_written || is_computed || !is_identifier(meant) {
            return None;
        }
        let text = location.text().replacen(written.as_str(), meant, 1);
        Some(Fix::correction(location, text))
    }
}
