//! Annotated source lines, for people.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Snippet};
use tfcond_analysis::{Diagnostic, Location, Severity};

use super::Report;
use super::excerpt::Secrets;
use crate::terminal::{self, printable};

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let renderer = terminal::renderer();
    let secrets = Secrets::of(&report.judgements);
    for diagnostic in report.findings() {
        writeln!(output, "{}\n", renderer.render(&[group(report, &secrets, diagnostic)]))?;
    }
    writeln!(output, "{}", report.summary())
}

fn group(report: &Report, secrets: &Secrets, diagnostic: &Diagnostic) -> Group<'static> {
    let quote = |location: &Location, kind: AnnotationKind, label: Option<String>| {
        let excerpt = secrets.excerpt(location);
        Snippet::<Annotation>::source(excerpt.text)
            .path(printable(&report.name(&location.file.path)))
            .line_start(location.line())
            .annotation(kind.span(excerpt.span).label(label))
    };
    let related = diagnostic.related.iter().map(|related| {
        quote(&related.location, AnnotationKind::Context, Some(printable(&related.message)))
    });
    let detail = Some(printable(&diagnostic.detail)).filter(|detail| !detail.is_empty());
    let fixes = diagnostic.fixes.iter().filter(|fix| fix.is_safe).take(1);

    level(diagnostic.severity)
        .primary_title(printable(&diagnostic.summary))
        .id(diagnostic.code.name())
        .element(quote(&diagnostic.location, AnnotationKind::Primary, None))
        .elements(related)
        .elements(detail.map(|detail| Level::NOTE.no_name().message(detail)))
        .elements(fixes.map(|fix| Level::HELP.with_name("--fix").message(printable(&fix.title))))
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    }
}
