//! The `check` target: the GPU's lowered kernels as host code, with the runtime standing in for the hardware and
//! vetting each access.

mod guard;
pub mod host;
mod kernels;
mod locals;
pub mod names;
mod record;
mod taints;

use std::collections::HashMap;

use gangway_ir::{Module, Value};
use gangway_offload::base::record::extents;
use gangway_offload::{Placed, Program};

use crate::{cpu, device};

/// Links the kernels into `host`, and returns their image.
pub fn generate(program: &Program, host: Module) -> Placed {
    const CONSTANTS: &str = "gangway.check.constants";
    let module = program.module;
    device::make_self_contained(program);
    module.run_passes("function(sroa,instsimplify),always-inline,function(sroa,simplifycfg,sroa),globaldce");
    let constants: Vec<(Value, u64)> =
        module.globals().into_iter().map(|each| (each.value(), each.ty().size())).collect();
    let mut fetched = HashMap::new();
    for variant in &program.variants {
        for kernel in variant.kernels.iter().filter_map(|kernel| module.function(&kernel.name)) {
            kernel.set_option(record::PARENT, &variant.plan.function);
            fetched.insert(kernel, variant.fetched());
        }
    }
    for function in module.definitions() {
        locals::instrument(function);
        kernels::instrument(function, &fetched.remove(&function).unwrap_or_default());
    }
    module.link_library(device::support(include_bytes!(concat!(env!("OUT_DIR"), "/check.bc"))));
    // Every function now calls the runtime, whatever was inferred of it.
    module.definitions().into_iter().for_each(|function| function.remove_attribute("memory"));
    cpu::add_entries(program);
    module.run_passes("always-inline");
    if !constants.is_empty() {
        extents(module, CONSTANTS, &constants).set_linkage(gangway_ir::Linkage::LLVMExternalLinkage);
    }
    host.link(module);
    let array = host.global(CONSTANTS).inspect(|array| array.make_private());
    Placed {
        constants: array.map(|array| (array.value().named("gangway.constants"), constants.len() as u64)),
        ..Placed::default()
    }
}
