//! Keeps a region from running its copy of a function when the process has another.
//!
//! The link step copies a shared library's functions into the kernels that call them. If the library has been rebuilt
//! since, only the region's serial version is still right, as that makes real calls.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::{NOTE_OWNER, Origin, Origins, Parameter, Region, SOURCES_NOTE};

use crate::error::{Error, Result, warn};
use crate::loaded::{self, Loaded};
use crate::records::{self, Text};
use crate::task::Task;

/// The values of [`Origins::cache`] after the first launch.
const CURRENT: u64 = 1;
const STALE: u64 = 2;

const GNU_BUILD_ID: u32 = 3;

/// Whether the region must be left to the local thread. It is an error if the device has data, which that can't see.
#[inline]
pub fn is_stale(task: &Task, region: &Region) -> Result<bool> {
    let variant = records::variant(region, task.context.target);
    match variant.and_then(records::origins_of).filter(|origins| origins.cache.load(Relaxed) != CURRENT) {
        Some(origins) => examine(task, origins, variant.map_or(&[], records::parameters)),
        None => Ok(false),
    }
}

#[cold]
fn examine(task: &Task, origins: &Origins, parameters: &[Parameter]) -> Result<bool> {
    let own = std::ptr::from_ref(origins) as usize;
    let Some((origin, problem)) = records::origins(origins).iter().find_map(|it| Some((it, change(it, own)?))) else {
        origins.cache.store(CURRENT, Relaxed);
        return Ok(false);
    };
    let fix = match origin.fingerprint {
        Origin::OWN_LIBRARY => "remove that definition, or link the region's library with -Wl,-Bsymbolic-functions",
        _ => "link the program or library that has the region again",
    };
    let has_pointers = parameters.iter().any(|parameter| parameter.flags & Parameter::DEVICE_POINTER != 0);
    if !task.context.shares_memory() && (has_pointers || task.context.table().mappings().next().is_some()) {
        return Err(Error::new(format!("this region has a copy of {problem}")).fix(fix));
    }
    if origins.cache.swap(STALE, Relaxed) != STALE {
        warn(&format!("gangway: the region {} runs on one core, as it has a copy of {problem}; {fix}", task.place));
    }
    Ok(true)
}

/// What is wrong with the copy, if anything. `own` is an address in the region's own file.
fn change(origin: &Origin, own: usize) -> Option<String> {
    let (name, is_own) = (Text::of_record(origin.name), origin.fingerprint == Origin::OWN_LIBRARY);
    let address = match origin.address {
        address if address != 0 && !is_stub(address) => address,
        0 if is_own => return None,
        _ => loaded::first_definition(origin.name),
    };
    let describe = |file: Loaded| {
        let path = Some(file.path().to_string_lossy()).filter(|path| !path.is_empty()).unwrap_or("the program".into());
        (if is_own { file.has(own) } else { has_fingerprint(file, origin.fingerprint) }, path.into_owned())
    };
    match loaded::find(|file| file.has(address).then(|| describe(file))) {
        Some((true, _)) => None,
        Some((false, path)) => Some(format!("`{name}` that is not the one in {path}")),
        None => Some(format!("`{name}`, which no library has now")),
    }
}

/// A program that isn't position-independent has an address of its own for a library's function, if it takes one.
fn is_stub(address: usize) -> bool {
    const WANTS_SYMBOL: libc::c_int = 1;
    let mut symbol: *const libc::Elf64_Sym = std::ptr::null();
    // SAFETY: `Dl_info` is plain data, and the symbol is in a library that is loaded.
    unsafe {
        let mut facts: libc::Dl_info = std::mem::zeroed();
        libc::dladdr1(address as *const c_void, &mut facts, (&raw mut symbol).cast(), WANTS_SYMBOL) != 0
            && symbol.as_ref().is_some_and(|symbol| symbol.st_shndx == 0)
    }
}

fn has_fingerprint(file: Loaded, fingerprint: u64) -> bool {
    let mut words = file.notes(NOTE_OWNER, SOURCES_NOTE).flat_map(|note| note.as_chunks().0).peekable();
    if words.peek().is_some() {
        return words.any(|&word| u64::from_le_bytes(word) == fingerprint);
    }
    let id = file.notes("GNU", GNU_BUILD_ID).find_map(|id| id.first_chunk());
    id.map_or(Origin::UNMARKED, |&word| u64::from_le_bytes(word)) == fingerprint
}
