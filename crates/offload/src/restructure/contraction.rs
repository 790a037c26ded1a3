//! Keeps in a register the element of a private array that one iteration writes and then reads, if nothing else uses the array.

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::Location;
use gangway_facts::edit::Edit;
use gangway_idioms::lines::location_of;
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Loop, Value, reachable};

use crate::base::access::variables;
use crate::base::region::Region;
use crate::base::uses::is_short_lived;
use crate::tree::dependence::forms::Reader;
use crate::tree::{Node, Tree};

pub fn contract(function: Function, region: &Region) -> Vec<(Location, Edit)> {
    let tree = Tree::new(function, variables(function, region));
    let arrays = function.instructions().into_iter().filter(|&each| each.is(LLVMAlloca) || is_short_lived(each));
    let found = Vec::from_iter(arrays.filter_map(|array| Some((array, accesses_to_one_element(&tree, array)?))));
    let contract = |(array, (index, accesses)): (Value, (usize, Vec<Value>))| {
        let place = location_of(tree.loops.all[index].header.terminator()).unwrap_or(region.location.clone());
        let edit = Edit::Contracted { name: source_name(array) };
        pass_on_values(&tree.loops.all[index], &accesses);
        reachable(array, Value::users).into_iter().rev().for_each(Value::erase);
        (place, edit)
    };
    found.into_iter().map(contract).collect()
}

/// A loop and all of an array's accesses, if those are to one place in each of its iterations, and a store always comes first.
fn accesses_to_one_element(tree: &Tree, array: Value) -> Option<(usize, Vec<Value>)> {
    let mut uses = array.pointer_uses();
    uses.retain(|(user, _)| !user.is_lifetime_marker() && !user.calls("free"));
    let (first, address) = *uses.first()?;
    let (index, (_, ty)) = (tree.loops.index_of(first.block())?, first.access()?);
    let is_plain = |&(user, pointer): &(Value, Value)| {
        user.access() == Some((pointer, ty))
            && ty.is_scalar()
            && !ty.is_pointer()
            && !user.is_ordered()
            && pointer.steps().0 == array
            && tree.loops.index_of(user.block()) == Some(index)
    };
    let onward = |each: Value| if each == array || each.is(LLVMGetElementPtr) { each.users() } else { Vec::new() };
    let is_displaced = |each: &Value| *each == array || each.is(LLVMGetElementPtr) || !each.ty().is_pointer();
    (address != array && uses.iter().all(is_plain) && reachable(array, onward).iter().all(is_displaced))
        .then_some(())?;
    let (natural, code) = (&tree.loops.all[index], tree.summary(&Node::Loop(index)));
    let mut reader = Reader::new(tree, &code, None);
    let places = HashSet::<_>::from_iter(uses.iter().map(|&(_, pointer)| reader.read(pointer)));
    let accesses = Vec::from_iter(uses.into_iter().map(|(user, _)| user));
    let sets = |each: Value| each.is(LLVMStore) && accesses.contains(&each) || !natural.defines(each);
    let is_read_first = natural
        .header
        .first()
        .expect("a block ends")
        .run_until(sets)
        .iter()
        .any(|each| each.is(LLVMLoad) && accesses.contains(each));
    let is_innermost = tree.loops.children(index).is_empty();
    (places.len() == 1 && reader.next_duty().is_none() && !is_read_first && is_innermost).then_some((index, accesses))
}

/// Gives each load the value of the store before it.
fn pass_on_values(natural: &Loop, accesses: &[Value]) {
    let (_, ty) = accesses[0].access().expect("it is an access");
    let mut at_ends: HashMap<Block, Value> = HashMap::new();
    for &block in &natural.blocks {
        let arms = Vec::from_iter(block.predecessors().into_iter().map(|from| Some((*at_ends.get(&from)?, from))));
        let mut value = match Option::<Vec<_>>::from_iter(arms) {
            Some(arms) if arms.iter().all(|(value, _)| *value == arms[0].0) => Some(arms[0].0),
            Some(arms) => {
                let phi = Builder::before(block.first_after_phis()).phi(ty);
                arms.into_iter().for_each(|(value, from)| phi.add_incoming(value, from));
                Some(phi)
            }
            None => None,
        };
        for access in block.instructions().into_iter().filter(|each| accesses.contains(each)) {
            match access.is(LLVMStore) {
                true => value = Some(access.operand(0)),
                false => access.replace_uses(value.expect("a store comes first")),
            }
        }
        at_ends.extend(value.map(|value| (block, value)));
    }
}
