//! The objects of a link that nvcc made.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::Command;

use gangway_carried::{Names, Offer, Supplier, fat_binary};
use object::{Object as _, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

use super::objects::{Elf, Object};
use super::symbols::Symbols;
use crate::build::Build;
use crate::failure::Result;
use crate::scratch::write;
use crate::{cuda, tools};

/// Each object with relocatable device code calls a function of this name, which a device link supplies.
const REGISTER_LINKED: &str = "__cudaRegisterLinkedBinary";

pub fn is_cuda(object: &Object) -> bool {
    !object.is_shared_library() && object.undefined().any(|name| name.starts_with("__cudaRegister"))
}

pub fn offer(object: &Object) -> Option<Offer> {
    let (_, (file, offset, length)) = object.cuda?;
    let functions = stubs(object.elf.as_ref()?);
    Some(Offer { file: file.to_owned(), offset, length, functions, names: Names::default(), supplier: Supplier::Cuda })
}

/// The functions that refer to nothing but `exit`, which is how nvcc stands in for device code.
fn stubs(elf: &Elf) -> Vec<String> {
    let is_exit = |target| match target {
        RelocationTarget::Symbol(index) => elf.symbol_by_index(index).is_ok_and(|symbol| symbol.name() == Ok("exit")),
        _ => false,
    };
    let functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_global());
    let stubs = functions.filter_map(|function| {
        let section = elf.section_by_index(function.section_index()?).ok()?;
        let range = function.address()..function.address() + function.size();
        let own: Vec<_> = section.relocations().filter(|(at, _)| range.contains(at)).collect();
        (own.len() == 1 && is_exit(own[0].1.target())).then(|| function.name().ok())?
    });
    stubs.map(String::from).collect()
}

/// What the link needs for these objects' own host code: a device link, unless the user has made one, and the runtime.
pub fn host_half(build: &Build, linked: &[Object], symbols: &Symbols) -> Result<Vec<OsString>> {
    if !linked.iter().any(is_cuda) {
        return Ok(Vec::new());
    }
    let is_unlinked = |object: &&Object| {
        object.undefined().any(|name| name.starts_with(REGISTER_LINKED) && !symbols.is_defined(name))
    };
    let unlinked: Vec<&Object> = linked.iter().filter(is_unlinked).collect();
    if unlinked.is_empty() {
        // The user may have named a runtime that only the linker can find.
        return Ok(cuda::libraries(build.options).unwrap_or_default());
    }
    let output = build.scratch.path().join("gangway.device-link.o");
    let mut command = Command::new(tools::nvcc()?);
    command.env("TMPDIR", build.scratch.path()).args(["-dlink", "-Xcompiler", "-fPIC", "-o"]).arg(&output);
    let each = unlinked.iter().filter_map(|object| object.cuda).map(|(binary, _)| fat_binary::architectures(binary));
    let common = each.map(BTreeSet::from_iter).reduce(|all, own| &all & &own).unwrap_or_default();
    command.args(common.iter().map(|arch| format!("-gencode=arch=compute_{arch},code=sm_{arch}")));
    for (number, object) in unlinked.iter().enumerate() {
        // It may be a member of an archive.
        let copy = build.scratch.path().join(format!("gangway.cuda{number}.o"));
        write(&copy, object.data)?;
        command.arg(copy);
    }
    build.runner.run(command.arg("-L").arg(tools::cuda_libraries()?))?;
    Ok([vec![output.into()], cuda::libraries(build.options)?].concat())
}
