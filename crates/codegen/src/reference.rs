//! The references that `-gpu=autocompare` checks a device against, as host code.

use gangway_facts::machine::Machine;
use gangway_ir::Module;
use gangway_offload::{Program, References, Unit};

use crate::{cpu, cuda, device};

/// Gives each variant of `program`, which was built for `machine`, its reference. `None` if that found errors.
pub fn add(program: &mut Program, unit: &mut Unit, machine: &Machine, cuda: &cuda::Linked) -> Option<()> {
    let serial = Machine { has_gangs: false, has_threads: false, default_lanes: 1, ..machine.clone() };
    let references = References::new(unit, &serial, &Vec::from_iter(cuda.names()))?;
    crate::verify(references.program.module);
    generate(&references.program, unit.host);
    references.attach(program, unit.host);
    Some(())
}

fn generate(program: &Program, host: Module) {
    let module = program.module;
    device::make_self_contained(program);
    module.link_library(device::support(include_bytes!(concat!(env!("OUT_DIR"), "/reference.bc"))));
    cpu::add_entries(program);
    module.run_passes("always-inline,globaldce");
    host.link(module);
}
