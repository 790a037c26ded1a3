//! Recognises a nest whose one serial loop sums products of doubles, in which each factor follows just one side of the nest.
//!
//! ```text
//! for i, for j:  sum = ...;  for k: sum += f(i, k) * g(k, j);  ... = sum
//! ```
//!
//! The sum may be in a register or in memory, and its loop may lie between the other two. A factor is any expression of loads.

use std::collections::HashSet;

use gangway_facts::kernel::{Axis, Motion, ProductFacts};
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Value, reachable};

use super::body;
use super::nest::Nest;
use crate::base::counted::Counted;
use crate::base::mark::{self, Reduction};
use crate::canonical::serial::Serial;
use crate::tree::dependence::strides::Strides;

#[derive(Clone)]
pub struct Product {
    pub serial: Serial,
    pub factors: [Value; 2],
    /// The products are subtracted.
    pub is_negated: bool,
    pub sum: Sum,
    pub facts: ProductFacts,
}

#[derive(Clone, Copy)]
pub enum Sum {
    Phi(Value),
    /// The store that ends each update.
    Stored(Value),
}

/// The factors of an update that may be fused, what it adds them to, and whether it subtracts them.
fn read_update(update: Value) -> Option<([Value; 2], Value, bool)> {
    let is_product = |each: Value| each.is(LLVMFMul) && each.may_be_fused() && update.may_be_fused();
    let factors = |product: Value| [0, 1].map(|index| product.operand(index));
    match update.operands()[..] {
        _ if update.calls("llvm.fmuladd.f64") || update.calls("llvm.fma.f64") => {
            Some((factors(update), update.operand(2), false))
        }
        _ if !update.ty().is_real() || update.ty().size() != 8 => None,
        [sum, product] if update.is(LLVMFSub) && is_product(product) => Some((factors(product), sum, true)),
        [sum, product] | [product, sum] if update.is(LLVMFAdd) && is_product(product) => {
            Some((factors(product), sum, false))
        }
        _ => None,
    }
}

/// `own` is the outermost loop of a construct.
pub fn find(own: &Counted, nest: &Nest, strides: &Strides) -> Option<Product> {
    let tree = nest.tree;
    let inside = (0..tree.loops.all.len()).filter(|&index| own.natural.contains(tree.loops.all[index].header));
    let [index] = Vec::from_iter(inside.filter(|&index| tree.header(index).is_none()))[..] else { return None };
    let serial = Serial::of(&tree.loops.all[index])?;
    let (natural, code) = (&serial.natural, serial.natural.instructions());
    let stores = Vec::from_iter(code.iter().copied().filter(|each| each.has_side_effect() && !mark::is_mark(*each)));
    let (sum, update) = match (&serial.carried()[..], &stores[..]) {
        (&[phi], []) => (Sum::Phi(phi), phi.incoming_from(serial.latch)),
        ([], &[store]) if store.is(LLVMStore) => (Sum::Stored(store), store.operand(0)),
        _ => return None,
    };
    let (factors, before, is_negated) = read_update(update)?;
    let is_update = match sum {
        Sum::Phi(phi) => before == phi,
        Sum::Stored(store) => before.is(LLVMLoad) && natural.defines(before) && before.operand(0) == store.operand(1),
    };
    let is_straight = natural.blocks.iter().all(|block| {
        block.successors().len() == 1
            || *block == natural.header
            || block.instructions().into_iter().any(mark::is_counted_header)
    });
    let outermost = tree.loops.index_of(own.natural.header);
    (is_update && is_straight && tree.always_runs(serial.preheader.terminator(), outermost)).then_some(())?;

    let is_inside = |axis: Axis| {
        nest.loops_of(axis.construct).first().is_some_and(|each| own.natural.contains(each.natural.header))
    };
    let side = |[one, other]: [Value; 2]| {
        strides
            .varying
            .iter()
            .rfind(|(axis, varying)| is_inside(*axis) && varying.contains(&one) && !varying.contains(&other))
    };
    let sides = [side(factors)?, side([factors[1], factors[0]])?];
    let along_sum = factors.map(|factor| {
        let slice = factor.slice(|each| natural.defines(each) && !each.is(LLVMPHI));
        strides.accesses.iter().any(|(load, facts)| slice.contains(load) && facts.serial == Motion::Steps)
    });
    let (axes, size) = (sides.map(|side| side.0), code.iter().copied().map(body::cost).sum());
    let facts = ProductFacts { axes, along_sum, size, trips: strides.constant_trips[index] };
    let product = Product { serial, factors, is_negated, sum, facts };
    product.can_be_taken_apart(own, nest, sides.map(|side| &side.1)).then_some(product)
}

impl Product {
    /// Whether the code before the sum, the factors and the code after it can each run by themselves. What one needs of an earlier part
    /// is then computed again. `varying` has what differs along each side.
    fn can_be_taken_apart(&self, own: &Counted, nest: &Nest, varying: [&HashSet<Value>; 2]) -> bool {
        let (tree, serial) = (nest.tree, &self.serial);
        // The loops of the nest each run once.
        let ended = |block: Block| {
            let is_around = tree.dominators.dominates(block, serial.natural.header);
            let index = tree.loops.index_of(block).filter(|_| is_around);
            index.map_or(block, |index| tree.loops.all[index].exits()[0].1)
        };
        let onward = |block: Block| {
            block.successors().into_iter().map(ended).filter(|&next| own.natural.contains(next)).collect()
        };
        let after =
            HashSet::<Value>::from_iter(reachable(serial.exit, onward).into_iter().flat_map(Block::instructions));
        let is_before = |each: &Value| !serial.natural.defines(*each) && !after.contains(each);
        let stores = own.natural.instructions().into_iter().filter(is_before).filter(|each| each.is(LLVMStore));
        let (on_stack, in_memory): (Vec<Value>, Vec<Value>) =
            stores.map(|store| store.operand(1)).partition(|&it| is_local(it));
        let place = if let Sum::Stored(store) = self.sum { Some(store.operand(1)) } else { None };
        let is_sum = |local: &Value| {
            place.is_some_and(|it| it == *local || Reduction::owning(it).is_some_and(|it| it.target() == *local))
        };

        let is_counter = |phi: Value| {
            let header = tree.loops.index_of(phi.block()).and_then(|index| tree.header(index));
            serial.inductions.contains(&phi) || header.is_some_and(|header| header.inductions().contains(&phi))
        };
        // What two iterations load, none stores.
        let is_shared = |load: Value| varying.iter().any(|side| !side.contains(&load));
        let is_repeatable = |each: Value| match each.opcode() {
            Some(LLVMLoad) => is_shared(each) || in_memory.is_empty() && !is_local(each.operand(0)) && is_before(&each),
            Some(LLVMPHI) => is_counter(each),
            _ => each.is_pure() || each.is(LLVMFreeze),
        };
        let inputs = |value: Value| {
            let operands = |each: Value| if each.is(LLVMPHI) { Vec::new() } else { each.operands() };
            reachable(value, |each| if own.natural.defines(each) { operands(each) } else { Vec::new() })
        };
        let is_replayable =
            |value: Value| inputs(value).into_iter().all(|each| !own.natural.defines(each) || is_repeatable(each));
        let stays = |value: Value| inputs(value).iter().all(|each| !serial.inductions.contains(each));
        let is_result = |value: &Value| matches!(self.sum, Sum::Phi(phi) if phi == *value);
        let used = after.iter().filter(|each| !mark::is_mark(**each)).flat_map(|each| each.operands());
        let mut kept = used
            .filter(|each| !after.contains(each) && !is_result(each))
            .chain(place)
            .chain(serial.bounds())
            .chain(serial.starts_and_steps());
        on_stack.iter().all(is_sum)
            && self.factors.into_iter().all(is_replayable)
            && kept.all(|value| is_replayable(value) && stays(value))
    }
}

fn is_local(address: Value) -> bool {
    address.objects().iter().any(|each| each.is(LLVMAlloca))
}
