//! Why a loop runs in order or needs a test, and how that is put to the user.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use gangway_diagnostic::Location;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    EarlyExit(Location),
    Uncounted(Location),
    /// This line may change what the loop's test reads.
    BoundMayChange {
        name: String,
        line: u32,
    },
    /// This scalar carries a value from one iteration to the next, or out of the loop.
    Recurrence {
        name: String,
        write_line: u32,
        carried: Carried,
    },
    /// In another order, the reals that it accumulates into this scalar would round differently.
    Rounding {
        name: String,
    },
    Dependence(Conflict),
    /// What this call does to memory is not known.
    Call {
        function: String,
        line: u32,
    },
    /// This line allocates or frees memory that is not a temporary of a size known at launch.
    Heap {
        line: u32,
    },
    /// It writes this local array, whose size changes from one iteration of an outer loop to the next.
    OwnArray {
        name: String,
    },
    HoldsDirective,
    TooShort,
    /// By `seq`.
    Requested,
    /// By `-acc=noautopar`.
    Disabled,
}

/// What a loop carries in a scalar, and the line that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    /// No line reads it.
    LastValue,
    /// Its new value doesn't follow from its old one.
    Copy { line: u32 },
    /// It does, and goes nowhere else until the loop ends.
    Result { line: u32 },
    /// It does, and the iterations act on it, as on a running total.
    RunningValue { line: u32 },
}

/// A write, and an access that may meet it in another iteration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub written: String,
    pub write_line: u32,
    pub other: String,
    pub other_line: u32,
    pub both_write: bool,
    pub cause: Cause,
    /// Fortran has no `restrict`.
    pub is_fortran: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The subscripts are affine, and don't keep the accesses apart.
    Carried,
    /// A subscript is not affine.
    Subscript,
    /// They go through different pointers, and no test before the loop can tell whether those overlap.
    Overlap,
    Volatile,
}

/// What a test at launch is about.
#[derive(Clone, Debug, Default)]
pub struct Precondition {
    /// Each array that is written, and the others that must not overlap it.
    pub apart: BTreeMap<String, BTreeSet<String>>,
    /// The arrays whose own subscripts must keep iterations apart.
    pub strided: BTreeSet<String>,
}

impl Precondition {
    pub fn join(mut self, other: Precondition) -> Precondition {
        other.apart.into_iter().for_each(|(written, others)| self.apart.entry(written).or_default().extend(others));
        self.strided.extend(other.strided);
        self
    }

    pub fn add(&mut self, written: String, other: Option<String>) {
        match other.filter(|other| *other != written) {
            Some(other) if self.apart.get(&other).is_some_and(|others| others.contains(&written)) => {}
            Some(other) => _ = self.apart.entry(written).or_default().insert(other),
            None => _ = self.strided.insert(written),
        }
    }
}

impl fmt::Display for Precondition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |names: &BTreeSet<String>| Vec::from_iter(names.iter().map(String::as_str)).join(", ");
        let overlaps =
            self.apart.iter().map(|(written, others)| format!("{written} does not overlap {}", list(others)));
        let strides = (!self.strided.is_empty())
            .then(|| format!("the strides and offsets of {} keep its iterations apart", list(&self.strided)));
        out.write_str(&overlaps.chain(strides).collect::<Vec<_>>().join(" and "))
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Conflict { written, write_line, other, other_line, .. } = self;
        let verb = if self.both_write { "write" } else { "read" };
        match self.cause {
            Cause::Volatile => write!(out, "line {write_line} uses the volatile `{written}`"),
            Cause::Carried => write!(
                out,
                "line {write_line} writes an element of `{written}` that line {other_line} can {verb} in another iteration"
            ),
            Cause::Subscript => write!(
                out,
                "line {write_line} writes `{written}` and line {other_line} {verb}s it, at subscripts that can't be told apart"
            ),
            Cause::Overlap => {
                write!(
                    out,
                    "line {write_line} writes `{written}`, which may overlap the `{other}` that line {other_line} {verb}s"
                )
            }
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::EarlyExit(place) => {
                write!(out, "a jump or a second condition at line {} can end it early", place.line)
            }
            Obstacle::Uncounted(_) => write!(out, "its trip count can't be computed on entry"),
            Obstacle::BoundMayChange { name, line } => write!(out, "line {line} may change its bound, `{name}`"),
            Obstacle::Recurrence { name, write_line, carried } => match carried {
                Carried::LastValue => {
                    write!(out, "the `{name}` that line {write_line} sets last is used after the loop")
                }
                Carried::Copy { line } | Carried::Result { line } | Carried::RunningValue { line } => {
                    write!(out, "line {line} uses the `{name}` that line {write_line} sets in the iteration before")
                }
            },
            Obstacle::Rounding { name } => write!(out, "in another order `{name}` would round differently"),
            Obstacle::Dependence(conflict) => conflict.fmt(out),
            Obstacle::Call { function, line } => {
                write!(out, "the call to `{function}` at line {line} may need the order")
            }
            Obstacle::Heap { line } => {
                write!(out, "line {line} needs the heap, which is too small for every thread to use")
            }
            Obstacle::OwnArray { name } => write!(out, "threads can't share `{name}`, whose size changes"),
            Obstacle::HoldsDirective => write!(out, "a directive puts the parallelism on a loop inside it"),
            Obstacle::Requested => write!(out, "it is marked `seq`"),
            Obstacle::TooShort => write!(out, "it is too short to be worth a kernel"),
            Obstacle::Disabled => write!(out, "it has no directive, and -acc=noautopar is given"),
        }
    }
}

impl Obstacle {
    /// Where to point, if not at the directive.
    pub fn place(&self) -> Option<&Location> {
        if let Obstacle::EarlyExit(place) | Obstacle::Uncounted(place) = self { Some(place) } else { None }
    }

    /// The variable that carries a dependence.
    pub fn variable(&self) -> Option<&str> {
        match self {
            Obstacle::Recurrence { name, .. } | Obstacle::Dependence(Conflict { written: name, .. }) => Some(name),
            _ => None,
        }
    }

    /// What would let the loop run in parallel. A change that could alter a right program's result comes with the
    /// condition under which it doesn't.
    pub fn remedy(&self) -> String {
        match self {
            Obstacle::EarlyExit(_) => "remove the `break` or `exit`, if the later iterations may run too".into(),
            Obstacle::Uncounted(_) => {
                "give it an integer counter, with a bound and a step that the loop leaves alone".into()
            }
            Obstacle::BoundMayChange { name, .. } => {
                format!("copy `{name}` to a local variable before the loop, if the loop never changes it")
            }
            Obstacle::Recurrence { name, carried, .. } => match carried {
                Carried::LastValue => format!("work out the last `{name}` after the loop"),
                Carried::Copy { .. } => {
                    format!("have each iteration set `{name}` for itself before it uses it")
                }
                Carried::Result { .. } => {
                    format!("add `reduction(OP:{name})`, if each iteration only applies that one operator to `{name}`")
                }
                Carried::RunningValue { .. } => {
                    format!("compute each `{name}` from the counter, or store them all in an earlier loop")
                }
            },
            Obstacle::Rounding { name } => format!("name `{name}` in a reduction, if the order doesn't matter"),
            Obstacle::Dependence(Conflict { written, cause, is_fortran, .. }) => match cause {
                Cause::Carried => format!(
                    "write to another array if no iteration is meant to see another's writes, \
                     or make `{written}` private if it is only scratch space"
                ),
                Cause::Subscript => "add `loop independent`, if no element is used by two iterations".into(),
                Cause::Overlap if *is_fortran => {
                    format!("add `loop independent`, if nothing else here overlaps `{written}`")
                }
                Cause::Overlap => format!("declare `{written}` with `restrict`, if nothing else here overlaps it"),
                Cause::Volatile => "add `loop independent`, if the order doesn't matter".into(),
            },
            Obstacle::Heap { .. } | Obstacle::OwnArray { .. } => {
                "use an array whose size is known before the region".into()
            }
            Obstacle::Call { .. } => "add `loop independent`, if the order of the calls doesn't matter".into(),
            Obstacle::HoldsDirective | Obstacle::TooShort | Obstacle::Requested | Obstacle::Disabled => {
                "give it a `loop independent`, if its iterations are".into()
            }
        }
    }
}
