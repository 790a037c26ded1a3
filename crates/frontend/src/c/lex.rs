//! Splits preprocessed text into tokens, and follows its line markers.

use gangway_diagnostic::Location;
use gangway_directive::token::{self, Class};

/// A line of a user's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    /// As the line marker spells it, escapes included, between its quotes.
    pub file: &'a [u8],
    pub line: u32,
    /// Clang is more lenient in system headers, so a line marker that we write must keep this flag.
    pub system: bool,
}

impl Place<'_> {
    /// Where a text is until its first line marker.
    pub const START: Self = Place { file: b"<input>", line: 1, system: false };

    pub fn file_name(&self) -> Vec<u8> {
        let mut name = Vec::new();
        let mut rest = self.file;
        while let [first, after @ ..] = rest {
            let byte;
            (byte, rest) = match (first, after) {
                (b'\\', [a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..]) => {
                    ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after)
                }
                (b'\\', [b't', after @ ..]) => (b'\t', after),
                (b'\\', [b'n', after @ ..]) => (b'\n', after),
                (b'\\', [escaped, after @ ..]) => (*escaped, after),
                _ => (*first, after),
            };
            name.push(byte);
        }
        name
    }

    pub fn location(&self) -> Location {
        Location::new(String::from_utf8_lossy(&self.file_name()), self.line)
    }

    /// A line marker, with a line to itself, after which the text is at this place.
    pub fn marker(&self) -> Vec<u8> {
        let flags: &[u8] = if self.system { b"\" 3\n" } else { b"\"\n" };
        [format!("\n# {} \"", self.line).as_bytes(), self.file, flags].concat()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Absent for a `#pragma` line, whose `text` is what follows that word.
    pub class: Option<Class>,
    pub text: &'a [u8],
    pub start: usize,
    pub end: usize,
    /// Where the token ends. Only a raw string starts on another line.
    pub place: Place<'a>,
}

impl<'a> Token<'a> {
    /// The rest of the line, if this is a pragma whose first word is `name`.
    pub fn pragma(&self, name: &str) -> Option<&'a [u8]> {
        self.class.is_none().then(|| strip_word(self.text, name)).flatten()
    }

    pub fn spelling(&self) -> String {
        String::from_utf8_lossy(self.text).into_owned()
    }
}

fn strip_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let rest = text.strip_prefix(word.as_bytes())?;
    (token::first(text).1 == word.len()).then(|| rest.trim_ascii())
}

pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    place: Place<'a>,
    at_line_start: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Lexer { text, at: 0, place: Place::START, at_line_start: true }
    }

    fn advance(&mut self, length: usize) {
        let lines = self.text[self.at..self.at + length].iter().filter(|&&byte| byte == b'\n').count();
        self.place.line = self.place.line.wrapping_add(lines as u32);
        self.at += length;
    }

    fn hash_line(&mut self) -> Option<Token<'a>> {
        let (start, line) = (self.at, first_line(&self.text[self.at..]));
        self.at += line.len();
        let body = line[1..].trim_ascii();
        if let Some(place) = line_marker(body, self.place.file) {
            // The marker's own newline is yet to be counted.
            self.place = Place { line: place.line.wrapping_sub(1), ..place };
        }
        strip_word(body, "pragma").map(|text| Token { class: None, text, start, end: self.at, place: self.place })
    }

    fn token(&mut self) -> Token<'a> {
        let start = self.at;
        let (class, length) = token::first(&self.text[start..]);
        self.advance(length);
        self.at_line_start = false;
        let text = match &self.text[start..self.at] {
            b"<%" => b"{",
            b"%>" => b"}",
            text => text,
        };
        Token { class: Some(class), text, start, end: self.at, place: self.place }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            match &self.text[self.at..] {
                [] => return None,
                [b'\n', ..] => {
                    self.advance(1);
                    self.at_line_start = true;
                }
                [b' ' | b'\t'..=b'\r', ..] => self.at += 1,
                [b'#', ..] if self.at_line_start => {
                    if let Some(pragma) = self.hash_line() {
                        return Some(pragma);
                    }
                }
                // `-C` keeps comments.
                rest @ [b'/', b'/', ..] => self.at += first_line(rest).len(),
                [b'/', b'*', rest @ ..] => {
                    self.advance(2 + rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 2));
                }
                _ => return Some(self.token()),
            }
        }
    }
}

pub fn first_line(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == b'\n').next().unwrap_or_default()
}

/// The file that a text starts in, as [`Place`] spells it.
pub fn first_file(text: &[u8]) -> &[u8] {
    let marker = first_line(text).strip_prefix(b"#").and_then(|body| line_marker(body.trim_ascii(), Place::START.file));
    marker.unwrap_or(Place::START).file
}

/// Reads `12 "file" flags` or `line 12 "file"`.
fn line_marker<'a>(body: &'a [u8], current_file: &'a [u8]) -> Option<Place<'a>> {
    let body = strip_word(body, "line").unwrap_or(body);
    let (digits, rest) = body.split_at(body.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let line = str::from_utf8(digits).ok()?.parse().ok()?;
    let rest = rest.trim_ascii();
    if rest.is_empty() {
        return Some(Place { file: current_file, line, system: false });
    }
    let (quoted, flags) = rest.split_at(token::first(rest).1);
    Some(Place { file: quoted.strip_prefix(b"\"")?.strip_suffix(b"\"")?, line, system: flags.contains(&b'3') })
}
