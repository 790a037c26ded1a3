//! Which variables can be reached by another name. Only flang's alias information tells: debug info has no `target`.

use std::collections::HashSet;

use gangway_ir::{Function, Value};

const DUMMY: &str = "dummy arg data/";
const TARGET: &str = "target data";

fn class(access: Value) -> String {
    access.is_instruction().then(|| access.alias_names().pop()).flatten().unwrap_or_default()
}

/// The dummy arguments that the procedure uses and that are neither pointers nor targets.
pub fn plain_dummies(function: Function) -> HashSet<String> {
    let name = |class: String| Some(class.strip_prefix(DUMMY)?.rsplit_once('E')?.1.to_owned());
    function.instructions().into_iter().map(class).filter_map(name).collect()
}

pub fn is_target(scalar: Value) -> bool {
    scalar.users().into_iter().any(|user| class(user).starts_with(TARGET))
}

/// Two dummies are apart only within one call, but LLVM would take that to hold between the calls that it inlines.
pub fn forget_dummies(callee: Function) {
    let accesses = callee.instructions().into_iter().filter(|&each| class(each).starts_with(DUMMY));
    accesses.for_each(|access| access.remove_metadata("tbaa"));
}
