//! Whether two accesses of one pass through a block can meet, by their addresses and by what has been promised of them.

use std::collections::HashMap;

use crate::Opcode::*;
use crate::alias::scopes_exclude;
use crate::handles::value::Value;

/// Arithmetic that is deeper than this is taken as it is.
const MOST_STEPS: usize = 6;

/// An access, with its address as a base, multiples of numbers and a constant. The sum wraps as addresses do.
pub struct Footprint {
    pub access: Value,
    base: Value,
    /// Each number stands for its value with the sign extended.
    multiples: HashMap<Value, i64>,
    offset: i64,
    bytes: i64,
    objects: Vec<Value>,
}

impl Footprint {
    pub fn of(access: Value) -> Footprint {
        let (address, ty) = access.access().expect("it is an access");
        let (multiples, bytes, objects) = (HashMap::new(), ty.size() as i64, address.objects());
        let mut own = Footprint { access, base: address, multiples, offset: 0, bytes, objects };
        while let Some((constant, indices)) = own.base.displacement() {
            (own.base, own.offset) = (own.base.operand(0), own.offset.wrapping_add(constant));
            indices.into_iter().for_each(|(index, scale)| own.add(index, scale, MOST_STEPS));
        }
        own.multiples.retain(|_, scale| *scale != 0);
        own
    }

    fn add(&mut self, number: Value, scale: i64, steps: usize) {
        if let Some(constant) = number.as_int() {
            self.offset = self.offset.wrapping_add(constant.wrapping_mul(scale));
            return;
        }
        let is_exact = steps > 0 && number.ty().is_int() && (number.ty().bits() == 64 || number.has_no_signed_wrap());
        let constant = || number.operand(1).as_int();
        let parts = match number.opcode().filter(|_| is_exact) {
            Some(LLVMSExt) => vec![(0, 1)],
            Some(LLVMAdd) => vec![(0, 1), (1, 1)],
            Some(LLVMSub) => vec![(0, 1), (1, -1)],
            Some(LLVMMul) if let Some(factor) = constant() => vec![(0, factor)],
            Some(LLVMShl) if let Some(bits @ 0..63) = constant() => vec![(0, 1 << bits)],
            _ => {
                let known = self.multiples.entry(number).or_default();
                *known = known.wrapping_add(scale);
                return;
            }
        };
        for (operand, factor) in parts {
            self.add(number.operand(operand), scale.wrapping_mul(factor), steps - 1);
        }
    }

    pub fn is_apart_from(&self, other: &Footprint) -> bool {
        if self.base == other.base && self.multiples == other.multiples {
            let distance = other.offset.wrapping_sub(self.offset);
            return distance >= self.bytes || distance <= -other.bytes;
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
