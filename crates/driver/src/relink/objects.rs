//! Reads the objects in a file, and what they carry.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gangway_carried::{Record, SECTION, Unreadable};
use gangway_diagnostic::Diagnostic;
use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectSection};

use super::files::File;
use crate::failure::{Failure, Result};

pub type Elf<'a> = ElfFile64<'a, Endianness>;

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
    /// The file that holds the records, and their offset and length in it.
    pub section: Option<(&'a Path, u64, u64)>,
}

pub fn read(file: &File, number: usize) -> Result<Vec<Object<'_>>> {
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
        let found = elf.as_ref().and_then(|elf| elf.section_by_name(SECTION));
        let contents = found.as_ref().and_then(|section| section.data().ok()).unwrap_or_default();
        let section = found.and_then(|it| it.file_range()).map(|(offset, length)| (path, start + offset, length));
        let records = Record::decode_all(contents).map_err(|why| unreadable(&title, why))?;
        Ok(Object { file: number, member, title, data, elf, records, section })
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
