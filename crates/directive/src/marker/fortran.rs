//! The markers that a Fortran front end writes, by their link names. The middle end's adaptor turns them into C's.
//!
//! Each is an external `pure` procedure. Integers are default ones of four bytes, passed by `value`. An `x` is
//! `intent(in), optional`, of assumed rank and any type, so that it arrives as a descriptor, or as null when it is
//! absent, unallocated or disassociated. Order, ids and operands are as for C's markers. A common block has no marker,
//! and is followed in the text by its members, which have.
//!
//! ```text
//! !$acc parallel loop copy(a(1:n)) reduction(+:total) if(big)
//!
//! if (condition(1, 1, (big))) then
//!   if (exists(1, 0, a)) call section(1, 0, a(1:n))
//!   call variable(1, 0, a)
//! end if
//! call begin(1, 0, 12, '!$acc parallel copy(a(1:n)) if(big)', 'main.f90')
//! call variable(2, 0, total)
//! call begin(2, 1, 12, '!$acc loop reduction(+:total)', 'main.f90')
//! do ... end do
//! call end(2)
//! call end(1)
//! ```

/// `subroutine (id, operand, x)`, for an expression, which must be an integer.
pub const VALUE: &str = "gangway_mark_value_";
/// `logical function (id, operand, x)`: as [`VALUE`], for `if` and `self`, and returns the condition.
pub const CONDITION: &str = "gangway_mark_condition_";
/// `logical function (id, operand, x)`: whether the base of a section is there to be subscripted.
pub const EXISTS: &str = "gangway_mark_exists_";
/// `subroutine (id, operand, x)`, with the section or element. It comes before its [`VARIABLE`].
pub const SECTION: &str = "gangway_mark_section_";
/// `subroutine (id, operand, x)`, with the variable without its last subscripts.
pub const VARIABLE: &str = "gangway_mark_variable_";
/// `subroutine (id, parent, line, text, file)`. The last two are `character(*)` literals. `text` starts with `!$acc`,
/// and must parse again.
pub const BEGIN: &str = "gangway_mark_begin_";
/// `subroutine (id)`, at the end of any construct, `data` and `host_data` included. A procedure's `declare` has none,
/// and nor has a `return` from a data region: the adaptor ends them as the procedure returns.
pub const END: &str = "gangway_mark_end_";
