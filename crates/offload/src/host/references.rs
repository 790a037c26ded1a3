//! Keeps an object's undefined symbols in the order that they would have without `-acc`.
//!
//! lld takes members from archives in that order, which is that of their first mention, and two members may define one symbol.
//! A region's calls move to the end of the object, so its callees are mentioned where it stood, with those of the functions that
//! may be inlined there.

use std::collections::HashSet;

use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Builder, Function, Linkage, Module, Value};

use super::construct::Construct;

/// The label of a mention, which has the function's name.
const MENTION: &str = "gangway.mention";

pub fn mention_callees(construct: &Construct, is_optimised: bool) {
    let mut pending = Vec::from_iter(construct.extent.iter().flat_map(|block| block.instructions()).rev());
    let mut seen = HashSet::new();
    while let Some(instruction) = pending.pop() {
        let Some(callee) = instruction.callee().filter(|&callee| seen.insert(callee)) else { continue };
        let name = callee.name();
        if callee.is_defined() && is_optimised && !callee.has_attribute("noinline") {
            pending.extend(callee.instructions().into_iter().rev());
        } else if is_of_another_object(callee) && !name.contains(['$', '"']) && !is_hosts(&name) {
            Builder::before(construct.begin).assembly(&format!(".globl \"{name}\"")).set_label(MENTION, &name);
        }
    }
}

fn is_of_another_object(function: Function) -> bool {
    !function.is_defined() && function.linkage() == Linkage::LLVMExternalLinkage
}

/// A mention has the linker take a member, so it must go if simplifying the `regions` has removed the calls.
pub fn drop_idle_mentions(host: Module, regions: Module) {
    let is_called =
        |name: &str| regions.function(name).is_some_and(|it| is_of_another_object(it) && it.value().is_used());
    let is_idle = |each: &Value| each.is_call() && each.label(MENTION).is_some_and(|name| !is_called(&name));
    host.definitions().into_iter().flat_map(Function::instructions).filter(is_idle).for_each(Value::erase);
}
