//! The `multicore` and `host` targets: a gang is one thread of the host, and LLVM's vectoriser stands in for lanes.

use gangway_abi::Target;
use gangway_facts::machine::Machine;
use gangway_ir::{Builder, Function, Module, Type, Value};
use gangway_offload::Program;
use gangway_offload::base::primitive;

use crate::job::Job;
use crate::vector_maths;

/// The thread that launches a region runs gangs too, on whatever stack it has.
const LARGEST_LOCAL: u64 = 64 << 10;

/// `host` was compiled for the processor that kernels will be.
pub fn machine(target: Target, host: Module, job: &Job) -> Machine {
    // One function may have features of its own.
    let features: Vec<String> =
        host.definitions().into_iter().filter_map(|each| each.option("target-features")).collect();
    let has_avx2 = |list: &String| list.split(',').any(|feature| feature == "+avx2");
    let vector_bytes = if !features.is_empty() && features.iter().all(has_avx2) { 32 } else { 16 };
    let has_vector_maths = job.vector_maths && target == Target::Multicore;
    Machine {
        target,
        title: "Multicore",
        has_gangs: target == Target::Multicore,
        has_threads: false,
        separate_memory: false,
        functions: Vec::new(),
        gang_storage: 0,
        largest_local: LARGEST_LOCAL,
        default_lanes: 1,
        multiplies_matrices: false,
        vector_bytes,
        vector_functions: if has_vector_maths { vector_maths::names(vector_bytes) } else { Vec::new() },
    }
}

/// Links the kernels into `host`, to be optimised with the user's own code.
pub fn generate(program: &Program, machine: &Machine, host: Module) {
    let module = program.module;
    let entries = add_entries(program);
    module.run_passes("always-inline,globaldce");
    for entry in entries {
        avoid_slow_gathers(entry);
        let [_, gang, gangs] = entry.parameters()[..] else { unreachable!("an entry has three parameters") };
        for call in entry.instructions() {
            match call.callee().map(Function::name).as_deref() {
                Some(primitive::GANG) => call.replace_and_erase(gang),
                Some(primitive::GANGS) => call.replace_and_erase(gangs),
                Some(primitive::WORKER | primitive::LANE) => call.replace_and_erase(Value::i32(0)),
                Some(primitive::WORKERS | primitive::LANES) => call.replace_and_erase(Value::i32(1)),
                Some(primitive::TICKET) => call.replace_and_erase(Builder::before(call).take_ticket(call.operand(0))),
                // A group of one thread never reaches these.
                Some(primitive::BARRIER | primitive::SHUFFLE | primitive::STORAGE) => call.erase(),
                _ => {}
            }
        }
    }
    module.run_passes("function(sroa,instsimplify,simplifycfg)");
    // A function whose address is taken must be the host's own, or comparing addresses would fail.
    for function in module.definitions() {
        let escapes = function
            .value()
            .users()
            .iter()
            .any(|user| user.callee() != Some(function) || user.arguments().contains(&function.value()));
        if escapes && host.function(&function.name()).is_some() {
            function.value().make_available_externally();
        }
    }
    module.run_passes("globaldce");
    vector_maths::supply(module, machine.vector_bytes);
    host.link(module);
}

/// The microcode of these processors has made a gather slower than separate loads, which LLVM's costs don't show.
fn avoid_slow_gathers(entry: Function) {
    const SLOW: [&str; 6] = ["skylake", "cascadelake", "cooperlake", "icelake", "tigerlake", "rocketlake"];
    let is_slow = entry.option("target-cpu").is_some_and(|cpu| SLOW.iter().any(|name| cpu.starts_with(name)));
    if let Some(features) = entry.option("target-features").filter(|_| is_slow) {
        entry.set_option("target-features", &format!("{features},+prefer-no-gather"));
    }
}

/// Wraps each kernel in an [`Entry`](gangway_abi::Entry) that takes over its name.
pub fn add_entries(program: &Program) -> Vec<Function> {
    let wrap = |kernel: &gangway_offload::Kernel| {
        let body = program.module.function(&kernel.name).expect("each kernel is a function");
        body.value().named(&format!("{}.body", kernel.name));
        body.make_internal();
        body.add_attribute("alwaysinline");
        let ty = Type::void().function(&[Type::pointer(), Type::i32(), Type::i32()]);
        let entry = program.module.add_function(&kernel.name, ty);
        entry.copy_options_from(body);
        entry.add_attribute("nounwind");
        let (at, words) = (Builder::at_end(entry.add_block("entry")), entry.parameters()[0]);
        let load = |(word, index): (Value, u64)| at.load(word.ty(), at.offset(words, Value::word(8 * index)));
        at.call(body, &body.parameters().into_iter().zip(0..).map(load).collect::<Vec<_>>());
        at.ret();
        entry.adopt_locations(body, kernel.location.line, false);
        entry
    };
    program.kernels().map(wrap).collect()
}
