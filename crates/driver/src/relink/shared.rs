//! The shared libraries that the program will load, and what their code's symbols will lead to.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gangway_abi::Origin;
use object::elf::{DT_NEEDED, DT_SONAME};
use object::{Object as _, ObjectSymbol, ObjectSymbolTable, RelocationTarget};

use super::files::File;
use super::objects::{Elf, Object};
use crate::build::Build;

/// Drops the libraries that the linker has read and not made `output` depend on, as under `--as-needed`.
pub fn drop_unneeded(objects: &mut Vec<Object>, output: &Path) {
    let Some(file) = File::open(output) else { return };
    let Ok(elf) = Elf::parse(&*file.data) else { return };
    let needed = Vec::from_iter(names(&elf, DT_NEEDED).into_iter().map(|name| Path::new(name).file_name()));
    objects.retain(|object| {
        let own = object.elf.iter().flat_map(|elf| names(elf, DT_SONAME)).next().unwrap_or(object.name().as_os_str());
        !object.is_shared_library() || needed.contains(&Path::new(own).file_name())
    });
}

/// The symbols that `output` defines for the libraries that it loads. `None` if the link has failed.
pub fn exports(output: &Path) -> Option<HashSet<String>> {
    let file = File::open(output)?;
    let defined = Elf::parse(&*file.data)
        .ok()?
        .dynamic_symbols()
        .filter(|symbol| !symbol.is_undefined())
        .filter_map(|it| it.name().ok().map(String::from))
        .collect();
    Some(defined)
}

fn names<'a>(elf: &Elf<'a>, tag: object::elf::DynamicTag) -> Vec<&'a OsStr> {
    let Ok(table) = elf.elf_section_table().dynamic_table(elf.endian(), elf.data()) else { return Vec::new() };
    let entries = table.iter().filter(|entry| entry.tag == tag);
    entries.filter_map(|entry| table.string(entry).ok()).map(OsStr::from_bytes).collect()
}

/// The libraries that come with those that carry IR, as the loader finds them, and that the link doesn't name itself.
pub fn behind(build: &Build, objects: &[Object]) -> Vec<(File, String)> {
    let mut known = HashSet::<_>::from_iter(objects.iter().map(|object| object.file.identity));
    let mut found = Vec::new();
    for library in objects.iter().filter(|object| object.is_shared_library() && !object.records.is_empty()) {
        let path = Path::new(".").join(&library.file.path);
        let listing = build.runner.capture(Command::new("ldd").arg(path).stdout(Stdio::piped()));
        let listing = listing.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        let paths = listing.lines().filter_map(|line| Some(line.rsplit(" => ").next()?.rsplit_once(" (0x")?.0.trim()));
        let files = paths.filter_map(|path| Some((File::open(&PathBuf::from(path))?, path.to_owned())));
        found.extend(files.filter(|(file, _)| known.insert(file.identity)));
    }
    found
}

/// The symbols that the library's own code reaches through the loader. It has bound the others itself.
pub fn left_to_loader<'a>(library: &Object<'a>) -> HashSet<&'a str> {
    let Some(elf) = &library.elf else { return HashSet::new() };
    let name = |(_, relocation): (u64, object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        elf.dynamic_symbol_table()?.symbol_by_index(index).ok()?.name().ok()
    };
    elf.dynamic_relocations().into_iter().flatten().filter_map(name).collect()
}

/// See [`Origin::UNMARKED`].
pub fn fingerprint(library: &Object) -> u64 {
    let id = library.elf.as_ref().and_then(|elf| elf.build_id().ok()??.first_chunk());
    id.map_or(Origin::UNMARKED, |&bytes| u64::from_le_bytes(bytes))
}
