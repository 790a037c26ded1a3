//! The program and the shared libraries that the process has loaded, and their ELF notes.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::ControlFlow;

use libc::{Elf64_Phdr, PT_LOAD, PT_NOTE, dl_phdr_info};

#[derive(Clone, Copy)]
pub struct Loaded<'a>(&'a dl_phdr_info);

/// Visits them in the order of their loading. No other thread can load one, or do the same, meanwhile.
pub fn find<T>(mut visit: impl FnMut(Loaded) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Loaded) -> ControlFlow<()>;
    unsafe extern "C" fn each(file: *mut dl_phdr_info, _size: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader passes a record of its own, and the pointer that it was given.
        unsafe { (*visit.cast::<Visit>())(Loaded(&*file)) }.is_break().into()
    }
    let mut found = None;
    let mut visit: Visit = &mut |file| {
        found = visit(file);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    // SAFETY: the closure outlasts the call.
    unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut visit).cast()) };
    found
}

/// The address of the first library's definition of a symbol, or zero.
pub fn first_definition(name: *const c_char) -> usize {
    let mut paths = Vec::new();
    find(|file| {
        paths.extend(Some(file.path().to_owned()).filter(|path| !path.is_empty()));
        None::<()>
    });
    let own_definition = |path: &CString| {
        // SAFETY: both are C strings, and nothing is loaded or unloaded.
        let address = unsafe {
            let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD).as_mut()?;
            let address = libc::dlsym(library, name) as usize;
            libc::dlclose(library);
            address
        };
        // The search goes on into the libraries that this one needs.
        find(|file| (file.has(address) && file.path() == &**path).then_some(address))
    };
    paths.iter().find_map(own_definition).unwrap_or(0)
}

/// How many have ever been loaded.
pub fn count() -> u64 {
    find(|file| Some(file.0.dlpi_adds)).unwrap_or(0)
}

impl<'a> Loaded<'a> {
    /// Empty for the program itself.
    pub fn path(self) -> &'a CStr {
        // SAFETY: each record has a name.
        unsafe { CStr::from_ptr(self.0.dlpi_name) }
    }

    /// With the address of each.
    fn segments(self, kind: u32) -> impl Iterator<Item = (usize, &'a Elf64_Phdr)> {
        // SAFETY: the record gives the number of its headers.
        let headers = unsafe { std::slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        let own = headers.iter().filter(move |header| header.p_type == kind);
        own.map(move |header| (self.0.dlpi_addr.wrapping_add(header.p_vaddr) as usize, header))
    }

    pub fn has(self, address: usize) -> bool {
        self.segments(PT_LOAD).any(|(start, header)| address.wrapping_sub(start) < header.p_memsz as usize)
    }

    /// The contents of its notes with that owner and type.
    pub fn notes(self, owner: &'a str, kind: u32) -> impl Iterator<Item = &'a [u8]> {
        self.segments(PT_NOTE).flat_map(move |(start, header)| {
            // SAFETY: a note segment is loaded, and is never written.
            let mut rest = unsafe { std::slice::from_raw_parts(start as *const u8, header.p_memsz as usize) };
            let padded = move |size: usize| size.next_multiple_of(header.p_align.max(4) as usize);
            let next = move || {
                let word = |index: usize| Some(u32::from_ne_bytes(*rest.get(4 * index..)?.first_chunk()?));
                let (name, size, own_kind) = (12..12 + word(0)? as usize, word(1)? as usize, word(2)?);
                let (is_owners, at) =
                    (rest.get(name.clone())?.strip_suffix(&[0]) == Some(owner.as_bytes()), padded(name.end));
                let contents = rest.get(at..at + size)?;
                rest = rest.get(padded(at + size)..).unwrap_or_default();
                Some((is_owners && own_kind == kind).then_some(contents))
            };
            std::iter::from_fn(next).flatten()
        })
    }
}
