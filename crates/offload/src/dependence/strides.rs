//! How a kernel's accesses move with each of its loops, and how long those loops are.

use std::collections::HashSet;

use gangway_ir::{Function, Opcode::*, Polynomial, Value};

use super::forms::{Atom, Reader};
use super::{Stretch, Survey, Variables};
use crate::analysis::launch_slice;
use crate::mark::Marked;
use crate::plan::{AccessFacts, Axis, Trips};

/// Neighbouring lanes that are no further apart than this share what the memory system fetches.
const NEAR_BYTES: i128 = 32;

/// The trips of each construct, and the kernel's accesses to what is not on the stack.
pub fn examine(kernel: Function, constructs: &[Marked]) -> (Vec<Trips>, Vec<AccessFacts>) {
    let survey = Survey::new(kernel, Variables::default());
    let code = Stretch::new(&survey.variables, kernel.instructions());
    let mut reader = Reader::new(&survey, &code, None);
    let trips = constructs.iter().map(|marked| trips(&mut reader, marked)).collect();

    let of_construct = |(construct, marked): (usize, &Marked)| {
        survey.loops_of(marked).into_iter().enumerate().map(move |(depth, index)| (Axis { construct, depth }, index))
    };
    let axes: Vec<(Axis, usize)> = constructs.iter().enumerate().flat_map(of_construct).collect();
    let mut accesses = Vec::new();
    for access in code.accesses.iter().filter(|each| axes.len() > 1 && !each.origins.iter().all(|it| it.is(LLVMAlloca)))
    {
        let Some((address, size)) = access.address.zip(access.size) else { continue };
        let (address, around) = (reader.read(address), survey.around(access.instruction));
        let near = NEAR_BYTES.max(size.as_int().unwrap_or(0).into());
        let axes = axes.iter().filter(|(_, index)| around.contains(index));
        accesses.push(AccessFacts {
            depth: around.len(),
            loops: axes.clone().map(|(axis, _)| axis.construct).collect(),
            scattered: axes
                .filter(|(_, index)| scatters(&mut reader, &address, *index, near))
                .map(|each| each.0)
                .collect(),
        });
    }
    (trips, accesses)
}

fn scatters(reader: &mut Reader, address: &Polynomial, index: usize, near: i128) -> bool {
    let (stride, rest) = address.split(reader.number(Atom::Iteration(index)));
    let counters: HashSet<Value> = reader.survey.loops.all[index].header.phis().into_iter().collect();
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
fn first_byte_stride(reader: &Reader, address: &Polynomial) -> Option<Polynomial> {
    let position = |atom: usize| match reader.atoms[atom] {
        Atom::Value(value, _) if value.is(LLVMLoad) => Some(value.operand(0).base_and_offset().1),
        Atom::Value(value, _) if value.is_parameter() => {
            reader.survey.function.parameters().iter().position(|&each| each == value).map(|index| index as i64)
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
    let loops = reader.survey.loops_of(marked);
    let of_loop = |index: usize| {
        let count = reader.survey.header(index).expect("only counted loops are listed").trips();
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
