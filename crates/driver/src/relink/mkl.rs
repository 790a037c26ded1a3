//! Gives Fortran code the interface of Intel's MKL that returns a complex number as flang expects.
//!
//! CMake takes us for NVIDIA's compiler, and so its FindBLAS picks the interface that returns one through a hidden argument.
//! With that, a call of `zdotc` would read each of its arguments from the wrong place.

use std::path::PathBuf;

use gangway_diagnostic::Diagnostic;
use object::{Object as _, ObjectSection};

use super::files::{File, Files};
use super::objects::Object;
use crate::failure::Result;

/// The only functions in which the interfaces differ.
const COMPLEX: [&str; 8] = ["cdotc_", "cdotu_", "zdotc_", "zdotu_", "cdotci_", "zdotci_", "cladiv_", "zladiv_"];

fn name(file: &File) -> &str {
    file.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Those objects that call such a function: the first of Fortran's, and the first of any other language's.
fn callers<'a>(objects: &'a [Object]) -> [Option<&'a str>; 2] {
    let is_fortran = |object: &Object| {
        let comment = object.elf.as_ref().and_then(|elf| elf.section_by_name(".comment")?.data().ok());
        String::from_utf8_lossy(comment.unwrap_or_default()).contains("flang version")
    };
    let own = objects.iter().filter(|object| !name(object.file).starts_with("libmkl_"));
    let callers = Vec::from_iter(own.filter(|object| object.undefined().any(|name| COMPLEX.contains(&name))));
    [true, false].map(|wanted| callers.iter().find(|object| is_fortran(object) == wanted).map(|object| object.title))
}

pub fn needs_setting(files: &Files, objects: &[Object]) -> bool {
    files.list.iter().any(|file| name(file).starts_with("libmkl_rt.")) && matches!(callers(objects), [Some(_), None])
}

/// The library that is wrong for the link, if there is one, and the path of the right one.
pub fn replacement<'a>(files: &'a Files, objects: &[Object]) -> Result<Option<(&'a File, PathBuf)>> {
    let is_wrong =
        |file: &&File| ["libmkl_intel_lp64.", "libmkl_intel_ilp64."].iter().any(|it| name(file).starts_with(it));
    let Some(wrong) = files.list.iter().find(is_wrong) else { return Ok(None) };
    let [Some(fortran), other] = callers(objects) else { return Ok(None) };
    let right = wrong.path.with_file_name(name(wrong).replace("_intel_", "_gf_"));
    if right.is_file() && other.is_none() {
        return Ok(Some((wrong, std::path::absolute(&right).unwrap_or(right))));
    }
    let error = Diagnostic::error(format!(
        "`{fortran}` calls a complex function of BLAS, and `{}` returns it in another way",
        name(wrong)
    ));
    let error = other
        .into_iter()
        .fold(error, |error, other| error.note(format!("`{other}` calls one too, and may expect that way")));
    Err(error.help(format!("link `{}` in its place", right.display())).into())
}
