//! The spaces other than ASCII's, which come with text that is pasted from a page or a slide.
//!
//! clang and flang read them as blanks, so a directive that has one must not be lost.

/// The bytes of the one that `text` starts with, in UTF-8 or Latin-1. Those of no width count too.
pub fn odd_space(text: &[u8]) -> Option<usize> {
    let first = text[..text.len().min(4)].utf8_chunks().next().filter(|_| !text[0].is_ascii())?;
    match first.valid().chars().next() {
        Some(letter) if letter.is_whitespace() || matches!(letter, '\u{180e}' | '\u{200b}' | '\u{feff}') => {
            Some(letter.len_utf8())
        }
        Some(_) => None,
        None => (text[0] == 0xa0).then_some(1),
    }
}

/// `text` with a plain space for each of them.
pub fn plain(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let Some(chunk) = text[..text.len().min(4)].utf8_chunks().next() {
        let (space, letter) = (odd_space(text), chunk.valid().chars().next().map_or(1, char::len_utf8));
        plain.extend(if space.is_some() { b" " } else { &text[..letter] });
        text = &text[space.unwrap_or(letter)..];
    }
    plain
}
