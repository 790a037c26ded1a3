//! The module `mpi`. An MPI comes with one in its own compiler's format, so we make flang's from its headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::modules::{self, SOURCE};
use crate::build::Build;

/// What flang's module files start with.
const FLANG_MODULE: &[u8] = b"\xef\xbb\xbf!mod$";

/// A folder with `mpi.mod`, if `folders` have an MPI's headers and no such module of flang's. If it can't be made, a
/// source that needs it gets flang's own message.
pub fn module(build: &Build, folders: &[&Path]) -> Option<PathBuf> {
    let read = |folder: &Path, name: &str| fs::read(folder.join(name)).ok();
    let home = folders.iter().find(|folder| folder.join("mpif.h").is_file())?.canonicalize().ok()?;
    if folders.iter().filter_map(|folder| read(folder, "mpi.mod")).any(|module| module.starts_with(FLANG_MODULE)) {
        return None;
    }
    let text = |names: &[&str]| {
        let files = names.iter().filter_map(|name| folders.iter().find_map(|folder| read(folder, name)));
        String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned()
    };
    // Open MPI spreads its Fortran header over several files, and MPICH its C header over two.
    let fortran = text(&["mpif.h", "mpif-externals.h", "mpif-sizeof.h"]);
    let c = text(&["mpi.h", "mpi_proto.h", "mpio.h"]);
    // `use mpi, only:` names routines, most of which `mpif.h` leaves out.
    let declared: BTreeSet<String> = code(&fortran).flat_map(words).map(str::to_ascii_lowercase).collect();
    let routines: BTreeSet<String> = routines(&c).filter(|name| !declared.contains(name)).collect();
    let externals: String = routines.iter().map(|name| format!("external {name}\n")).collect();
    let source = format!("module mpi\nimplicit none\ninclude 'mpif.h'\n{externals}end module\n");
    // The header's own text is in the folder only so that a change to it makes a new one.
    modules::cached(build, &[(SOURCE, &source), ("header", &fortran)], &[&home]).ok()
}

fn code(fortran: &str) -> impl Iterator<Item = &str> {
    fortran.lines().filter_map(|line| line.split('!').next())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The functions that return a status, in lower case.
fn routines(header: &str) -> impl Iterator<Item = String> {
    header.split('(').filter_map(|before| {
        let line = Vec::from_iter(words(before.rsplit(['\n', ';']).next()?));
        let [.., "int", name] = line[..] else { return None };
        let is_routine = name.trim_start_matches('P').starts_with("MPI_") && !line.contains(&"typedef");
        is_routine.then(|| name.to_ascii_lowercase())
    })
}
