//! `private`, `firstprivate` and `reduction`: gives a construct its own copy of a variable.
//!
//! A copy is an ordinary local. Which threads share it is left to the planner.

mod objects;
mod reductions;

use gangway_diagnostic::Diagnostic;
use gangway_directive::{ClauseKind, Language, marker};
use gangway_ir::{Builder, DebugType, Shape, Type, Value};

pub use self::objects::Objects;
use super::capture::Scope;
use super::construct::{Construct, Named};
use super::place::Place;
use crate::mark::{Claim, Marked};
use crate::problem::{Problem, Problems};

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
    /// If the copy has a constructor, which has yet to run: the objects, and what they are copies of, or null.
    objects: Option<(Objects, Value)>,
}

/// Returns the copies that the caller must construct and destroy.
///
/// `outer_counters` are those of the loops around this one. Programs name them in `private` and go on using them, which
/// NVIDIA's compilers let pass, so their copies start with their values.
pub fn privatise_loop(
    construct: &Construct,
    marked: &Marked,
    outer_counters: &[Place],
    scope: &mut Scope,
    problems: &mut Problems,
) -> Vec<Objects> {
    let at = Builder::before(construct.begin);
    let mut replacements = copies(construct, &at, scope, problems);
    for Replacement { named, address, .. } in
        replacements.iter().filter(|each| outer_counters.contains(&each.named.place()))
    {
        at.copy(*address, named.place().address(&at), named.size(), 1);
    }
    for reduced in reductions::read(construct, scope, problems) {
        let (reduction, address) = reduced.mark(marked, &at);
        reduced.aim(reduction, None);
        replacements.push(Replacement { named: reduced.named, address, objects: None });
    }
    replacements.iter().for_each(|each| substitute(construct, &each.named, each.address));
    replacements.into_iter().filter_map(|each| Some(each.objects?.0)).collect()
}

/// The copies belong inside the region, but must not be rewritten with it: the target of a reduction is the original.
pub fn privatise_region(construct: &Construct, scope: &mut Scope, problems: &mut Problems) {
    let at = construct.start();
    let ends = || {
        let last = construct.ends.iter().map(|end| end.block().predecessors()[0]);
        last.map(|block| Builder::before(block.terminator()).located(construct.begin.location()))
    };
    let replacements = copies(construct, &at, scope, problems);
    for (objects, source) in replacements.iter().filter_map(|each| each.objects.as_ref()) {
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
    for (objects, _) in replacements.iter().rev().filter_map(|each| each.objects.as_ref()) {
        ends().for_each(|at| objects.destroy(&at));
    }
    replacements.iter().for_each(|each| substitute(construct, &each.named, each.address));
    marks.iter().for_each(|(each, _, (_, address))| substitute(construct, &each.named, *address));
    marks.iter().for_each(|(each, place, (reduction, _))| each.aim(*reduction, Some(place)));
}

fn substitute(construct: &Construct, named: &Named, address: Value) {
    named.place().replace(named.known_size(), &construct.extent, address);
}

fn type_of(named: &Named, scope: &Scope) -> Option<DebugType> {
    let place = named.place();
    let declared = scope.declarations.get(&place.root).map(|(variable, _)| variable.clone());
    let ty = declared.or_else(|| place.root.as_global()?.variable())?.ty?;
    if let Shape::Reference(target) = ty.shape() { Some(target) } else { place.steps.is_empty().then_some(ty) }
}

fn copies<'a>(
    construct: &'a Construct,
    at: &Builder,
    scope: &mut Scope,
    problems: &mut Problems,
) -> Vec<Replacement<'a>> {
    let mut replacements = Vec::new();
    for named in construct.variables() {
        let ty = type_of(&named, scope);
        let is_lambda = matches!(ty.map(DebugType::shape), Some(Shape::Closure(_)));
        let initialised = match named.clause.kind {
            ClauseKind::Private => false,
            // A pointer or a lambda is firstprivate anyway, and is more use with what it points to translated.
            ClauseKind::FirstPrivate if !construct.is_compute() || !named.is_bare_pointer() && !is_lambda => true,
            _ => continue,
        };
        if named.subscripts.iter().skip(1).any(|subscript| subscript.indirect) {
            let problem = Problem::unsupported("a private section through two pointers", &named.variable.base);
            problems.report(&construct.location, problem);
            continue;
        }
        let (name, outside) = (&named.variable.base, named.at());
        if named.variable.language == Language::Fortran && ty.is_some_and(DebugType::holds_allocatable) {
            let warning =
                Diagnostic::warning(format!("the copies of `{name}` get no allocatable components of their own"));
            let help = "to change such a component, use an array of its own in the clause";
            problems.report(&construct.location, warning.underline(name).help(help));
        }
        let (skipped, bytes) = match named.subscripts.first() {
            Some(first) => (outside.mul(first.lower, first.stride), outside.mul(first.length, first.stride)),
            None => (Value::word(0), named.size()),
        };
        let data = match ty.map(DebugType::shape) {
            Some(Shape::Pointer(target)) if named.is_indirect() => target,
            _ => ty,
        };
        let copy = allocate(at, &named, bytes, alignment(data)).named(&format!("{name}.private"));
        let stride = named.subscripts.last().map_or(bytes, |last| last.stride);
        let objects = named.manager().map(|manager| Objects { manager, address: copy, bytes, stride });
        let mut source = Value::null();
        if initialised {
            let base =
                if named.is_indirect() { outside.load(Type::pointer(), named.address()) } else { named.address() };
            // A value of its own, so that the source isn't mistaken for a use of the variable.
            source = outside.freeze(outside.offset(base, skipped));
            scope.sources.insert(source, Source { name: name.clone(), bytes });
            match ty.filter(|ty| named.subscripts.is_empty() && !ty.pointers().is_empty()) {
                _ if objects.is_none() => _ = at.copy(copy, source, bytes, 1),
                Some(ty) => source = objects::translated(at, source, ty, &outside, base),
                None => {}
            }
        }
        let address = stand_in(&named, at, copy, skipped);
        replacements.push(Replacement { named, address, objects: objects.map(|objects| (objects, source)) });
    }
    replacements
}

/// What stands for the whole variable, if `copy` stands for the part of its data from `skipped` bytes on.
fn stand_in(named: &Named, at: &Builder, copy: Value, skipped: Value) -> Value {
    let start = at.offset(copy, at.sub(Value::word(0), skipped));
    if named.is_indirect() { named.redirected(at, start) } else { start }
}

/// For a copy of data of this type.
fn alignment(ty: Option<DebugType>) -> u32 {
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
    let original = Some(named.address())
        .filter(|address| address.is(gangway_ir::Opcode::LLVMAlloca) || address.as_global().is_some());
    let copy = at.block().function().local(ty, "").aligned(original.map_or(0, Value::alignment).max(alignment));
    at.overloaded("lifetime.start", &[Type::pointer()], &[copy]);
    copy
}
