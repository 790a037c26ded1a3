//! The standard's rules about what a directive's variables are, which the front ends can't see.

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::marker::Type as Class;
use gangway_directive::{ClauseKind, Kind, Language, Liberty};

use super::capture::Scope;
use super::construct::{Construct, Named};
use super::record;

/// `enclosing` lists the constructs around this one, innermost first. Liberties go to `refusals`.
pub fn check(construct: &Construct, enclosing: &[&Construct], problems: &mut Problems, refusals: &mut Problems) {
    let (directive, location) = (&construct.directive, &construct.location);
    let is_fortran = directive.language == Language::Fortran;
    let in_function = !super::construct::declares_globals(construct.begin.function());
    for named in construct.variables() {
        let (name, root) = (&named.variable.base, named.place().root);
        let is_pointer = named.class() == Class::Pointer || !is_fortran && !named.subscripts.is_empty();
        let is_extern = root.as_global().is_some_and(|global| global.initializer().is_none());
        let liberty = match named.clause.kind {
            ClauseKind::Attach | ClauseKind::Detach if !is_pointer && !is_fortran => {
                let error = Diagnostic::error(format!(
                    "`{}` takes a pointer, and `{name}` is not one",
                    named.clause.kind.name()
                ));
                problems.report(location, error.underline(name).help("name the pointer member itself, as in `s.p`"));
                continue;
            }
            ClauseKind::Link if in_function && !is_fortran && root.as_global().is_none() => {
                let error = Diagnostic::error(format!("`link` takes a global, and `{name}` is not one"));
                problems.report(location, error.underline(name).help("use `create` or `copyin`"));
                continue;
            }
            ClauseKind::Reduction => {
                differing_operator(&named, enclosing).into_iter().for_each(|error| problems.report(location, error));
                let is_orphaned = !construct.is_compute() && !enclosing.iter().any(|outer| outer.is_compute());
                let is_private =
                    || enclosing.iter().any(|outer| names(outer, &named, |kind| kind == ClauseKind::Private));
                (is_orphaned && root.as_global().is_some() && !is_private()).then_some(Liberty::SharedOrphanReduction)
            }
            ClauseKind::Attach | ClauseKind::Detach => (!is_pointer).then_some(Liberty::AttachKind),
            ClauseKind::DevicePtr => {
                (!is_fortran && named.class() != Class::Pointer).then_some(Liberty::DevicePtrOfArray)
            }
            ClauseKind::Copy | ClauseKind::CopyOut | ClauseKind::Present => {
                (directive.kind == Kind::Declare && is_extern && !is_fortran).then_some(Liberty::ExternInDeclare)
            }
            _ => None,
        };
        liberty.into_iter().for_each(|liberty| refusals.report(location, liberty.refusal(name)));
    }
    if construct.values(ClauseKind::Tile).iter().any(|size| !size.is_constant()) {
        refusals.report(location, Liberty::RunTimeTile.refusal("tile"));
    }
}

fn names(construct: &Construct, variable: &Named, clauses: impl Fn(ClauseKind) -> bool) -> bool {
    construct.variables().iter().any(|each| clauses(each.clause.kind) && is_same(each, variable))
}

fn is_same(outer: &Named, inner: &Named) -> bool {
    outer.variable.base == inner.variable.base && outer.place() == inner.place()
}

/// Section 2.9.11.
fn differing_operator(inner: &Named, enclosing: &[&Construct]) -> Option<Diagnostic> {
    let is_own_copy = ClauseKind::makes_copies;
    let (outer, named) = enclosing.iter().find_map(|outer| {
        let mut variables = outer.variables().into_iter();
        let is_it = |each: &Named| each.variable == inner.variable && is_same(each, inner);
        Some((outer, variables.find(|each| is_own_copy(each.clause.kind) && is_it(each))?))
    })?;
    let (theirs, own) = (named.clause.operator_spelling?, inner.clause.operator_spelling?);
    (named.clause.operator != inner.clause.operator).then(|| {
        let name = &inner.variable.base;
        let error = Diagnostic::error(format!("`{name}` is reduced with `{own}` inside a reduction with `{theirs}`"));
        let note = format!("the outer one is on line {}", outer.location.line);
        error.underline(name).note(note).help("reduce another variable here, and combine the two after the loop")
    })
}

/// A scalar that a loop reduces needs a clause on its `parallel` or `serial` construct, or a data clause (2.6.2).
pub fn check_exposed_reductions(
    construct: &Construct,
    enclosing: &[&Construct],
    scope: &Scope,
    is_declared: impl Fn(&Named) -> bool,
    refusals: &mut Problems,
) {
    let Some(compute) = enclosing.iter().find(|outer| outer.is_compute()) else { return };
    // The halves of a combined construct have one location.
    if compute.directive.kind == Kind::Kernels || compute.location == construct.location {
        return;
    }
    let counts = |kind| ClauseKind::makes_copies(kind) || record::action(kind).is_some();
    for named in construct.variables().iter().filter(|each| each.clause.kind == ClauseKind::Reduction) {
        let is_scalar = named.subscripts.is_empty() && named.class() != Class::Other;
        let is_inside = scope.declarations.get(&named.place().root).is_some_and(|(_, home)| home.is_some());
        if is_scalar && !is_inside && !is_declared(named) && !enclosing.iter().any(|outer| names(outer, named, counts))
        {
            refusals.report(&construct.location, Liberty::ReductionWithoutData.refusal(&named.variable.base));
        }
    }
}
