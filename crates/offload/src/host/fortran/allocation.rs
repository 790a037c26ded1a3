//! Has the host allocate the left side of an assignment in a region, since a kernel's own allocations can't get back.

use std::collections::{HashMap, HashSet};

use gangway_abi::flang::descriptor::{ALLOCATABLE, ATTRIBUTE, BASE, DIMENSIONS, ELEMENT_LENGTH, EXTENT, LOWER, STRIDE};
use gangway_diagnostic::Problems;
use gangway_facts::problem::Problem;
use gangway_idioms::flang::arrays::assignment::{self, Array, Assignment};
use gangway_idioms::lines::location_of;
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Dominators, Function, Global, Module, Type, Value};

use crate::host::construct::Construct;

/// Returns the descriptors that the host may fill just before a construct, with the construct's id.
///
/// `is_hosts` tells the locals that are declared outside any region.
pub fn allocate_ahead(
    constructs: &[Construct],
    is_hosts: &impl Fn(Value) -> Option<bool>,
    problems: &mut Problems,
) -> HashSet<(i64, Value)> {
    let mut allocated = HashSet::new();
    let named = || constructs.iter().flat_map(Construct::variables);
    for construct in constructs.iter().filter(|each| each.is_compute()) {
        let function = construct.begin.function();
        let calls = assignment::calls(function);
        if calls.is_empty() {
            break;
        }
        let dominators = Dominators::new(function);
        let mut region = Region::new(construct, &dominators, is_hosts);
        let family = family(construct, constructs);
        let mut wanted = Vec::new();
        for call in calls.into_iter().filter(|call| region.blocks.contains(&call.block())).collect::<Vec<_>>() {
            let root = call.operand(0).base_and_offset().0;
            let mut own = family.iter().flat_map(|each| each.variables());
            if is_hosts(root) == Some(false) || own.any(|it| it.clause.kind.makes_copies() && it.place().root == root) {
                continue;
            }
            let Some(assignment) = Assignment::read(call).filter(|each| each.reallocates) else {
                let is_variable = is_hosts(call.operand(0)).is_some();
                wanted.extend((is_variable && !assignment::may_be_allocated(call)).then_some(call));
                continue;
            };
            // What the region frees again never reaches the host.
            if region.frees(call.operand(0)) {
                Assignment { is_first: true, ..assignment }.write(call);
                continue;
            }
            let may_reshape = assignment.is_first && named().all(|each| each.place().root != root);
            match region.is_first_and_sure(call).then(|| region.allocate(call, &assignment, may_reshape)).flatten() {
                Some(to) => {
                    Assignment { is_first: false, ..assignment }.write(call);
                    allocated.insert((construct.id, to));
                }
                None => wanted.extend(assignment.is_first.then_some(call)),
            }
        }
        wanted.into_iter().for_each(|call| region.keep_inside(call, problems));
    }
    allocated
}

/// A construct and those inside it.
fn family<'a>(construct: &'a Construct, all: &'a [Construct]) -> Vec<&'a Construct> {
    let mut family = vec![construct];
    for each in all {
        family.extend(family.iter().any(|outer| outer.id == each.parent).then_some(each));
    }
    family
}

struct Region<'a> {
    construct: &'a Construct,
    dominators: &'a Dominators,
    blocks: HashSet<Block>,
    is_hosts: &'a dyn Fn(Value) -> Option<bool>,
    /// What the host has computed in place of values inside.
    replayed: HashMap<Value, Value>,
}

impl<'a> Region<'a> {
    fn new(construct: &'a Construct, dominators: &'a Dominators, is_hosts: &'a dyn Fn(Value) -> Option<bool>) -> Self {
        let blocks = construct.blocks(dominators).into_iter().collect();
        Region { construct, dominators, blocks, is_hosts, replayed: HashMap::new() }
    }

    fn holds(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    /// Whether it deallocates the variable on every way to its end, and doesn't assign it after that.
    fn frees(&self, descriptor: Value) -> bool {
        let copies =
            descriptor.users().into_iter().filter(|user| user.is_block_copy() && user.operand(1) == descriptor);
        let uses =
            copies.map(|copy| copy.operand(0)).chain([descriptor]).flat_map(Value::pointer_uses).map(|(user, _)| user);
        let mut all = uses.flat_map(|user| if user.is(LLVMLoad) { user.users() } else { vec![user] });
        all.any(|free| {
            let is_before = |call: Value| {
                !self.holds(call)
                    || !assignment::is_assignment(call)
                    || !free.run_until(|it| !self.holds(it)).contains(&call)
            };
            (free.calls("free") || free.calls("_FortranAAllocatableDeallocate"))
                && self.holds(free)
                && self.construct.ends.iter().all(|&end| self.dominators.precedes(free, end))
                && descriptor.users().into_iter().filter(|user| user.operand(0) == descriptor).all(is_before)
        })
    }

    fn comes_first(&self, call: Value) -> bool {
        let mut others = call.operand(0).users().into_iter().filter(|&user| self.holds(user) && user != call);
        others.all(|user| self.dominators.precedes(call, user))
    }

    /// Whether the assignment runs whenever the region does, and before any other use of its left side.
    fn is_first_and_sure(&self, call: Value) -> bool {
        self.comes_first(call) && self.construct.ends.iter().all(|&end| self.dominators.precedes(call, end))
    }

    /// The instructions inside that may change what is at `address`.
    fn writers(&self, address: Value) -> Vec<Value> {
        let writes = |&(user, pointer): &(Value, Value)| match user.opcode() {
            _ if user.is_block_copy() => user.operand(0) == pointer,
            Some(LLVMStore) => user.operand(1) == pointer,
            // An assignment leaves a shape as the host has made it.
            _ => user.is_call() && !assignment::is_assignment(user) && !user.is_lifetime_marker(),
        };
        let uses = address.objects().into_iter().flat_map(Value::pointer_uses);
        uses.filter(|each| self.holds(each.0) && writes(each)).map(|(user, _)| user).collect()
    }

    /// Has the host compute, before the region, what `value` will be inside.
    fn replay(&mut self, value: Value) -> Option<Value> {
        let at = Builder::before(self.construct.begin);
        // A `block` declares variables inside, and so does a call whose result takes its shape from its arguments.
        let is_own = value.is(LLVMAlloca)
            && (self.is_hosts)(value) != Some(true)
            && value.users().into_iter().all(|user| self.holds(user));
        if let Some(&known) = self.replayed.get(&value) {
            return Some(known);
        }
        let replayed = if is_own && value.is_fixed_local() {
            let [writer] = self.writers(value)[..] else { return None };
            let copy = value.function().local(value.allocated_type(), "").aligned(8);
            match writer.is(LLVMStore) {
                true if writer.operand(1) == value => at.store(self.replay(writer.operand(0))?, copy),
                false if writer.is_block_copy() && writer.operand(0) == value => {
                    at.copy(copy, self.read(writer.operand(1))?, self.replay(writer.operand(2))?, 8)
                }
                _ => return None,
            };
            copy
        } else if !self.holds(value) {
            value
        } else if value.is(LLVMLoad) {
            let address = self.read(value.operand(0))?;
            at.load(value.ty(), address)
        } else if value.is_pure() && !value.is(LLVMPHI) {
            // The base of a descriptor has no part in its shape.
            let is_base = |operand: Value| value.is(LLVMInsertValue) && operand.ty().is_pointer();
            let mut operands = HashMap::new();
            for operand in value.operands() {
                operands.insert(operand, if is_base(operand) { Value::null() } else { self.replay(operand)? });
            }
            at.replay(&[value], &mut operands);
            operands[&value]
        } else {
            return None;
        };
        self.replayed.insert(value, replayed);
        Some(replayed)
    }

    /// Where the host finds what a read of `address` will give inside.
    fn read(&mut self, address: Value) -> Option<Value> {
        let replayed = self.replay(address)?;
        let is_own_copy =
            replayed.objects().iter().all(|each| each.is(LLVMAlloca) && !address.objects().contains(each));
        let is_left_to_kernel = |each: Value| assignment::is_assignment(each) && self.holds(each) && is_first(each);
        let is_late = address.users().into_iter().any(|user| is_left_to_kernel(user) && user.operand(0) == address);
        (is_own_copy || self.writers(address).is_empty() && !is_late).then_some(replayed)
    }

    /// Returns the host's descriptor, unless only the region can work out the shape.
    fn allocate(&mut self, call: Value, assignment: &Assignment, may_reshape: bool) -> Option<Value> {
        let (rank, size) = (assignment.rank, Value::word(assignment.element.size));
        if rank > 0 && assignment.broadcasts {
            return None;
        }
        let from = if rank > 0 { self.replay(call.operand(1))? } else { Value::null() };
        let to = self.replay(call.operand(0))?;
        let at = Builder::before(self.construct.begin);
        let words = Array::new(from, rank);
        let bounds = words.each(&at, LOWER).into_iter().zip(words.each(&at, EXTENT)).flat_map(<[Value; 2]>::from);
        let arguments = Vec::from_iter([to, size, Value::word(may_reshape.into())].into_iter().chain(bounds));
        at.call(allocator(at.module(), rank), &arguments);
        Some(to)
    }

    /// An allocation that only the region can make ends with it, so nothing may use it afterwards.
    fn keep_inside(&self, call: Value, problems: &mut Problems) {
        let to = call.operand(0);
        let mut outside = to.users().into_iter().filter(|&user| !self.holds(user));
        // A main program's variables are static.
        let is_local = to.is(LLVMAlloca) || to.name().starts_with("_QFE");
        if !is_local || !self.comes_first(call) || !outside.all(|user| only_sets_up_or_frees(user, to)) {
            let at = location_of(call).unwrap_or(self.construct.location.clone());
            return problems.report(
                &at,
                Problem::AllocatesForHost {
                    name: to.as_global().and_then(Global::variable).map_or(to.name(), |it| it.name),
                },
            );
        }
        for last in self.construct.ends.iter().map(|end| end.block().predecessors()[0]) {
            let at = Builder::before(last.terminator()).located(call.location());
            at.call_named("free", Type::void(), &[at.load(Type::pointer(), to)]);
            at.store(Value::null(), to);
        }
    }
}

fn is_first(call: Value) -> bool {
    Assignment::read(call).is_none_or(|each| each.is_first)
}

/// Whether a use of a descriptor is part of what flang does as its procedure starts or returns.
fn only_sets_up_or_frees(user: Value, descriptor: Value) -> bool {
    let guards_free = |test: Value| {
        let next = test.users().into_iter().filter(|each| each.is(LLVMBr)).map(|branch| branch.block().successors()[0]);
        test.users().len() == 1 && next.flat_map(Block::instructions).any(|each| each.calls("free"))
    };
    let frees = |each: Value| each.calls("free") || each.is(LLVMPtrToInt) && each.users().into_iter().all(guards_free);
    let is_for_free =
        |(each, _): (Value, Value)| each == user || each.is(LLVMLoad) && each.users().into_iter().all(frees);
    user.is_block_copy()
        && (user.operand(0) == descriptor || user.operand(0).pointer_uses().into_iter().all(is_for_free))
}

/// `void (ptr descriptor, i64 element_size, i64 may_reshape, {i64 lower, i64 extent}...)`
fn allocator(module: Module, rank: u32) -> Function {
    let name = format!("gangway.allocate.{rank}");
    if let Some(function) = module.function(&name) {
        return function;
    }
    let types = [vec![Type::pointer()], vec![Type::i64(); 2 + 2 * rank as usize]].concat();
    let function = module.add_function(&name, Type::void().function(&types));
    function.make_internal();
    let parameters = function.parameters();
    let [descriptor, size, may_reshape, ref bounds @ ..] = parameters[..] else { unreachable!() };
    let (array, [entry, body, end]) = (Array::new(descriptor, rank), ["", "", ""].map(|name| function.add_block(name)));

    let at = Builder::at_end(entry);
    let old = array.field(&at, &[BASE], Type::pointer());
    let extents = array.each(&at, EXTENT).into_iter().zip(bounds.chunks(2));
    let differs = extents.fold(Type::int(1).zero(), |any, (old, new)| at.or(any, at.compare(LLVMIntNE, old, new[1])));
    let is_due = at.or(at.is_zero(old), at.and(differs, at.compare(LLVMIntNE, may_reshape, Value::word(0))));
    let attribute = array.field(&at, &[ATTRIBUTE], Type::int(8));
    at.branch(at.and(is_due, at.compare(LLVMIntEQ, attribute, Type::int(8).constant(ALLOCATABLE.into()))), body, end);

    let at = Builder::at_end(body);
    at.call_named("free", Type::void(), &[old]);
    let mut bytes = size;
    for (dimension, bounds) in (0..).zip(bounds.chunks(2)) {
        for (part, value) in [(LOWER, bounds[0]), (EXTENT, bounds[1]), (STRIDE, bytes)] {
            at.store(value, array.address_of(&at, &[DIMENSIONS, dimension, part]));
        }
        bytes = at.mul(bytes, bounds[1]);
    }
    at.store(size, array.address_of(&at, &[ELEMENT_LENGTH]));
    at.store(at.call_named("malloc", Type::pointer(), &[at.max(bytes, Value::word(1))]), descriptor);
    at.jump(end);
    Builder::at_end(end).ret();
    function
}
