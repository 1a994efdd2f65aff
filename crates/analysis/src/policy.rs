//! The one place that decides whether a diagnostic is shown, and how gravely.

mod echo;
mod half_typed;
mod place;
mod silence;

use tfcond_model::secrets::Mask;
use tfcond_model::{Caveat, Code, Diagnostic, Root, Rule, Severity, Silencer};

pub use self::echo::in_editor;
pub(crate) use self::silence::{DIRECTIVE, applies as is_silenced, useless_comments};

enum Treatment {
    Warn,
    /// With the reason for going easy on it.
    WarnBecause(String),
    Hint(String),
    Hide,
}

fn treatment(caveat: &Caveat) -> Treatment {
    let warn = |reason: &str| Treatment::WarnBecause(reason.to_owned());
    let hint = |reason: &str| Treatment::Hint(reason.to_owned());
    match caveat {
        Caveat::TerraformWarns
        | Caveat::Ignored
        | Caveat::NotReachedYet
        | Caveat::MayBeSupplied
        | Caveat::InOtherToolsFile
        | Caveat::CostsNoVerdict => Treatment::Warn,
        Caveat::MayBeRewritten => warn(
            "This takes the provider to keep the value as it is written. It may rewrite it, which no \
            schema tells.",
        ),
        Caveat::OnlyUnknown => hint("The rules that depend on it have no verdict."),
        Caveat::FailsOnPurpose => hint("A test of this module expects this."),
        Caveat::WaitsForVariable(name) => {
            hint(&format!("Terraform gets to this rule only once {name} is valid."))
        }
        Caveat::WaitsForResource(name) => {
            hint(&format!("Terraform gets to this rule only once the conditions of {name} hold."))
        }
        Caveat::OnlyBlanks => {
            hint("This is with an empty default or a placeholder, which a real plan would replace.")
        }
        Caveat::InvolvesBlank => warn(
            "This is with an empty default or a placeholder. If a real plan replaces it, say how \
            with a [[scenario]] in tfcond.toml.",
        ),
        Caveat::OwnDefaults => {
            warn("This is with the module's own defaults, which a caller can replace.")
        }
        Caveat::OverriddenElsewhere => {
            warn("This is in a plan without any of the root's other var files.")
        }
        Caveat::GuessedLayers => warn(
            "Another var file may mend this. Say which go together with a [[scenario]] in tfcond.toml.",
        ),
        Caveat::AssumedEnvironment(name) => Treatment::WarnBecause(format!(
            "This assumes that {name} is not set. Set it, or give it under `env` in a [[scenario]] \
            of tfcond.toml."
        )),
        Caveat::InFragment => hint(
            "This folder seems to hold pieces of other modules. Name it on the command line to have \
            it checked as a module.",
        ),
        Caveat::InTemplate => {
            hint("This file seems to be a template, so what it holds is unknown.")
        }
        Caveat::AssumedWorkspace => hint(
            "This assumes the default workspace. Set workspace in tfcond.toml to choose another.",
        ),
        Caveat::ForeignEnvironment(name) => {
            hint(&format!("{name} reaches this module only if it is planned by itself."))
        }
        Caveat::MayBeNoRoot => hint("This matters only if the module is planned by itself."),
        Caveat::RefusedAnyway => {
            hint("This input would be refused anyway, so the caller only gets a worse message.")
        }
        Caveat::NotMeantToPass => {
            hint("Unless this input is meant to pass, the caller only gets a worse message.")
        }
        Caveat::OnlyOutdatedReleases => hint("Few people still run the releases that lack it."),
        Caveat::UnlikelyInput => hint("Few callers would write such a value."),
        Caveat::MayBeMeant => hint("If this is on purpose, nothing needs to change."),
        Caveat::Uncorroborated => {
            hint("This rests on a reading of the author's words, which may mean something else.")
        }
        Caveat::Expected | Caveat::FollowsFromAnother | Caveat::NotDeployed | Caveat::IsNoRoot => {
            Treatment::Hide
        }
    }
}

/// Whether there is no point in putting a diagnostic with this caveat into words.
pub(crate) fn hides(caveat: &Caveat) -> bool {
    matches!(treatment(caveat), Treatment::Hide)
}

/// The diagnostic as it is shown, after its caveats, `tfcond.toml` and the comments that silence it.
pub(crate) fn apply(
    diagnostic: Diagnostic,
    rule: Option<&Rule>,
    root: &Root,
) -> Option<Diagnostic> {
    if half_typed::follows_from_syntax_error(&diagnostic, rule) {
        return None;
    }
    let mut diagnostic = place::in_editable_text(diagnostic, root)?;
    for caveat in diagnostic.caveats.clone() {
        match treatment(&caveat) {
            Treatment::Warn => diagnostic.severity = diagnostic.severity.max(Severity::Warning),
            Treatment::WarnBecause(reason) => {
                diagnostic.severity = diagnostic.severity.max(Severity::Warning);
                diagnostic.add_line(&reason);
            }
            Treatment::Hint(reason) => {
                diagnostic.severity = Severity::Hint;
                diagnostic.add_line(&reason);
            }
            Treatment::Hide => return None,
        }
    }
    let chosen = diagnostic.codes().find_map(|code| root.project.severities.get(&code));
    // A hint stays one: it was lowered because Terraform would not report it.
    if let Some(&Some(severity)) = chosen
        && diagnostic.severity != Severity::Hint
    {
        diagnostic.severity = severity;
    }
    let places = [Some(&diagnostic.location), diagnostic.former_location.as_ref()];
    let is_excluded = places.iter().flatten().any(|it| root.project.excludes(&it.file.path));
    if chosen == Some(&None) || is_excluded {
        diagnostic.silenced_by = Some(Silencer::Settings);
    } else if is_silenced(&diagnostic, rule) {
        diagnostic.silenced_by = Some(Silencer::Comment);
    }
    Some(Diagnostic { rule: rule.map(|rule| rule.block.location()), ..diagnostic })
}

/// For a problem that was put into words before it was known which text is secret.
pub(crate) fn without_secrets(mut diagnostic: Diagnostic, root: &Root) -> Diagnostic {
    let is_inside = |mask: &Mask| mask.range.contains_range(diagnostic.location.range);
    // The parser quotes no value.
    if !root.secrets.is_wary()
        || diagnostic.code == Code::SyntaxError
        || !root.masks(&diagnostic.location).iter().any(is_inside)
    {
        return diagnostic;
    }
    let words = diagnostic.location.text().split(|it: char| !it.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| word.len() > 2).collect();
    let echoes = |text: &str| words.iter().any(|word| text.contains(word));
    if echoes(&diagnostic.summary) {
        diagnostic.summary = "There is a mistake in a sensitive value".to_owned();
    }
    if echoes(&diagnostic.detail)
        || diagnostic.detail.contains(|it: char| it == '"' || it.is_numeric())
    {
        diagnostic.detail = "No more is shown, because the text may be a secret.".to_owned();
    }
    diagnostic.fixes.clear();
    diagnostic
}
