//! The routines whose Fortran form takes descriptors, or counts from one.

pub mod interfaces;

use std::ffi::{CStr, c_char, c_int};

use gangway_abi::Action;

use super::memory::{self, Call};
use crate::data::{Clauses, Count};
use crate::descriptor::Descriptor;
use crate::error::{Code, Error, Result};
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::records::Text;

/// Data of any type and rank.
pub type Variable = Descriptor;
/// An integer of any kind.
pub type Length = Descriptor;
pub type OptionalLength = Descriptor;
/// A pointer itself.
pub type PointerVariable = Descriptor;
pub type Characters = Descriptor;

/// Stands for a length that was left out.
pub const WHOLE: OptionalLength = Descriptor(0);

pub fn size(bytes: Length) -> Result<usize> {
    let bytes = bytes.integer();
    usize::try_from(bytes)
        .map_err(|_| Error::new(format!("the length {bytes} is negative")).code(Code::InvalidArgument))
}

/// All of the variable, or `bytes` from its first element.
fn piece(action: Action, data: Variable, bytes: OptionalLength) -> Result<Option<Piece>> {
    let name = Text::new(c"data");
    if bytes == WHOLE {
        return Ok(data.elements(name, action));
    }
    let size = size(bytes)?;
    Ok((data.base() != 0 && size != 0).then(|| Piece::contiguous(name, action, Span::new(data.base(), size))))
}

fn clauses(action: Action, data: Variable, bytes: OptionalLength) -> Result<Clauses> {
    Ok(Clauses { pieces: piece(action, data, bytes)?.into_iter().collect(), ..Clauses::default() })
}

fn pointer(variable: PointerVariable) -> Result<Clauses> {
    memory::pointer(variable.0, variable.size())
}

pub fn enter(call: Call, action: Action, data: Variable, bytes: OptionalLength, queue: c_int) -> Result {
    call.perform(clauses(action, data, bytes)?, queue, |request| request.enter(Count::Dynamic, None))
}

pub fn leave(call: Call, action: Action, count: Count, data: Variable, bytes: OptionalLength, queue: c_int) -> Result {
    call.perform(clauses(action, data, bytes)?, queue, |request| request.leave(count, None))
}

pub fn update(call: Call, action: Action, data: Variable, bytes: OptionalLength, queue: c_int) -> Result {
    call.perform(clauses(action, data, bytes)?, queue, |request| request.update(None))
}

pub fn attach(call: Call, variable: PointerVariable, queue: c_int) -> Result {
    call.perform(pointer(variable)?, queue, |request| request.enter(Count::Dynamic, None))
}

pub fn detach(call: Call, count: Count, variable: PointerVariable, queue: c_int) -> Result {
    call.perform(pointer(variable)?, queue, |request| request.leave(count, None))
}

pub fn is_present(data: Variable, bytes: OptionalLength) -> Result<c_int> {
    let span = piece(Action::Present, data, bytes)?.map_or(Span::new(data.base(), 0), |piece| piece.span);
    memory::is_present(span.start, span.size()).map(c_int::from)
}

/// Assigns as Fortran does, cutting or padding with blanks. `text` is null or a C string.
pub fn assign(string: Characters, text: *const c_char) {
    // SAFETY: the runtime's texts end in a zero byte and last for ever.
    let mut bytes = if text.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(text) }.to_bytes().to_vec() };
    bytes.resize(string.element_size(), b' ');
    host::write(string.base(), &bytes);
}

/// A negative index, which names no element, stays as it is.
pub fn from_one(index: c_int) -> c_int {
    if index < 0 { index } else { index + 1 }
}
