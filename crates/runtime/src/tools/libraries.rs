//! Finds the tools that want to register callbacks (section 5.3).

use std::cell::Cell;
use std::ffi::{OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use libloading::os::unix::Library;

use super::{Callback, register, unregister};
use crate::error::{Code, Error, Result};

type Registration = extern "C" fn(c_int, Option<Callback>, c_int);
type Start = unsafe extern "C" fn(Registration, Registration, extern "C" fn(*const c_char) -> usize);

const START: &[u8] = b"acc_register_library\0";

// The reference is weak: it is null unless a tool was linked in.
std::arch::global_asm!(
    ".weak acc_register_library",
    ".pushsection .data.rel.ro.gangway_linked_tool,\"aw\"",
    ".balign 8",
    ".globl gangway_linked_tool",
    ".hidden gangway_linked_tool",
    "gangway_linked_tool:",
    ".quad acc_register_library",
    ".popsection",
);

unsafe extern "C" {
    safe static gangway_linked_tool: Option<Start>;
}

/// The standard defines no inquiry functions to look up.
pub extern "C" fn lookup(_name: *const c_char) -> usize {
    0
}

/// Starts the tools, if this is the first call. They may call the runtime as they start.
pub fn load() -> Result {
    static LOADED: OnceLock<Result> = OnceLock::new();
    thread_local!(static HAS_CALLED: Cell<bool> = const { Cell::new(false) });
    if HAS_CALLED.replace(true) { Ok(()) } else { LOADED.get_or_init(start_all).clone() }
}

fn start_all() -> Result {
    let mut starts = Vec::from_iter(gangway_linked_tool.or_else(|| start_of(Library::this())));
    let paths = std::env::var_os("ACC_PROFLIB").unwrap_or_default();
    for path in paths.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii).filter(|path| !path.is_empty()) {
        let start = open(OsStr::from_bytes(path))?;
        if !starts.iter().any(|&known| std::ptr::fn_addr_eq(known, start)) {
            starts.push(start);
        }
    }
    // SAFETY: the standard gives the routine this type.
    starts.into_iter().for_each(|start| unsafe { start(register, unregister, lookup) });
    Ok(())
}

fn open(path: &OsStr) -> Result<Start> {
    let error = |problem: &str| {
        Error::new(format!("ACC_PROFLIB names {}, which {problem}", path.display()))
            .code(Code::System)
            .fix("name shared libraries that define acc_register_library, with semicolons between them")
    };
    // SAFETY: the user asked for this library to be run.
    let library = unsafe { Library::new(path) }.map_err(|failure| {
        let reason = std::error::Error::source(&failure).map_or(failure.to_string(), ToString::to_string);
        error("can't be loaded").note(reason)
    })?;
    start_of(library).ok_or_else(|| error("has no acc_register_library"))
}

/// The library stays loaded.
fn start_of(library: Library) -> Option<Start> {
    // SAFETY: the standard gives the routine this type.
    let start = unsafe { library.get::<Start>(START) }.ok().map(|symbol| *symbol);
    library.into_raw();
    start
}
