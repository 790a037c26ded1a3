//! The plan: which loop goes to which level, what each variable is, and why.
//!
//! It is plain data, made from plain [`KernelFacts`]. `-Minfo` prints it and lowering carries it out, so the two can't
//! disagree.

mod facts;
pub(crate) mod lanes;
mod levels;
mod obstacle;
mod regroup;
mod shape;
mod storage;
mod tables;
#[cfg(test)]
mod tests;
mod tiles;
mod walks;
mod width;

use gangway_abi::{Action, Pass, Target};
use gangway_diagnostic::Location;
use gangway_directive::{Kind, Language, Operator};

pub use self::facts::*;
pub use self::obstacle::*;
pub use self::tables::{Table, TablePlan};
pub use self::tiles::{Order, Purpose, Staged, Tile};
pub use self::walks::Walk;
pub use self::width::WIDE;
use crate::Machine;
use crate::prepare::Prepared;
use crate::problem::{Problem, Problems};
use crate::region::Region;

#[derive(Clone, Debug)]
pub struct RegionPlan {
    pub target: Target,
    pub language: Language,
    pub function: String,
    pub location: Location,
    /// The variables that no clause names, and what is done with each.
    pub implicit: Vec<(String, Implicit)>,
    pub kernels: Vec<KernelPlan>,
    /// The loops that might have been parallel, and why each is not.
    pub in_order: Vec<(Location, Obstacle)>,
    /// The host runs the branches and loops around the kernels.
    pub is_conducted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Implicit {
    Copy,
    CopyIn,
    CopyOut,
    Present,
    FirstPrivate,
    Private,
}

#[derive(Clone, Debug)]
pub struct KernelPlan {
    pub location: Location,
    /// In the order of the facts' loops.
    pub loops: Vec<LoopPlan>,
    pub plain_loops: Vec<u32>,
    /// It runs when the tests of another version fail.
    pub is_fallback: bool,
    /// It runs in place of the next when its outer loops have [`WIDE`] iterations or more.
    pub is_wide: bool,
    pub shape: Shape,
    /// In the order of the facts' locals.
    pub locals: Vec<LocalPlan>,
    /// In the order of the facts' tallies.
    pub tables: Vec<TablePlan>,
    /// In the order of the facts' calls: those that use the target's vector form.
    pub vector_maths: Vec<Option<MathsFacts>>,
    /// It has a second body, for when all of these hold.
    pub layouts: Vec<Layout>,
    /// Its nest was made one index space, whatever levels it names or serial loops it has, for the sake of a tile.
    pub is_regrouped: bool,
    /// Bytes of gang storage.
    pub shared_bytes: u64,
    /// The words that LLVM may take as `noalias`.
    pub unaliased: Vec<PointerFacts>,
    /// The words that point to variables which only reductions touch.
    pub results: Vec<usize>,
    /// The flags of [`gangway_abi::Kernel`].
    pub flags: u64,
}

#[derive(Clone, Debug)]
pub struct LoopPlan {
    pub is_loop: bool,
    pub line: u32,
    pub inner_lines: Vec<u32>,
    pub parent: Option<usize>,
    pub routine: Option<String>,
    pub proviso: Option<String>,
    pub schedule: Schedule,
    /// For launches that are large enough.
    pub tile: Option<Tile>,
    /// For all others.
    pub walk: Walk,
    pub reductions: Vec<ReductionPlan>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Schedule {
    InOrder(Reason),
    /// Its iterations are part of its parent's index space.
    Merged,
    Spread(Spread),
}

/// Who shares a loop's iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    /// As the user would write them.
    pub levels: Levels,
    pub threads: Threads,
    /// Whether its trip count decides how many gangs start.
    pub sets_gangs: bool,
    /// The loop of its index space that varies fastest, if that is not the innermost.
    pub fastest: Option<Axis>,
    /// No iteration counts on coming after another in its gang.
    pub is_unordered: bool,
    /// It has workers only so that the loops inside can have part of a gang each.
    pub is_fitted: bool,
}

/// Who shares a loop's iterations within one gang. The rest of the gang runs each of them redundantly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    None,
    Workers,
    /// Of one worker.
    Lanes,
    All,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// By `seq`, or by `serial`.
    Requested,
    NotIndependent,
    NoLevelLeft,
    /// The loop around it makes better use of the lanes, for this reason.
    Kept(Kept),
    Obstacle(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    Short,
    Strided,
    /// The rest of the outer loop's body would run redundantly.
    SerialWork,
}

#[derive(Clone, Debug)]
pub struct ReductionPlan {
    pub name: String,
    pub operator: Option<Operator>,
    pub implicit: bool,
    pub join: Join,
}

/// How a reduction's copies reach its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    /// There is no copy: one thread's loop updates its own variable.
    Direct,
    /// At the end of the loop.
    WithinGang,
    /// At the end of the kernel. Where gangs repeat each other's work unasked, only the first one's counts.
    AcrossGangs { only_first: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// `None` follows the trip counts.
    pub gangs: Option<Amount>,
    pub workers: Amount,
    pub lanes: Amount,
    /// The workers and lanes asked for, if they didn't fit.
    pub clamped: Option<(i64, i64)>,
}

impl Shape {
    pub fn constant(&self) -> Option<(u32, u32)> {
        match (self.workers, self.lanes) {
            (Amount::Constant(workers), Amount::Constant(lanes)) => Some((workers as u32, lanes as u32)),
            _ => None,
        }
    }

    pub fn has_threads(&self) -> bool {
        self.constant() != Some((1, 1))
    }

    pub fn has_lanes(&self) -> bool {
        self.lanes != Amount::Constant(1)
    }
}

#[derive(Clone, Debug)]
pub struct LocalPlan {
    pub name: String,
    pub is_array: bool,
    pub owner: Owner,
    pub home: Home,
    /// In scratch memory, the copies of a warp's threads take turns in elements of this size, so that accesses coalesce.
    pub interleaved: Option<u64>,
}

/// Who has one copy of a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Gang = 0,
    Worker = 1,
    Thread = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Stack,
    /// In gang storage; each worker's copy is `stride` after the last.
    Shared {
        offset: u64,
        stride: u64,
    },
    Scratch,
}

impl KernelPlan {
    pub fn has_tables(&self) -> bool {
        self.tables.iter().any(|each| each.table.exists())
    }

    pub fn has_few_gangs(&self) -> bool {
        self.flags & gangway_abi::Kernel::FEW_GANGS != 0
    }
}

impl LoopPlan {
    pub fn spread(&self) -> Option<Spread> {
        if let Schedule::Spread(spread) = self.schedule { Some(spread) } else { None }
    }
}

pub(crate) fn region<'a>(
    region: &Region,
    prepared: &Prepared,
    facts: impl Iterator<Item = &'a KernelFacts> + Clone,
    machine: &Machine,
    problems: &mut Problems,
) -> RegionPlan {
    let kernels: Vec<KernelPlan> = facts
        .clone()
        .map(|facts| best_kernel(facts, region.directive.kind, &region.location, machine, problems))
        .collect();
    let is_serial = !facts.flat_map(|each| &each.loops).any(|each| each.counted);
    if let Some((place, obstacle)) = prepared.in_order.first().filter(|_| region.is_kernels() && is_serial) {
        problems.report(&region.location, Problem::KernelsInOrder(place.line, obstacle.clone()));
    }

    let implicit =
        prepared.parameters.iter().filter(|each| each.implicit && !each.name.is_empty()).filter_map(|each| {
            let what = match (each.pass, each.action) {
                (Pass::Value | Pass::CurrentValue, _) => Implicit::FirstPrivate,
                (Pass::Mapped | Pass::Pointer, Action::Copy) => Implicit::Copy,
                (Pass::Mapped | Pass::Pointer, Action::CopyIn) => Implicit::CopyIn,
                (Pass::Pointer, Action::CopyOut) => Implicit::CopyOut,
                (Pass::Mapped | Pass::Pointer, _) => Implicit::Present,
                _ => return None,
            };
            let section = match (&each.bounds, region.directive.language) {
                (None, _) => String::new(),
                (Some([first, count]), Language::Fortran) if first == "0" => format!("(:{count})"),
                (Some([first, count]), Language::Fortran) => format!("({first}+1:{first}+{count})"),
                (Some([first, count]), _) => format!("[{first}:{count}]"),
            };
            Some((format!("{}{section}", each.name), what))
        });
    RegionPlan {
        target: machine.target,
        language: region.directive.language,
        function: region.parent.clone(),
        location: region.location.clone(),
        implicit: implicit.chain(prepared.private.iter().map(|name| (name.clone(), Implicit::Private))).collect(),
        kernels,
        in_order: prepared.in_order.clone(),
        is_conducted: prepared.conductor.is_some(),
    }
}

/// Whether each loop's iterations would be shared out.
pub(crate) fn spread_loops(facts: &KernelFacts, region: &Region, machine: &Machine) -> Vec<bool> {
    let (kind, problems) = (region.directive.kind, &mut Problems::default());
    // A kernel that makes its own tests may be left as it is written, so both count.
    let as_written = levels::assign(facts, kind, machine, problems);
    let best = best_kernel(facts, kind, &region.location, machine, problems);
    let is_spread = |schedule: &Schedule| !matches!(schedule, Schedule::InOrder(_));
    as_written
        .iter()
        .zip(&best.loops)
        .map(|(schedule, each)| is_spread(schedule) || is_spread(&each.schedule))
        .collect()
}

/// If a kernel should have a version in which only so many constructs, from the first, are parallel: see [`WIDE`].
pub(crate) fn outer_constructs(facts: &KernelFacts, region: &Region, machine: &Machine) -> Option<usize> {
    width::outer_constructs(facts, |facts| {
        best_kernel(facts, region.directive.kind, &region.location, machine, &mut Problems::default())
    })
}

fn best_kernel(
    facts: &KernelFacts,
    kind: Kind,
    location: &Location,
    machine: &Machine,
    problems: &mut Problems,
) -> KernelPlan {
    let as_written = kernel(facts, kind, location, machine, problems);
    regroup::for_tiles(facts, as_written, machine, |facts, machine| {
        kernel(facts, kind, location, machine, &mut Problems::default())
    })
}

fn kernel(
    facts: &KernelFacts,
    kind: Kind,
    location: &Location,
    machine: &Machine,
    problems: &mut Problems,
) -> KernelPlan {
    use gangway_abi::Kernel;
    let schedules = levels::assign(facts, kind, machine, problems);
    let shape = shape::choose(facts, &schedules, kind, machine, problems);
    let loops = shape::loops(facts, &schedules, &shape);
    let (locals, mut shared_bytes) = storage::place(facts, &loops, &shape, machine, location, problems);
    let threads = shape.constant().map_or(0, |(workers, lanes)| workers * lanes);
    let tables = tables::place(facts, &schedules, threads.into(), &mut shared_bytes, machine);
    let has_tables = tables.iter().any(|each| each.table.exists());

    let across = |each: &LoopPlan| each.reductions.iter().any(|each| matches!(each.join, Join::AcrossGangs { .. }));
    let spreads = || loops.iter().filter_map(LoopPlan::spread);
    let in_scratch = locals.iter().any(|local| local.home == Home::Scratch);
    let unplaced =
        facts.locals.iter().zip(&locals).any(|(facts, plan)| facts.size.is_none() && plan.home == Home::Stack);
    // Threads that never wait for each other never rely on each other's writes.
    let is_flat = !shape.has_threads()
        || spreads().all(|spread| spread.threads == Threads::All)
            && spreads().count() == 1
            && facts.loops.iter().zip(&loops).any(|(facts, plan)| facts.alone && plan.spread().is_some());
    let flags = [
        (spreads().any(|spread| spread.threads == Threads::Workers), Kernel::WORKER_BARRIERS),
        (loops.iter().any(across) || in_scratch || has_tables, Kernel::FEW_GANGS),
        (facts.deep_stack || unplaced, Kernel::DEEP_STACK),
    ];
    // A CPU loads from any address, and a GPU's lanes with any stride.
    let is_worth_a_body = |layout: &Layout| match layout {
        Layout::Contiguous { .. } => machine.has_gangs && !machine.has_threads,
        Layout::Aligned { .. } => shape.has_threads(),
    };
    let layouts = facts.layouts.iter().copied().filter(is_worth_a_body).collect();
    let own_line = facts.loops.iter().find(|each| kind == Kind::Kernels && each.alone);
    let mut plan = KernelPlan {
        location: own_line.map_or(location, |each| &each.location).clone(),
        plain_loops: facts.plain_loops.clone(),
        is_fallback: facts.is_fallback,
        is_wide: facts.is_wide,
        unaliased: facts.pointers.iter().filter(|each| each.read_only || is_flat).copied().collect(),
        flags: flags.into_iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| flag).sum(),
        loops,
        shape,
        locals,
        tables,
        vector_maths: vector_maths(facts, machine),
        layouts,
        results: facts.results.clone(),
        is_regrouped: false,
        shared_bytes,
    };
    tiles::choose(facts, &mut plan, machine);
    walks::choose(facts, &mut plan, machine);
    plan
}

/// A loop uses vector forms only if none of its calls keeps it from being vectorised.
fn vector_maths(facts: &KernelFacts, machine: &Machine) -> Vec<Option<MathsFacts>> {
    let has_form = |call: &MathsFacts| machine.vector_functions.contains(&call.name);
    let is_vectorised = |line| facts.maths.iter().all(|call| call.line != line || has_form(call) || call.is_exact);
    facts.maths.iter().map(|call| (has_form(call) && is_vectorised(call.line)).then(|| call.clone())).collect()
}
