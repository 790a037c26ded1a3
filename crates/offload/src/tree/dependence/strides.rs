//! How a kernel's accesses move with each of its loops, and how long those loops are.

use std::collections::HashSet;

use gangway_facts::kernel::{AccessFacts, Axis, Layout, Motion, Trips};
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value, influence};

use super::forms::{Atom, Reader};
use super::layouts;
use crate::base::mark::{self, Marked};
use crate::base::uses::launch_slice;
use crate::tree::{Node, Tree};

/// Neighbouring lanes that are no further apart than this share what the memory system fetches.
const NEAR_BYTES: i128 = 32;

pub struct Strides {
    /// Of each construct.
    pub trips: Vec<Trips>,
    /// Of each loop that runs in order, if they are a constant.
    pub constant_trips: Vec<Option<u64>>,
    /// Those to what is not on the stack.
    pub accesses: Vec<(Value, AccessFacts)>,
    /// For each counted loop, the values that may differ between its iterations.
    pub varying: Vec<(Axis, HashSet<Value>)>,
    /// The atomic updates whose elements move on with the outermost counted loop around them, so that few iterations meet.
    pub uncontended: HashSet<Value>,
    pub layouts: Vec<Layout>,
}

pub fn examine(tree: &Tree) -> Strides {
    let (kernel, constructs, code) = (tree.function, &tree.constructs, tree.summary(&Node::Function));
    let [mut exact, mut reader] = [(); 2].map(|()| Reader::new(tree, &code, None));
    reader.is_rough = true;
    let trips = constructs.iter().map(|marked| trips(&mut exact, marked)).collect();

    let of_construct = |(construct, marked): (usize, &Marked)| {
        tree.loops_of(marked).into_iter().enumerate().map(move |(depth, index)| (Axis { construct, depth }, index))
    };
    let axes: Vec<(Axis, usize)> = constructs.iter().enumerate().flat_map(of_construct).collect();
    let varying_with = |index: usize| {
        let natural = &tree.loops.all[index];
        let written = code.accesses.iter().filter(|each| each.writes && natural.defines(each.instruction));
        let locals = written.flat_map(|each| each.origins.clone()).filter(|origin| origin.is(LLVMAlloca));
        influence(natural.header.phis().into_iter().chain(locals))
    };
    let varying: Vec<HashSet<Value>> = (0..tree.loops.all.len()).map(varying_with).collect();

    let loads = code.accesses.iter().filter(|each| each.instruction.is(LLVMLoad));
    let loaded = HashSet::<Polynomial>::from_iter(loads.filter_map(|each| Some(reader.read(each.address?))));
    let (mut accesses, mut uncontended, mut plain) = (Vec::new(), HashSet::new(), Vec::new());
    for access in code.accesses.iter().filter(|each| !each.origins.iter().all(|it| it.is(LLVMAlloca))) {
        let Some((pointer, size)) = access.address.zip(access.size) else { continue };
        let (address, around) = (reader.read(pointer), tree.around(access.instruction));
        let bytes = size.as_int().unwrap_or(0);
        let near = NEAR_BYTES.max(bytes.into());
        let axes = axes.iter().filter(|(_, index)| around.contains(index));
        let varies = |index: usize| varying[index].contains(&pointer);
        let outermost = axes.clone().next().filter(|_| access.instruction.is_atomic());
        if outermost.is_some_and(|&(_, index)| moves_on(&mut reader, &address, index)) {
            uncontended.insert(access.instruction);
        }
        let is_plain = access.instruction.access().is_some() && !access.instruction.is_ordered();
        plain.extend((is_plain && !around.is_empty()).then(|| (access.instruction, exact.read(pointer))));
        let outermost = axes.clone().next().map(|&(_, index)| index);
        let [innermost, serial] =
            [around.first(), around.iter().find(|&&index| tree.header(index).is_none())].map(|index| match index {
                Some(&index) if varies(index) && scatters(&mut reader, &address, index, near) => Motion::Jumps,
                Some(&index) if varies(index) => Motion::Steps,
                _ => Motion::Stays,
            });
        let is_reloaded = |&&(_, index): &&(Axis, usize)| {
            let stride = address.split(reader.number(Atom::Iteration(index))).0;
            !access.writes && !stride.is_zero() && loaded.contains(&(address.clone() - &stride))
        };
        let reloaded = axes.clone().filter(is_reloaded).map(|each| each.0).collect();
        accesses.push((
            access.instruction,
            AccessFacts {
                depth: around.len(),
                loops: axes.clone().map(|(axis, _)| axis.construct).collect(),
                varies: axes.clone().filter(|(_, index)| varies(*index)).map(|each| each.0).collect(),
                scattered: axes
                    .filter(|(_, index)| scatters(&mut reader, &address, *index, near))
                    .map(|each| each.0)
                    .collect(),
                reloaded,
                innermost,
                serial,
                bytes: bytes as u64,
                writes: access.writes,
                is_early: outermost.is_some_and(|outermost| is_early(tree, access.instruction, outermost)),
            },
        ));
    }
    let varying = axes.iter().map(|&(axis, index)| (axis, varying[index].clone())).collect();
    let constant = |index| u64::try_from(reader.latest(index)?.as_constant()? + 1).ok();
    let constant_trips = (0..tree.loops.all.len()).map(constant).collect();
    Strides {
        trips,
        constant_trips,
        accesses,
        varying,
        uncontended,
        layouts: layouts::examine(&exact, &kernel.parameters(), &plain),
    }
}

fn is_early(tree: &Tree, load: Value, outermost: usize) -> bool {
    if !load.is(LLVMLoad) || load.is_ordered() || !tree.always_runs(load, Some(outermost)) {
        return false;
    }
    let natural = &tree.loops.all[outermost];
    let is_counter = |phi: Value| {
        let header = tree.loops.index_of(phi.block()).and_then(|index| tree.header(index));
        header.is_some_and(|header| header.inductions().contains(&phi))
    };
    let is_computed = |each: Value| each.is_pure() && !each.is_division() || each.is(LLVMPHI) && is_counter(each);
    let address = load.operand(0);
    // Blocks are in reverse post-order.
    let mut before = natural.instructions().into_iter().take_while(|&each| each != load);
    let is_local = |each: Value| each.is(LLVMStore) && each.operand(1).is(LLVMAlloca);
    address.slice(|each| natural.defines(each)).into_iter().all(is_computed)
        && !address.objects().iter().any(|each| each.is(LLVMAlloca))
        && before.all(|each| !each.has_side_effect() || mark::is_mark(each) || is_local(each))
}

/// Whether an address has a multiple of a loop's counter, and nothing that is computed from the counter alone and could undo that.
fn moves_on(reader: &mut Reader, address: &Polynomial, index: usize) -> bool {
    let (stride, rest) = address.split(reader.number(Atom::Iteration(index)));
    let counters = reader.tree.loops.all[index].header.phis();
    let may_undo = |atom: usize| match reader.atoms[atom] {
        Atom::Value(value, _) => {
            let arithmetic = value.slice(|each| !each.is(LLVMLoad) && !each.is(LLVMPHI));
            arithmetic.into_iter().flat_map(Value::operands).any(|each| counters.contains(&each))
        }
        _ => false,
    };
    !stride.is_zero() && (reader.is_affine(address) || !rest.atoms().any(may_undo))
}

fn scatters(reader: &mut Reader, address: &Polynomial, index: usize, near: i128) -> bool {
    let (stride, rest) = address.split(reader.number(Atom::Iteration(index)));
    let counters: HashSet<Value> = reader.tree.loops.all[index].header.phis().into_iter().collect();
    let follows = |atom: usize| match reader.atoms[atom] {
        Atom::Value(value, _) => value.slice(|_| true).iter().any(|each| counters.contains(each)),
        // A subscript that wraps round mostly keeps in step with its counter.
        _ => false,
    };
    let is_near = match stride.as_constant() {
        Some(bytes) => bytes.abs() <= near,
        None => first_byte_stride(reader, address).is_some_and(|first| [stride.clone(), -stride].contains(&first)),
    };
    !is_near || rest.atoms().any(follows)
}

/// A descriptor gives strides in bytes, and its first is the shortest unless the array is an odd section.
pub fn first_byte_stride(reader: &Reader, address: &Polynomial) -> Option<Polynomial> {
    let position = |atom: usize| match reader.atoms[atom] {
        Atom::Value(value, _) if value.is(LLVMLoad) => Some(value.operand(0).base_and_offset().1),
        Atom::Value(value, _) if value.is_parameter() => {
            reader.tree.function.parameters().iter().position(|&each| each == value).map(|index| index as i64)
        }
        _ => None,
    };
    let products = address.terms().filter(|(atoms, coefficient)| atoms.len() == 2 && coefficient.abs() == 1);
    let strides = products.flat_map(|(atoms, _)| [(atoms[0], atoms[1]), (atoms[1], atoms[0])]);
    let placed =
        strides.filter(|&(_, other)| reader.counts(other)).filter_map(|(atom, _)| Some((position(atom)?, atom)));
    placed.min().map(|(_, atom)| Polynomial::atom(atom))
}

pub fn trips(reader: &mut Reader, marked: &Marked) -> Trips {
    let loops = reader.tree.loops_of(marked);
    let of_loop = |index: usize| {
        let count = reader.tree.header(index).expect("only counted loops are listed").trips();
        let has_counter = |value: Value| value.slice(|_| true).iter().any(|each| each.is(LLVMPHI));
        match reader.last(index).and_then(|last| last.as_constant()) {
            Some(last) => Trips::Constant((last + 1).clamp(0, u32::MAX.into()) as u64),
            None if launch_slice(count, |_| false).is_some() => Trips::AtLaunch,
            None if count.slice(|_| true).iter().any(|each| each.is(LLVMLoad) && has_counter(*each)) => {
                Trips::Irregular
            }
            None => Trips::Unknown,
        }
    };
    loops.into_iter().map(of_loop).reduce(Trips::times).unwrap_or(Trips::Unknown)
}
