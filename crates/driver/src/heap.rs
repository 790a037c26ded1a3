//! The part of a link that gives a program its managed or pinned heap.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;

use crate::build::Build;
use crate::failure::Result;
use crate::options::{Argument, Heap, Options};

const SUPPORT: &str = include_str!("../../runtime/support/heap.c");
/// The support file has a wrapper for each.
const WRAPPED: [&str; 10] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "aligned_alloc",
    "memalign",
    "valloc",
    "posix_memalign",
    "strdup",
    "strndup",
];
const SANITIZERS_WITH_ALLOCATORS: [&str; 5] = ["address", "hwaddress", "leak", "memory", "thread"];

/// Adds nothing unless the link has one of the flags, or `compiled`, the heaps of its objects. `managed` comes first.
/// Returns the runtime that the link must then have.
pub fn add(build: &Build, compiled: &[OsString], command: &mut Command) -> Result<Option<PathBuf>> {
    let options = build.options;
    if options.offloads() && ![Target::Gpu, Target::Check].iter().any(|target| options.targets.contains(target)) {
        return Ok(None);
    }
    let is_wanted = |heap: &Heap| options.heap == *heap || compiled.iter().any(|name| name == heap.name());
    let Some(heap) = [Heap::Managed, Heap::Pinned].into_iter().find(is_wanted) else { return Ok(None) };
    if let Some(flag) = rival(options) {
        return Err(Diagnostic::error(format!("`-gpu={}` can't be combined with `{flag}`", heap.name()))
            .note("it replaces `free`, and hands other blocks on to the shared C library")
            .help("leave out one of them, when compiling and when linking")
            .into());
    }
    command.arg(support_object(build, heap)?);
    command.args(WRAPPED.map(|name| format!("-Wl,--wrap={name}")));
    command.args(["free", "heap"].map(|name| format!("-Wl,--export-dynamic-symbol=gangway_interposed_{name}")));
    unwrapped_runtime(build).map(Some)
}

/// A flag that puts another `free` in the program itself.
fn rival(options: &Options) -> Option<&str> {
    let allocates = |list: &str| list.split(',').any(|name| SANITIZERS_WITH_ALLOCATORS.contains(&name));
    let mut flags = options.arguments.iter().filter_map(|argument| match argument {
        Argument::Flag(_, words) => words.first()?.to_str(),
        Argument::Input(_) => None,
    });
    flags.find(|&flag| {
        matches!(flag, "-static" | "-static-pie") || flag.strip_prefix("-fsanitize=").is_some_and(allocates)
    })
}

fn support_object(build: &Build, heap: Heap) -> Result<PathBuf> {
    let kind = format!("-DIS_MANAGED={}", u8::from(heap == Heap::Managed));
    build.lasting_object("heap", SUPPORT, &["-O2", "-fexceptions", "-fno-builtin", &kind].map(OsStr::new))
}

/// A copy of the runtime whose own allocations pass the wrappers by.
fn unwrapped_runtime(build: &Build) -> Result<PathBuf> {
    let archive = build.scratch.path().join("gangway.unwrapped.a");
    let mut command = Command::new("objcopy");
    command.args(WRAPPED.map(|name| format!("--redefine-sym={name}=__real_{name}")));
    build.runner.run(command.arg(build.runtime.archive()).arg(&archive))?;
    Ok(archive)
}
