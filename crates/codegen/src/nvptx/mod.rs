//! The `gpu` target: cubins for the likely GPUs, and PTX that the installed NVIDIA driver compiles for any other.

mod architectures;
mod atomics;
mod barriers;
mod constants;
mod division;
mod halves;
mod libdevice;
mod loads;
mod parameters;
mod ptxas;
mod recurrences;
mod stores;
mod strides;
mod trigonometry;
mod unrolling;

use std::collections::HashSet;

use gangway_diagnostic::Diagnostic;
use gangway_ir::Opcode::*;
use gangway_ir::{
    Builder, Dominators, Function, Global, Loops, Module, Opcode::LLVMAlloca, TargetMachine, Type, Value,
};
use gangway_offload::base::record;
use gangway_offload::{Kernel, Placed, Program, Unit};

use crate::job::Job;
use crate::resources::{REGISTERS, Report};
use crate::{cuda, device, fast_maths, line_info};

/// What gets a cubin if no GPU is named.
const USUAL_ARCHITECTURE: u32 = 90;

pub fn generate(program: &Program, unit: &mut Unit, job: &Job, cuda: &cuda::Linked) -> Result<Placed, String> {
    let wanted = job.architecture.unwrap_or(0);
    let (architecture, version) = architectures::nearest(wanted);
    if job.architecture.is_some_and(|wanted| wanted < architecture) {
        Diagnostic::warning(format!("cc{wanted} is too old; the program will need a GPU of cc{architecture} or later"))
            .emit();
    }
    let machine = TargetMachine::nvptx(&format!("sm_{architecture}"), &format!("+ptx{version}"))?;
    let module = program.module;
    device::make_self_contained(program);
    for kernel in program.kernels() {
        let function = module.function(&kernel.name).expect("each kernel is a function");
        barriers::let_threads_end(function);
        kernel.cuda.inspect(|_| flatten_grid(function));
        kernel.fitted_threads.inspect(|_| barriers::drop_names(function));
    }
    if !job.line_info {
        module.strip_debug_info();
    }
    module.definitions().into_iter().for_each(unrolling::mark);
    cuda.adapt_calls(module)?;
    if module.function("__gangway_is_own").is_some() {
        module.function("malloc").inspect(|malloc| _ = malloc.value().named("__gangway_noted_malloc"));
    }
    machine.retarget(module);
    module.link_library(device::support(include_bytes!(concat!(env!("OUT_DIR"), "/nvptx.bc"))));
    for function in module.definitions() {
        function.instructions().into_iter().for_each(adapt);
    }
    libdevice::link(module, job)?;
    for function in module.functions() {
        function.clear_options();
        for attribute in ["uwtable", "ssp", "sspstrong", "sspreq", "optsize", "minsize"] {
            function.remove_attribute(attribute);
        }
    }
    if job.flush.unwrap_or(job.fast_maths) {
        fast_maths::flush_denormals(module);
    }
    for kernel in program.kernels() {
        let function = module.function(&kernel.name).expect("each kernel is a function");
        function.make_gpu_entry();
        match kernel.shape {
            _ if let Some(cuda) = kernel.cuda => {
                let bounds =
                    ["nvvm.maxntid", "nvvm.minctasm"].into_iter().zip(cuda.bounds).filter(|(_, bound)| *bound > 0);
                bounds.for_each(|(option, bound)| function.set_option(option, &bound.to_string()));
            }
            Some((workers, lanes)) => function.set_option("nvvm.reqntid", &format!("{lanes},{workers},1")),
            None if kernel.may_shrink => {}
            // Left alone, ptxas would keep room for two such gangs.
            None => {
                function.set_option("nvvm.maxntid", &gangway_abi::MOST_THREADS.to_string());
                function.set_option("nvvm.minctasm", "1");
            }
        }
    }
    crate::verify(module);
    machine.run_passes(module, "default<O3>");
    trigonometry::inline(module);
    atomics::allow_on_stack(module, &Vec::from_iter(program.kernels().filter_map(|it| module.function(&it.name))));
    program
        .kernels()
        .filter(|kernel| kernel.keeps_counters && kernel.cuda.is_none())
        .filter_map(|kernel| module.function(&kernel.name))
        .for_each(keep_counters);
    let mut loading_ahead = HashSet::new();
    for kernel in program.kernels() {
        let function = module.function(&kernel.name).expect("each kernel is a function");
        if loads::hoist(function, spare_bytes(kernel)) {
            loading_ahead.insert(&kernel.name);
        }
        halves::pair(function);
    }
    if job.remarks {
        let text = "A recurrence loads an iteration ahead, and keeps in registers what the next one needs";
        unit.remark_on(program, |kernel| Vec::from_iter(loading_ahead.contains(&kernel.name).then(|| text.into())));
    }
    for kernel in program.kernels().filter(|kernel| !kernel.is_tiled_for_reuse && kernel.cuda.is_none()) {
        constants::move_to_host(module.function(&kernel.name).expect("each kernel is a function"), kernel.measure);
    }
    program.kernels().filter_map(|kernel| module.function(&kernel.name)).for_each(parameters::spill);
    module.definitions().into_iter().flat_map(Function::instructions).for_each(align_growing_stack);
    crate::verify(module);
    order_globals(module);
    let ptx = if job.line_info { line_info::assembly(module, machine)? } else { machine.assembly(module)? };
    let apart =
        Vec::from_iter(program.kernels().filter(|kernel| kernel.cuda.is_some()).map(|kernel| kernel.name.as_str()));
    let ptx = architectures::let_kernels_follow_closely(&stores::narrow(&ptx), &apart);
    let ptx = architectures::specialise(&ptx, architecture);
    if let Some(path) = &job.keep_ptx {
        std::fs::write(path, &ptx).map_err(|error| format!("can't write {}: {error}", path.display()))?;
    }
    let cubins = if job.cubins.is_empty() { &[USUAL_ARCHITECTURE] } else { &job.cubins[..] };
    let calls_cuda = !cuda.objects.is_empty();
    let assemble = |path| ptxas::assemble(path, &ptx, cubins, calls_cuda);
    let assembled = job.ptxas.as_deref().filter(|_| job.remarks || !calls_cuda).map_or(Ok(Vec::new()), assemble)?;
    if let Some(first) = assembled.first().filter(|_| job.remarks) {
        let report = Report { architecture: first.architecture, text: &first.log };
        unit.remark_on(program, |kernel| report.remarks(kernel));
    }
    let cubins = Vec::from_iter(assembled.into_iter().filter(|_| !calls_cuda).map(|it| (it.architecture, it.cubin)));
    let embed = |object: &cuda::Object| (unit.host.bytes(&object.fat_binary), object.fat_binary.len() as u64);
    let image = record::image(unit.host, &ptx, &Vec::from_iter(cuda.objects.iter().map(embed)));
    Ok(Placed { image: Some(image), binaries: Some(record::binaries(unit.host, &cubins)), constants: None })
}

/// Has the primitives count through all three dimensions of a launch.
fn flatten_grid(kernel: Function) {
    use gangway_offload::base::primitive::{BARRIER, GANG, GANGS, LANE, LANES, WORKER, WORKERS};
    for call in kernel.instructions() {
        if let Some(name) =
            [GANG, GANGS, WORKER, WORKERS, LANE, LANES, BARRIER].into_iter().find(|name| call.calls(name))
        {
            let flat = kernel.module().declare(&format!("{name}_in_grid"), call.called_type());
            call.replace_operand(call.called_value(), flat.value());
        }
    }
}

/// `ptxas` merges accesses to the stack into ones of 16 bytes, whatever alignment an `alloca` has asked for.
fn align_growing_stack(local: Value) {
    if local.is(LLVMAlloca) && local.allocated_size().is_none() {
        local.aligned(local.alignment().max(16));
    }
}

/// A quarter of the registers that a thread of the kernel can have.
fn spare_bytes(kernel: &Kernel) -> u64 {
    let unknown = if kernel.may_shrink { 1 } else { gangway_abi::MOST_THREADS };
    let threads = kernel.shape.map_or(unknown, |(workers, lanes)| workers * lanes);
    (REGISTERS / u64::from(threads)).min(256)
}

/// PTX must define a global before any that points to it. LLVM would bring such globals forward in an order that differs from
/// run to run, so the same source would not give the same object.
fn order_globals(module: Module) {
    fn visit(global: Global, seen: &mut HashSet<Value>, pointing: &mut Vec<Global>) {
        if seen.insert(global.value()) {
            let symbols = global.initializer().map(Value::symbols).unwrap_or_default();
            let targets = Vec::from_iter(symbols.into_iter().filter_map(Value::as_global));
            targets.iter().for_each(|&target| visit(target, seen, pointing));
            pointing.extend((!targets.is_empty()).then_some(global));
        }
    }
    let (mut seen, mut pointing) = (HashSet::new(), Vec::new());
    for global in module.globals().into_iter().filter(|global| !global.name().starts_with("llvm.")) {
        visit(global, &mut seen, &mut pointing);
    }
    pointing.into_iter().for_each(|global| global.move_to_end(module));
}

/// Hides from LLVM's strength reduction the counters that step by the size of the launch. It would set up a pointer
/// for each array before a loop that runs once, and give an unrolled loop a counter for each copy of the body.
fn keep_counters(kernel: Function) {
    let loops = Loops::new(&Dominators::new(kernel));
    for (natural, phi) in
        loops.all.iter().flat_map(|natural| natural.header.phis().into_iter().map(move |phi| (natural, phi)))
    {
        for (position, (next, from)) in phi.incoming().into_iter().enumerate() {
            let steps =
                next.is(LLVMAdd) && next.operands().iter().any(|&step| !step.is_constant() && !natural.defines(step));
            if steps && natural.contains(from) {
                phi.set_operand(position, Builder::before(from.terminator()).freeze(next));
            }
        }
    }
}

/// Rewrites what the host's IR says in a way that the GPU can't take.
fn adapt(instruction: Value) {
    if instruction.is_atomic() {
        atomics::adapt(instruction);
    } else if instruction.calls("printf") {
        print(instruction, &instruction.arguments());
    } else if instruction.calls("__printf_chk") {
        print(instruction, &instruction.arguments()[1..]);
    }
}

/// `vprintf` takes the arguments as one record.
fn print(call: Value, arguments: &[Value]) {
    let at = Builder::before(call);
    let ty = Type::record(&arguments[1..].iter().map(|each| each.ty()).collect::<Vec<_>>());
    let record = call.function().local(ty, "arguments").aligned(8);
    at.store(at.aggregate(ty, &arguments[1..]), record);
    call.replace_and_erase(at.call_named("vprintf", Type::i32(), &[arguments[0], record]));
}
