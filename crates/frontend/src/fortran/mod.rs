//! The front end for Fortran. It reads statements, and of declarations only what a clause's variables need.

mod concurrent;
mod explain;
mod module_file;
mod names;
mod operands;
mod read;
mod routine;
mod source;
mod statement;
mod text;
mod write;

use gangway_diagnostic::Diagnostic;

pub use explain::explain;
pub use module_file::{ModuleFile, Variable, modules_used};
use source::{Body, Source};

/// The source of the module `gangway_markers`, which rewritten files use. It has only interfaces, so it needs no
/// object file. Only procedures and main programs use it: a user's `.mod` file never depends on it.
pub const MARKER_MODULE: &str = include_str!("markers.f90");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Free,
    Fixed,
}

/// Gives the path and bytes of an `INCLUDE` file, from its name and the file that includes it.
pub type Include<'a> = dyn FnMut(&str, &str) -> Option<(String, Vec<u8>)> + 'a;

const STANDARD_LINE_LENGTH: usize = 72;

/// Whether `source`, or a file that it includes, has an `!$acc` line.
pub fn has_directives(source: &[u8], include: &mut Include, file: &str, form: Form) -> bool {
    let source = Source::read(source, include, file, form, STANDARD_LINE_LENGTH);
    source.items.iter().any(|item| matches!(item.body, Body::Directive(_)))
}

/// Replaces each directive by markers, or reports every error in the file.
///
/// `source` is the user's file, or the output of `flang -E`. A `fixed_line_length` of zero is no limit. With `strict`,
/// a liberty is an error.
///
/// The result is always free form. Compile it as a `.f90` file with `-ffree-form -nocpp`, and with
/// [`MARKER_MODULE`] on the module path: flang obeys its `#line` lines even so. Each `INCLUDE` that `include` finds is
/// expanded, and the others are left for flang.
pub fn rewrite(
    source: &[u8],
    include: &mut Include,
    file: &str,
    form: Form,
    fixed_line_length: usize,
    strict: bool,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let Source { items, mut errors } = Source::read(source, include, file, form, fixed_line_length);
    let mut outline = read::outline(&items, &mut errors);
    operands::complete(&mut outline, &mut errors);
    let mut notes = Vec::new();
    for (id, placed) in outline.routines.iter().enumerate() {
        match routine::note(id, placed, &outline.units) {
            Ok(note) => notes.extend(note),
            Err(error) => errors.push(error.at(placed.place.clone())),
        }
    }
    if strict {
        errors.append(&mut outline.refusals);
    }
    if errors.is_empty() {
        return Ok(write::rewrite(&outline, &notes, strict));
    }
    errors.sort_by(|a, b| a.location.cmp(&b.location));
    errors.dedup();
    Err(errors)
}
