//! Links a program or a library with the runtime.

use std::path::PathBuf;

use gangway_abi::symbol::LINKED_FOR;

use crate::build::Build;
use crate::failure::{Result, cannot};
use crate::input::Input;
use crate::{heap, relink};

/// The runtime's state, of which a process must have one however many of its libraries hold a runtime.
pub const STATE_SYMBOL: &str = "gangway_state_v1";

/// The runtime is offered to every link, since objects built with `-acc` may be linked without it. An archive and
/// `--as-needed` leave no trace in a program that doesn't use it.
pub fn link(build: &Build, inputs: &[Option<Input>]) -> Result<()> {
    let options = build.options;
    let mut command = relink::complete(build, inputs, build.clang_on(inputs))?;
    if options.has("-r") {
        return build.runner.run(&mut command);
    }
    command.args(["-x", "none"]);
    heap::add(build, inputs, &mut command)?;
    if options.openacc() {
        command.arg(targets_object(build)?);
        // A tool that is loaded at run time may call the routines.
        command.arg("-Wl,--export-dynamic-symbol=acc_*");
    }
    if options.cuda {
        command.args(crate::cuda::libraries(options)?);
    }
    command.arg(build.runtime.archive());
    command.arg(format!("-Wl,--export-dynamic-symbol={STATE_SYMBOL}"));
    if !options.has("-nostdlib") && !options.has("-nodefaultlibs") {
        command.args(["-Wl,--push-state,--as-needed", "-lpthread", "-ldl", "-lm", "-Wl,--pop-state"]);
    }
    build.runner.run(&mut command)
}

/// An object that tells the runtime the targets of this command, for programs that call it but have no directive.
fn targets_object(build: &Build) -> Result<PathBuf> {
    let targets: u64 = build.options.targets.iter().map(|target| target.bit()).sum();
    let text = format!(
        "void {LINKED_FOR}(unsigned long long);\n\
         __attribute__((constructor(101))) static void linked_for(void) {{ {LINKED_FOR}({targets}); }}\n"
    );
    let source = build.scratch.path().join("gangway.targets.c");
    let object = source.with_extension("o");
    std::fs::write(&source, text).map_err(cannot("write", &source))?;
    build.runner.run(build.clang().args(["-c", "-fPIC", "-x", "c"]).arg(source).arg("-o").arg(&object))?;
    Ok(object)
}
