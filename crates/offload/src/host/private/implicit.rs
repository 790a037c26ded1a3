//! The variables that OpenMP makes `firstprivate` though no clause names them: in a task, and under `default` and `defaultmap`.
//!
//! One that the construct only reads needs no copy.

use std::collections::HashSet;

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::ClauseKind;
use gangway_idioms::globals::is_variable;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, DebugType, Shape, Type, Value};

use super::{SUFFIX, Source, storage};
use crate::base::uses::Touch;
use crate::host::capture::Scope;
use crate::host::construct::Construct;
use crate::host::place::{Place, Step};

/// `enclosing` are the constructs around this one, innermost first. The copies are made `at` its start.
pub fn privatise(
    construct: &Construct,
    enclosing: &[&Construct],
    at: &Builder,
    scope: &mut Scope,
    problems: &mut Problems,
) {
    let rule = construct.names(ClauseKind::ImplicitPrivate).pop();
    let is_aggregates = |pair: &[&str]| pair[0] == "firstprivate" && matches!(pair[1], "all" | "aggregate");
    let by_map = construct.names(ClauseKind::DefaultMap).chunks(2).any(is_aggregates);
    if rule.is_none() && !by_map {
        return;
    }
    let (inside, mut seen) = (HashSet::<Block>::from_iter(construct.extent.iter().copied()), HashSet::new());
    let operands = construct.extent.iter().flat_map(|block| block.instructions()).flat_map(Value::operands);
    let roots = operands
        .filter(|each| each.ty().is_pointer())
        .map(|each| each.base_and_offset().0)
        .filter(|&it| seen.insert(it));
    for root in Vec::from_iter(roots) {
        let variable = scope.variable_at(root);
        let copied = root.name().split_once(SUFFIX).map(|(name, _)| name.to_owned());
        let Some(name) = variable.as_ref().map(|each| each.name.clone()).or(copied) else { continue };
        let (place, ty) = match variable.and_then(|each| each.ty) {
            Some(ty) if let Shape::Reference(target) = ty.shape() => (Place::of(root).then(Step::Load), Some(target)),
            ty => (Place { root, steps: Vec::new() }, ty),
        };
        let is_scalar = ty.is_some_and(|ty| matches!(ty.shape(), Shape::Scalar | Shape::Pointer(_)));
        let is_named = |each: &Construct| each.variables().iter().any(|named| named.variable.base == name);
        let gets_copy = match rule {
            Some("task") => {
                is_private_around(root, enclosing, scope)
                    || enclosing.len() == 1 && is_scalar && !is_named(enclosing[0])
            }
            Some(_) => {
                !construct.variables().iter().any(|it| it.variable.base == name && it.clause.kind.makes_copies())
            }
            None => !is_scalar && !is_named(construct),
        };
        if !gets_copy
            || construct.names(ClauseKind::Shared).contains(&name.as_str())
            || is_declared_in(root, construct, scope)
            || !is_written(&place, &inside)
        {
            continue;
        }
        // flang's debug info gives an array no size.
        let stored = root
            .as_global()
            .map(|global| global.ty().size())
            .or_else(|| root.is(LLVMAlloca).then(|| root.allocated_size())?);
        let is_plain =
            ty.is_none_or(|ty| is_scalar || ty.pointers().is_empty() && !ty.is_described() && !ty.holds_allocatable());
        let size = ty.map(DebugType::size).filter(|&size| size > 0).or(stored.filter(|_| place.steps.is_empty()));
        let Some(size) = size.filter(|&size| is_plain && size > 0) else {
            let error = Diagnostic::error(format!(
                "`{name}` is private here by default, and is more than plain data of a fixed size"
            ));
            problems
                .report(&construct.location, error.help("name it in a `firstprivate`, `private` or `shared` clause"));
            continue;
        };
        let copy = construct
            .begin
            .function()
            .local(Type::bytes(size), &format!("{name}{SUFFIX}"))
            .aligned(storage::alignment(ty));
        place.replace(Some(size), &construct.extent, copy);
        let source = if rule.is_none() {
            // It comes from the host, whatever the device has.
            let outside = Builder::before(construct.begin);
            let source = outside.freeze(place.address(&outside));
            scope.sources.insert(source, Source { name, bytes: Value::word(size) });
            source
        } else {
            place.address(at)
        };
        at.overloaded("lifetime.start", &[Type::pointer()], &[copy]);
        at.copy(copy, source, Value::word(size), 1);
    }
}

pub(super) fn is_declared_in(root: Value, construct: &Construct, scope: &Scope) -> bool {
    let is_born = |user: Value| user.calls_family("llvm.lifetime.start") && construct.extent.contains(&user.block());
    scope.declarations.get(&root).is_some_and(|(_, home)| *home == Some(construct.id))
        || root.is(LLVMAlloca) && root.users().into_iter().any(is_born)
}

/// Whether the variable is not one that all threads of a task's team share.
fn is_private_around(root: Value, enclosing: &[&Construct], scope: &Scope) -> bool {
    let team = enclosing.iter().find(|outer| outer.is_compute() || outer.directive.has(ClauseKind::Threads));
    !is_variable(root) && (root.name().contains(SUFFIX) || team.is_some_and(|team| is_declared_in(root, team, scope)))
}

fn is_written(place: &Place, inside: &HashSet<Block>) -> bool {
    let addresses = if place.steps.is_empty() {
        vec![place.root]
    } else {
        place.root.users().into_iter().filter(|it| it.is(LLVMLoad)).collect()
    };
    let mut uses = addresses.into_iter().flat_map(Value::pointer_uses);
    uses.any(|(user, pointer)| {
        user.is_instruction() && inside.contains(&user.block()) && Touch::of(user, pointer).changes()
    })
}
