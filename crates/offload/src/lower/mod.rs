//! Carries out a kernel's plan, against the [`primitive`](crate::base::primitive)s.

mod addresses;
mod apart;
mod batches;
mod claims;
mod cuda;
mod gangs;
mod globals;
mod guards;
mod iteration;
mod layouts;
mod measure;
mod partition;
mod reductions;
mod storage;
mod tables;
mod teams;
mod tiles;
mod walks;

use gangway_abi as abi;
use gangway_diagnostic::Location;
use gangway_facts::kernel::{Amount, Axis, BodyFacts, Role, Size};
use gangway_facts::machine::Machine;
use gangway_ir::{Builder, Function, Module, Value};
use gangway_plan::lanes::FITTED_THREADS;
use gangway_plan::{KernelPlan, Purpose, Schedule, Spread, Tile, Walk};

pub use self::globals::Globals;
use crate::base::access::is_self_contained;
use crate::base::cuda::CudaKernel;
use crate::base::kernels::Kernels;
use crate::base::mark::serial::release_stack;
use crate::base::mark::{Marked, Reduction};
use crate::base::primitive::{GANGS, VECTOR_MATHS, read};
use crate::tree::facts::Examined;

/// One index space, and the directives whose loops make it up, outermost first.
struct Space<'a> {
    spread: Spread,
    members: Vec<&'a Marked>,
    /// The position among its loops of the one that varies fastest, if that is not the last.
    fastest: Option<usize>,
    tiling: Option<tiles::Tiling<'a>>,
    walk: Walk,
    body: &'a BodyFacts,
}

fn spaces<'a>(examined: &'a Examined, plan: &'a KernelPlan) -> Vec<Space<'a>> {
    let constructs = &examined.constructs;
    let mut spaces: Vec<Space> = Vec::new();
    for (index, (marked, each)) in constructs.iter().zip(&plan.loops).enumerate() {
        match each.schedule {
            Schedule::Spread(spread) => {
                let before =
                    |construct| constructs[index..construct].iter().map(|each| each.headers().len()).sum::<usize>();
                let position = |axis: Axis| before(axis.construct) + axis.depth;
                let tiling = |tile: &'a Tile| tiles::Tiling {
                    tile,
                    sides: [tile.rows, Some(tile.columns)].map(|side| side.map(position)),
                    layers: tile.layers.map(position),
                    accesses: &examined.accesses,
                    product: match (tile.purpose, &examined.products[index]) {
                        (Purpose::Product(plan), Some(code)) => Some((plan, code, code.serial.count())),
                        _ => None,
                    },
                    sweeps: &examined.sweeps,
                };
                spaces.push(Space {
                    spread,
                    members: vec![marked],
                    fastest: spread.fastest.map(position),
                    tiling: each.tile.as_ref().map(tiling),
                    walk: each.walk,
                    body: &examined.facts.loops[index].body,
                });
            }
            // A merged loop is its parent's only child, so it comes next.
            Schedule::Merged => spaces.last_mut().expect("a merged loop has a parent").members.push(marked),
            Schedule::InOrder(_) => {}
        }
    }
    spaces
}

/// The function that measures a launch goes into `host`. It skips the launch unless `condition` holds.
pub fn kernel(
    examined: &Examined,
    plan: &KernelPlan,
    condition: Option<Value>,
    kernels: &Kernels,
    globals: &mut Globals,
    machine: &Machine,
    host: Module,
) -> Kernel {
    let function = examined.function;
    function.value().named(&format!("{}_{}", function.name(), machine.target.name()));
    for (call, maths) in examined.maths.iter().zip(&plan.vector_maths) {
        maths.iter().for_each(|maths| use_vector_form(*call, &maths.name));
    }
    let is_self_contained = is_self_contained(function);
    let spaces = spaces(examined, plan);
    spaces.iter().for_each(partition::gather_counts);
    // Code that is taken apart needs each address to stand by itself.
    let is_taken_apart = |tiling: tiles::Tiling| tiling.product.is_some() || !tiling.sweeps.is_empty();
    if machine.has_threads && !spaces.iter().filter_map(|space| space.tiling).any(is_taken_apart) {
        addresses::share(function);
    }

    // A kernel that asks for no scratch memory doesn't get the header, which has the locks.
    let least = if examined.facts.has_locks { 16 } else { 0 };
    let mut scratch = storage::Scratch::new(
        examined,
        plan,
        reductions::partial_bytes(&examined.constructs, plan, machine).max(least),
    );
    apart::mark(examined, plan);
    teams::place_locks(function);
    let tables = tables::Tables::new(examined, plan, &mut scratch);
    let measure = measure::write(host, examined, plan, &spaces, &scratch, condition, machine);
    let gang_record = storage::place(examined, plan, &scratch);
    let copies: Vec<Vec<Value>> =
        spaces.iter().map(|space| space.members[0].reductions().into_iter().map(Reduction::copy).collect()).collect();
    let pending = reductions::join(&examined.constructs, plan, machine);
    if plan.shape.has_threads() {
        guards::insert(function, &spaces, plan);
    }
    if machine.target == abi::Target::Check {
        claims::expose(examined, plan);
    }
    examined.constructs.iter().for_each(release_stack);
    tables.clear_and_pass_on(function);
    reductions::finish(function, &pending, gang_record);
    globals.publish(function, &kernels.parameters);
    let widths = widths(function, plan, kernels);
    for (space, copies) in spaces.iter().zip(&copies).rev() {
        match space.walk {
            Walk::Once { threads } if machine.has_threads => {
                let is_known = threads.is_some_and(|count| plan.shape.lanes == Amount::Constant(count));
                teams::spread(space.members[0], is_known || kernels.cuda.is_some())
            }
            Walk::Once { .. } => {}
            _ => partition::lower(space, copies, widths, machine),
        }
    }
    examined.constructs.iter().for_each(Marked::erase);
    tables.divert_updates(function);
    if plan.role == Role::Contiguous {
        layouts::fix_strides(function, &examined.facts.layouts);
    }
    if !plan.layouts.is_empty() {
        layouts::specialise(function, &plan.layouts);
    }
    if spaces.iter().any(|space| space.tiling.is_some()) {
        function.run_passes("instsimplify");
        addresses::share(function);
    }

    for pointer in &plan.unaliased {
        function.add_parameter_attribute(pointer.word, "noalias");
        // LLVM no longer infers this once the address has been tested.
        if pointer.read_only {
            function.add_parameter_attribute(pointer.word, "readonly");
        }
    }
    let shared_bytes =
        kernels.cuda.map_or(plan.shared_bytes, |_| cuda::place_shared(function, plan.shared_bytes, machine));
    function.add_attribute("convergent");
    // Inlining needs every call to have a place in the source.
    function.fill_locations();
    let waits = (plan.shape.has_threads() || spaces.iter().any(teams::is_team))
        && function.instructions().into_iter().any(|each: Value| each.is_call() && each.call_has("convergent"));
    Kernel {
        name: function.name(),
        location: plan.location.clone(),
        shape: plan.shape.constant(),
        fitted_threads: (plan.shape.lanes == Amount::Fitted).then_some(FITTED_THREADS as u32),
        may_shrink: plan.shape.lanes != Amount::OfTeams,
        deepest_calls: Vec::new(),
        keeps_counters: plan.has_few_gangs()
            || spaces.iter().all(|each| each.spread.levels.gang || matches!(each.walk, Walk::Batched(_))),
        is_tiled_for_reuse: plan.loops.iter().flat_map(|each| &each.tile).any(|tile| tile.purpose.reuses()),
        measure,
        flags: plan.flags
            | (u64::from(waits) * abi::Kernel::SYNCHRONISES)
            | (u64::from(kernels.needs_calling_thread) * abi::Kernel::ON_CALLING_THREAD)
            | (u64::from(is_self_contained) * abi::Kernel::SELF_CONTAINED),
        shared_bytes,
        cuda: kernels.cuda,
    }
}

/// The gangs in the first two dimensions, if a loop must tell the dimensions apart.
fn widths(function: Function, plan: &KernelPlan, kernels: &Kernels) -> Option<[Value; 2]> {
    let value = |size: Size| match size {
        Size::Constant(count) => Value::word(count as u64),
        Size::Variable(word) => function.parameters()[word],
    };
    if let [Some(first), Some(second)] = kernels.widths {
        return Some([first, second].map(value));
    }
    let has_others = plan.loops.iter().filter_map(|each| each.spread()).any(|spread| spread.dealing.dimension > 1);
    has_others.then(|| [read(&Builder::before(function.entry().terminator()), GANGS), Value::word(1)])
}

fn use_vector_form(call: Value, name: &str) {
    let function = call.function().module().declare(&format!("{VECTOR_MATHS}{name}"), call.called_type());
    call.replace_operand(call.called_value(), function.value());
    call.add_call_attribute("memory", 0);
    call.add_call_attribute("willreturn", 0);
}

pub struct Kernel {
    /// A function of the program's module that takes one word for each parameter. A CPU target puts an
    /// [`Entry`](gangway_abi::Entry) of this name into the host's module.
    pub name: String,
    pub location: Location,
    /// Workers and lanes, if both are constants.
    pub shape: Option<(u32, u32)>,
    /// The usual threads of a gang whose lanes are chosen at launch. Its workers are within a warp each, or there is one.
    pub fitted_threads: Option<u32>,
    /// It is right with fewer threads than the launch asks for, which is what it gets if its registers leave no room.
    pub may_shrink: bool,
    /// Its loops over shares of the work are too short, or too far unrolled, for strength reduction to pay.
    pub keeps_counters: bool,
    /// It spends its time in an inner loop, whose addresses LLVM must see to follow from a few strides.
    pub is_tiled_for_reuse: bool,
    /// The host's function that fills in the [`Demand`](gangway_abi::Demand) of each launch.
    pub measure: Function,
    pub(crate) flags: u64,
    pub shared_bytes: u64,
    /// It is launched with the very grid that the program gives, in three dimensions.
    pub cuda: Option<CudaKernel>,
    /// The longest chain of calls from it, outermost first.
    pub deepest_calls: Vec<String>,
}
