//! Follows the address of one object through a region's code, its callees and its locals.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use gangway_abi as abi;
use gangway_abi::{Link, Parameter};
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Type, Value};

use super::position::Position;
use super::{Part, Slots};
use crate::base::access::Access;
use crate::base::uses::Touch;

#[derive(Clone, Default)]
pub struct Trace {
    pub parts: Vec<Part>,
    pub pointers: BTreeMap<Slots, Pointer>,
    /// `FORWARD`, `COMPARED` and `ESCAPES`.
    pub flags: u64,
    /// Something is done with the address, other than to store it.
    pub is_used: bool,
    pub is_record: bool,
    pub is_polymorphic: bool,
    pub virtual_bases: Vec<(Value, Slots)>,
    /// The bytes that are assigned as a block, as a record or a descriptor is.
    pub overwritten: Vec<Range<i64>>,
}

#[derive(Clone, Default)]
pub struct Pointer {
    /// What is loaded from it.
    pub values: Vec<Value>,
    pub flags: u64,
    /// A library gets its descriptor, and may do anything with the elements.
    pub is_handed_on: bool,
}

impl Trace {
    fn is_handed_on(&self) -> bool {
        self.pointers.values().any(|pointer| pointer.is_handed_on)
    }

    /// Counts the pointers in the overwritten bytes as assigned: those that the region uses, and those at `offsets`.
    pub fn assign_overwritten(&mut self, offsets: impl FnOnce() -> Vec<u64>, is_fortran: bool) {
        if self.overwritten.is_empty() {
            return;
        }
        let used = self.pointers.iter().filter(|(slots, it)| slots.count == 1 && it.flags & Link::VIRTUAL_BASE == 0);
        let all = used.map(|(slots, _)| slots.offset).chain(offsets().into_iter().map(|offset| offset as i64));
        for offset in Vec::from_iter(all.filter(|offset| self.overwritten.iter().any(|bytes| bytes.contains(offset)))) {
            self.add(Slots::one(offset), (u64::from(is_fortran) * Link::DESCRIBED) | Link::ASSIGNED, &[]);
        }
    }

    fn add(&mut self, slots: Slots, flags: u64, values: &[Value]) -> &mut Pointer {
        let known = self.pointers.entry(slots).or_default();
        known.flags |= flags;
        known.values.extend(values);
        known
    }
}

pub struct Tracer<'a> {
    code: &'a HashSet<Function>,
    is_fortran: bool,
    locals: HashMap<Value, Rc<Trace>>,
}

/// The values that point into the object, in the order in which they were found.
#[derive(Default)]
struct Pointers {
    order: Vec<Value>,
    positions: HashMap<Value, Position>,
}

/// clang's name for the address of a class's table.
fn is_table(value: Value) -> bool {
    value.is(LLVMLoad) && value.name().starts_with("vtable")
}

/// For the address of a virtual base: the load of its distance from a class's table, and where that is.
fn virtual_base(address: Value) -> Option<(Value, u64)> {
    let distance = Some(address.operand(1)).filter(|each| each.is(LLVMLoad))?;
    let (table, offset) = distance.operand(0).base_and_offset();
    (is_table(table) && offset < 0).then_some((distance, offset.unsigned_abs()))
}

/// Whether a `getelementptr` plainly goes down from its pointer, as in `end[-1 - i]` or `p--`.
fn may_go_back(address: Value, from: Position) -> bool {
    let (constant, subscripts) = address.displacement().unwrap_or_default();
    let is_negated = |&(subscript, _): &(Value, i64)| {
        let subscript = if subscript.is(LLVMSExt) { subscript.operand(0) } else { subscript };
        subscript.is(LLVMSub) && (subscript.operand(0).is_constant() || !subscript.operand(1).is_constant())
    };
    from.offset + constant < 0 || subscripts.iter().any(is_negated)
}

impl<'a> Tracer<'a> {
    pub fn new(code: &'a HashSet<Function>, is_fortran: bool) -> Tracer<'a> {
        Tracer { code, is_fortran, locals: HashMap::new() }
    }

    fn users(&self, value: Value) -> Vec<Value> {
        let mut seen = HashSet::new();
        let is_ours = |user: &Value| {
            user.is(LLVMGetElementPtr) && user.is_constant()
                || user.is_instruction() && self.code.contains(&user.function())
        };
        value.users().into_iter().filter(is_ours).filter(|&user| seen.insert(user)).collect()
    }

    /// The pointers in the local that `address` is in, and its offset there if that is fixed.
    fn local(&mut self, address: Value) -> Option<(Rc<Trace>, Option<i64>)> {
        let [local] = address.objects()[..] else { return None };
        if !local.is(LLVMAlloca) {
            return None;
        } else if !self.locals.contains_key(&local) {
            // Its own address may be stored in it.
            self.locals.insert(local, Rc::default());
            let trace = self.trace(&[local], None);
            self.locals.insert(local, Rc::new(trace));
        }
        let (base, offset) = address.base_and_offset();
        Some((self.locals[&local].clone(), (base == local).then_some(offset)))
    }

    /// The values that get `pointer`, or an address made from it, from this use. `None` if the use is of another kind.
    fn onward(&mut self, user: Value, pointer: Value) -> Option<Vec<Value>> {
        match user.opcode()? {
            LLVMGetElementPtr if virtual_base(user).is_some() => None,
            LLVMGetElementPtr | LLVMPHI | LLVMSelect | LLVMFreeze | LLVMInsertValue => Some(vec![user]),
            LLVMExtractValue => Some(Vec::from_iter(user.ty().is_pointer().then_some(user))),
            LLVMRet => Some(self.users(user.function().value()).into_iter().filter(|call| call.is_call()).collect()),
            LLVMStore if user.operand(0) == pointer => {
                let (local, offset) = self.local(user.operand(1))?;
                let bytes = offset.map(|offset| offset..offset + pointer.ty().size() as i64);
                let is_it = |slots: &Slots| {
                    slots.count != 1 || bytes.as_ref().is_none_or(|bytes| bytes.contains(&slots.offset))
                };
                Some(
                    local
                        .pointers
                        .iter()
                        .filter(|(slots, _)| is_it(slots))
                        .flat_map(|(_, it)| it.values.clone())
                        .collect(),
                )
            }
            _ => {
                let callee = user.callee().filter(|callee| callee.is_defined())?;
                let pairs = callee.parameters().into_iter().zip(user.arguments());
                Some(pairs.filter(|&(_, argument)| argument == pointer).map(|(parameter, _)| parameter).collect())
            }
        }
    }

    fn spread(&mut self, origins: &[Value], start: Position) -> Pointers {
        let (mut all, mut pending) =
            (Pointers::default(), Vec::from_iter(origins.iter().map(|&origin| (origin, start))));
        while let Some((pointer, found)) = pending.pop() {
            let old = all.positions.get(&pointer).copied();
            let position = old.map_or(found, |old| old.or(found));
            if old == Some(position) {
                continue;
            }
            all.order.extend(old.is_none().then_some(pointer));
            all.positions.insert(pointer, position);
            for user in self.users(pointer) {
                let there = if user.is(LLVMGetElementPtr) { position.through(user) } else { position };
                pending.extend(self.onward(user, pointer).into_iter().flatten().map(|next| (next, there)));
            }
        }
        all
    }

    pub fn trace(&mut self, origins: &[Value], layout: Option<Type>) -> Trace {
        let selects =
            origins.iter().flat_map(|&origin| self.users(origin)).filter(|user| user.constant_displacement().is_some());
        // A record's first member has the same address.
        let records = layout.into_iter().chain(selects.map(Value::indexed_type)).filter(|ty| ty.is_record());
        let record = records.max_by_key(|ty| ty.size());
        let all = self.spread(origins, Position::start(record));
        let (mut trace, mut goes_back) = (Trace { is_record: record.is_some(), ..Trace::default() }, false);
        for &pointer in &all.order {
            let position = all.positions[&pointer];
            for user in self.users(pointer) {
                goes_back |= user.is(LLVMGetElementPtr) && may_go_back(user, position);
                // From there on it may be mixed up with the pointer that it is the end of, and seem to be compared with itself.
                let is_blurred = |(local, _): (Rc<Trace>, _)| local.pointers.keys().any(|slots| slots.count != 1);
                goes_back |= user.is(LLVMRet)
                    || user.is(LLVMStore)
                        && user.operand(0) == pointer
                        && self.local(user.operand(1)).is_some_and(is_blurred);
                if self.onward(user, pointer).is_none() {
                    trace.is_used |= !user.is(LLVMStore) || user.operand(0) != pointer;
                    self.note(&mut trace, user, pointer, &all);
                } else if user.is(LLVMStore) && self.local(user.operand(1)).is_some_and(|(it, _)| it.is_handed_on()) {
                    trace.parts.push(position.part(None, true));
                }
            }
        }
        if !goes_back && trace.flags == 0 && !trace.parts.is_empty() {
            trace.flags = Parameter::FORWARD;
        }
        Trace { parts: merge(trace.parts), ..trace }
    }

    fn note(&mut self, trace: &mut Trace, user: Value, pointer: Value, all: &Pointers) {
        let position = all.positions[&pointer];
        let is_other = |value: Value| {
            let value = if value.is(LLVMPtrToInt) { value.operand(0) } else { value };
            !value.is_null() && !all.positions.contains_key(&value)
        };
        let compares = |user: &Value| user.is(LLVMICmp) || user.is(LLVMSub) && user.operand(1).is(LLVMPtrToInt);
        let tests = if user.is(LLVMPtrToInt) { user.users() } else { vec![user] };
        if let Some((distance, step)) = user.is(LLVMGetElementPtr).then(|| virtual_base(user)).flatten() {
            let slots = Slots { step, ..Slots::one(position.offset) };
            trace.virtual_bases.extend(position.is_fixed().then_some((distance, slots)));
            trace.add(slots, Link::VIRTUAL_BASE, &[user]);
        } else if user.is(LLVMPtrToInt) && Touch::of(user, pointer) == Touch::None {
        } else if tests.iter().all(compares) {
            let has_other = tests.into_iter().flat_map(Value::operands).any(is_other);
            trace.flags |= u64::from(has_other) * Parameter::COMPARED;
        } else {
            let accesses = Vec::from_iter(Access::all(user).into_iter().filter(|each| each.address == Some(pointer)));
            let size = |access: &Access| Some(access.size?.as_int()? as u64);
            trace.parts.extend(accesses.iter().map(|access| position.part(size(access), access.writes)));
            if Touch::of(user, pointer) == Touch::Unknown && accesses.is_empty() {
                trace.parts.push(position.part(None, true));
                trace.flags |= Parameter::ESCAPES;
            } else {
                self.note_pointers(trace, user, pointer, position);
            }
        }
    }

    /// Notes the pointers in the object that an access loads, stores or copies.
    fn note_pointers(&mut self, trace: &mut Trace, user: Value, pointer: Value, position: Position) {
        let described = u64::from(self.is_fortran) * Link::DESCRIBED;
        let starts_with_pointer =
            |ty: Type| ty.is_pointer() || ty.fields().first().is_some_and(|first| first.is_pointer());
        match user.access() {
            _ if is_table(user) => {
                let is_called = user.users().into_iter().any(|each| !each.is(LLVMGetElementPtr));
                trace.is_polymorphic |= is_called && position.is_fixed() && position.offset == 0;
            }
            Some((_, ty)) if starts_with_pointer(ty) && user.is(LLVMLoad) => {
                _ = trace.add(position.slots(), described, &[user])
            }
            Some((_, ty)) if starts_with_pointer(ty) => {
                _ = trace.add(position.slots(), described | Link::ASSIGNED, &[])
            }
            // A `c_ptr` is an integer.
            Some(_) => {
                let casts = Vec::from_iter(user.users().into_iter().filter(|each| each.is(LLVMIntToPtr)));
                (!casts.is_empty()).then(|| trace.add(position.slots(), 0, &casts));
            }
            None if user.is_block_copy() && user.operand(1) == pointer => {
                let Some((local, Some(start))) = self.local(user.operand(0)) else { return };
                let end = start.saturating_add(user.operand(2).as_int().unwrap_or(i64::MAX));
                for (slots, copy) in local.pointers.iter().filter(|(slots, _)| (start..end).contains(&slots.offset)) {
                    let there = position.moved(slots.offset - start).slots();
                    let there = if position.is_fixed() { Slots { offset: there.offset, ..*slots } } else { there };
                    trace.add(there, copy.flags & !Link::ASSIGNED, &copy.values).is_handed_on |= copy.is_handed_on;
                }
            }
            None if user.is_block_copy() && position.is_fixed() => {
                trace.overwritten.extend(user.operand(2).as_int().map(|size| position.offset..position.offset + size));
            }
            // flang's runtime takes descriptors, and is not linked in yet.
            None if user.calls_family("_Fortran") => trace.add(position.slots(), described, &[]).is_handed_on = true,
            None => {}
        }
    }
}

/// Joins the parts that overlap.
fn merge(mut parts: Vec<Part>) -> Vec<Part> {
    parts.sort_by_key(|part| (part.offset, part.size));
    let end = |part: &Part| part.size.map(|size| part.offset.saturating_add_unsigned(size));
    parts.dedup_by(|next, last| {
        let overlaps = end(last).is_none_or(|end| next.offset < end);
        if overlaps {
            last.size = end(last).zip(end(next)).map(|(one, other)| one.max(other).abs_diff(last.offset));
            last.flags |= next.flags & abi::Part::WRITTEN;
        }
        overlaps
    });
    parts.retain(|part| part.size != Some(0));
    parts
}
