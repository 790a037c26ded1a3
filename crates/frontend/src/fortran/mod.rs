//! The front end for Fortran. It reads statements, and of declarations only what a clause's variables need.

mod concurrent;
mod cuda;
mod explain;
mod identity;
mod mend;
mod module_file;
mod names;
mod openmp;
mod operands;
mod read;
mod remedy;
mod routine;
mod source;
mod stacked;
mod statement;
mod text;
mod write;

use gangway_diagnostic::Diagnostic;

pub use cuda::Exports;
pub use explain::{errors, explain, is_only_about_translated};
pub use module_file::{ModuleFile, Variable};
pub use remedy::Remedy;
use source::Body;
pub use source::{Imported, Source};
use statement::{Class, Construct, Control, classify, construct_name};
pub use write::line_marker;

use crate::Models;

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
    pub models: Models,
}

impl From<Form> for Dialect {
    fn from(form: Form) -> Dialect {
        Dialect { form, line_length: STANDARD_LINE_LENGTH, openmp: false, models: Models::OPENACC }
    }
}

/// Gives the path and bytes of an `INCLUDE` file, from its name and the file that includes it.
pub type Include<'a> = dyn FnMut(&str, &str) -> Option<(String, Vec<u8>)> + 'a;

const STANDARD_LINE_LENGTH: usize = 72;

impl Source {
    /// Whether it has anything to replace by markers.
    pub fn has_directives(&self) -> bool {
        let models = self.models;
        self.items.iter().enumerate().any(|(at, item)| match &item.body {
            Body::Verbatim(_) => models.openmp && openmp::is_for_device(&self.items[at..]),
            Body::Statement(statement) => {
                let class = || classify(construct_name(&statement.key).1, false);
                models.concurrent && matches!(class(), Class::Open(Construct::Do(Control::Concurrent), _))
            }
            _ => true,
        })
    }

    /// Whether a statement that is no declaration names this function, which is in lower case.
    pub fn may_call(&self, function: &str) -> bool {
        let calls = |key: &str| key.contains(function) && !key.contains("::") && !key.starts_with("parameter(");
        self.items.iter().any(|item| matches!(&item.body, Body::Statement(statement) if calls(&statement.key)))
    }

    /// Replaces each directive by markers, or reports every error in the file.
    ///
    /// The result is always free form. Compile it as a `.f90` file with `-ffree-form -nocpp`, and with
    /// [`MARKER_MODULE`] on the module path: flang obeys its `#line` lines even so.
    pub fn rewrite(mut self) -> Result<Vec<u8>, Vec<Diagnostic>> {
        if self.models.openmp {
            openmp::settle(&mut self);
        }
        if self.has_openmp {
            stacked::settle(&mut self);
        }
        let Source { items, mut errors, models, .. } = self;
        let mut outline = read::outline(&items, models.concurrent, &mut errors);
        operands::complete(&mut outline, &mut errors);
        let mut notes = Vec::new();
        for (id, placed) in outline.routines.iter().enumerate() {
            match routine::note(id, placed, &outline.units) {
                Ok(note) => notes.extend(note),
                Err(error) => errors.push(error.at(placed.place.clone())),
            }
        }
        if models.strict {
            errors.append(&mut outline.refusals);
        }
        if errors.is_empty() {
            return Ok(write::rewrite(&outline, &notes, models.strict));
        }
        errors.sort_by(|a, b| a.location.cmp(&b.location));
        errors.dedup();
        Err(errors)
    }
}
