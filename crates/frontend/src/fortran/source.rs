//! Turns the lines of either form into statements and directives, and expands `INCLUDE`.

use std::borrow::Cow;

use gangway_diagnostic::{Diagnostic, Location};
use gangway_directive::{Directive, Kind, SENTINEL};

use super::text::{Joiner, Statement, Stop};
use super::{Dialect, Form, Include, STANDARD_LINE_LENGTH};
use crate::{Models, spaces};

#[derive(Clone)]
pub struct Item {
    pub place: Location,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Statement(Statement),
    /// From its sentinel on, with its continuations joined.
    Directive(String),
    /// A free-form line that is flang's to interpret: another kind of directive.
    Verbatim(Vec<u8>),
    /// In place of an OpenMP directive, and of the end of its construct.
    Translated(Directive),
    End(Kind),
}

/// A file's statements and directives.
#[derive(Clone, Default)]
pub struct Source {
    pub(super) items: Vec<Item>,
    pub(super) errors: Vec<Diagnostic>,
    pub(super) models: Models,
    pub(super) has_openmp: bool,
    /// The `declare reduction` and `declare mapper` directives of the other files' modules that it can see.
    pub imported: Vec<Imported>,
}

#[derive(Clone)]
pub struct Imported {
    /// The module file that the source names to reach the directive, and the one that has it.
    pub named: String,
    pub home: String,
    pub text: String,
}

const DEEPEST_INCLUDE: usize = 32;
const LABEL_COLUMNS: usize = 5;
const MARGIN: usize = 6;

impl Source {
    /// `bytes` are the user's file, or the output of `flang -E`. Each `INCLUDE` that `include` finds is expanded, and the
    /// others are left for flang.
    pub fn read(bytes: &[u8], include: &mut Include, file: &str, dialect: Dialect) -> Source {
        let mut source = Source { models: dialect.models, has_openmp: dialect.openmp, ..Source::default() };
        source.add(bytes, include, &mut vec![file.into()], dialect);
        source
    }

    /// `files` is the chain of inclusion, which ends with this file.
    fn add(&mut self, bytes: &[u8], include: &mut Include, files: &mut Vec<String>, dialect: Dialect) {
        let file = Lines::read(bytes, files.last().map_or("", |file| file), dialect);
        self.errors.extend(file.errors);
        for item in file.items {
            match included_name(&item).and_then(|name| include(&name, &item.place.file)) {
                None => self.items.push(item),
                Some((path, _)) if files.contains(&path) || files.len() > DEEPEST_INCLUDE => {
                    self.errors.push(Diagnostic::error(format!("`{path}` includes itself")).at(item.place));
                }
                Some((path, bytes)) => {
                    files.push(path);
                    self.add(&bytes, include, files, dialect);
                    files.pop();
                }
            }
        }
    }
}

fn included_name(item: &Item) -> Option<String> {
    let Body::Statement(statement) = &item.body else { return None };
    let mut parts = statement.text.split(|byte| matches!(byte, b'\'' | b'"'));
    parts.nth(1).filter(|_| statement.key == "include'").map(|name| String::from_utf8_lossy(name).into())
}

/// Reads one file.
struct Lines {
    source: Source,
    form: Form,
    /// Of fixed form; zero is no limit.
    width: usize,
    openmp: bool,
    openacc: bool,
    cuda: bool,
    place: Location,
    joiner: Joiner,
    /// Where the joiner's statement starts.
    start: Location,
    /// Whether the last line of code ended with `&`.
    continued: bool,
    /// The directive whose last line ended with `&`.
    open_directive: Option<Location>,
    /// The blanks that the last fixed-form line lacked.
    padding: usize,
}

impl Lines {
    fn read(bytes: &[u8], file: &str, dialect: Dialect) -> Source {
        let Dialect { form, line_length: width, openmp, models } = dialect;
        // `flang -E` wraps at the standard length, whatever that of its input.
        let width = if bytes.starts_with(b"#line \"") { STANDARD_LINE_LENGTH } else { width };
        let place = Location::new(file, 1);
        let (source, joiner, start) = (Source::default(), Joiner::new(form), place.clone());
        let mut lines = Lines {
            source,
            form,
            width,
            openmp,
            openacc: models.openacc,
            cuda: models.cuda,
            place,
            joiner,
            start,
            continued: false,
            open_directive: None,
            padding: 0,
        };
        for line in bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if let Some(place) = line_marker(line, &lines.place.file) {
                lines.place = place;
                continue;
            }
            let line = &lines.with_plain_spaces(line);
            match form {
                Form::Free => lines.free(line),
                Form::Fixed => lines.fixed(line),
            }
            lines.place.line = lines.place.line.saturating_add(1);
        }
        lines.end_statement();
        lines.end_directive();
        lines.source
    }

    /// What follows a quote may be a literal, and stays as it is.
    fn with_plain_spaces<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        if line.is_ascii() || self.joiner.in_literal() {
            return line.into();
        }
        let (start, rest) = line.split_at(line.iter().position(|byte| b"'\"".contains(byte)).unwrap_or(line.len()));
        [&spaces::plain(start), rest].concat().into()
    }

    fn free(&mut self, line: &[u8]) {
        let text = line.trim_ascii_start();
        if let Some(rest) = strip(text, SENTINEL).filter(|rest| !rest.first().is_some_and(is_name_byte)) {
            return match rest.trim_ascii_start().strip_prefix(b"&") {
                _ if !self.openacc => {}
                Some(rest) => self.directive(rest, true),
                None => self.directive(rest, self.open_directive.is_some()),
            };
        }
        let text = strip(text, "!@acc ").filter(|_| self.openacc).map_or(text, <[u8]>::trim_ascii_start);
        let text = strip(text, "!@cuf")
            .filter(|rest| self.cuda && !rest.first().is_some_and(is_name_byte))
            .map_or(text, <[u8]>::trim_ascii_start);
        let text = match text {
            [b'!', b'$', rest @ ..] if self.openmp && matches!(rest, [b' ' | b'\t' | b'&', ..]) => {
                rest.trim_ascii_start()
            }
            _ => text,
        };
        match text {
            [b'#', ..] | [b'!', b'$', ..] => self.verbatim(text),
            _ if strip(text, "!dir$").is_some() => self.verbatim(text),
            _ if let Some(rest) = strip(text, "!pgi$ ignore_tkr").filter(|_| self.cuda) => {
                self.verbatim(&[b"!dir$ ignore_tkr", rest].concat())
            }
            [] | [b'!', ..] => {}
            [b'&', rest @ ..] if self.continued => self.code(rest),
            _ if self.continued && !self.joiner.in_literal() => self.code(&[b" ", text].concat()),
            _ => self.code(if self.continued { line } else { text }),
        }
    }

    fn fixed(&mut self, line: &[u8]) {
        let (head, continues, text) = self.columns(line);
        let is_comment = matches!(head.first(), Some(b'c' | b'C' | b'd' | b'D' | b'*' | b'!'));
        let sentinel = head.get(1..).unwrap_or_default().to_ascii_lowercase();
        let indented = line.trim_ascii_start();
        match &sentinel[..] {
            b"$acc" | b"@acc" if is_comment && !self.openacc => return,
            b"$acc" if is_comment => {
                let gap: &[u8] = if continues && self.padding > 0 { b" " } else { b"" };
                self.directive(&[gap, text].concat(), continues || self.open_directive.is_some());
            }
            b"@acc" if is_comment => self.fixed_code(b"", continues, text),
            b"@cuf" if is_comment && self.cuda => self.fixed_code(b"", continues, text),
            b"$omp" | b"dir$" | b"$cuf" if is_comment => self.fixed_verbatim(&sentinel, continues, text),
            [b'$', label @ ..] if is_comment && label.iter().all(|byte| matches!(byte, b' ' | b'0'..=b'9')) => {
                if !self.openmp {
                    return;
                }
                self.fixed_code(label, continues, text);
            }
            _ if is_comment || (head.trim_ascii().is_empty() && !continues && text.trim_ascii().is_empty()) => return,
            _ if line.len() - indented.len() != LABEL_COLUMNS && indented.starts_with(b"#") => self.verbatim(indented),
            _ if head.contains(&b'!') || (!continues && indented.starts_with(b"!")) => return,
            _ => self.fixed_code(head, continues, text),
        }
        self.padding = self.width.max(STANDARD_LINE_LENGTH).saturating_sub(MARGIN + text.len());
    }

    /// The label field, whether the line is a continuation, and the statement field.
    fn columns<'a>(&self, line: &'a [u8]) -> (&'a [u8], bool, &'a [u8]) {
        let tab = line.iter().take(MARGIN).position(|&byte| byte == b'\t');
        let (head, continues, text) = match (line, tab.map(|tab| (&line[..tab], &line[tab + 1..]))) {
            ([b'&', text @ ..], _) => (&b""[..], true, text),
            (_, Some((head, [b'1'..=b'9', text @ ..]))) => (head, true, text),
            (_, Some((head, text))) => (head, false, text),
            (_, None) => {
                let continues = line.get(LABEL_COLUMNS).is_some_and(|mark| !matches!(mark, b' ' | b'0'));
                (&line[..line.len().min(LABEL_COLUMNS)], continues, line.get(MARGIN..).unwrap_or_default())
            }
        };
        let room = if self.width == 0 { text.len() } else { self.width.saturating_sub(MARGIN) };
        (head, continues, &text[..text.len().min(room)])
    }

    fn fixed_code(&mut self, label: &[u8], continues: bool, text: &[u8]) {
        if !continues && !self.continued {
            self.end_statement();
            self.code(label);
        } else if self.joiner.in_literal() {
            self.code(&vec![b' '; self.padding.min(u16::MAX.into())]);
        }
        self.code(text);
    }

    fn fixed_verbatim(&mut self, sentinel: &[u8], continues: bool, text: &[u8]) {
        let text = without_comment(text);
        if !continues {
            self.end_statement();
            self.verbatim(&[b"!", sentinel, b" ", text].concat());
        } else if self.joiner.is_empty()
            && let Some(Item { body: Body::Verbatim(line), .. }) = self.source.items.last_mut()
        {
            line.extend([if self.padding > 0 { &b" "[..] } else { b"" }, text].concat());
        }
    }

    fn code(&mut self, mut text: &[u8]) {
        self.end_directive();
        loop {
            if self.joiner.is_empty() {
                self.start.clone_from(&self.place);
            }
            let stop = self.joiner.add(text);
            self.continued = matches!(stop, Stop::Continued);
            let Stop::Semicolon(rest) = stop else { break };
            self.end_statement();
            text = rest;
        }
        if self.form == Form::Free && !self.continued {
            self.end_statement();
        }
    }

    fn verbatim(&mut self, line: &[u8]) {
        if !self.continued && self.open_directive.is_none() {
            self.end_statement();
            self.source.items.push(Item { place: self.place.clone(), body: Body::Verbatim(line.into()) });
        }
    }

    fn directive(&mut self, text: &[u8], continues: bool) {
        if self.continued {
            self.report("a directive can't stand in the middle of a statement", "move it before the statement");
        }
        self.end_statement();
        let text = without_comment(text);
        let open = text.trim_ascii_end().strip_suffix(b"&");
        self.open_directive = open.map(|_| self.place.clone());
        let text = spaces::plain(open.unwrap_or(text));
        let text = String::from_utf8_lossy(&text);
        match self.source.items.last_mut() {
            Some(Item { body: Body::Directive(start), .. }) if continues => *start += &text,
            _ if !continues && text.trim().is_empty() && open.is_none() => {}
            _ => {
                if continues {
                    self.report("this line continues no directive", "put a blank after `$acc` to start a directive");
                }
                let body = Body::Directive(format!("{SENTINEL} {text}"));
                self.source.items.push(Item { place: self.place.clone(), body });
            }
        }
    }

    fn end_statement(&mut self) {
        if !self.joiner.is_empty() {
            self.source.items.push(Item { place: self.start.clone(), body: Body::Statement(self.joiner.take()) });
        }
    }

    fn end_directive(&mut self) {
        if let Some(place) = self.open_directive.take() {
            let error = Diagnostic::error("the directive ends with `&`, but is not continued").underline("&");
            self.source.errors.push(error.at(place).help("start the next line with `!$acc`, or remove the `&`"));
        }
    }

    fn report(&mut self, message: &str, help: &str) {
        self.source.errors.push(Diagnostic::error(message).at(self.place.clone()).help(help));
    }
}

fn strip<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

pub fn without_comment(text: &[u8]) -> &[u8] {
    let mut quote = None;
    for (at, &byte) in text.iter().enumerate() {
        match (quote, byte) {
            (None, b'!') => return &text[..at],
            (None, b'\'' | b'"') => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    text
}

/// The place of the next line, from `# 1 "file"`, `#line 1 "file"` or flang's `#line "file" 1`.
fn line_marker(line: &[u8], current: &str) -> Option<Location> {
    let text = String::from_utf8_lossy(line.strip_prefix(b"#")?);
    let text = text.trim_start();
    let text = text.strip_prefix("line").unwrap_or(text);
    let quoted = text.split_once('"').and_then(|(before, rest)| Some((before.trim(), rest.rsplit_once('"')?)));
    let Some((before, (file, after))) = quoted else { return Some(Location::new(current, text.trim().parse().ok()?)) };
    let line = if before.is_empty() { after.trim() } else { before }.parse().ok()?;
    let file = file.strip_prefix("./").unwrap_or(file).replace("\"\"", "\"");
    Some(Location::new(if before.is_empty() { file.replace("\\\\", "\\") } else { file }, line))
}
