//! Annotated source lines, for people.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Snippet};
use tfcond_analysis::{Diagnostic, Excerpt, Excerpts, Location, Severity};

use super::Report;
use crate::terminal::{self, one_line, printable};

pub(crate) fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let renderer = terminal::renderer();
    let excerpts = Excerpts::new(report.judgements);
    for diagnostic in report.findings() {
        writeln!(output, "{}\n", renderer.render(&[group(report, &excerpts, diagnostic)]))?;
    }
    writeln!(output, "{}", report.closing_lines())
}

fn group(report: &Report, excerpts: &Excerpts, diagnostic: &Diagnostic) -> Group<'static> {
    let quote = |location: &Location, kind: AnnotationKind, label: Option<String>| {
        let Excerpt { before, marked, after } = excerpts.around(location);
        let (line, column) = location.file.line_column(location.range.start());
        // A snippet counts its column in the text that it shows, which masks make shorter.
        let indent = " ".repeat((column - 1).saturating_sub(before.chars().count()));
        let [before, marked, after] = [indent + &before, marked, after].map(|it| printable(&it));
        let span = before.len()..before.len() + marked.len();
        Snippet::<Annotation>::source(before + &marked + &after)
            .path(one_line(&report.file_label(location)))
            .line_start(line)
            .annotation(kind.span(span).label(label))
    };
    let related = diagnostic.related.iter().map(|related| {
        quote(&related.location, AnnotationKind::Context, Some(one_line(&related.message)))
    });
    // Every line gets a prefix, or a CI log could take a user's line for a workflow command.
    let text = printable(&format!("{}\n{}", diagnostic.summary, diagnostic.detail));
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned);
    let fixes = diagnostic.fixes.iter().filter(|fix| fix.is_safe).take(1);

    level(diagnostic.severity)
        .primary_title(lines.next().unwrap_or_default())
        .id(diagnostic.code.name())
        .element(quote(&diagnostic.location, AnnotationKind::Primary, None))
        .elements(related)
        .elements(lines.map(|line| Level::NOTE.no_name().message(line)))
        .elements(fixes.map(|fix| Level::HELP.with_name("--fix").message(one_line(&fix.title))))
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    }
}
