//! flang carries a complex `sum` or `dot_product` round its loop as one pair. Taken apart, it is two real sums.

use std::collections::{HashMap, HashSet};

use gangway_ir::{Block, Builder, Function, Value};

use super::replace_at_uses;

pub fn split(function: Function) {
    let phis: Vec<Value> = function.blocks().into_iter().flat_map(Block::phis).filter(|&phi| can_split(phi)).collect();
    let halves = |phi: Value| [0, 1].map(|index| Builder::before(phi).phi(phi.ty().field(index).0));
    let parts: HashMap<Value, [Value; 2]> = phis.iter().map(|&phi| (phi, halves(phi))).collect();
    for &phi in &phis {
        for (value, from) in phi.incoming() {
            let extracted = || [0, 1].map(|index| Builder::before(from.terminator()).extract(value, index));
            let given = parts.get(&value).copied().unwrap_or_else(extracted);
            parts[&phi].iter().zip(given).for_each(|(part, given)| part.add_incoming(given, from));
        }
    }
    for &phi in &phis {
        replace_at_uses(phi, |user| !parts.contains_key(&user), |at| at.aggregate(phi.ty(), &parts[&phi]));
    }
    phis.into_iter().for_each(Value::erase);
}

/// Each edge needs a place of its own for taking its value apart.
fn can_split(phi: Value) -> bool {
    let mut seen = HashSet::new();
    matches!(phi.ty().fields()[..], [real, imaginary] if real.is_real() && real == imaginary)
        && phi.incoming().into_iter().all(|(value, from)| value != from.terminator() && seen.insert(from))
}
