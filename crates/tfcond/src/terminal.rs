//! Writing for people.

use std::io::{self, BufWriter, Write};
use std::sync::LazyLock;

use annotate_snippets::renderer::AnsiColor;
use annotate_snippets::{Group, Level, Renderer};
use anstream::{AutoStream, ColorChoice};

/// A reader that stops early, as `head` does, is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub(crate) fn print_error(message: &str) {
    let report = Group::with_title(Level::ERROR.secondary_title(printable(message)));
    _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[report]));
}

/// On standard error, which suits every report format.
pub(crate) fn print_note(text: &str) {
    _ = writeln!(io::stderr(), "{}", printable(text));
}

/// True if standard output is a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` disagrees.
static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| AutoStream::auto(io::stdout()).current_choice() != ColorChoice::Never);

pub(crate) fn renderer() -> Renderer {
    if *HAS_COLOUR { Renderer::styled() } else { Renderer::plain() }
}

pub(crate) fn in_colour(text: &str, colour: AnsiColor) -> String {
    let style = colour.on_default();
    if *HAS_COLOUR { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// `text` without the characters that would command a terminal or reorder what it shows.
pub(crate) fn printable(text: &str) -> String {
    let is_harmful = |character: char| {
        character.is_control() && !matches!(character, '\n' | '\t')
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    // GitHub Actions obeys `##[command]` anywhere in a line of its log.
    text.replace("\r\n", "\n").replace(is_harmful, "\u{fffd}").replace("##[", "#\u{fffd}[")
}

pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
