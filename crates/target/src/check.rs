//! The `check` target: the GPU's lowered kernels as host code, with the runtime standing in for the hardware and
//! vetting each access.

use gangway_abi::check;
use gangway_diagnostic::Location;
use gangway_ir::{Builder, Function, Module, Opcode::*, Type, Value};
use gangway_offload::{Program, primitive, table};

use crate::{cpu, device};

/// Links the kernels into `host`, and returns their image.
pub fn generate(program: &Program, host: Module) -> Value {
    const IMAGE: &str = "gangway.check.image";
    let module = program.module;
    device::make_self_contained(program);
    module.run_passes("function(sroa,instsimplify,simplifycfg,sroa),globaldce");
    let constants: Vec<(Value, u64)> =
        module.globals().into_iter().map(|each| (each.value(), each.ty().size())).collect();
    module.definitions().into_iter().for_each(instrument);
    module.link_library(device::support(include_bytes!(concat!(env!("OUT_DIR"), "/check.bc"))));
    // Every function now calls the runtime, whatever was inferred of it.
    module.definitions().into_iter().for_each(|function| function.remove_attribute("memory"));
    cpu::add_entries(program);
    module.run_passes("always-inline");
    table::image(module, None, &constants).named(IMAGE).set_linkage(gangway_ir::Linkage::LLVMExternalLinkage);
    host.link(module);
    let image = host.global(IMAGE).expect("the image was linked");
    image.make_private();
    image.value()
}

fn instrument(function: Function) {
    let module = function.module();
    for instruction in function.instructions() {
        // Hints for the GPU's optimiser would draw warnings from the host's.
        instruction.remove_metadata("llvm.loop");
        let at = Builder::before(instruction);
        let site = || {
            let frames = instruction.location().map(|location| location.frames()).unwrap_or_default();
            match frames.into_iter().find(|frame| frame.line != 0) {
                Some(frame) => table::site(module, &frame.function, &Location::new(frame.file, frame.line)),
                None => table::site(module, &function.name(), &Location::new(module.source_name(), 0)),
            }
        };
        let vet = |address: Value, size: Value, is_write: bool| {
            if !address.objects().iter().all(|object| object.is(LLVMAlloca)) {
                let size = at.resize(size, Type::i64(), false);
                at.call_named(check::ACCESS, Type::void(), &[site(), address, size, Value::word(is_write.into())]);
            }
        };
        if let Some((address, ty)) = instruction.access() {
            vet(address, Value::word(u64::from(ty.bits()).div_ceil(8)), !instruction.is(LLVMLoad));
        } else if instruction.is_block_write() {
            vet(instruction.operand(0), instruction.operand(2), true);
            if instruction.is_block_copy() {
                vet(instruction.operand(1), instruction.operand(2), false);
            }
        } else if instruction.calls(primitive::BARRIER) {
            at.call_named(
                check::BARRIER,
                Type::void(),
                &[site(), at.resize(instruction.operand(0), Type::i64(), false)],
            );
            instruction.erase();
        } else if instruction.calls(primitive::SHUFFLE) {
            let arguments = [vec![site()], instruction.arguments()].concat();
            instruction.replace_and_erase(at.call_named(check::SHUFFLE, Type::i32(), &arguments));
        }
    }
}
