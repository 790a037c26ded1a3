//! `gangway shims`: the names of NVIDIA's compilers, for makefiles that insist on them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

const NAMES: [(&str, &[&str]); 3] = [
    ("gwcc", &["nvc", "pgcc"]),
    ("gwcxx", &["nvc++", "pgc++", "pgCC"]),
    ("gwfc", &["nvfortran", "pgfortran", "pgf77", "pgf90", "pgf95"]),
];

/// Makes links in `folder` to the compilers beside this program. It replaces only links to a Gangway's compilers.
pub fn make(folder: &Path) -> Result<String, String> {
    let program = std::env::current_exe().map_err(|error| format!("cannot find the compilers: {error}"))?;
    let links = NAMES.iter().flat_map(|(compiler, names)| names.iter().map(move |name| (*compiler, folder.join(name))));
    let is_ours = |compiler: &str, link: &Path| fs::read_link(link).is_ok_and(|target| target.ends_with(compiler));
    if let Some((_, file)) = links.clone().find(|(it, link)| link.symlink_metadata().is_ok() && !is_ours(it, link)) {
        return Err(format!("`{}` exists and is not Gangway's; choose another folder", file.display()));
    }
    fs::create_dir_all(folder).map_err(|error| format!("cannot create `{}`: {error}", folder.display()))?;
    for (compiler, link) in links {
        let _ = fs::remove_file(&link);
        let made = symlink(program.with_file_name(compiler), &link);
        made.map_err(|error| format!("cannot create `{}`: {error}", link.display()))?;
    }
    let names = NAMES.map(|(_, names)| names.join(", ")).join(", ");
    Ok(format!("Made {names}.\nPut `{}` first on PATH to use them.\n", folder.display()))
}
