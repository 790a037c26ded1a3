//! C's tokens, as far as it takes to tell brackets and separators from the text of literals.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    /// A string or a character.
    Literal,
    Punctuation,
}

/// Other operators come one character at a time, so that `>>` can close two template argument lists.
const PAIRS: [&[u8]; 8] = [b"::", b"->", b"<<", b"<=", b">=", b"==", b"<%", b"%>"];

const RAW_PREFIXES: [&[u8]; 5] = [b"R", b"LR", b"uR", b"UR", b"u8R"];
const LONGEST_RAW_DELIMITER: usize = 16;

/// The class and length of the token that `text` starts with. `text` must not be empty.
pub fn first(text: &[u8]) -> (Class, usize) {
    match text[0] {
        b'0'..=b'9' => (Class::Number, number(text)),
        b'"' | b'\'' => (Class::Literal, quoted(text)),
        byte if is_word_byte(byte) => {
            let length = text.iter().take_while(|&&byte| is_word_byte(byte)).count();
            let (word, rest) = text.split_at(length);
            match raw_string(word, rest) {
                Some(string) => (Class::Literal, length + string),
                None => (Class::Word, length),
            }
        }
        _ => (Class::Punctuation, if PAIRS.iter().any(|pair| text.starts_with(pair)) { 2 } else { 1 }),
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn number(text: &[u8]) -> usize {
    let continues = |at: usize| match text[at] {
        b'\'' => text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte == b'.' || is_word_byte(byte),
    };
    (0..text.len()).take_while(|&at| continues(at)).count()
}

/// An unclosed literal ends with its line.
fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'\n' {
        if text[at] == text[0] {
            return at + 1;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at.min(text.len())
}

fn raw_string(prefix: &[u8], rest: &[u8]) -> Option<usize> {
    let inside = rest.strip_prefix(b"\"").filter(|_| RAW_PREFIXES.contains(&prefix))?;
    let open = inside.iter().take(LONGEST_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?;
    let close = [b")", &inside[..open], b"\""].concat();
    let end = rest.windows(close.len()).position(|window| window == close);
    Some(end.map_or(rest.len(), |end| end + close.len()))
}
