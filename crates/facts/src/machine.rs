//! What a target tells the planner about itself.

use gangway_abi::Target;

#[derive(Clone, Debug)]
pub struct Machine {
    pub target: Target,
    /// What remarks call its code, as in "Generating NVIDIA GPU code".
    pub title: &'static str,
    /// Whether it runs more than one gang.
    pub has_gangs: bool,
    /// Whether a gang has threads. If so, neighbouring threads get neighbouring iterations; if not, each gang gets one
    /// contiguous block, for the vectoriser to work on.
    pub has_threads: bool,
    /// Whether its memory is apart from the host's. Its kernels can then call only what they carry, and `functions`.
    pub separate_memory: bool,
    /// The library functions that it has besides [`library::MATHS`](gangway_idioms::library::MATHS).
    pub functions: Vec<String>,
    /// Bytes of storage that a gang's threads can share.
    pub gang_storage: u64,
    /// The largest private variable that stays on a thread's stack.
    pub largest_local: u64,
    /// Lanes in a gang of one worker, when the user names no number.
    pub default_lanes: u32,
    /// Whether sums of products of doubles may go to its matrix instructions, which round as fused multiplications and additions do.
    pub multiplies_matrices: bool,
    /// The width of one thread's vector registers.
    pub vector_bytes: u64,
    /// The maths functions that it supplies as [`VECTOR_MATHS`](gangway_offload::base::primitive::VECTOR_MATHS).
    pub vector_functions: Vec<String>,
}

/// The names by which `device_type` knows a target, the most specific first.
pub fn device_names(target: Target) -> &'static [&'static str] {
    match target {
        Target::Gpu | Target::Check => {
            &["nvidia", "acc_device_nvidia", "tesla", "gpu", "not_host", "acc_device_not_host"]
        }
        Target::Multicore => &["multicore", "host", "acc_device_host"],
        Target::Host => &["host", "acc_device_host"],
    }
}

/// The sizes at which the planner's costs tip one way or the other, for the passes that restructure a region.
pub struct Limits {
    /// Inside a loop that runs in order, a nest of fewer iterations is not worth a launch each time round.
    pub worth_a_launch: u64,
    /// A loop of fewer iterations stays in its thread, where it is unrolled.
    pub worth_lanes: u64,
    /// A loop of fewer iterations is better run by the host, if one inside it has or may have `fills_a_device`.
    pub few_gangs: u64,
    pub fills_a_device: u64,
    /// A reduction of more scalars, or of an unknown number, is better done by atomic updates than in copies.
    pub scalars_in_registers: u64,
    /// A parallel loop of more instructions would run short of registers, and so is not made by fusion.
    pub fused_instructions: usize,
    /// So many operations take as long as one byte from or to memory, which is what computing an element again may cost.
    pub operations_for_byte: u64,
    /// A nest of more iterations keeps a GPU busy as it is, and shorter loops inside it don't repay a launch each.
    pub distributed_cases: u64,
    pub distributed_trips: u64,
}
