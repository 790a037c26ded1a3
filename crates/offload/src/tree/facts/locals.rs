//! Where each local that is still in memory is used, and by which loops.

use std::collections::HashSet;

use gangway_facts::kernel::{LocalFacts, Use};
use gangway_idioms::lines::location_of;
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Value};

use super::nest::Nest;
use crate::base::mark::{Reduction, is_counted_header, team};
use crate::base::uses::{Touch, is_live_after, launch_slice};
use crate::tree::dependence::columns::has_columns;

/// A reduction's copy always belongs to one thread. That of a scalar is left out, and that of an array needs only a home.
pub fn examine(function: Function, nest: &Nest) -> Vec<(Value, LocalFacts)> {
    let instructions = function.instructions();
    let in_loops: HashSet<Value> =
        instructions.iter().copied().filter(|each| !nest.around(each.block()).is_empty()).collect();
    let describe = |local: Value| match Reduction::owning(local) {
        None => Some(facts(local, nest, &in_loops)),
        Some(reduction) if reduction.is_scalar() => None,
        Some(reduction) => Some(LocalFacts {
            copy_of: nest.position(reduction),
            scope: Vec::new(),
            uses: Vec::new(),
            is_temporary: true,
            ..facts(local, nest, &in_loops)
        }),
    };
    let locals = instructions.iter().copied().filter(|each| each.is(LLVMAlloca));
    locals.filter_map(|local| Some((local, describe(local)?))).collect()
}

/// The uses of a local, also through a pointer to it that is kept in another, as a private copy keeps its components.
fn uses_through_locals(local: Value) -> Vec<(Value, Value)> {
    let mut all = local.pointer_uses();
    let keeps = all.iter().filter(|&&(user, pointer)| user.is(LLVMStore) && user.operand(0) == pointer);
    let holders: HashSet<Value> = keeps.flat_map(|(store, _)| store.operand(1).objects()).collect();
    let reads = holders.into_iter().filter(|&each| each.is(LLVMAlloca) && each != local).flat_map(Value::pointer_uses);
    let pointers = reads.map(|(user, _)| user).filter(|user| user.is(LLVMLoad) && user.ty().is_pointer());
    all.extend(pointers.flat_map(Value::pointer_uses).filter(|(user, _)| user.is(LLVMStore)).collect::<Vec<_>>());
    all
}

fn facts(local: Value, nest: &Nest, in_loops: &HashSet<Value>) -> LocalFacts {
    let all = uses_through_locals(local);
    let touches = all.iter().map(|&(user, pointer)| (user, pointer, Touch::of(user, pointer)));
    let touches: Vec<_> = touches.filter(|&(_, _, touch)| touch != Touch::None).collect();
    let describe = |&(user, pointer, touch): &(Value, Value, Touch)| Use {
        loops: nest.around(user.block()),
        writes: matches!(touch, Touch::Write | Touch::Unknown) || Reduction::of(user).is_some_and(|it| !it.is_scalar()),
        // Only one thread of a group runs such a use, so the others would miss its effect on a copy of their own.
        one_thread: touch == Touch::Unknown
            || user.is_ordered()
            || touch == Touch::Write && pointer.objects() != [local],
    };
    // What a team's threads share is declared outside their construct, wherever it is used.
    let declarations =
        all.iter().filter(|(user, _)| team::shares_local(*user)).map(|&(mark, _)| (mark, local, Touch::Read));
    let declarations = Vec::from_iter(declarations);
    let uses: Vec<Use> = touches.iter().chain(&declarations).map(describe).collect();

    // It belongs to the innermost loop that holds all its uses, unless a value can last from one run of that loop to
    // the next: when the loop is repeated inside the variable's lifetime.
    let mut scope = uses.first().map(|first| first.loops.clone()).unwrap_or_default();
    scope.retain(|index| uses.iter().all(|each| each.loops.contains(index)));
    let starts = all.iter().map(|&(user, _)| user).filter(|user| user.calls_family("llvm.lifetime.start"));
    let births: Vec<Value> = starts.chain(local.allocated_size().is_none().then_some(local)).collect();
    let is_scalar = local.allocated_type().is_scalar() && local.allocated_size().is_some();
    while let Some(counted) = scope.last().and_then(|&index| nest.counted(index)) {
        let repeats = nest
            .tree
            .loops
            .around(counted.preheader)
            .next()
            .filter(|cycle| !cycle.header.instructions().into_iter().any(is_counted_header));
        let may_last =
            !births.is_empty() && repeats.is_some_and(|cycle| !births.iter().any(|&birth| cycle.defines(birth)));
        // A copy for each iteration would have all the others' columns too.
        let is_divided = || {
            let (tree, construct) = (nest.tree, scope[scope.len() - 1]);
            let index = tree.loops.index_of(counted.natural.header).expect("it is a loop");
            scope.len() > 1
                && !births.iter().any(|&birth| tree.holds(construct, birth))
                && has_columns(tree, index, local)
        };
        if is_scalar || !may_last && !is_divided() {
            break;
        }
        scope.pop();
    }

    let inner = uses.iter().filter(|each| each.writes).flat_map(|each| each.loops.iter().copied());
    let inner: HashSet<usize> = inner.filter(|index| !scope.contains(index)).collect();
    let passes_value = |&index: &usize| {
        let exit = nest.counted(index).expect("only counted loops are listed").exit.first_after_phis();
        is_live_after(local, exit, in_loops)
    };
    let element = |&(user, pointer, touch): &(Value, Value, Touch)| {
        let bytes = user.access().filter(|_| touch != Touch::Unknown && pointer.objects() == [local])?.1.size();
        (bytes.is_power_of_two() && u64::from(user.alignment()) >= bytes).then_some(bytes)
    };
    let elements: Vec<Option<u64>> = touches.iter().map(element).collect();
    LocalFacts {
        element_bytes: elements
            .first()
            .copied()
            .flatten()
            .filter(|&first| elements.iter().all(|&each| each == Some(first))),
        copy_of: None,
        name: source_name(local),
        location: touches.iter().find_map(|&(user, _, _)| location_of(user)),
        size: local.allocated_size(),
        sized_at_launch: launch_slice(local.operand(0), |_| false).is_some(),
        alignment: local.alignment().into(),
        is_temporary: is_scalar
            && declarations.is_empty()
            && !touches.iter().any(|(user, _, _)| user.is_atomic())
            && !inner.iter().any(passes_value),
        scope,
        uses,
    }
}
