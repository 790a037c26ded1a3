//! Finds what an assignment's elements are, if assigning one only copies its bytes.

use std::collections::HashMap;

use gangway_abi::flang::descriptor::ELEMENT_LENGTH;
use gangway_ir::Opcode::*;
use gangway_ir::{DebugType, Type, Value};

use super::assignment::is_assignment;
use crate::flang::descriptor::stored_in;

/// The type of the source variable at each address.
pub type Declared = HashMap<Value, Option<DebugType>>;

const TYPE: u32 = 4;
/// The fields of `DerivedType`, in flang's module `__fortran_type_info`, which say that a type has nothing to
/// deallocate, no final procedure and no defined assignment.
const PLAIN: [u32; 3] = [12, 13, 14];
const WIDEST_UNIT: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub size: u64,
    /// The bytes that one load can take: a power of two that divides the size and the address.
    pub unit: u64,
}

enum Kind {
    Number,
    Character,
    Derived,
}

impl Element {
    /// flang has converted the right side to the left's type, but not to its length.
    pub fn of(to: Value, from: Value, declared: &Declared) -> Option<Element> {
        let element = match (describe(to, declared), describe(from, declared)) {
            (Some((left, _)), Some((right, _))) => (left == right).then_some(left)?,
            (Some((element, Kind::Number)), None) | (None, Some((element, Kind::Number | Kind::Derived))) => element,
            _ => return None,
        };
        (element.size > 0 && element.unit.is_power_of_two() && element.size % element.unit == 0).then_some(element)
    }

    fn number(size: u64, is_complex: bool) -> (Element, Kind) {
        (Element { size, unit: WIDEST_UNIT.min(if is_complex { size / 2 } else { size }) }, Kind::Number)
    }
}

fn describe(descriptor: Value, declared: &Declared) -> Option<(Element, Kind)> {
    let variable = declared.get(&descriptor).copied().or_else(|| Some(descriptor.as_global()?.variable()?.ty));
    if let Some(ty) = variable {
        return ty?.scalar_element().map(|(size, is_complex)| Element::number(size, is_complex));
    }
    let users = descriptor.is(LLVMAlloca).then(|| descriptor.users())?;
    let copies: Vec<&Value> =
        users.iter().filter(|user| user.is_block_copy() && user.operand(0) == descriptor).collect();
    let (element, kind) = match (stored_in(descriptor), &copies[..]) {
        (Some(store), _) => from_contents(store.operand(0))?,
        (None, [copy]) if copy.operand(1) != descriptor => describe(copy.operand(1), declared)?,
        _ => return None,
    };
    // The runtime gives the result of an intrinsic its length or its dynamic type.
    let may_change = |user: &Value| user.is_call() && !user.is_block_copy() && !is_assignment(*user);
    (matches!(kind, Kind::Number) || !users.iter().any(may_change)).then_some((element, kind))
}

/// By the `CFI_type_t` code.
fn from_contents(contents: Value) -> Option<(Element, Kind)> {
    let size = u64::try_from(contents.inserted(&[ELEMENT_LENGTH])?.as_int()?).ok()?;
    match contents.inserted(&[TYPE])?.as_int()? {
        1..=31 | 39 => Some(Element::number(size, false)),
        32..=38 => Some(Element::number(size, true)),
        40 | 43 | 44 => Some((Element { size, unit: 1 }, Kind::Character)),
        42 => Some((Element { size, unit: alignment(plain_record(contents)?) }, Kind::Derived)),
        _ => None,
    }
}

/// The address of a derived type's description follows the dimensions. Its symbol has `EXdtX` where the name of the IR
/// type has `T`.
fn plain_record(contents: Value) -> Option<Type> {
    let position = contents.ty().fields().iter().rposition(|field| field.is_pointer()).filter(|&at| at > 0)?;
    let description = contents.inserted(&[position as u32])?.as_global()?;
    let is_set = |&flag: &u32| description.initializer().and_then(|all| all.inserted(&[flag])?.as_int()) == Some(1);
    PLAIN.iter().all(is_set).then(|| Type::named(&description.name().replacen("EXdtX", "T", 1)))?
}

fn alignment(ty: Type) -> u64 {
    match ty.is_array() {
        true => alignment(ty.element()),
        false if ty.is_record() => ty.fields().into_iter().map(alignment).max().unwrap_or(1),
        false => ty.size().min(WIDEST_UNIT),
    }
}
