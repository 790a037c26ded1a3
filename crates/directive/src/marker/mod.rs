//! The calls that stand for a directive between a front end and the middle end.
//!
//! A front end replaces each directive by calls to these undefined functions. Their arguments are the clause
//! expressions, so the stock compiler resolves and type-checks them:
//!
//! ```text
//! #pragma acc parallel loop copy(p[0:n]) reduction(+:sum)
//!
//! { variable(1, 0, &p, ...); subscript(1, 0, 0, n, sizeof p[0], 1); begin(1, 0, "parallel copy(p[0:n])", ...);
//!   { variable(2, 0, &sum, ...); begin(2, 1, "loop reduction(+:sum)", ...); for (...) {...} end(2); }
//!   end(1); }
//! ```
//!
//! An `id` is positive and unique in the file, and `operand` is a position in
//! [`Directive::operands`](crate::Directive::operands). Operand markers come before their directive's `begin`, and each
//! expression is evaluated once. Stars and names have no marker, nor have the operands of `cache`. A combined construct
//! is written as its two halves, each clause on the half that it belongs to: `private` and `reduction` go to the loop.

pub mod fortran;

use crate::{ClauseKind, Directive};

/// The text of the `annotate` attribute on a class's static variable that is inside `declare target`.
pub const DECLARE_TARGET: &str = "gangway.declare_target";

/// Whether the markers of a clause's variables are skipped under a false `if`. Those that move or find data are, as their
/// bounds may then be unsafe to evaluate. The markers of values always run.
pub fn is_conditional(directive: &Directive, clause: ClauseKind) -> bool {
    use ClauseKind::*;
    !matches!(clause, Private | FirstPrivate | Reduction | DevicePtr | UseDevice) && directive.has(If)
}

/// `void (int id, int operand, long long value)`. A condition is passed as 0 or 1.
pub const VALUE: &str = "__gangway_value";

/// `void (int id, int operand, const volatile void *address, size_t size, int type, void (*extra)(void *))`
///
/// `address` is that of the variable's base, which is not read. `size` is the base's. When subscripts follow it is
/// zero, unless the base is a Fortran descriptor, whose first word is the pointer that the first subscript applies to.
/// `type` is the base's [`Type`], as a constant, or in a Fortran `reduction` that of its elements. `this` is written as
/// an array of one object at `this`.
///
/// `extra` concerns the whole base or, when subscripts follow, one element of the last subscript's stride. It is null
/// but in three cases. In `private` or `firstprivate` of a C++ class whose constructor is not trivial, it is a
/// `void (void *object, const void *source, int destroys)`. In a
/// `reduction` of C or C++, and in the data clauses of a directive that has mappers, it is the address of a local that is declared as a pointer to that type. In Fortran it is
/// flang's description of the elements' type, if that is a derived one and can't vary.
pub const VARIABLE: &str = "__gangway_variable";

/// `void (int id, int operand, long long lower, long long length, size_t stride, int indirect)`
///
/// One for each subscript, outermost first, after its variable. Omitted bounds are filled in, and a plain index has
/// length 1. `indirect` is a constant: whether the subscript is applied to a pointer and not to an array.
pub const SUBSCRIPT: &str = "__gangway_subscript";

/// `void *(int id, int parent, const char *text, const char *file, int line)`
///
/// `text` is the directive in C's syntax, without `#pragma acc`, and must parse again. `parent` is the nearest
/// construct around it in the text, or the latest `declare` of a block around it; it may lie in another
/// function, as around a lambda. With none it is zero, or [`AMONG_ROUTINES`]. A stand-alone directive has nothing after
/// this marker.
pub const BEGIN: &str = "__gangway_begin";

/// The `parent` of an outermost directive in a file that has a `routine` directive.
pub const AMONG_ROUTINES: u32 = i32::MAX as u32;

/// `void (int id)`. Follows the statement of a compute, `loop` or `atomic` construct, which has no other way out. The
/// statement of an `atomic` is left as it is.
pub const END: &str = "__gangway_end";

/// `void (void **token)`. Runs on every way out of `data`, `host_data`, or the block of a function's `declare`.
/// `token` is a local variable that holds the result of `begin`.
pub const LEAVE: &str = "__gangway_leave";

/// A `declare` outside any function becomes a function that is never called nor dropped. It holds only that
/// directive's markers, with no `leave`, and its name contains this.
pub const DECLARE_FUNCTION: &str = "gangway_declare_";

/// `int (void)`, or a logical function in Fortran: whether the caller runs as part of a compute region.
pub const IN_REGION: &str = "gangway_in_region_";

/// What IR can't tell of a variable's type. An enumeration counts as its underlying integer, and a reference as
/// what it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// An array, a record or anything else.
    Other = 0,
    Bool = 1,
    Signed = 2,
    Unsigned = 3,
    /// `float`, `double` or `long double`, by size.
    Real = 4,
    /// Two reals: `_Complex`, or `std::complex`.
    Complex = 5,
    Pointer = 6,
}

impl Type {
    pub const ALL: [Type; 7] =
        [Type::Other, Type::Bool, Type::Signed, Type::Unsigned, Type::Real, Type::Complex, Type::Pointer];
}
