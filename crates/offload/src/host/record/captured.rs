//! Which variables with the `capture` modifier get a copy of their own on a device that shares the host's memory.
//!
//! There a kernel can still reach the original. If it did so unawares, the copy would then overwrite its results. So
//! data stays shared if a routine could name it, or if the way to it is through a variable that stays shared.

use gangway_abi::Action;
use gangway_directive::Modifier;
use gangway_ir::{Linkage, Value};

use crate::host::construct::Named;

/// The answer for each item.
pub fn among(items: &[(Named, Action)]) -> Vec<bool> {
    let asks = |named: &Named| named.clause.modifiers.contains(&Modifier::Capture);
    let stands_alone = |named: &Named| asks(named) && !is_member(named) && !is_known_elsewhere(named);
    let has_parent =
        |named: &Named| items.iter().any(|(parent, _)| stands_alone(parent) && parent.place().holds(&named.place()));
    items.iter().map(|(named, _)| stands_alone(named) || asks(named) && has_parent(named)).collect()
}

/// A member of `this` is named with no punctuation.
fn is_member(named: &Named) -> bool {
    let steps = named.place().steps;
    named.variable.base.contains(['.', '>', '%', '[', '(', '*']) || steps.len() > usize::from(!named.is_indirect())
}

fn is_known_elsewhere(named: &Named) -> bool {
    let Some(global) = named.place().spelt_out().root.as_global() else { return false };
    let function = named.at().block().function();
    let through_constants = |value: Value| if value.is_instruction() { Vec::new() } else { value.users() };
    let users = gangway_ir::reachable(global.value(), through_constants);
    let elsewhere = |user: Value| match user.as_global() {
        Some(holder) => holder != global,
        None => user.is_instruction() && user.function() != function,
    };
    global.linkage() != Linkage::LLVMInternalLinkage || users.into_iter().any(elsewhere)
}
