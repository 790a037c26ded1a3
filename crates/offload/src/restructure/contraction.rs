//! Keeps in a register the element of a private array that one iteration writes and then reads, if nothing else uses the array.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_facts::edit::Edit;
use gangway_idioms::lines::location_of;
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Value, reachable};

use crate::base::access::variables;
use crate::base::region::Region;
use crate::base::uses::is_short_lived;
use crate::canonical::counting::Loops;
use crate::tree::dependence::forms::{Atom, Reader};
use crate::tree::{Node, Tree};

pub fn contract(function: Function, region: &Region, loops: &Loops) -> Vec<(Location, Edit)> {
    let tree = Tree::new(function, variables(function, region));
    let arrays = function.instructions().into_iter().filter(|&each| each.is(LLVMAlloca) || is_short_lived(each));
    let found = Vec::from_iter(arrays.filter_map(|array| Some((array, accesses_to_one_element(&tree, loops, array)?))));
    let contract = |(array, (index, accesses)): (Value, (usize, Vec<Value>))| {
        let natural = &tree.loops.all[index];
        let place = location_of(natural.header.terminator()).unwrap_or(region.location.clone());
        let edit = Edit::Contracted { name: source_name(array) };
        let (_, ty) = accesses[0].access().expect("it is an access");
        let scalar = function.local(ty, &array.name());
        // No value then seems to pass from one iteration to the next.
        Builder::before(natural.header.terminator()).store(ty.poison(), scalar);
        accesses.iter().for_each(|access| access.set_operand(usize::from(access.is(LLVMStore)), scalar));
        reachable(array, Value::users).into_iter().rev().for_each(Value::erase);
        (place, edit)
    };
    let edits = Vec::from_iter(found.into_iter().map(contract));
    if !edits.is_empty() {
        function.run_passes("mem2reg");
    }
    edits
}

/// A loop and all of an array's accesses, if those are to one place in each of its iterations, and a store always comes first.
fn accesses_to_one_element(tree: &Tree, loops: &Loops, array: Value) -> Option<(usize, Vec<Value>)> {
    let mut uses = array.pointer_uses();
    uses.retain(|(user, _)| !user.is_lifetime_marker() && !user.calls("free"));
    let (first, address) = *uses.first()?;
    let holds_all = |&index: &usize| uses.iter().all(|&(user, _)| tree.loops.all[index].defines(user));
    let (index, (_, ty)) = (tree.around(first).into_iter().find(holds_all)?, first.access()?);
    // The threads that share an inner loop may pass the element to each other.
    let is_shared = |access: Value| {
        let inner = tree.around(access).into_iter().take_while(|&each| each != index).collect::<Vec<_>>();
        loops
            .all
            .iter()
            .any(|marked| loops.is_parallel(marked) && tree.loops_of(marked).iter().any(|each| inner.contains(each)))
    };
    let is_plain = |&(user, pointer): &(Value, Value)| {
        user.access() == Some((pointer, ty))
            && ty.is_scalar()
            && !ty.is_pointer()
            && !user.is_ordered()
            && pointer.steps().0 == array
            && !(user.is(LLVMStore) && is_shared(user))
    };
    let onward = |each: Value| if each == array || each.is(LLVMGetElementPtr) { each.users() } else { Vec::new() };
    let is_displaced = |each: &Value| *each == array || each.is(LLVMGetElementPtr) || !each.ty().is_pointer();
    (address != array && uses.iter().all(is_plain) && reachable(array, onward).iter().all(is_displaced))
        .then_some(())?;
    let (natural, code) = (&tree.loops.all[index], tree.summary(&Node::Loop(index)));
    let mut reader = Reader::new(tree, &code, None);
    let [place] = &Vec::from_iter(HashSet::<_>::from_iter(uses.iter().map(|&(_, pointer)| reader.read(pointer))))[..]
    else {
        return None;
    };
    // What is not a counter may change from one pass of an inner loop to the next.
    let stays = |atom: usize| match reader.atoms[atom] {
        Atom::Iteration(each) => each == index || !tree.is_within(each, Some(index)),
        Atom::Value(value, _) | Atom::UpTo(value, _) => {
            !natural.defines(value) || code.is_steady(value) || tree.loops.index_of(value.block()) == Some(index)
        }
        Atom::Max(..) | Atom::Floor(..) => true,
    };
    let is_one_place = place.atoms().all(stays);
    let accesses = Vec::from_iter(uses.into_iter().map(|(user, _)| user));
    let sets = |each: Value| each.is(LLVMStore) && accesses.contains(&each) || !natural.defines(each);
    let start = natural.header.first().expect("a block ends");
    let is_read_first = start.run_until(sets).iter().any(|each| each.is(LLVMLoad) && accesses.contains(each));
    (is_one_place && reader.next_duty().is_none() && !is_read_first).then_some((index, accesses))
}
