//! `select type`, which compares the address of a type's description with the one in a descriptor.
//!
//! A kernel has its own copy of each description, at another address, while a descriptor that comes from the host holds
//! the host's. So the host's address is kept in a variable, which reaches kernels as any other does, and a test accepts
//! either.

use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::LLVMICmp;
use gangway_ir::{Builder, Module, Value};

use super::types::DESCRIPTION;

/// The start of each such variable's name.
const HOST_ADDRESS: &str = "gangway.type.";

/// Whether a global is one of those variables, which the user need not hear of.
pub fn is_type_address(name: &str) -> bool {
    name.starts_with(HOST_ADDRESS)
}

pub fn accept_host_addresses(module: Module) {
    let instructions = module.definitions().into_iter().flat_map(|function| function.instructions());
    for test in instructions.filter(|each| each.is(LLVMICmp)) {
        for (own, other) in [(0, 1), (1, 0)] {
            let (wanted, found) = (test.operand(own), test.operand(other));
            let Some(description) = description_in(wanted).filter(|_| !found.is_constant()) else { continue };
            let name = format!("{HOST_ADDRESS}{}", description.name());
            let variable = module.global(&name).unwrap_or_else(|| module.add_variable(&name, wanted));
            let at = Builder::before(test);
            let is_hosts = at.compare(LLVMIntEQ, found, at.load(wanted.ty(), variable.value()));
            test.set_operand(other, at.select(is_hosts, wanted, found));
        }
    }
}

fn description_in(value: Value) -> Option<Value> {
    let symbols = if value.is_constant() && value.ty().is_int() { value.symbols() } else { Vec::new() };
    symbols.into_iter().find(|symbol| symbol.name().contains(DESCRIPTION))
}
