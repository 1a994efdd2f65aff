//! Writing for people.

use std::io::{self, BufWriter, Write};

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

/// In colour if standard output is a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` disagrees.
pub(crate) fn renderer() -> Renderer {
    match AutoStream::auto(io::stdout()).current_choice() {
        ColorChoice::Never => Renderer::plain(),
        _ => Renderer::styled(),
    }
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
