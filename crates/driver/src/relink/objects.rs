//! Reads the objects in a file, and what they carry.

use std::ops::Range;
use std::path::Path;

use gangway_abi::VERSION;
use gangway_abi::symbol::INTERFACE;
use gangway_carried::{LIBRARY_SECTION, Record, SECTION, Unreadable, fat_binary};
use gangway_diagnostic::Diagnostic;
use object::elf::SHF_GROUP;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectKind, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind};

use super::files::File;
use crate::failure::{Failure, Result};

pub type Elf<'a> = ElfFile64<'a, Endianness>;

/// A file, and an offset and a length in it.
pub type Extent<'a> = (&'a Path, u64, u64);

pub struct Object<'a> {
    pub file: &'a File,
    /// Where it starts in that.
    pub start: usize,
    /// What messages call it.
    pub title: &'a str,
    pub data: &'a [u8],
    /// `None` for the bitcode of `-flto`.
    pub elf: Option<Elf<'a>>,
    pub records: Vec<Record<'a>>,
    /// The bytes of the records, and where they are.
    pub section: Option<(&'a [u8], Extent<'a>)>,
    /// Its relocatable CUDA code, and where that is.
    pub cuda: Option<(&'a [u8], Extent<'a>)>,
}

/// One of the symbols that an object shares with others.
pub struct Symbol<'a> {
    pub name: &'a str,
    pub is_defined: bool,
    pub is_weak: bool,
    pub is_function: bool,
    /// It is weak as a C++ inline function or instance is, whose copies are all alike.
    pub is_inline: bool,
}

impl<'a> Object<'a> {
    pub fn new(file: &'a File, bytes: Range<usize>, title: &'a str) -> Result<Object<'a>> {
        let (start, data) = (bytes.start, file.data.get(bytes).unwrap_or_default());
        let elf = Elf::parse(data).ok();
        let find = |name: &str| {
            let (offset, length) = elf.as_ref()?.section_by_name(name)?.file_range()?;
            Some((data.get(offset as usize..)?.get(..length as usize)?, (&*file.path, start as u64 + offset, length)))
        };
        let (section, cuda) = (find(SECTION).or(find(LIBRARY_SECTION)), find(fat_binary::SECTION));
        let records =
            Record::decode_all(section.unzip().0.unwrap_or_default()).map_err(|why| unreadable(title, why))?;
        let mut object = Object { file, start, title, data, elf, records, section, cuda };
        if !object.is_shared_library() {
            object.check_interface()?;
        } else {
            // Its own link has seen to these.
            object.records.iter_mut().for_each(|record| (record.incomplete, record.wanted) = (false, Vec::new()));
            object.cuda = None;
        }
        Ok(object)
    }

    /// An object with no IR still names the version of the runtime that it needs.
    fn check_interface(&self) -> Result<()> {
        let prefix = INTERFACE.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match self.undefined().filter_map(|name| name.strip_prefix(prefix)?.parse::<u64>().ok()).max() {
            Some(version) if version > VERSION => Err(Diagnostic::error(format!(
                "`{}` was compiled by a newer Gangway: it needs version {version} of the runtime, and this one has {VERSION}",
                self.title
            ))
            .help("link with that Gangway, or compile the file again with this one")
            .into()),
            _ => Ok(()),
        }
    }

    /// Of a shared library, those that the loader sees.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'a>> {
        let is_shared = self.is_shared_library();
        let all = self.elf.iter().flat_map(move |elf| if is_shared { elf.dynamic_symbols() } else { elf.symbols() });
        let is_in_group = move |index| {
            let flags = self.elf.as_ref().and_then(|elf| elf.section_by_index(index).ok()).map(|it| it.flags());
            matches!(flags, Some(SectionFlags::Elf { sh_flags, .. }) if sh_flags.contains(SHF_GROUP))
        };
        all.filter(|symbol| symbol.is_global()).filter_map(move |symbol| {
            let name = symbol.name().ok()?;
            let (is_defined, is_weak) = (!symbol.is_undefined(), symbol.is_weak() || symbol.is_common());
            Some(Symbol {
                name,
                is_inline: is_weak
                    && name.starts_with("_Z")
                    && (is_shared || symbol.section_index().is_some_and(is_in_group)),
                is_defined,
                is_weak,
                is_function: symbol.kind() == SymbolKind::Text,
            })
        })
    }

    /// The symbols that it makes the linker look for.
    pub fn undefined(&self) -> impl Iterator<Item = &'a str> {
        self.symbols().filter(|symbol| !symbol.is_defined && !symbol.is_weak).map(|symbol| symbol.name)
    }

    /// Its name as a file or a member.
    pub fn name(&self) -> &'a Path {
        let member = self.title.strip_suffix(')').and_then(|rest| Some(rest.rsplit_once('(')?.1));
        Path::new(Path::new(member.unwrap_or(self.title)).file_name().unwrap_or_default())
    }

    pub fn is_shared_library(&self) -> bool {
        self.elf.as_ref().is_some_and(|elf| elf.kind() == ObjectKind::Dynamic)
    }

    /// Whether its regions call functions of other files.
    pub fn has_wants(&self) -> bool {
        self.records.iter().any(|record| !record.wanted.is_empty())
    }
}

pub fn unreadable(title: &str, why: Unreadable) -> Failure {
    let remedy = match why {
        Unreadable::Newer(_) => "link with that Gangway, or compile the file again with this one",
        Unreadable::Damaged => "compile the file again",
    };
    Diagnostic::error(format!("`{title}` {why}")).help(remedy).into()
}
