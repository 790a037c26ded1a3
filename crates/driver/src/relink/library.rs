//! Keeps the IR of a shared library's objects in it, so that the kernels of its users can call its functions.

use std::path::PathBuf;

use gangway_carried::{LIBRARY_SECTION, Record};

use super::objects::Object;
use super::rebuild::write;
use crate::build::Build;
use crate::failure::Result;

/// An object with one section, which is never loaded. `None` if it would be empty.
pub fn ir_object(build: &Build, linked: &[&Object]) -> Result<Option<PathBuf>> {
    let own = linked.iter().filter(|object| !object.is_shared_library());
    let contents: Vec<u8> = own.flat_map(|object| &object.records).flat_map(Record::encode).collect();
    if contents.is_empty() {
        return Ok(None);
    }
    let folder = build.scratch.path();
    write(&folder.join("gangway.library.ir"), &contents)?;
    let text = format!(
        ".section {LIBRARY_SECTION},\"R\",@progbits\n.incbin \"gangway.library.ir\"\n\
         .section .note.GNU-stack,\"\",@progbits\n"
    );
    build.own_object("library", "s", &text, &["-I".as_ref(), folder.as_os_str()]).map(Some)
}
