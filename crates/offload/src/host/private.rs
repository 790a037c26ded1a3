//! `private`, `firstprivate` and `reduction`: gives a construct its own copy of a variable.
//!
//! A copy is an ordinary local. Which threads share it is left to the planner.

use std::collections::HashMap;

use gangway_directive::{ClauseKind, marker};
use gangway_ir::{Builder, DebugType, Shape, Type, Value};

use super::capture::Scope;
use super::construct::{Construct, Named};
use super::place::Place;
use crate::mark::{Claim, Marked};
use crate::problem::{Problem, Problems};
use crate::reduction::Reducer;

const ALIGNMENT: u32 = 16;

/// Host data that a `firstprivate` copy starts from.
pub struct Source {
    pub name: String,
    pub bytes: Value,
}

/// What a construct is to use in place of a variable.
struct Replacement<'a> {
    named: Named<'a>,
    address: Value,
}

/// `outer_counters` are those of the loops around this one. Programs name them in `private` and go on using them, which
/// NVIDIA's compilers let pass, so their copies start with their values.
pub fn privatise_loop(construct: &Construct, marked: &Marked, outer_counters: &[Place], problems: &mut Problems) {
    let at = Builder::before(construct.begin);
    let mut replacements = copies(construct, &at, &mut HashMap::new(), &|_| false, problems);
    for Replacement { named, address } in
        replacements.iter().filter(|each| outer_counters.contains(&each.named.place()))
    {
        at.copy(*address, named.place().address(&at), named.size(), 1);
    }
    for (named, reducer) in reductions(construct, problems) {
        let address = marked.add_reduction(&at, reducer, &named.variable.base, named.address(), false).copy();
        replacements.push(Replacement { named, address });
    }
    substitute(construct, replacements);
}

/// The copies belong inside the region, but must not be rewritten with it: the target of a reduction is the original.
pub fn privatise_region(construct: &Construct, scope: &mut Scope, problems: &mut Problems) {
    let type_of = |place: &Place| {
        let ty = scope.declarations.get(&place.root)?.0.ty?;
        if let Shape::Reference(target) = ty.shape() { Some(target) } else { place.steps.is_empty().then_some(ty) }
    };
    let is_lambda = |place: &Place| matches!(type_of(place).map(DebugType::shape), Some(Shape::Closure(_)));
    for named in construct.variables().iter().filter(|named| named.clause.kind == ClauseKind::FirstPrivate) {
        if type_of(&named.place()).is_some_and(DebugType::has_copy_constructor) && !is_lambda(&named.place()) {
            let problem = Problem::unsupported(
                "`firstprivate` of a class with a copy constructor or a destructor",
                &named.variable.base,
            );
            problems.report(&construct.location, problem);
        }
    }
    let at = construct.start();
    let mut replacements = copies(construct, &at, &mut scope.sources, &is_lambda, problems);
    let reductions = reductions(construct, problems);
    let mut targets = Vec::new();
    if !reductions.is_empty() {
        let words = vec![Value::word(0); construct.directive.operands().count()];
        let marked = Marked::write(&at, &construct.directive, &construct.location, Claim::InOrder, &words);
        for end in &construct.ends {
            let last = end.block().predecessors()[0];
            marked.add_exit(&Builder::before(last.terminator()).located(construct.begin.location()));
        }
        for (named, reducer) in reductions {
            let reduction = marked.add_reduction(&at, reducer, &named.variable.base, Value::null(), false);
            targets.push((reduction, named.place()));
            replacements.push(Replacement { named, address: reduction.copy() });
        }
    }
    substitute(construct, replacements);
    for (reduction, place) in targets {
        reduction.set_target(place.address(&Builder::before(reduction.0)));
    }
}

fn substitute(construct: &Construct, replacements: Vec<Replacement>) {
    for Replacement { named, address } in replacements {
        named.place().replace(named.known_size(), &construct.extent, address);
    }
}

fn reductions<'a>(construct: &'a Construct, problems: &mut Problems) -> Vec<(Named<'a>, Reducer)> {
    let mut found = Vec::new();
    for named in construct.variables() {
        let Some(operator) = named.clause.operator else { continue };
        let name = named.variable.base.clone();
        if !named.subscripts.is_empty() || named.class() == marker::Type::Other {
            problems.report(&construct.location, Problem::unsupported("a reduction on an array or a struct", name));
        } else if let Some(reducer) = named.known_size().and_then(|size| Reducer::new(operator, named.class(), size)) {
            found.push((named, reducer));
        } else {
            problems.report(
                &construct.location,
                Problem::BadReduction { operator: operator.spelling(construct.directive.language), name },
            );
        }
    }
    found
}

fn copies<'a>(
    construct: &'a Construct,
    at: &Builder,
    sources: &mut HashMap<Value, Source>,
    is_lambda: &dyn Fn(&Place) -> bool,
    problems: &mut Problems,
) -> Vec<Replacement<'a>> {
    let mut replacements = Vec::new();
    for named in construct.variables() {
        let initialised = match named.clause.kind {
            ClauseKind::Private => false,
            // A pointer or a lambda is firstprivate anyway, and is more use with what it points to translated.
            ClauseKind::FirstPrivate if !named.is_bare_pointer() && !is_lambda(&named.place()) => true,
            _ => continue,
        };
        if named.subscripts.iter().skip(1).any(|subscript| subscript.indirect) {
            let problem = Problem::unsupported("a private section through two pointers", &named.variable.base);
            problems.report(&construct.location, problem);
            continue;
        }
        if named.constructor().is_some() && !named.subscripts.is_empty() {
            let problem = Problem::unsupported("a private section of objects with a constructor", &named.variable.base);
            problems.report(&construct.location, problem);
            continue;
        }
        let (name, outside) = (&named.variable.base, named.at());
        let (skipped, bytes) = match named.subscripts.first() {
            Some(first) => (outside.mul(first.lower, first.stride), outside.mul(first.length, first.stride)),
            None => (Value::word(0), named.size()),
        };
        let copy = allocate(at, &named, bytes).named(&format!("{name}.private"));
        if initialised {
            let base =
                if named.is_indirect() { outside.load(Type::pointer(), named.address()) } else { named.address() };
            // A value of its own, so that the source isn't mistaken for a use of the variable.
            let source = outside.freeze(outside.offset(base, skipped));
            at.copy(copy, source, bytes, 1);
            sources.insert(source, Source { name: name.clone(), bytes });
        } else if let Some(constructor) = named.constructor() {
            at.call(constructor, &[copy]);
        }
        let start = at.offset(copy, at.sub(Value::word(0), skipped));
        let address = if named.is_indirect() { named.redirected(at, start) } else { start };
        replacements.push(Replacement { named, address });
    }
    replacements
}

fn allocate(at: &Builder, named: &Named, bytes: Value) -> Value {
    let Some(size) = bytes.as_int().map(|size| size.max(0) as u64) else {
        return at.alloca(Type::int(8), bytes).aligned(ALIGNMENT);
    };
    let ty = match named.class() {
        _ if !named.subscripts.is_empty() => Type::bytes(size),
        marker::Type::Bool | marker::Type::Signed | marker::Type::Unsigned => Type::int(8 * size as u32),
        marker::Type::Real => Type::real(size),
        marker::Type::Pointer => Type::pointer(),
        marker::Type::Complex | marker::Type::Other => Type::bytes(size),
    };
    let original = Some(named.address())
        .filter(|address| address.is(gangway_ir::Opcode::LLVMAlloca) || address.as_global().is_some());
    let copy = at.block().function().local(ty, "").aligned(original.map_or(0, Value::alignment).max(ALIGNMENT));
    at.overloaded("lifetime.start", &[Type::pointer()], &[copy]);
    copy
}
