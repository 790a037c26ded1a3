//! Gives a private copy of a Fortran derived type its default initialisation and its own allocatable components.

use gangway_facts::problem::Problem;
use gangway_idioms::flang::descriptor::{Descriptor, descriptor_like};
use gangway_idioms::flang::types::{Component, DerivedType, Genre};
use gangway_ir::{Builder, Function, Module, Type, Value};

use super::objects::Objects;
use super::storage::ALIGNMENT;
use super::{SUFFIX, Source};
use crate::host::capture::Scope;

/// Each costs a kernel several parameters.
const MOST_COMPONENTS: usize = 64;

/// The objects that a copy is made of, as the code at `outside` sees them.
pub struct Original<'a> {
    pub name: &'a str,
    pub ty: DerivedType,
    pub outside: &'a Builder,
    pub address: Value,
    pub bytes: Value,
}

/// `void (ptr object, ptr, i32 destroys)`, as [`Objects`] wants it. It leaves allocatable components alone.
pub fn initialiser(ty: DerivedType, module: Module) -> Function {
    let name = format!("gangway.initialise.{}", ty.description().name());
    if let Some(function) = module.function(&name) {
        return function;
    }
    let function = module.add_function(&name, Type::void().function(&[Type::pointer(), Type::pointer(), Type::i32()]));
    function.make_internal();
    let [object, _, destroys] = function.parameters()[..] else { unreachable!() };
    let [entry, body, end] = ["entry", "body", "end"].map(|name| function.add_block(name));
    let at = Builder::at_end(entry);
    at.branch(at.is_zero(destroys), body, end);
    let at = Builder::at_end(body);
    for component in ty.components().into_iter().filter(|each| each.genre != Genre::Allocatable) {
        let address = at.offset(object, Value::word(component.offset));
        match (component.initial, component.derived) {
            (Some(initial), _) => _ = at.copy(address, initial.value(), Value::word(initial.ty().size()), 1),
            (None, Some(inner)) if component.genre == Genre::Data && inner.needs_initialisation() => {
                let [bytes, stride] = [component.count, 1].map(|count| Value::word(count * inner.size()));
                Objects::new(Some(initialiser(inner, module)), address, bytes, stride).construct(&at, Value::null());
            }
            _ => {}
        }
    }
    at.jump(end);
    Builder::at_end(end).ret();
    function
}

impl Original<'_> {
    /// The components of this genre in all the objects, or `None` if there may be too many.
    fn components(&self, genre: Genre) -> Option<Vec<Component>> {
        let of_one = || self.ty.descriptors().into_iter().filter(move |each| each.genre == genre);
        let count = if of_one().next().is_none() { 0 } else { self.bytes.as_int()? as u64 / self.ty.size() };
        let of = |index| of_one().map(move |each| Component { offset: each.offset + index * self.ty.size(), ..each });
        let all = Vec::from_iter((0..count).flat_map(of).take(MOST_COMPONENTS + 1));
        (all.len() <= MOST_COMPONENTS).then_some(all)
    }

    /// That of an absent argument reads as zeros.
    fn descriptor(&self, component: &Component) -> Descriptor {
        let at = self.outside;
        let address = at.offset(self.address, Value::word(component.offset));
        let address = at.select(at.is_zero(self.address), Value::null(), address);
        Descriptor::at(at, address, descriptor_like(component.descriptor_size()))
    }

    /// The [`Objects::fields`] that lead a copy's pointer components to their targets' device copies.
    pub fn pointers(&self) -> Vec<(u64, Value)> {
        let base = |each: Component| (each.offset, self.outside.freeze(self.descriptor(&each).base(self.outside)));
        self.components(Genre::Pointer).unwrap_or_default().into_iter().map(base).collect()
    }

    /// Makes room `at` the `copy` for each allocatable component.
    pub fn allocate(
        &self,
        at: &Builder,
        copy: &mut Objects,
        with_values: bool,
        scope: &mut Scope,
    ) -> Result<(), Problem> {
        let refusal = |what| Problem::unsupported(what, self.name);
        let all = self.components(Genre::Allocatable);
        let all = all.ok_or_else(|| refusal("a private copy of a large array that has allocatable components"))?;
        let outside = self.outside;
        for component in all {
            if component.derived.is_some_and(|inner| !inner.allocatables().is_empty()) {
                return Err(refusal("a private copy of allocatable components that have allocatable components"));
            }
            let (name, descriptor) = (format!("{}%{}", self.name, component.name), self.descriptor(&component));
            let base = descriptor.base(outside);
            let is_unallocated = outside.is_zero(base);
            let bytes = outside.select(is_unallocated, Value::word(0), descriptor.span(outside).1);
            let room = at.alloca(Type::int(8), bytes).aligned(ALIGNMENT).named(&format!("{name}{SUFFIX}"));
            if with_values {
                let source = outside.freeze(base);
                scope.sources.insert(source, Source { name, bytes });
                at.copy(room, source, bytes, 1);
            } else if let Some(inner) = component.derived.filter(|inner| inner.needs_initialisation()) {
                let (manager, stride) = (Some(initialiser(inner, at.module())), Value::word(inner.size()));
                Objects::new(manager, room, bytes, stride).construct(at, Value::null());
            }
            let base = at.select(is_unallocated, Value::null(), room);
            copy.bases.push((component.offset, base));
            copy.hold_descriptor(component.offset, base, outside, descriptor.address, descriptor.ty.size());
        }
        Ok(())
    }
}
