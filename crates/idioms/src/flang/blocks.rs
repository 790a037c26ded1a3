//! The variables of Fortran's `block` constructs. flang gives them no lifetimes, but declares each where its block starts.

use gangway_ir::{Block, Builder, Dominators, Function, Type};

/// Starts the life of each local that is declared after the function's start, in a block that `is_wanted`.
/// An `associate` declares a variable a second time.
pub fn mark_lifetimes(function: Function, is_wanted: impl Fn(Block) -> bool) {
    let mut declared = if function.module().is_fortran() { function.declared_once() } else { Vec::new() };
    declared
        .retain(|(local, next)| local.is_fixed_local() && next.block() != function.entry() && is_wanted(next.block()));
    if declared.is_empty() {
        return;
    }
    let dominators = Dominators::new(function);
    for (local, next) in declared {
        let is_later = |user| user == next || dominators.precedes(next, user);
        if local.users().into_iter().all(|user| is_later(user) && !user.is_lifetime_marker()) {
            Builder::before(next).overloaded("lifetime.start", &[Type::pointer()], &[local]);
        }
    }
}

/// Whether this is the symbol of a saved variable that a `block` declares. Users' names are in lower case there.
pub fn declares(symbol: &str) -> bool {
    symbol.starts_with("_Q") && symbol.contains('B')
}
