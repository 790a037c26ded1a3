//! `private`, `firstprivate` and `reduction`: gives a construct its own copy of a variable.
//!
//! A copy is an ordinary local. Which threads share it is left to the planner.

mod components;
mod counters;
mod implicit;
mod iterations;
mod lambdas;
mod objects;
mod reductions;
mod storage;

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::ClauseKind;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugType, Function, Shape, Value};

pub use self::counters::privatise_counters;
pub use self::iterations::{Iteration, Ties};
pub use self::lambdas::Copied;
pub use self::objects::Objects;
use self::storage::Request;
use super::capture::Scope;
use super::construct::{Construct, Named};
use super::place::{Place, replace_folded};
use crate::base::mark::{Claim, Marked};

/// Ends the name of a copy.
pub const SUFFIX: &str = ".private";

/// Host data that a `firstprivate` copy starts from.
pub struct Source {
    pub name: String,
    pub bytes: Value,
}

/// What a construct is to use in place of a variable.
pub struct Replacement<'a> {
    named: Named<'a>,
    address: Value,
    /// The copy's own bytes, and how many there are.
    storage: [Value; 2],
    /// What has yet to be built, each with what it is a copy of, or null.
    objects: Vec<(Objects, Value)>,
}

/// Returns the copies that the caller must construct and destroy, and what ties each iteration to the variables outside.
///
/// `outer_counters` are those of the loops around this one. Programs name them in `private` and go on using them, which
/// NVIDIA's compilers let pass, so their copies start with their values.
pub fn privatise_loop<'a>(
    construct: &'a Construct,
    enclosing: &[&Construct],
    marked: &Marked,
    outer_counters: &[Place],
    scope: &mut Scope,
    problems: &mut Problems,
) -> (Vec<Objects>, Ties<'a>) {
    let (at, mut ties) = (Builder::before(construct.begin), Ties::default());
    let is_scan = [ClauseKind::Inclusive, ClauseKind::Exclusive].into_iter().any(|kind| construct.directive.has(kind));
    // Threads that the loop may start come after its reductions have, and before its private copies.
    let mut substitutions = Vec::new();
    for reduced in reductions::read(construct, scope, problems) {
        let address = if is_scan {
            ties.add_scan(&reduced, construct, problems)
        } else {
            let (reduction, address) = reduced.mark(marked, &at);
            reduced.aim(reduction, None);
            address
        };
        substitutions.push((reduced.named, address));
    }
    let mut built = Vec::new();
    for Replacement { named, address, storage, objects } in copies(construct, enclosing, &at, scope, problems) {
        if outer_counters.contains(&named.place()) {
            at.copy(address, named.place().address(&at), named.size(), 1);
        }
        for (objects, source) in objects {
            if named.clause.kind == ClauseKind::FirstPrivate {
                objects.construct(&at, source);
                construct.ends.iter().for_each(|&end| objects.destroy(&Builder::before(end)));
            } else {
                built.push(objects);
            }
        }
        substitute(construct, &named, address, scope, problems);
        counters::follow(construct, &named.place(), address, scope);
        ties.add_copy(named, storage, construct, scope, problems);
    }
    substitutions.iter().for_each(|(named, address)| substitute(construct, named, *address, scope, problems));
    implicit::privatise(construct, enclosing, &at, scope, problems);
    (built, ties)
}

/// The copies belong inside the region, but must not be rewritten with it: the target of a reduction is the original.
pub fn privatise_region(construct: &Construct, enclosing: &[&Construct], scope: &mut Scope, problems: &mut Problems) {
    let at = construct.start();
    let ends = || {
        let last = construct.ends.iter().map(|end| end.block().predecessors()[0]);
        last.map(|block| Builder::before(block.terminator()).located(construct.begin.location()))
    };
    let replacements = copies(construct, enclosing, &at, scope, problems);
    for (objects, source) in replacements.iter().flat_map(|each| &each.objects) {
        objects.construct(&at, *source);
    }
    let reduced = reductions::read(construct, scope, problems);
    let mut marks = Vec::new();
    if !reduced.is_empty() {
        let words = vec![Value::word(0); construct.directive.operands().count()];
        let marked = Marked::write(&at, &construct.directive, &construct.location, Claim::InOrder, &words);
        ends().for_each(|at| marked.add_exit(&at));
        marks.extend(reduced.iter().map(|each| (each, each.named.place(), each.mark(&marked, &at))));
    }
    for (objects, _) in replacements.iter().rev().flat_map(|each| &each.objects) {
        ends().for_each(|at| objects.destroy(&at));
    }
    replacements.iter().for_each(|each| substitute(construct, &each.named, each.address, scope, problems));
    marks.iter().for_each(|(each, _, (_, address))| substitute(construct, &each.named, *address, scope, problems));
    marks.iter().for_each(|(each, place, (reduction, _))| each.aim(*reduction, Some(place)));
    implicit::privatise(construct, enclosing, &construct.start(), scope, problems);
}

/// The copies in a kernel that may stand for allocatables. They are on the stack, so they must not be freed.
pub fn sized_copies(kernel: Function) -> Vec<Value> {
    let is_copy = |each: &Value| each.is(LLVMAlloca) && each.allocated_size().is_none() && each.name().contains(SUFFIX);
    kernel.instructions().into_iter().filter(is_copy).collect()
}

fn substitute(construct: &Construct, named: &Named, address: Value, scope: &Scope, problems: &mut Problems) {
    let place = named.place();
    let starts_equal = named.clause.kind == ClauseKind::FirstPrivate && !named.is_indirect();
    let copied = Copied { name: &named.variable.base, place: &place, size: named.known_size(), starts_equal };
    copied.refuse_in_lambdas(construct, problems);
    if named.is_indirect() && type_of(named, scope).is_some_and(DebugType::is_const) {
        let stored = address.users().into_iter().find(|user| user.is(LLVMStore) && user.operand(1) == address);
        stored.inspect(|&store| {
            replace_folded(named.address(), &Builder::after(store), &construct.extent, store.operand(0))
        });
    }
    // A member that is reached through a subscript or a temporary has an address of its own at each use.
    let is_member = named.variable.base.contains(['%', '.', '>']);
    let has_variable =
        place.root.is_symbol() || place.root.is_parameter() || scope.variable_at(place.spelt_out().root).is_some();
    if !place.replace(named.known_size(), &construct.extent, address) && is_member && !has_variable {
        let error = Diagnostic::error(format!(
            "`{}` is reached through an element of an array, or a component that points",
            named.variable.base
        ));
        problems
            .report(&construct.location, error.help("give it a local variable or a pointer of its own, and name that"));
    }
}

fn type_of(named: &Named, scope: &Scope) -> Option<DebugType> {
    let place = named.place();
    let ty = scope.copied_descriptors.get(&place.root).copied().or_else(|| scope.variable_at(place.root)?.ty)?;
    if let Shape::Reference(target) = ty.shape() { Some(target) } else { place.steps.is_empty().then_some(ty) }
}

fn copies<'a>(
    construct: &'a Construct,
    enclosing: &[&Construct],
    at: &Builder,
    scope: &mut Scope,
    problems: &mut Problems,
) -> Vec<Replacement<'a>> {
    let (mut replacements, compute) = (Vec::new(), enclosing.iter().copied().find(|outer| outer.is_compute()));
    for named in construct.variables() {
        let ty = type_of(&named, scope);
        let is_lambda = matches!(ty.map(DebugType::shape), Some(Shape::Closure(_)));
        let with_values = match named.clause.kind {
            ClauseKind::Private | ClauseKind::LastPrivate | ClauseKind::Linear => false,
            // A pointer or a lambda is firstprivate anyway, and is more use with what it points to translated.
            ClauseKind::FirstPrivate if !construct.is_compute() || !named.is_bare_pointer() && !is_lambda => true,
            _ => continue,
        };
        match (Request { construct, compute, named, ty, with_values }).copy(at, scope) {
            Ok(replacement) => {
                let ty = ty.filter(|_| replacement.named.descriptor_size() > 0);
                scope.copied_descriptors.extend(ty.map(|ty| (replacement.address, ty)));
                replacements.push(replacement);
            }
            Err(problem) => problems.report(&construct.location, problem),
        }
    }
    replacements
}
