//! `gangway config`: what another compiler needs in order to link our objects.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::link::STATE_SYMBOL;
use crate::runtime::Runtime;
use crate::tools::Llvm;

const FORTRAN_RUNTIME: &str = "libflang_rt.runtime.a";

pub struct Config {
    runtime: Runtime,
}

impl Config {
    pub fn new() -> Result<Config, String> {
        let problem = "cannot unpack the runtime; set XDG_CACHE_HOME to a writable folder";
        Ok(Config { runtime: Runtime::in_cache().ok_or(problem)? })
    }

    pub fn cflags(&self) -> String {
        format!("-I{}", self.runtime.headers().display())
    }

    pub fn libs(&self) -> String {
        libs(|path| path.display().to_string(), &self.runtime.archive())
    }

    /// Writes `gangway.pc`, and returns its folder.
    pub fn pkg_config_folder(&self) -> Result<PathBuf, String> {
        let folder = self.runtime.folder().join("lib/pkgconfig");
        let escaped = |path: &Path| path.display().to_string().replace(' ', "\\ ");
        let text = format!(
            "Name: Gangway\nDescription: {}\nVersion: {}\nCflags: -I{}\nLibs: {}\n",
            "The runtime of the Gangway OpenACC compiler",
            env!("CARGO_PKG_VERSION"),
            escaped(&self.runtime.headers()),
            libs(escaped, &self.runtime.archive()),
        );
        let write = || {
            std::fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(folder.join("gangway.pc")).map_err(|failure| failure.error)
        };
        write().map_err(|error| format!("cannot write in `{}`: {error}", folder.display()))?;
        Ok(folder)
    }
}

/// Both runtimes are archives, so a program takes only what its objects use.
fn libs(spell: impl Fn(&Path) -> String, archive: &Path) -> String {
    let fortran = Llvm::find().ok().and_then(|llvm| llvm.runtime_file(FORTRAN_RUNTIME));
    let archives: Vec<String> = [archive].into_iter().chain(fortran.as_deref()).map(spell).collect();
    let system = "-Wl,--push-state,--as-needed -lpthread -ldl -latomic -lm -Wl,--pop-state";
    format!("{} -Wl,--export-dynamic-symbol={STATE_SYMBOL} {system}", archives.join(" "))
}
