//! Files that must not outlive a build, or a failed one.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::failure::{Result, cannot};
use crate::tools::variable;

/// The folder for each stage's files.
pub enum Scratch {
    Private(TempDir),
    Kept(PathBuf),
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        if let Some(folder) = variable("GANGWAY_KEEP_TEMPS") {
            fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
            return Ok(Scratch::Kept(folder));
        }
        let folder = tempfile::Builder::new().prefix("gangway-").permissions(Permissions::from_mode(0o700)).tempdir();
        Ok(Scratch::Private(folder.map_err(cannot("create a folder in", &std::env::temp_dir()))?))
    }

    /// Where a stage leaves what it makes from the source called `name`.
    pub fn file(&self, name: &OsStr, suffix: &str) -> PathBuf {
        let mut name = name.to_owned();
        name.push(format!(".{suffix}"));
        self.path().join(name)
    }

    pub fn path(&self) -> &Path {
        match self {
            Scratch::Private(folder) => folder.path(),
            Scratch::Kept(folder) => folder,
        }
    }
}

/// Runs `step`, and removes `outputs` if it fails: make would take a partial or older file for a good one.
pub fn producing(outputs: &[PathBuf], step: impl FnOnce() -> Result<()>) -> Result<()> {
    step().inspect_err(|_| {
        // `-o /dev/null` and `-o /dev/stdout` must survive.
        for output in outputs.iter().filter(|output| output.symlink_metadata().is_ok_and(|it| it.is_file())) {
            let _ = fs::remove_file(output);
        }
    })
}

/// The file appears whole or not at all.
pub fn write_whole(path: &Path, contents: &[u8], mode: u32) -> std::io::Result<()> {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(path.with_file_name("."))?;
    std::io::Write::write_all(&mut file, contents)?;
    Ok(file.persist(path).map(drop)?)
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    fs::write(path, contents).map_err(cannot("write", path))
}
