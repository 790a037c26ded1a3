//! Makes an object again from the IR that it carries, and an archive again around such objects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;

use super::files::File;
use super::objects::{Elf, Object, unreadable};
use super::symbols;
use crate::build::Build;
use crate::compile::backend;
use crate::failure::{Result, cannot};
use crate::tools;

/// `number` is unique in the link. `None` if the old object has to do.
pub fn object(build: &Build, old: &Object, number: usize, catalogue: &Path) -> Result<Option<PathBuf>> {
    let [record] = &old.records[..] else { return merged(old) };
    let name = old.member.or(old.section.and_then(|(path, ..)| path.file_name())).unwrap_or_default();
    let name = Path::new(Path::new(name).file_name().unwrap_or_default());
    // The linker's messages show the file's name, so that stays.
    let new = folder(build, &format!("object{number}"))?.join(name);
    let (marked, lowered) = (new.with_extension("marked.bc"), new.with_extension("lowered.bc"));
    write(&marked, &record.bitcode().map_err(|why| unreadable(&old.title, why))?)?;

    let mut command = Command::new(tools::backend()?);
    command.arg(marked).arg("-o").arg(&lowered).args(&record.options).arg("--catalogue").arg(catalogue);
    command.args(build.options.remarks.then_some("--info"));
    let targets = record.option("--targets").and_then(|names| names.to_str()).unwrap_or_default();
    if targets.split(',').any(|target| target == Target::Gpu.name()) {
        backend::add_gpu_tools(&mut command)?;
        if build.options.keep_ptx && record.option("--keep-ptx").is_none() {
            command.arg("--keep-ptx").arg(name.with_extension("ptx"));
        }
    }
    backend::start(build, &mut command, &old.title)?;

    let mut command = build.clang();
    command.arg("-Qunused-arguments").args(&record.code_flags).args(["-w", "-fno-lto", "-c", "-x", "ir"]);
    build.runner.run(command.arg(lowered).arg("-o").arg(&new))?;
    let data = fs::read(&new).map_err(cannot("read", &new))?;
    match (Elf::parse(&*data), &old.elf) {
        (Ok(elf), Some(old)) if symbols::replaces(&elf, old) => Ok(Some(new)),
        _ => merged(old),
    }
}

/// The IR of an object that another tool has added to is not the whole of it. CPU code can still make the calls.
fn merged(object: &Object) -> Result<Option<PathBuf>> {
    if !object.records.iter().any(|record| record.incomplete) {
        return Ok(None);
    }
    Err(Diagnostic::error(format!("`{}` has regions that call other files, and can't be compiled again", object.title))
        .note("it was joined with other objects, or changed, after it was compiled")
        .help("do the partial link with Gangway's own `-r`, or put the objects in an archive")
        .into())
}

/// A copy of `file`. `members` has each of its members, and the path of what replaces it.
pub fn archive(build: &Build, file: &File, number: usize, members: &[(&Object, Option<&PathBuf>)]) -> Result<PathBuf> {
    let new = folder(build, &format!("archive{number}"))?.join(file.path.file_name().unwrap_or_default());
    let mut command = Command::new("ar");
    command.arg("qcs").arg(&new);
    for (index, (member, replacement)) in members.iter().enumerate() {
        if let Some(path) = replacement {
            command.arg(path);
            continue;
        }
        // Two members may have one name.
        let name = Path::new(member.member.unwrap_or_default()).file_name().unwrap_or("member.o".as_ref());
        let path = folder(build, &format!("archive{number}/{index}"))?.join(name);
        write(&path, member.data)?;
        command.arg(path);
    }
    // `ar` would add to one that an earlier link left under GANGWAY_KEEP_TEMPS.
    let _ = fs::remove_file(&new);
    build.runner.run(&mut command)?;
    Ok(new)
}

fn folder(build: &Build, name: &str) -> Result<PathBuf> {
    let path = build.scratch.path().join(format!("gangway.{name}"));
    fs::create_dir_all(&path).map_err(cannot("create", &path))?;
    Ok(path)
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    fs::write(path, contents).map_err(cannot("write", path))
}
