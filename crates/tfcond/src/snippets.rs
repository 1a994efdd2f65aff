//! Annotated source lines, for people.

use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use tfcond_analysis::{Diagnostic, Doubt, Excerpt, Excerpts, Judgement, Location, Severity};

use crate::real_paths::RealPaths;
use crate::selection::Selection;
use crate::terminal::{self, one_line, printable};

pub(crate) struct Snippets<'a> {
    selection: &'a Selection,
    real_paths: RealPaths<'a>,
    excerpts: Excerpts<'a>,
    renderer: Renderer,
}

impl<'a> Snippets<'a> {
    pub(crate) fn new(selection: &'a Selection, judgements: &'a [Arc<Judgement>]) -> Snippets<'a> {
        Snippets {
            selection,
            real_paths: RealPaths::new(selection),
            excerpts: Excerpts::new(judgements),
            renderer: terminal::renderer(),
        }
    }

    pub(crate) fn diagnostic(&self, diagnostic: &Diagnostic) -> String {
        let related = diagnostic.related.iter().map(|related| {
            self.quote(&related.location, AnnotationKind::Context, Some(one_line(&related.message)))
        });
        // Every line gets a prefix, or a CI log could take a user's line for a workflow command.
        let text = printable(&format!("{}\n{}", diagnostic.summary, diagnostic.detail));
        let mut lines = text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned);
        let fixes = diagnostic.fixes.iter().filter(|fix| fix.is_safe).take(1);

        let group = level(diagnostic.severity)
            .primary_title(lines.next().unwrap_or_default())
            .id(diagnostic.code.name())
            .element(self.quote(&diagnostic.location, AnnotationKind::Primary, None))
            .elements(related)
            .elements(lines.map(|line| Level::NOTE.no_name().message(line)))
            .elements(
                fixes.map(|fix| Level::HELP.with_name("--fix").message(one_line(&fix.title))),
            );
        self.renderer.render(&[group])
    }

    pub(crate) fn doubt(&self, doubt: &Doubt) -> String {
        let title =
            Level::WARNING.with_name("unknown").primary_title(one_line(doubt.reason.as_str()));
        let place = doubt.place.iter().map(|it| self.quote(it, AnnotationKind::Primary, None));
        let group = Group::with_title(title)
            .elements(place)
            .element(Level::HELP.message(one_line(&doubt.mend)));
        self.renderer.render(&[group])
    }

    fn quote(
        &self,
        location: &Location,
        kind: AnnotationKind,
        label: Option<String>,
    ) -> Snippet<'static, Annotation<'static>> {
        let Excerpt { before, marked, after } = self.excerpts.around(location);
        let (line, column) = location.file.line_column(location.range.start());
        // A snippet counts its column in the text that it shows, which masks make shorter.
        let indent = " ".repeat((column - 1).saturating_sub(before.chars().count()));
        let [before, marked, after] = [indent + &before, marked, after].map(|it| printable(&it));
        let span = before.len()..before.len() + marked.len();
        Snippet::source(before + &marked + &after)
            .path(one_line(&self.selection.label(&self.real_paths.of(&location.file.path))))
            .line_start(line)
            .annotation(kind.span(span).label(label))
    }
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    }
}
