//! The private copies of OpenMP's loops whose values come from outside or go there: `lastprivate`, `linear` and scans.
//!
//! Nothing here adds a block, since the extents of the constructs have been found.

use gangway_diagnostic::Problems;
use gangway_directive::ClauseKind;
use gangway_facts::problem::Problem;
use gangway_ir::{Builder, DebugType, Function, Module, Shape, Type, Value};

use super::reductions::Reduced;
use crate::base::mark::Marked;
use crate::base::reduction::Reducer;
use crate::host::capture::Scope;
use crate::host::construct::{Construct, Named};
use crate::host::place::Place;

/// The instruction that starts each iteration of a nest, and those that end one.
pub struct Iteration {
    pub start: Value,
    pub ends: Vec<Value>,
}

#[derive(Default)]
pub struct Ties<'a> {
    /// Each variable that gets its copy's last value, with the copy's bytes and their number.
    last: Vec<(Named<'a>, [Value; 2])>,
    /// The position of each of those that is `linear`, and its step in units of its own type.
    linear: Vec<(usize, Value)>,
    /// The counters in no clause that get their copies' last values.
    pub last_counters: Vec<(Place, Value)>,
    /// Each scanned variable, and its copy.
    scans: Vec<(Reducer, Value, Value)>,
}

impl<'a> Ties<'a> {
    pub(super) fn add_copy(
        &mut self,
        named: Named<'a>,
        storage: [Value; 2],
        construct: &Construct,
        scope: &Scope,
        problems: &mut Problems,
    ) {
        if !matches!(named.clause.kind, ClauseKind::LastPrivate | ClauseKind::Linear) {
            return;
        }
        let ty = super::type_of(&named, scope);
        if ty.is_some_and(|ty| ty.holds_allocatable() || ty.is_associable()) {
            let what = "`lastprivate` of a pointer array, or of a type with allocatable components,";
            return problems.report(&construct.location, Problem::unsupported(what, &named.variable.base));
        }
        if named.clause.kind == ClauseKind::Linear {
            let operands = construct.directive.operands().enumerate().skip(named.operand);
            let step =
                { operands }.find(|(_, (clause, _))| clause.kind == ClauseKind::Step).map(|(position, _)| position);
            let step = step.and_then(|position| construct.marker_value(position)).expect("`linear` has a step");
            let unit = match ty.map(DebugType::shape) {
                Some(Shape::Pointer(Some(target))) => target.size(),
                None if named.is_bare_pointer() => {
                    return problems.report(
                        &construct.location,
                        Problem::unsupported("`linear` of this pointer", &named.variable.base),
                    );
                }
                _ => 1,
            };
            self.linear.push((self.last.len(), Builder::before(construct.begin).mul(step, Value::word(unit))));
        }
        self.last.push((named, storage));
    }

    /// Returns the copy.
    pub(super) fn add_scan(&mut self, reduced: &Reduced, construct: &Construct, problems: &mut Problems) -> Value {
        let (name, variable) = (&reduced.named.variable.base, reduced.named.address());
        let Some(reducer) = reduced.as_scalar() else {
            problems.report(&construct.location, Problem::unsupported("a `scan` of an array", name));
            return variable;
        };
        let copy = construct.begin.function().local(reducer.ty, name).aligned(16);
        self.scans.push((reducer, variable, copy));
        copy
    }

    /// `counters` are the nest's own, and `scan` is the marker of that directive. The loop's exits have not been marked yet.
    pub fn write(
        &self,
        construct: &Construct,
        marked: &Marked,
        iteration: &Iteration,
        counters: &[Place],
        scan: Option<Value>,
    ) {
        let at = |place: Value| Builder::before(place).located(construct.begin.location());
        let is_counter = |(named, [copy, _]): &(Named, [Value; 2])| {
            counters.contains(&named.place()) || counters.contains(&Place::of(*copy))
        };
        for &(position, step) in self.linear.iter().filter(|(position, _)| !is_counter(&self.last[*position])) {
            let (named, [copy, _]) = &self.last[position];
            // The first value is read outside the construct, so the planner sees that every thread needs it before the last is stored.
            let (ty, before) = (copy.allocated_type(), at(marked.enter));
            let next = construct.begin.function().local(ty, &named.variable.base);
            before.store(before.load(ty, named.address()), next);
            let start = at(iteration.start);
            start.store(start.load(ty, next), *copy);
            for at in iteration.ends.iter().copied().map(at) {
                let value = at.load(ty, next);
                at.store(
                    if ty.is_pointer() { at.offset(value, step) } else { at.add(value, at.resize(step, ty, true)) },
                    next,
                );
            }
        }
        for each @ (named, [copy, bytes]) in &self.last {
            // A counter has its last value only when the loop has ended.
            let original = named.first_element(&at(construct.begin));
            // The copy is stored back whole, with what lies between the elements of a strided section.
            if named.descriptor_size() > 0 {
                let at = at(iteration.start);
                at.call(copier(at.module()), &[marked.ask_if_last(&at), *copy, original, *bytes]);
            }
            for at in if is_counter(each) { &construct.ends } else { &iteration.ends }.iter().copied().map(at) {
                at.call(copier(at.module()), &[marked.ask_if_last(&at), original, *copy, *bytes]);
            }
        }
        for (place, copy) in &self.last_counters {
            let (original, bytes) = (place.address(&at(construct.begin)), Value::word(copy.allocated_type().size()));
            for at in construct.ends.iter().copied().map(at) {
                at.call(copier(at.module()), &[marked.ask_if_last(&at), original, *copy, bytes]);
            }
        }
        let is_inclusive = construct.directive.has(ClauseKind::Inclusive);
        for (&(reducer, variable, copy), scan) in self.scans.iter().zip(std::iter::repeat(scan).map_while(|it| it)) {
            let start_input = |at: &Builder| _ = at.store(reducer.identity(at, variable), copy);
            let end_input = |at: &Builder| _ = at.call(reducer.function(at.module()), &[variable, copy, Value::null()]);
            let give_sum = |at: &Builder| _ = at.store(at.load(reducer.ty, variable), copy);
            if is_inclusive {
                start_input(&at(iteration.start));
                [&end_input as &dyn Fn(&Builder), &give_sum].into_iter().for_each(|step| step(&at(scan)));
            } else {
                give_sum(&at(iteration.start));
                start_input(&at(scan));
                iteration.ends.iter().for_each(|&end| end_input(&at(end)));
            }
        }
    }
}

/// `void (i1 copies, ptr to, ptr from, i64 bytes)`
fn copier(module: Module) -> Function {
    const NAME: &str = "gangway.copy_if";
    module.function(NAME).unwrap_or_else(|| {
        let function = module
            .add_function(NAME, Type::void().function(&[Type::int(1), Type::pointer(), Type::pointer(), Type::i64()]));
        function.make_internal();
        function.add_attribute("alwaysinline");
        let [copies, to, from, bytes] = function.parameters()[..] else { unreachable!() };
        let (_, then) = Builder::at_end(function.add_block("entry")).ret().insert_if(copies);
        Builder::before(then.terminator()).copy(to, from, bytes, 1);
        function
    })
}
