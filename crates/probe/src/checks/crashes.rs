//! Plausible inputs that make a rule raise an error, in the root's release or in an older one.

mod intent;
mod lenient;
mod search;
mod types;
mod wording;

use tfcond_eval::{ErrorKind, Feature};
use tfcond_model::{Code, Diagnostic, Outcome, RuleKind, Version};
use tfcond_value::Value;

use self::intent::Intent;
use self::search::{Crash, CrashSearch, Guards};
use super::versions;
use crate::fact::Risk;
use crate::fixes;
use crate::infer::{Domain, Inference, infer};
use crate::input_tree::InputTree;
use crate::report::RuleReport;
use crate::sandbox::Sandbox;

/// `inference` is about full inputs, and so takes no guard into account.
pub(super) fn check(sandbox: &mut Sandbox, inference: &Inference, report: &mut RuleReport) {
    let slice = sandbox.slice;
    let is_searchable = slice.is_self_contained && slice.rule.kind != RuleKind::Postcondition;
    if !is_searchable || !is_plausible(inference.crash, &inference.tree) {
        return;
    }
    let release = slice.context.strictest_release();
    let mut guards = Guards::Irrelevant;
    if let Some(older) = versions::release_without_guards(slice) {
        guards = Guards::DoNotHelp;
        let search = CrashSearch { inference, release: older, guards: Guards::Help, except: None };
        // What crashes a newer release crashes this one too.
        if !search.finds_any_error(sandbox) {
            return;
        }
        report.too_new.extend(crash_without_guards(sandbox, &search));
    }
    let do_guards_count = release.has(Feature::ShortCircuit) || guards == Guards::DoNotHelp;
    if do_guards_count && !is_plausible(infer(sandbox, Domain::EveryInput).crash, &inference.tree) {
        return;
    }
    let search = CrashSearch { inference, release, guards, except: None };
    let Some(crash) = search.run(sandbox) else { return };
    report.diagnostics.push(diagnostic(sandbox, &crash));
    // The verdicts show a crash on the defaults already, so it must not hide another.
    if crash.inputs.iter().flatten().all(Value::is_null)
        && let Some(other) =
            (CrashSearch { except: Some(crash.error.range), ..search }).run(sandbox)
        && other.intent.is_allowed()
        && other.error.kind != ErrorKind::Null
    {
        report.diagnostics.push(diagnostic(sandbox, &other));
    }
}

fn is_plausible(crash: Risk, tree: &InputTree) -> bool {
    match crash {
        Risk::Never => false,
        Risk::OnExplicitNull => tree.nodes.iter().any(|node| node.takes_explicit_null()),
        Risk::OnOmission | Risk::Maybe | Risk::Always => true,
    }
}

/// The sandbox has judged the inputs of `crash` last.
fn diagnostic(sandbox: &mut Sandbox, crash: &Crash) -> Diagnostic {
    let (slice, current) = (sandbox.slice, sandbox.slice.context.release);
    let mut diagnostic = wording::crash(slice, crash);
    if !crash.intent.is_allowed() {
        diagnostic.fixes.extend(fixes::refusal(sandbox, &crash.error));
    }
    if crash.intent != Intent::Refused {
        diagnostic.fixes.extend(fixes::null_guard(sandbox, &crash.error));
    }
    if !matches!(sandbox.judge(&crash.inputs, current), Ok(Outcome::Error(_)))
        && let Some(first) = current.first_with(Feature::ContainsNull)
    {
        diagnostic
            .add_line(&format!("It crashes before {first}, and the module allows those releases."));
        diagnostic.former_code = Some(Code::RequiresNewerVersion);
    }
    diagnostic
}

fn crash_without_guards(
    sandbox: &mut Sandbox,
    search: &CrashSearch,
) -> Option<(Version, Diagnostic)> {
    let feature = Feature::ShortCircuit;
    if sandbox.crashes_on_unknown_inputs(search.release.first_with(feature)?) {
        return None;
    }
    let crash = search.run(sandbox)?;
    // A hint is worth its place only where the author evidently wrote a guard.
    if !crash.intent.is_allowed() && crash.error.kind != ErrorKind::Null {
        return None;
    }
    let (needed, mut diagnostic) =
        versions::need(sandbox.slice, crash.error.range, feature.name(), feature)?;
    wording::add_crash_without_guards(&mut diagnostic, sandbox.slice, &crash);
    diagnostic.fixes.extend(fixes::portable_guard(sandbox, crash.error.range));
    Some((needed, diagnostic))
}
