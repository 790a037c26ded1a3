//! Keeps the IR of a shared library's objects in it, so that the kernels of its users can call its functions.

use std::path::PathBuf;

use gangway_abi::{NOTE_OWNER, SOURCES_NOTE};
use gangway_carried::{LIBRARY_SECTION, Names, Record};

use super::cache::Key;
use super::objects::Object;
use crate::build::Build;
use crate::failure::Result;
use crate::scratch::write;

/// An object with the records, in a section that is never loaded, and with their fingerprints, in a note that is. Each
/// object comes with what this link makes of its symbols. `None` if there is no record.
pub fn ir_object<'a>(
    build: &Build,
    objects: impl Iterator<Item = (&'a Object<'a>, &'a Names)>,
) -> Result<Option<PathBuf>> {
    let (mut contents, mut words) = (Vec::new(), String::new());
    for (record, names) in objects.flat_map(|(object, names)| object.records.iter().map(move |it| (it, names))) {
        let record = Record { links: [&record.links[..], std::slice::from_ref(names)].concat(), ..record.clone() };
        let fingerprint = Key::of(record.encode()).word();
        contents.extend(Record { fingerprint: Some(fingerprint), ..record }.encode());
        words += &format!(".quad {fingerprint}\n");
    }
    if contents.is_empty() {
        return Ok(None);
    }
    let folder = build.scratch.path();
    write(&folder.join("gangway.library.ir"), &contents)?;
    let text = format!(
        ".section {LIBRARY_SECTION},\"R\",@progbits\n.incbin \"gangway.library.ir\"\n\
         .section .note.gangway,\"aR\",@note\n.balign 4\n.long 2f - 1f, 3f - 2f, {SOURCES_NOTE}\n\
         1: .asciz \"{NOTE_OWNER}\"\n2: {words}3:\n\
         .section .note.GNU-stack,\"\",@progbits\n"
    );
    build.own_object("library", "s", &text, &["-I".as_ref(), folder.as_os_str()]).map(Some)
}
