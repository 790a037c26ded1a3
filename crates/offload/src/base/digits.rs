//! A nest's iterations as one flat index, whose digits are the indices of its loops.

use gangway_ir::{Builder, Type, Value};

pub struct Digits {
    /// Slowest first.
    pub extents: Vec<Value>,
    pub total: Value,
    /// The type that every digit fits in.
    pub ty: Type,
}

impl Digits {
    pub fn of(at: &Builder, extents: Vec<Value>) -> Digits {
        Digits {
            total: extents[1..].iter().fold(extents[0], |product, &extent| at.mul(product, extent)),
            extents,
            ty: Type::i64(),
        }
    }

    pub fn split(&self, at: &Builder, mut index: Value) -> Vec<Value> {
        let narrowed = |value| at.resize(value, self.ty, false);
        let mut digits = Vec::new();
        for &extent in self.extents[1..].iter().rev() {
            let quotient = at.div(index, extent);
            digits.push(at.sub(narrowed(index), at.mul(narrowed(quotient), narrowed(extent))));
            index = quotient;
        }
        digits.push(narrowed(index));
        digits.reverse();
        digits
    }
}
