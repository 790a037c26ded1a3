//! The front end for Fortran. It reads statements, and of declarations only what a clause's variables need.

mod concurrent;
mod explain;
mod mend;
mod module_file;
mod names;
mod operands;
mod read;
mod routine;
mod source;
mod stacked;
mod statement;
mod text;
mod write;

use gangway_diagnostic::Diagnostic;

pub use explain::explain;
pub use mend::mend;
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

/// How to read a source's lines.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub form: Form,
    /// Of fixed form; zero is no limit.
    pub line_length: usize,
    /// Whether OpenMP's directives and conditional lines count.
    pub openmp: bool,
}

impl From<Form> for Dialect {
    fn from(form: Form) -> Dialect {
        Dialect { form, line_length: STANDARD_LINE_LENGTH, openmp: false }
    }
}

/// Gives the path and bytes of an `INCLUDE` file, from its name and the file that includes it.
pub type Include<'a> = dyn FnMut(&str, &str) -> Option<(String, Vec<u8>)> + 'a;

const STANDARD_LINE_LENGTH: usize = 72;

/// Whether `source`, or a file that it includes, has an `!$acc` line.
pub fn has_directives(source: &[u8], include: &mut Include, file: &str, form: Form) -> bool {
    let source = Source::read(source, include, file, form.into());
    source.items.iter().any(|item| matches!(item.body, Body::Directive(_)))
}

/// Replaces each directive by markers, or reports every error in the file.
///
/// `source` is the user's file, or the output of `flang -E`. With `strict`, a liberty is an error.
///
/// The result is always free form. Compile it as a `.f90` file with `-ffree-form -nocpp`, and with
/// [`MARKER_MODULE`] on the module path: flang obeys its `#line` lines even so. Each `INCLUDE` that `include` finds is
/// expanded, and the others are left for flang.
pub fn rewrite(
    source: &[u8],
    include: &mut Include,
    file: &str,
    dialect: Dialect,
    strict: bool,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut source = Source::read(source, include, file, dialect);
    if dialect.openmp {
        stacked::settle(&mut source);
    }
    let Source { items, mut errors } = source;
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
