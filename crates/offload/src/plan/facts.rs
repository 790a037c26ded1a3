//! What the planner is told about a kernel.

use std::fmt;

use gangway_diagnostic::Location;
use gangway_directive::Operator;

use crate::region::Size;

#[derive(Clone, Debug, Default)]
pub struct KernelFacts {
    /// Each before those inside it. A compute construct with a reduction is listed too.
    pub loops: Vec<LoopFacts>,
    /// The lines of loops that have no directive.
    pub plain_loops: Vec<u32>,
    pub locals: Vec<LocalFacts>,
    pub pointers: Vec<PointerFacts>,
    /// `num_gangs`, `num_workers` and `vector_length`; a variable is given by its word.
    pub(crate) sizes: [Option<Size>; 3],
    /// It asks which gang, worker or lane it is.
    pub observes_indices: bool,
    pub deep_stack: bool,
    /// Callees find the device's globals through a table in gang storage.
    pub globals_for_callees: bool,
}

#[derive(Clone, Debug)]
pub struct LoopFacts {
    /// Of the directive.
    pub location: Location,
    /// Of the loop statement, and of the others that the directive covers.
    pub line: u32,
    pub inner_lines: Vec<u32>,
    pub parent: Option<usize>,
    pub is_loop: bool,
    pub requested: Levels,
    /// The argument of each level's clause, and whether it is known at launch.
    pub sizes: [Option<Option<Amount>>; 3],
    pub wants_order: bool,
    /// It is declared independent, and its trip count is known on entry.
    pub counted: bool,
    pub obstacle: Option<Obstacle>,
    pub tiled: bool,
    /// Nothing lies between it and its parent.
    pub tight: bool,
    /// The kernel does nothing else.
    pub alone: bool,
    pub reductions: Vec<ReductionFacts>,
}

#[derive(Clone, Debug)]
pub struct ReductionFacts {
    pub name: String,
    /// `None` for a variable that is only assigned.
    pub operator: Option<Operator>,
    pub implicit: bool,
    /// Its target is a local, and not something that all gangs see.
    pub private_target: bool,
}

/// A private variable that is in memory.
#[derive(Clone, Debug)]
pub struct LocalFacts {
    pub name: String,
    pub location: Option<Location>,
    pub size: Option<u64>,
    pub sized_at_launch: bool,
    pub alignment: u64,
    /// The loops whose iterations each have their own, outermost first.
    pub scope: Vec<usize>,
    pub uses: Vec<Use>,
    /// A scalar that no loop inside its scope passes a value out of.
    pub is_temporary: bool,
}

#[derive(Clone, Debug)]
pub struct Use {
    /// The loops around it, outermost first.
    pub loops: Vec<usize>,
    pub writes: bool,
    /// In code that several threads run redundantly, only one would run this.
    pub one_thread: bool,
}

/// A pointer parameter whose memory a thread reaches in no other way.
#[derive(Clone, Copy, Debug)]
pub struct PointerFacts {
    pub word: usize,
    pub read_only: bool,
}

/// A number of gangs, workers or lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Constant(i64),
    /// In this word of the kernel's arguments.
    Word(usize),
    /// The argument of this loop's clause for this level.
    OfLoop(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    EarlyExit(Location),
    Uncounted(Location),
    /// This scalar carries a value from one iteration to the next.
    Recurrence(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::EarlyExit(_) => write!(out, "a `break` or a second condition can end it early"),
            Obstacle::Uncounted(_) => write!(out, "its trip count can't be computed on entry"),
            Obstacle::Recurrence(name) => write!(out, "each iteration uses the `{name}` of the one before"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Gang,
    Worker,
    Vector,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::Gang, Level::Worker, Level::Vector];
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["gang", "worker", "vector"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    pub gang: bool,
    pub worker: bool,
    pub vector: bool,
}

impl Levels {
    /// Outermost first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Level> {
        Level::ALL.into_iter().filter(move |&level| [self.gang, self.worker, self.vector][level as usize])
    }

    pub fn is_empty(self) -> bool {
        self == Levels::default()
    }
}

impl KernelFacts {
    /// Innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loops[index].parent, |&outer| self.loops[outer].parent)
    }

    pub fn descendants(&self, index: usize) -> impl Iterator<Item = usize> {
        (index + 1..self.loops.len()).filter(move |&inner| self.ancestors(inner).any(|outer| outer == index))
    }
}
