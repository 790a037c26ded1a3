//! `gangway config`: what another compiler needs in order to link our objects.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::build::Build;
use crate::failure::cannot;
use crate::process;
use crate::runtime::{Runtime, STATE_SYMBOL};
use crate::scratch::write_whole;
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

/// `gwfc -print-search-dirs`. When another compiler links Fortran objects, Meson gives it these folders with `-lflang
/// -lpgmath`. So the first has linker scripts of those names, which stand for all that our objects may need.
pub fn print_search_folders(build: &Build) -> crate::failure::Result<()> {
    let folder = build.runtime.folder().join("lib/fortran");
    let quoted = |path: &Path| format!("\"{}\"", path.display());
    let archives = [build.runtime.archive(), build.llvm.flang_runtime()?].map(|path| quoted(&path)).join(" ");
    let openmp = build.llvm.runtime_file("libomp.so").map(|path| quoted(&path)).unwrap_or_default();
    for (name, text) in [
        ("libflang.so", format!("INPUT({archives} AS_NEEDED({openmp} -latomic))")),
        ("libpgmath.so", "INPUT(-lm)".into()),
    ] {
        let written =
            std::fs::create_dir_all(&folder).and_then(|()| write_whole(&folder.join(name), text.as_bytes(), 0o600));
        written
            .or_else(|error| if folder.join(name).is_file() { Ok(()) } else { Err(error) })
            .map_err(cannot("write in", &folder))?;
    }
    let output = build.runner.capture(build.clang().arg("-print-search-dirs").stdout(Stdio::piped()))?;
    let ours = format!("libraries: ={}:", folder.display());
    process::print(&String::from_utf8_lossy(&output.stdout).replace("libraries: =", &ours));
    crate::process::report(&output)
}
