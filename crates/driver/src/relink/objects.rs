//! Reads the objects in a file, and what they carry.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gangway_abi::VERSION;
use gangway_abi::symbol::INTERFACE;
use gangway_carried::{LIBRARY_SECTION, Record, SECTION, Unreadable, fat_binary};
use gangway_diagnostic::Diagnostic;
use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectKind, ObjectSection, ObjectSymbol};

use super::files::{File, Files};
use crate::failure::{Failure, Result};

pub type Elf<'a> = ElfFile64<'a, Endianness>;

/// A file, and an offset and a length in it.
pub type Extent<'a> = (&'a Path, u64, u64);

pub struct Object<'a> {
    /// The number of its file.
    pub file: usize,
    /// Its name in an archive.
    pub member: Option<&'a OsStr>,
    /// What messages call it.
    pub title: String,
    pub data: &'a [u8],
    pub elf: Option<Elf<'a>>,
    pub records: Vec<Record<'a>>,
    /// Where the records are.
    pub section: Option<Extent<'a>>,
    /// Its relocatable CUDA code, and where that is.
    pub cuda: Option<(&'a [u8], Extent<'a>)>,
}

pub fn read_all(files: &Files) -> Result<Vec<Object<'_>>> {
    let read = files.list.iter().enumerate().map(|(number, file)| read(file, number));
    Ok(read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn read(file: &File, number: usize) -> Result<Vec<Object<'_>>> {
    let Ok(archive) = ArchiveFile::parse(&*file.data) else {
        return Ok(vec![Object::new(file, number, None, (&file.path, 0), &file.data)?]);
    };
    let mut objects = Vec::new();
    for (path, data) in &file.outside {
        objects.push(Object::new(file, number, path.file_name(), (path, 0), data)?);
    }
    for member in archive.members().map_while(|member| member.ok()).filter(|member| !member.is_thin()) {
        let (name, data) = (OsStr::from_bytes(member.name()), member.data(&*file.data).unwrap_or_default());
        objects.push(Object::new(file, number, Some(name), (&file.path, member.file_range().0), data)?);
    }
    Ok(objects)
}

impl<'a> Object<'a> {
    fn new(
        file: &File,
        number: usize,
        member: Option<&'a OsStr>,
        (path, start): (&'a Path, u64),
        data: &'a [u8],
    ) -> Result<Object<'a>> {
        let title = match member {
            Some(member) => format!("{}({})", file.path.display(), member.display()),
            None => file.path.display().to_string(),
        };
        let elf = Elf::parse(data).ok();
        let find = |name: &str| {
            let (offset, length) = elf.as_ref()?.section_by_name(name)?.file_range()?;
            Some((data.get(offset as usize..)?.get(..length as usize)?, (path, start + offset, length)))
        };
        let ((contents, section), cuda) = (find(SECTION).or(find(LIBRARY_SECTION)).unzip(), find(fat_binary::SECTION));
        let records = Record::decode_all(contents.unwrap_or_default()).map_err(|why| unreadable(&title, why))?;
        let mut object = Object { file: number, member, title, data, elf, records, section, cuda };
        object.check_interface()?;
        if object.is_shared_library() {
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

    pub fn undefined(&self) -> impl Iterator<Item = &str> {
        let symbols = self.elf.iter().flat_map(|elf| elf.symbols()).filter(|symbol| symbol.is_undefined());
        symbols.filter_map(|symbol| symbol.name().ok())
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
