//! The plan: which loop goes to which level, what each variable is, and why.
//!
//! It is plain data, made from plain [`KernelFacts`]. `-Minfo` prints it and lowering carries it out, so the two can't
//! disagree.

mod facts;
mod kernel;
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
use gangway_directive::{Language, Model, Operator};

pub use self::facts::*;
use self::kernel::best_kernel;
pub(crate) use self::kernel::{outer_constructs, spread_loops};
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
    pub model: Model,
    pub function: String,
    pub location: Location,
    /// The variables that no clause names, and what is done with each.
    pub implicit: Vec<(String, Implicit)>,
    pub kernels: Vec<KernelPlan>,
    /// The loops that might have been parallel, and why each is not.
    pub in_order: Vec<(Location, Obstacle)>,
    /// The directive and the name of each array that is reduced by atomic updates.
    pub atomic_reductions: Vec<(Location, String)>,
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
    pub dealing: Dealing,
    /// Whether its trip count decides how many gangs start.
    pub sets_gangs: bool,
    /// The loop of its index space that varies fastest, if that is not the innermost.
    pub fastest: Option<Axis>,
    /// No iteration counts on coming after another in its gang, or on which gang it is in.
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
    /// It writes an array of which each thread would need a copy.
    OwnState,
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

/// The loop at `index`, and those that are merged into it.
fn space<'a>(schedules: impl Iterator<Item = &'a Schedule>, index: usize) -> Vec<usize> {
    let merged = schedules.skip(index + 1).take_while(|&each| *each == Schedule::Merged).count();
    (index..=index + merged).collect()
}

impl KernelPlan {
    fn space(&self, index: usize) -> Vec<usize> {
        space(self.loops.iter().map(|each| &each.schedule), index)
    }

    fn is_all_on_stack(&self) -> bool {
        self.locals.iter().all(|local| local.home == Home::Stack)
    }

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
    let usages = prepared.parameters.iter().filter(|each| each.flags & gangway_abi::Parameter::NO_COPIES == 0);
    let is_named = |name: &str| region.directive.operands().any(|(_, each)| each.operand.to_string().starts_with(name));
    let components =
        usages.flat_map(|each| &each.usage).flat_map(|usage| usage.components()).filter(|it| !is_named(it.0));
    let implicit = implicit.chain(
        components.map(|(name, is_written)| (name.into(), if is_written { Implicit::Copy } else { Implicit::CopyIn })),
    );
    RegionPlan {
        target: machine.target,
        language: region.directive.language,
        model: region.directive.model,
        function: region.parent.clone(),
        location: region.location.clone(),
        implicit: implicit.chain(prepared.private.iter().map(|name| (name.clone(), Implicit::Private))).collect(),
        kernels,
        in_order: prepared.in_order.clone(),
        atomic_reductions: prepared.atomic_reductions.clone(),
        is_conducted: prepared.conductor.is_some(),
    }
}
