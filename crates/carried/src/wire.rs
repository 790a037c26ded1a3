//! Little-endian words, and strings and lists that start with their length.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::Unreadable;

pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn word(&mut self, word: u64) {
        self.0.extend(word.to_le_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        self.0.extend(bytes);
    }

    pub fn text(&mut self, text: &OsStr) {
        self.bytes(text.as_bytes());
    }

    pub fn list(&mut self, list: &[OsString]) {
        self.each(list, |text, out| out.text(text));
    }

    pub fn each<T>(&mut self, list: &[T], write: impl Fn(&T, &mut Writer)) {
        self.word(list.len() as u64);
        list.iter().for_each(|item| write(item, self));
    }

    pub fn names(&mut self, list: &[String]) {
        self.each(list, |name, out| out.bytes(name.as_bytes()));
    }
}

/// Holds what is left to read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Result<u64, Unreadable> {
        let (word, rest) = self.0.split_first_chunk().ok_or(Unreadable::Damaged)?;
        self.0 = rest;
        Ok(u64::from_le_bytes(*word))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Unreadable> {
        let length = self.word()? as usize;
        self.0.split_off(..length).ok_or(Unreadable::Damaged)
    }

    pub fn text(&mut self) -> Result<OsString, Unreadable> {
        Ok(OsStr::from_bytes(self.bytes()?).to_owned())
    }

    pub fn list(&mut self) -> Result<Vec<OsString>, Unreadable> {
        self.each(Reader::text)
    }

    pub fn each<T>(&mut self, read: impl Fn(&mut Self) -> Result<T, Unreadable>) -> Result<Vec<T>, Unreadable> {
        (0..self.word()?).map(|_| read(self)).collect()
    }

    pub fn name(&mut self) -> Result<String, Unreadable> {
        String::from_utf8(self.bytes()?.into()).map_err(|_| Unreadable::Damaged)
    }

    pub fn names(&mut self) -> Result<Vec<String>, Unreadable> {
        self.each(Reader::name)
    }
}
