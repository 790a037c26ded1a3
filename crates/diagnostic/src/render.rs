//! Renders a diagnostic with its source line.

use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Location, Severity};

impl Diagnostic {
    /// The whole message, with no final newline. The source line is left out when its file can't be read.
    pub fn render(&self, colour: bool) -> String {
        // A pipe that was the compiler's input would block a second reader.
        let file = self.location.as_ref().map(|location| Path::new(&location.file)).filter(|path| path.is_file());
        self.render_with(&file.and_then(|path| std::fs::read(path).ok()).unwrap_or_default(), colour)
    }

    /// Writes the message to standard error, in colour on a terminal.
    pub fn emit(&self) {
        let mut stderr = std::io::stderr().lock();
        let colour = stderr.is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|value| value != "dumb");
        // A closed standard error leaves nowhere to report the failure.
        let _ = writeln!(stderr, "{}\n", self.render(colour));
    }

    fn render_with(&self, source: &[u8], colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(location) = &self.location {
            group = match Excerpt::find(source, location, self.word.as_deref()) {
                Some(Excerpt { line, text, carets }) => group.element(
                    Snippet::source(text)
                        .path(&location.file)
                        .line_start(line)
                        .annotation(AnnotationKind::Primary.span(carets)),
                ),
                None => group.element(origin(location)),
            };
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(help))])
    }
}

fn origin(location: &Location) -> Origin<'_> {
    let origin = Origin::path(&location.file);
    match (location.line as usize, location.column as usize) {
        (0, _) => origin,
        (line, 0) => origin.line(line),
        (line, column) => origin.line(line).char_column(column),
    }
}

/// One line of the user's file, and the part of it to underline.
struct Excerpt {
    line: usize,
    text: String,
    carets: Range<usize>,
}

impl Excerpt {
    fn find(source: &[u8], location: &Location, word: Option<&str>) -> Option<Excerpt> {
        let first = location.line as usize;
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let mut lines = Vec::new();
        for line in source.split(|&byte| byte == b'\n').skip(first.checked_sub(1)?) {
            lines.push(line.trim_ascii_end());
            if !line.trim_ascii_end().ends_with(b"\\") {
                break;
            }
        }
        let before_column = lines.first()?.get(..(location.column as usize).wrapping_sub(1));
        let column = before_column.map(|bytes| String::from_utf8_lossy(bytes).len());
        let mut lines: Vec<String> = lines.iter().map(|line| String::from_utf8_lossy(line).into_owned()).collect();

        let found = word.and_then(|word| find_word(&lines, word, column));
        let (index, carets) = found.unwrap_or_else(|| (0, column_or_line(&lines[0], column)));
        (!carets.is_empty()).then(|| Excerpt { line: first + index, text: lines.swap_remove(index), carets })
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Prefers a whole word, then one that is not before the column or part of `#pragma acc`, then the first.
fn find_word(lines: &[String], word: &str, column: Option<usize>) -> Option<(usize, Range<usize>)> {
    let sentinel = lines[0].find("pragma").and_then(|at| Some(at + lines[0][at..].find("acc")? + "acc".len()));
    let from = column.or(sentinel).unwrap_or(0);
    let joined = |left: &str, right: &str| left.ends_with(is_word_character) && right.starts_with(is_word_character);
    let matches = lines
        .iter()
        .enumerate()
        .flat_map(|(index, line)| line.match_indices(word).map(move |(start, _)| (index, start..start + word.len())));
    matches.filter(|(_, range)| !range.is_empty()).min_by_key(|(index, range)| {
        let line = &lines[*index];
        let partial = joined(&line[..range.start], word) || joined(word, &line[range.end..]);
        (partial, *index == 0 && range.start < from)
    })
}

fn column_or_line(line: &str, column: Option<usize>) -> Range<usize> {
    let at_column = column.and_then(|start| {
        let rest = line.get(start..)?;
        let word = rest.len() - rest.trim_start_matches(is_word_character).len();
        Some(start..start + word.max(rest.chars().next()?.len_utf8()))
    });
    at_column.unwrap_or(line.len() - line.trim_start().len()..line.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(line: u32, column: u32) -> Diagnostic {
        Diagnostic::error("bad").at(Location { file: "a.c".into(), line, column })
    }

    #[test]
    fn finds_the_whole_word_on_a_continuation_line() {
        let source = b"int x;\r\n#pragma acc data copy(an) \\ \r\n  copy(n) /* \xe9 */\r\nn;\r\n";
        let expected = "error: bad\n --> a.c:3:8\n  |\n3 |   copy(n) /* \u{fffd} */\n  |        ^\n  |\n  \
                        = note: why\n  = help: fix";
        assert_eq!(error(2, 0).underline("n").note("why").help("fix").render_with(source, false), expected);
    }

    #[test]
    fn passes_over_the_sentinel() {
        let text = error(1, 0).underline("acc").render_with(b"#pragma acc loop private(acc)", false);
        assert!(text.contains("a.c:1:26"), "{text}");
    }

    #[test]
    fn falls_back_to_the_column_then_the_line() {
        let source = b"  f(\xe9, long_name);\n";
        assert!(error(1, 8).underline("absent").render_with(source, false).ends_with("|        ^^^^^^^^^"));
        assert!(error(1, 99).render_with(source, false).ends_with("|   ^^^^^^^^^^^^^^^^"));
    }

    #[test]
    fn names_the_place_without_its_source() {
        assert_eq!(error(7, 0).render(false), "error: bad\n--> a.c:7");
        assert_eq!(error(7, 2).render_with(b"short\n", false), "error: bad\n--> a.c:7:2");
    }
}
