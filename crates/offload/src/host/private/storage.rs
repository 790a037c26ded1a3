//! Makes the storage of one private copy, and what it starts with.

use gangway_directive::{Model, marker};
use gangway_facts::problem::Problem;
use gangway_idioms::flang::arrays::assignment::is_assignment;
use gangway_idioms::flang::descriptor::{Descriptor, descriptor_like, descriptor_size};
use gangway_idioms::flang::types::DerivedType;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugType, Shape, Type, Value};

use super::components::{self, Original};
use super::{Objects, Replacement, SUFFIX, Source, objects};
use crate::host::capture::Scope;
use crate::host::construct::{Construct, Named};

pub const ALIGNMENT: u32 = 16;

/// A variable that is to have a copy.
pub struct Request<'a, 'b> {
    pub construct: &'a Construct,
    pub compute: Option<&'b Construct>,
    pub named: Named<'a>,
    pub ty: Option<DebugType>,
    pub with_values: bool,
}

impl<'a> Request<'a, '_> {
    pub fn copy(self, at: &Builder, scope: &mut Scope) -> Result<Replacement<'a>, Problem> {
        let (named, name, outside) = (&self.named, &self.named.variable.base, self.named.at());
        if named.subscripts.iter().skip(1).any(|subscript| subscript.indirect) {
            return Err(Problem::unsupported("a private section through two pointers", name));
        }
        let declared = self.ty.map(|ty| if let Shape::Pointer(Some(target)) = ty.shape() { target } else { ty });
        let is_pointer = self.ty.is_some_and(DebugType::is_associable);
        if is_pointer && self.with_values && self.construct.directive.model == Model::OpenMp {
            // OpenMP copies the association, and not the target.
            let base = outside.freeze(outside.load(Type::pointer(), self.readable(&outside, named.address())));
            let descriptor = self.descriptor(at, base);
            let (address, storage) = (descriptor.address, [descriptor.address, descriptor.bytes]);
            return Ok(Replacement { named: self.named, address, storage, objects: vec![(descriptor, Value::null())] });
        }
        if named.is_polymorphic()
            && !is_pointer
            && (!self.with_values || declared.is_some_and(DebugType::holds_allocatable))
        {
            return Err(Problem::unsupported("a private copy of this polymorphic variable", name));
        }
        let (skipped, bytes) = match named.subscripts.first() {
            Some(first) => (outside.mul(first.lower, first.stride), outside.mul(first.length, first.stride)),
            None => (Value::word(0), named.size()),
        };
        let data = match self.ty.map(DebugType::shape) {
            Some(Shape::Pointer(target)) if named.is_indirect() => target,
            _ => self.ty,
        };
        let copy = allocate(at, named, bytes, alignment(data)).named(&format!("{name}{SUFFIX}"));
        let stride = named.subscripts.last().map_or(bytes, |last| last.stride);
        let mut objects = Objects::new(named.manager(), copy, bytes, stride);
        let source = if self.with_values { self.fill(at, &mut objects, skipped, scope) } else { Value::null() };
        if let Some(ty) = named.derived_type().filter(|ty| ty.size() > 0) {
            self.add_components(at, ty, &mut objects, skipped, scope)?;
        }
        let mut all = vec![(objects, source)];
        let address = if named.descriptor_size() > 0 {
            let descriptor = self.descriptor(at, whole(at, copy, skipped));
            all.push((descriptor, Value::null()));
            all[1].0.address
        } else {
            stand_in(named, at, copy, skipped)
        };
        all.retain(|(each, _)| !each.are_plain());
        Ok(Replacement { named: self.named, address, storage: [copy, bytes], objects: all })
    }

    /// `base`, or for the descriptor of an absent argument one that reads as zeros.
    fn readable(&self, at: &Builder, base: Value) -> Value {
        let size = self.named.descriptor_size();
        if size == 0 { base } else { Descriptor::at(at, base, descriptor_like(size)).address }
    }

    /// The first byte that is copied, if the variable is at `base`.
    fn first(&self, at: &Builder, base: Value, skipped: Value) -> Value {
        at.offset(
            if self.named.is_indirect() { at.load(Type::pointer(), self.readable(at, base)) } else { base },
            skipped,
        )
    }

    /// Copies the original's bytes, unless a constructor is to. Returns what that is to read.
    fn fill(&self, at: &Builder, objects: &mut Objects, skipped: Value, scope: &mut Scope) -> Value {
        let (named, outside) = (&self.named, self.named.at());
        // A value of its own, so that the source isn't mistaken for a use of the variable.
        let source = outside.freeze(self.first(&outside, named.address(), skipped));
        scope.sources.insert(source, Source { name: named.variable.base.clone(), bytes: objects.bytes });
        let is_whole = |ty: &DebugType| {
            named.subscripts.is_empty() || !named.is_indirect() && objects.bytes.as_int() == Some(ty.size() as i64)
        };
        let may_translate = named.derived_type().is_none() && self.construct.is_compute();
        let record = self.ty.filter(|ty| may_translate && is_whole(ty) && !ty.pointer_offsets().is_empty());
        let pointers = record.map(|ty| objects::pointers(ty, &outside, named.address())).unwrap_or_default();
        if objects.manager.is_some() {
            return record.map_or(source, |ty| objects::translated(at, source, ty, &pointers));
        }
        at.copy(objects.address, source, objects.bytes, 1);
        objects.fields = pointers;
        source
    }

    fn add_components(
        &self,
        at: &Builder,
        ty: DerivedType,
        objects: &mut Objects,
        skipped: Value,
        scope: &mut Scope,
    ) -> Result<(), Problem> {
        // A launch needs the sizes of the components, and the host knows those of its own variables.
        let (place, here) = (self.named.place(), self.named.at());
        let is_hosts = place.root.is_symbol() || scope.declarations.get(&place.root).is_some_and(|it| it.1.is_none());
        let host = self.compute.filter(|_| is_hosts && skipped.is_constant()).map(|each| Builder::before(each.begin));
        let base = host.as_ref().map_or(self.named.address(), |host| place.address(host));
        let is_scalar = self.named.descriptor_size() == descriptor_size(0, true);
        let bytes = if is_scalar { Value::word(ty.size()) } else { objects.bytes };
        let (name, outside) = (&self.named.variable.base, host.as_ref().unwrap_or(&here));
        let original = Original { name, ty, outside, address: self.first(outside, base, skipped), bytes };
        if self.with_values && self.construct.is_compute() {
            objects.fields.extend(original.pointers());
        } else if !self.with_values && ty.needs_initialisation() {
            (objects.manager, objects.stride) =
                (Some(components::initialiser(ty, at.module())), Value::word(ty.size()));
        }
        original.allocate(at, objects, self.with_values, scope)
    }

    /// The copy's own descriptor, whose elements are at `start`. An allocatable is allocated if the original is.
    ///
    /// It is filled where the objects are built: a use before a loop would have the loop's threads share it.
    fn descriptor(&self, at: &Builder, start: Value) -> Objects {
        let (named, outside) = (&self.named, self.named.at());
        let original = self.readable(&outside, named.address());
        // An address that may be null hides from the planner that the array is private, so it takes a reason.
        let asks = |each: Value| {
            let passes = each.calls_family("_Q") || is_assignment(each);
            each.is(LLVMPtrToInt) || passes && each.operands().contains(&named.address())
        };
        let is_allocatable = self.ty.is_some_and(DebugType::is_allocatable);
        let base = match is_allocatable && self.construct.extent.iter().flat_map(|it| it.instructions()).any(asks) {
            true => at.select(outside.is_zero(outside.load(Type::pointer(), original)), Value::null(), start),
            false => start,
        };
        let size = named.descriptor_size();
        let local = at.block().function().local(descriptor_like(size), &named.variable.base);
        let mut descriptor = Objects::new(None, local, Value::word(size), Value::word(size));
        descriptor.hold_descriptor(0, base, &outside, original, size);
        descriptor.bases.extend(is_allocatable.then_some((0, base)));
        descriptor
    }
}

/// Where the variable's data would start, if `copy` stands for the part of it from `skipped` bytes on.
fn whole(at: &Builder, copy: Value, skipped: Value) -> Value {
    at.offset(copy, at.sub(Value::word(0), skipped))
}

/// What stands for the whole variable.
pub fn stand_in(named: &Named, at: &Builder, copy: Value, skipped: Value) -> Value {
    let start = whole(at, copy, skipped);
    if named.is_indirect() { named.redirected(at, start) } else { start }
}

/// For a copy of data of this type.
pub fn alignment(ty: Option<DebugType>) -> u32 {
    ty.map_or(0, |ty| ty.asked_alignment() as u32).max(ALIGNMENT)
}

fn allocate(at: &Builder, named: &Named, bytes: Value, alignment: u32) -> Value {
    let Some(size) = bytes.as_int().map(|size| size.max(0) as u64) else {
        return at.alloca(Type::int(8), bytes).aligned(alignment);
    };
    let ty = match named.class() {
        _ if !named.subscripts.is_empty() => Type::bytes(size),
        marker::Type::Bool | marker::Type::Signed | marker::Type::Unsigned => Type::int(8 * size as u32),
        marker::Type::Real => Type::real(size),
        marker::Type::Pointer => Type::pointer(),
        marker::Type::Complex | marker::Type::Other => Type::bytes(size),
    };
    let original = Some(named.address()).filter(|address| address.is(LLVMAlloca) || address.as_global().is_some());
    let copy = at.block().function().local(ty, "").aligned(original.map_or(0, Value::alignment).max(alignment));
    at.overloaded("lifetime.start", &[Type::pointer()], &[copy]);
    copy
}
