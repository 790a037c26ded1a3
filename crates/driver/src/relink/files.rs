//! Opens the files that the linker has listed, and finds the objects that it has taken from them.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::read::archive::ArchiveFile;

use super::trace::{Listed, Trace};

/// Tells a file from all others, however it is named.
pub type Identity = (u64, u64);

pub fn identity(path: &Path) -> Option<Identity> {
    path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()))
}

pub struct File {
    pub path: PathBuf,
    pub identity: Identity,
    pub data: Mmap,
    /// Of an archive that holds its members: the bytes of those with each name.
    members: HashMap<OsString, Vec<Range<usize>>>,
}

/// The bytes of one object or shared library.
pub struct Part {
    pub file: usize,
    pub bytes: Range<usize>,
    pub title: String,
    /// Its archive has another member of the same name.
    pub has_namesake: bool,
}

#[derive(Default)]
pub struct Files {
    pub list: Vec<File>,
    /// In the linker's order.
    pub parts: Vec<Part>,
    numbers: HashMap<Identity, usize>,
}

impl File {
    pub fn open(path: &Path) -> Option<File> {
        // SAFETY: as for the linker itself, a link's inputs must not change while it runs.
        let (identity, data) = (identity(path)?, unsafe { Mmap::map(&std::fs::File::open(path).ok()?) }.ok()?);
        let mut members: HashMap<OsString, Vec<Range<usize>>> = HashMap::new();
        for member in ArchiveFile::parse(&*data).iter().flat_map(|it| it.members()).map_while(Result::ok) {
            let (start, length) = member.file_range();
            let bytes = (!member.is_thin()).then_some(start as usize..(start + length) as usize);
            members.entry(OsStr::from_bytes(member.name()).into()).or_default().extend(bytes);
        }
        Some(File { path: path.into(), identity, data, members })
    }

    pub fn is_archive(&self) -> bool {
        self.data.starts_with(&object::archive::MAGIC) || self.is_thin()
    }

    pub fn is_thin(&self) -> bool {
        self.data.starts_with(&object::archive::THIN_MAGIC)
    }

    /// Whether it can only be a linker script.
    pub fn is_text(&self) -> bool {
        !self.is_archive() && !self.data.contains(&0)
    }

    /// The files that a thin archive names, in its order.
    pub fn outside(&self) -> Vec<PathBuf> {
        let archive = ArchiveFile::parse(&*self.data).ok().filter(ArchiveFile::is_thin);
        let members = archive.iter().flat_map(|it| it.members()).map_while(Result::ok);
        members.map(|member| self.path.with_file_name(OsStr::from_bytes(member.name()))).collect()
    }
}

impl Files {
    pub fn new(trace: &Trace) -> Files {
        let (mut files, mut seen) = (Files::default(), HashSet::new());
        for listed in &trace.listed {
            let (title, Some((file, candidates))) = (listed.title(), files.find(listed)) else { continue };
            let has_namesake = candidates.len() > 1;
            for bytes in candidates.into_iter().filter(|bytes| seen.insert((file, bytes.start))) {
                files.parts.push(Part { file, bytes, title: title.clone(), has_namesake });
            }
        }
        files
    }

    /// The file that holds the bytes, and where they may be in it.
    fn find(&mut self, listed: &Listed) -> Option<(usize, Vec<Range<usize>>)> {
        let mut number = self.open(&listed.path)?;
        let file = &self.list[number];
        match &listed.member {
            // lld names it from the archive's folder, and the others from the current one.
            Some(name) if file.is_thin() => {
                let path = if file.members.contains_key(name) { file.path.with_file_name(name) } else { name.into() };
                number = self.open(&path)?;
            }
            Some(name) => return Some((number, file.members.get(name)?.clone())),
            None if file.is_archive() || file.is_text() => return None,
            None => {}
        }
        Some((number, Vec::from_iter(Some(0..self.list[number].data.len()))))
    }

    pub fn open(&mut self, path: &Path) -> Option<usize> {
        let identity = identity(path)?;
        if !self.numbers.contains_key(&identity) {
            self.list.push(File::open(path)?);
            self.numbers.insert(identity, self.list.len() - 1);
        }
        Some(self.numbers[&identity])
    }
}
