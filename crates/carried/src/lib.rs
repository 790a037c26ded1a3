//! What an object carries so that the link step can compile it again, or take routines from it.
//!
//! Users keep objects, so any change to the layout, to the markers or to the back end's options raises [`VERSION`].

mod catalogue;
pub mod fat_binary;
mod names;
mod wire;

use std::ffi::OsString;
use std::fmt;

pub use catalogue::{Catalogue, Offer, Supplier};
pub use names::Names;
use wire::{Reader, Writer};

pub const SECTION: &str = ".gangway.ir";
/// The same records in a shared library, where a linker has kept them.
pub const LIBRARY_SECTION: &str = ".gangway.library";
/// For each symbol that a source shares with others: a word that is relocated by it, a byte that is 1 if the source has a
/// weak definition, and its name with a zero byte. So a link can see what other tools have made of the symbols since.
pub const SYMBOLS_SECTION: &str = ".gangway.symbols";
/// The values of the back end's `--startup` that make an exception of floating point stop the program.
pub const TRAPS: [&str; 5] = ["inv", "divz", "ovf", "unf", "inexact"];
pub const VERSION: u64 = 5;
const MAGIC: &[u8] = b"GANGWAY\0";

/// One source file. A partial link leaves several in one section.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record<'a> {
    /// The device variants were left out.
    pub incomplete: bool,
    /// The functions of other files that regions call, and the signatures of their calls through pointers.
    pub wanted: Vec<OsString>,
    /// The signatures of the functions that a pointer could lead to.
    pub pointed: Vec<OsString>,
    /// The back end's options, less those that name files of one run or one machine.
    pub options: Vec<OsString>,
    /// What clang needs to make an object of the back end's output.
    pub code_flags: Vec<OsString>,
    /// The back end's input, from [`compress`].
    pub compressed: &'a [u8],
    /// What each link that the source has been through made of its symbols, in order. Since version 5.
    pub links: Vec<Names>,
    /// In a shared library, a hash of all the rest, which the library also has in a note. Since version 5.
    pub fingerprint: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    Newer(u64),
    Damaged,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unreadable::Newer(version) => write!(
                out,
                "was compiled by a newer Gangway: its `{SECTION}` section has version {version}, \
                 and this one reads up to {VERSION}"
            ),
            Unreadable::Damaged => write!(out, "has a damaged `{SECTION}` section"),
        }
    }
}

/// Every compilation pays for this, so it takes the fastest level.
pub fn compress(bitcode: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bitcode, 1)
}

impl<'a> Record<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer(MAGIC.to_vec());
        out.word(VERSION);
        out.word(self.incomplete.into());
        [&self.wanted, &self.options, &self.code_flags].into_iter().for_each(|list| out.list(list));
        out.bytes(self.compressed);
        out.list(&self.pointed);
        out.each(&self.links, Names::write);
        out.word(self.fingerprint.unwrap_or(0));
        out.0
    }

    pub fn decode_all(section: &'a [u8]) -> Result<Vec<Record<'a>>, Unreadable> {
        let (mut from, mut records) = (Reader(section), Vec::new());
        while !from.0.is_empty() {
            from.0 = from.0.strip_prefix(MAGIC).ok_or(Unreadable::Damaged)?;
            let version = from.word()?;
            if version > VERSION {
                return Err(Unreadable::Newer(version));
            }
            records.push(Record {
                incomplete: from.word()? != 0,
                wanted: from.list()?,
                options: from.list()?,
                code_flags: from.list()?,
                compressed: from.bytes()?,
                pointed: from.list()?,
                links: if version >= 5 { from.each(Names::read)? } else { Vec::new() },
                fingerprint: if version >= 5 { Some(from.word()?).filter(|&word| word != 0) } else { None },
            });
        }
        Ok(records)
    }

    pub fn bitcode(&self) -> Result<Vec<u8>, Unreadable> {
        miniz_oxide::inflate::decompress_to_vec_zlib(self.compressed).map_err(|_| Unreadable::Damaged)
    }

    /// The word after one of the back end's options.
    pub fn option(&self, name: &str) -> Option<&OsString> {
        self.options.iter().skip_while(|word| *word != name).nth(1)
    }

    /// The word after each use of an option that may be repeated.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &OsString> {
        self.options.windows(2).filter(move |pair| pair[0] == name).map(|pair| &pair[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_4_has_been_through_no_link() {
        let record = Record { wanted: vec!["f".into()], compressed: b"ir", ..Record::default() };
        let mut old = record.encode();
        old[MAGIC.len()] = 4;
        old.truncate(old.len() - 16);
        assert_eq!(Record::decode_all(&old.repeat(2)).unwrap()[1], record);
    }

    #[test]
    fn records_can_be_joined_but_not_cut() {
        let compressed = compress(b"bitcode");
        let options = vec!["--targets".into(), "gpu".into()];
        let record = Record { incomplete: true, options, compressed: &compressed, ..Record::default() };
        let section = record.encode().repeat(2);
        let records = Record::decode_all(&section).unwrap();
        assert_eq!((records.len(), &records[1]), (2, &record));
        assert_eq!(records[1].bitcode().unwrap(), b"bitcode");
        assert_eq!(Record::decode_all(&section[..section.len() - 1]), Err(Unreadable::Damaged));
    }
}
