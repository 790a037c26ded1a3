//! Module files: ours, which are made once and cached, and the user's, which appear only when a source has compiled.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gangway_diagnostic::{Diagnostic, Location};
use gangway_frontend::fortran::MARKER_MODULE;

use crate::build::Build;
use crate::failure::{Result, cannot};
use crate::scratch::write_whole;

pub const SOURCE: &str = "modules.f90";
const OPENACC_MODULE: &str = "module openacc\nimplicit none\ninclude 'openacc_lib.h'\nend module\n\
                              module accel_lib\nuse openacc\nend module\n";

/// Names and contents.
pub type Files = Vec<(&'static str, String)>;

/// The folder that has `openacc_lib.h`, the `openacc` module, its older name `accel_lib`, and the marker module.
pub fn library(build: &Build) -> Result<PathBuf> {
    let (header, source) = (gangway::fortran_header(), format!("{OPENACC_MODULE}{MARKER_MODULE}"));
    // flang looks for its own `omp_lib.h` under `include` lines, and not under `#include`.
    let openmp = fs::read_to_string(build.llvm.flang_headers().join("omp_lib.h")).ok();
    let files = [("openacc_lib.h", header), (SOURCE, source)].into_iter().chain(openmp.map(|text| ("omp_lib.h", text)));
    let files = Vec::from_iter(files);
    cached(build, &files, || files.clone(), &[])
}

/// A folder with `files`, and with the modules of the one called [`SOURCE`], which may include files from `searched`.
/// The files are asked for only if none were kept under this `key`.
pub fn cached(build: &Build, key: impl Hash, files: impl FnOnce() -> Files, searched: &[&Path]) -> Result<PathBuf> {
    let (flang, mut hasher) = (build.llvm.flang()?, DefaultHasher::new());
    (key, searched, &flang, flang.metadata().and_then(|it| it.modified()).ok()).hash(&mut hasher);
    let parent = build.runtime.folder();
    let folder = parent.join(format!("fortran-{:016x}", hasher.finish()));
    if folder.is_dir() {
        return Ok(folder);
    }

    // A cache may have been filled and then made read-only.
    let staging = tempfile::tempdir_in(parent).or_else(|_| tempfile::tempdir_in(build.scratch.path()));
    let staging = staging.map_err(cannot("create a folder in", parent))?;
    for (name, text) in files() {
        let path = staging.path().join(name);
        fs::write(&path, text).map_err(cannot("write", &path))?;
    }
    let mut command = build.flang()?;
    command.args(["-fsyntax-only", "-w", SOURCE]).args(searched.iter().flat_map(|folder| [Path::new("-I"), folder]));
    let made = build.runner.capture(command.current_dir(staging.path()))?;
    if !made.status.success() {
        let messages = String::from_utf8_lossy(&made.stderr);
        return Err(Diagnostic::error("flang could not compile Gangway's modules").note(messages.trim_end()).into());
    }
    // The folder appears whole, and of builds that race the first wins.
    if fs::rename(staging.path(), &folder).is_ok() || folder.is_dir() { Ok(folder) } else { Ok(staging.keep()) }
}

pub fn is_flangs(file: &Path) -> bool {
    let mut start = [0; 8];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\xef\xbb\xbf!mod$"
}

/// The error for the first of `needed` that leads to another compiler's file. flang would complain of each of its bytes.
pub fn foreign(needed: Vec<(String, Location)>, folders: &[&Path]) -> Option<Diagnostic> {
    needed.into_iter().find_map(|(name, place)| {
        let file = folders.iter().map(|folder| folder.join(format!("{name}.mod"))).find(|file| file.is_file())?;
        let help = match name.as_str() {
            "mpi_f08" => "use the module `mpi`, or build your MPI with FC=gwfc",
            _ => "compile the module's source with gwfc, and put its folder first among the -I flags",
        };
        let error = Diagnostic::error(format!("the module file `{}` is another compiler's", file.display()));
        (!is_flangs(&file)).then(|| error.at(place).underline(name).help(help))
    })
}

/// Moves the module files in `from` to `to`. Like flang, it leaves alone those that haven't changed, for make's sake.
pub fn publish(from: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(from).map_err(cannot("read", from))?.flatten() {
        let target = to.join(entry.file_name());
        replace(&entry.path(), &target).map_err(cannot("write the module file", &target))?;
    }
    Ok(())
}

fn replace(source: &Path, target: &Path) -> io::Result<()> {
    let contents = fs::read(source)?;
    if fs::read(target).is_ok_and(|old| old == contents) { Ok(()) } else { write_whole(target, &contents, 0o666) }
}
