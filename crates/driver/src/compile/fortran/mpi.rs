//! The module `mpi`. An MPI comes with one in its own compiler's format, so we make flang's from its headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::modules::{self, Files, SOURCE};
use crate::build::Build;

/// Open MPI spreads its Fortran header over several files, and MPICH its C header over two.
const HEADERS: [&str; 7] =
    ["mpif.h", "mpif-externals.h", "mpif-sizeof.h", "mpif-config.h", "mpi.h", "mpi_proto.h", "mpio.h"];

/// A folder with `mpi.mod` and an `mpif.h` that flang takes, if `folders` have an MPI's headers and no such module of
/// flang's. A source that doesn't use MPI must compile even if it can't be made.
pub fn module(build: &Build, folders: &[&Path]) -> Option<PathBuf> {
    let home = folders.iter().find(|folder| folder.join("mpif.h").is_file())?.canonicalize().ok()?;
    if folders.iter().any(|folder| modules::is_flangs(&folder.join("mpi.mod"))) {
        return None;
    }
    let find = |name: &str| folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    let stamp = |name| find(name)?.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    let text = |name| String::from_utf8_lossy(&find(name).and_then(|it| fs::read(it).ok()).unwrap_or_default()).into();
    modules::cached(build, HEADERS.map(stamp), || files(HEADERS.map(text)), &[&home]).ok()
}

fn files([header, externals, sizes, version, c @ ..]: [String; HEADERS.len()]) -> Files {
    let (fortran, c) = ([&header[..], &externals, &sizes].concat(), c.concat());
    // `use mpi, only:` names routines, most of which `mpif.h` leaves out.
    let declared: BTreeSet<String> = code(&fortran).flat_map(words).map(str::to_ascii_lowercase).collect();
    let routines: BTreeSet<String> = routines(&c).filter(|name| !declared.contains(name)).collect();
    let externals: String = routines.iter().map(|name| format!("external {name}\n")).collect();
    let source = format!("module mpi\nimplicit none\ninclude 'mpif.h'\n{externals}end module\n");
    // Of two headers with one name, an `include` line takes the one beside its own file.
    vec![
        (SOURCE, source),
        ("mpif.h", header),
        ("mpif-sizeof.h", without_quad_precision(&sizes)),
        ("mpif-config.h", version),
    ]
}

/// Most builds of flang have no `real128`, and then can't tell those forms of `MPI_Sizeof` from the others.
fn without_quad_precision(interfaces: &str) -> String {
    let mut is_inside = false;
    let kept = interfaces.split_inclusive('\n').filter(|line| {
        let is_edge = line.contains("SUBROUTINE") && line.contains("128_");
        is_inside ^= is_edge;
        !is_inside && !is_edge
    });
    kept.collect()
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
