//! The runtime library and its headers, which the driver carries inside itself.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::failure::{Result, cannot};
use crate::scratch::write_whole;
use crate::tools::user_folder;

const ARCHIVE: &str = "lib/libgangway.a";
const FILES: [(&str, &[u8]); 6] = [
    (ARCHIVE, include_bytes!(concat!(env!("OUT_DIR"), "/libgangway.a"))),
    ("include/openacc.h", include_bytes!("../../runtime/include/openacc.h")),
    ("include/accel.h", include_bytes!("../../runtime/include/accel.h")),
    ("include/accelmath.h", include_bytes!("../../runtime/include/accelmath.h")),
    ("include/acc_callback.h", include_bytes!("../../runtime/include/acc_callback.h")),
    ("include/acc_prof.h", include_bytes!("../../runtime/include/acc_prof.h")),
];
/// CUDA's headers that get [`NOT_NVC`] in front of them.
const MISLED: [&str; 2] = ["nv/target", "cuda/std/__cccl/compiler.h"];
const NOT_NVC: &str = include_str!("../../runtime/support/not_nvc.h");
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("GANGWAY_RUNTIME_HASH"));

pub struct Runtime {
    folder: PathBuf,
}

impl Runtime {
    /// Unpacks into the user's cache, or into `fallback` where there is no writable home.
    pub fn unpack(fallback: &Path) -> Result<Runtime> {
        if let Some(runtime) = Runtime::in_cache() {
            return Ok(runtime);
        }
        let folder = fallback.join(VERSION);
        unpack_into(&folder).map_err(cannot("unpack the runtime into", &folder))?;
        Ok(Runtime { folder })
    }

    pub fn in_cache() -> Option<Runtime> {
        let folder = user_folder("XDG_CACHE_HOME", ".cache")?.join(VERSION);
        unpack_into(&folder).is_ok().then_some(Runtime { folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn archive(&self) -> PathBuf {
        self.folder.join(ARCHIVE)
    }

    pub fn headers(&self) -> PathBuf {
        self.folder.join("include")
    }

    /// Headers that must be found before the user's own.
    pub fn first_headers(&self) -> PathBuf {
        self.folder.join("first")
    }
}

/// Each file appears whole or not at all, so any number of builds may do this at once.
fn unpack_into(folder: &Path) -> io::Result<()> {
    let fronts = MISLED.map(|name| (format!("first/{name}"), NOT_NVC.replace("<HEADER>", &format!("<{name}>"))));
    for (name, contents) in FILES.into_iter().chain(fronts.iter().map(|(name, text)| (&name[..], text.as_bytes()))) {
        let path = folder.join(name);
        if path.metadata().is_ok_and(|found| found.len() == contents.len() as u64) {
            continue;
        }
        let parent = path.parent().unwrap_or(folder);
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        write_whole(&path, contents, 0o600)?;
    }
    Ok(())
}

/// The runtime's state, of which a process must have one however many of its libraries hold a runtime.
pub const STATE_SYMBOL: &str = "gangway_state_v1";
