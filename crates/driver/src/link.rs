//! Links a program or a library with the runtime.

use std::ffi::OsString;
use std::process::Command;

use gangway_abi::symbol::INTERFACE;

use crate::build::Build;
use crate::failure::Result;
use crate::input::Input;
use crate::process::with_words;
use crate::relink::{self, Settings};
use crate::runtime::STATE_SYMBOL;
use crate::{heap, startup};

pub fn link(build: &Build, inputs: &[Option<Input>]) -> Result<()> {
    relink::link(build, &|settings, more| command(build, inputs, settings, more))
}

/// The runtime is offered to every link, since objects built with `-acc` may be linked without it. An archive and
/// `--as-needed` leave no trace in a program that doesn't use it.
fn command(build: &Build, inputs: &[Option<Input>], settings: &Settings, more: &[OsString]) -> Result<Command> {
    let options = build.options;
    let mut command = build.clang_on(inputs);
    if build.links_fortran() && options.links_libraries() {
        // What flang adds to a link, and what C++ objects among the inputs need.
        command.arg("-Xlinker").arg(build.llvm.flang_runtime()?);
        command.args(["-Wl,--push-state,--as-needed", "-lstdc++", "-latomic", "-Wl,--pop-state", "-lm"]);
        // flang has reals of kind 3, and libgcc can convert them only from version 13 on.
        let builtins = ["libclang_rt.builtins.a", "libclang_rt.builtins-x86_64.a"];
        if let Some(builtins) = builtins.into_iter().find_map(|name| build.llvm.runtime_file(name)) {
            command.args(["-lgcc", "-Xlinker"]).arg(builtins);
        }
    }
    let is_partial = options.has("-r");
    command.args(["-x", "none"].into_iter().filter(|_| !is_partial || !more.is_empty())).args(more);
    if is_partial {
        return Ok(command);
    }
    command.args(options.keeps_denormals.then_some("-mno-daz-ftz"));
    let runtime = heap::add(build, &settings.heaps, &mut command)?.unwrap_or_else(|| build.runtime.archive());
    command.args(startup::object(build, &settings.startup)?);
    if options.offloads() {
        // A tool that is loaded at run time may call the routines.
        command.arg("-Wl,--export-dynamic-symbol=acc_*");
    }
    if options.cuda {
        command.args(crate::cuda::libraries(options)?);
    }
    command.arg(&runtime);
    // mold warns of a plain name that the program doesn't have, and gold takes no pattern.
    let pattern = if options.value("-fuse-ld=").is_some_and(|name| name == "mold") { "*" } else { "" };
    command.arg(format!("-Wl,--export-dynamic-symbol={STATE_SYMBOL}{pattern}"));
    // libtool names the standard libraries itself, and doesn't know of libomp.
    if options.links_libraries() || options.openmp() {
        command.arg("-Wl,--push-state,--as-needed").args(openmp_library(build));
        command.args(["-lpthread", "-ldl", "-lm", "-Wl,--pop-state"]);
    }
    // The runtime needs `atexit`, which is in an archive that the linker has passed by now.
    command.args((!options.links_libraries() && options.has("-lc")).then_some("-lc"));
    // Were a shared library to supply the runtime, it might be needed for that alone.
    let first = ["-u".as_ref(), INTERFACE.as_ref(), runtime.as_os_str()].into_iter().filter(|_| options.offloads());
    Ok(with_words(&command, first.chain(command.get_args())))
}

/// Programs call `omp_get_wtime` without `-mp`, and link objects that were compiled with it.
fn openmp_library(build: &Build) -> Vec<OsString> {
    let is_static = build.options.has("-static") || build.options.has("-static-pie");
    let Some(library) = build.llvm.runtime_file("libomp.so").filter(|_| !is_static) else { return Vec::new() };
    // Outside the system's folders, the loader has to be told where it is.
    let folder = library.parent().filter(|folder| !folder.starts_with("/usr/lib") && !folder.starts_with("/usr/lib64"));
    let search = folder.into_iter().flat_map(|folder| ["-rpath".into(), OsString::from(folder)]);
    search.flat_map(|word| ["-Xlinker".into(), word]).chain([library.clone().into()]).collect()
}
