//! Whether two accesses of one pass through a block can meet, by their addresses and by what has been promised of them.

use crate::Opcode::*;
use crate::alias::scopes_exclude;
use crate::{Arithmetic, Polynomial, Value};

/// An access, with its address as a base and the bytes from there.
#[derive(Clone)]
pub struct Footprint {
    pub access: Value,
    pub base: Value,
    pub offset: Polynomial,
    pub bytes: u64,
    objects: Vec<Value>,
}

impl Footprint {
    pub fn of(access: Value, arithmetic: &mut Arithmetic) -> Footprint {
        let (address, ty) = access.access().expect("it is an access");
        let (base, offset) = arithmetic.address(address);
        Footprint { access, base, offset, bytes: ty.size(), objects: address.objects() }
    }

    /// The bytes from this to `other`, if they have one base.
    pub fn distance_to(&self, other: &Footprint) -> Option<Polynomial> {
        (self.base == other.base).then(|| other.offset.clone() - &self.offset)
    }

    /// Whether both take one type from one place.
    pub fn is_same_as(&self, other: &Footprint) -> bool {
        let ty = |it: &Footprint| it.access.access().map(|(_, ty)| ty);
        self.distance_to(other).is_some_and(|it| it.is_zero()) && ty(self) == ty(other)
    }

    pub fn is_apart_from(&self, other: &Footprint) -> bool {
        // The distance wraps as addresses do.
        if let Some(distance) = self.distance_to(other).and_then(|it| it.as_constant()).map(|it| it as i64) {
            return distance >= self.bytes as i64 || distance <= -(other.bytes as i64);
        }
        let differ = |one: Value| other.objects.iter().all(|&two| are_distinct(one, two) || are_distinct(two, one));
        self.objects.iter().copied().all(differ)
            || scopes_exclude(self.access, other.access)
            || scopes_exclude(other.access, self.access)
    }
}

/// Whether a parameter is known not to lead to another object.
fn are_distinct(one: Value, other: Value) -> bool {
    let is_named = other.is_parameter() || other.is_symbol();
    one.is_parameter() && one != other && (other.is(LLVMAlloca) || is_named && one.is_unaliased())
}
