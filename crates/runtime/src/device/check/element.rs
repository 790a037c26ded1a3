//! Some bytes of the program's data, in the program's own words.

use std::fmt;

use gangway_abi::check::{Access, NO_SUBSCRIPT};

use super::shapes::{self, Shape};
use super::touch::Touch;
use crate::device::Mapped;
use crate::error::Error;
use crate::records::{Text, without_bounds};
use crate::settings::check::{CheckSettings, Kind};

#[derive(Clone, Copy, Default)]
pub struct Element {
    /// The name and the size of its block.
    pub owner: Option<(Text, usize)>,
    pub mapping: Option<Mapped>,
    /// From the start of the block, which it may lie outside.
    pub offset: isize,
    /// The access that came to it.
    pub touch: Option<Touch>,
}

impl Element {
    /// What the access calls it.
    fn written_name(&self) -> Option<String> {
        self.touch?.author.name()
    }

    fn shape(&self) -> Option<Shape> {
        shapes::of(self.mapping.as_ref()?, self.written_name().as_deref()).filter(|shape| shape.name() != "this")
    }

    /// What a clause calls it. A routine doesn't know, and calls it `data`.
    fn clause_name(&self) -> Option<String> {
        let name = self.mapping.filter(|it| matches!(it.place, crate::records::Place::Source { .. }))?.name;
        // A member is better known by its own name.
        Some(without_bounds(&name.to_string()).to_owned()).filter(|name| name != "this")
    }

    /// What to call the variable in a directive.
    pub fn variable(&self) -> String {
        let known = self.shape().map(|shape| shape.name()).or_else(|| self.clause_name());
        known.or_else(|| self.written_name()).unwrap_or_else(|| self.owner.map_or("data".into(), |it| it.0.to_string()))
    }

    /// What to write in a clause for all of it: as the clause that mapped it does, if one did.
    pub fn operand(&self) -> String {
        match self.mapping.map(|it| it.name.to_string()) {
            Some(written) if self.clause_name() == Some(self.variable()) => written,
            _ => self.variable(),
        }
    }

    pub fn is_scalar(&self) -> bool {
        !self.to_string().ends_with([']', ')']) && self.touch.is_some_and(|it| it.subscript == NO_SUBSCRIPT)
    }

    pub fn is_fortran(&self) -> bool {
        self.touch.is_some_and(|touch| touch.author.has(Access::FORTRAN))
    }

    /// The same block at another offset.
    pub fn at(self, offset: isize) -> Element {
        Element { offset, touch: self.touch.map(|it| Touch { subscript: NO_SUBSCRIPT, ..it }), ..self }
    }

    pub fn is_allowed(&self, settings: &CheckSettings, kind: Kind) -> bool {
        settings.allows(kind, || {
            [Some(self.variable()), self.written_name(), self.clause_name()].into_iter().flatten().collect()
        })
    }

    /// An error about it, at its access.
    pub fn error(&self, headline: String) -> Error {
        let mut error = Error::new(headline);
        if let Some(touch) = self.touch {
            error = error.at(touch.author.place());
        }
        if let Some(name) = self.written_name().filter(|name| !self.to_string().starts_with(name)) {
            error = error.note(format!("there it is reached as {name}"));
        }
        match self.shape().is_some_and(|shape| shape.lacks_bounds()) {
            true => error.note("its subscripts are counted from 1"),
            false => error,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((shape, mapping)) = self.shape().zip(self.mapping) {
            return f.write_str(&shape.element(mapping.host.start.wrapping_add_signed(self.offset)));
        }
        let name = self.written_name().unwrap_or_else(|| self.variable());
        match self.touch.map(|touch| touch.subscript).filter(|&subscript| subscript != NO_SUBSCRIPT) {
            Some(subscript) if self.is_fortran() => write!(f, "{name}({})", subscript + 1),
            Some(subscript) => write!(f, "{name}[{subscript}]"),
            None if self.offset == 0 || self.written_name().is_some() || self.owner.is_none() => f.write_str(&name),
            None => write!(f, "byte {} of {name}", self.offset),
        }
    }
}
