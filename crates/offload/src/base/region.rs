//! A compute construct, once it is a function of its own.

use gangway_abi::{Action, Target};
use gangway_diagnostic::Location;
use gangway_directive::{Directive, Kind};
use gangway_facts::kernel::Size;
use gangway_ir::DebugType;

use super::cuda::CudaKernel;

#[derive(Clone, Debug)]
pub struct Region {
    /// The name of its function, which takes the address of each variable.
    pub name: String,
    /// The source function that holds it.
    pub parent: String,
    pub location: Location,
    pub directive: Directive,
    /// In the order of the host's captures.
    pub variables: Vec<Variable>,
    pub default_present: bool,
    pub sizes: Sizes,
    /// If it is offered in place of several neighbours: where those are.
    pub joins: Vec<Location>,
    /// If it is a kernel of CUDA Fortran's. It then counts as an OpenMP region whose threads all run the kernel's body.
    pub cuda: Option<CudaKernel>,
}

impl Region {
    pub fn is_kernels(&self) -> bool {
        self.directive.kind == Kind::Kernels
    }

    pub fn is_joined(&self) -> bool {
        !self.joins.is_empty()
    }
}

/// What the construct asks for on each [`Target`].
#[derive(Clone, Debug)]
pub struct Sizes(pub [Asked; 4]);

#[derive(Clone, Copy, Debug, Default)]
pub struct Asked {
    /// The gangs in all dimensions together, `num_workers` and `vector_length`.
    pub levels: [Option<Size>; 3],
    /// The gangs in the first two dimensions, if `num_gangs` has several arguments.
    pub widths: [Option<Size>; 2],
}

impl Sizes {
    pub fn on(&self, target: Target) -> Asked {
        self.0[target as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Option<Size>> {
        self.0.iter().flat_map(|asked| asked.levels.iter().chain(&asked.widths))
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for the compiler's own.
    pub name: String,
    /// `None` if only the host code knows.
    pub size: Option<u64>,
    pub sharing: Sharing,
    /// The symbol, if it is a global.
    pub global: Option<String>,
    /// Its type in the source, if that is known.
    pub ty: Option<DebugType>,
    /// For the data of a Fortran descriptor: the position of the variable that is the descriptor.
    pub descriptor: Option<usize>,
    pub sections: Sections,
    /// The position of the variable that holds its size, for an array that iterations may need copies of.
    pub size_at: Option<usize>,
}

/// What the visible clauses say of where a variable's data is.
#[derive(Clone, Debug, Default)]
pub struct Sections {
    /// Some clause gives it bounds.
    pub are_named: bool,
    /// The positions of the variables whose captures lead to the sections after the first.
    pub more: Vec<usize>,
    /// If each clause names one element, the nearest.
    pub element: Option<Element>,
}

/// A clause such as `copy(p[n])`.
#[derive(Clone, Debug)]
pub struct Element {
    pub location: Location,
    pub written: String,
    /// What was more likely meant, as `p[0:n]`.
    pub section: String,
    /// In C, where it may be a whole row.
    pub bytes: Option<u64>,
}

impl Variable {
    pub fn new(name: &str, size: Option<u64>, sharing: Sharing) -> Variable {
        Variable {
            name: name.into(),
            size,
            sharing,
            global: None,
            ty: None,
            descriptor: None,
            sections: Sections::default(),
            size_at: None,
        }
    }
}

/// How a region may use a variable, by its clauses or the implicit rules (OpenACC 3.3, section 2.6.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Bytes that the region only reads, as they were at its start: what `firstprivate` copies from.
    Source,
    /// A scalar in no clause.
    Scalar(Scalar),
    /// A pointer whose target the region uses. The pointer itself is firstprivate.
    Pointer(Pointer),
    /// Data that the region shares with the host's data environment.
    Mapped(Mapped),
    /// A pointer or a descriptor of the host's, to which the region only gives its last value.
    Returned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scalar {
    /// `copy` and not `firstprivate`, as under `kernels`.
    pub shared: bool,
    /// Its address is known elsewhere, so it may be present.
    pub escapes: bool,
    /// A pointer may lead to it.
    pub aliased: bool,
    /// The host may read what the region leaves in it.
    pub live_after: bool,
    /// It is `firstprivate`, but is shared after all if the region changes it only atomically.
    pub shared_if_atomic: bool,
    /// It is `firstprivate`, and the host goes on to read it as if it had the region's value.
    pub is_missed: bool,
    /// It is the one copy of a `firstprivate` variable that OpenMP's teams share.
    pub is_teams_copy: bool,
    /// It is a name for part of another variable, as `associate` or a reference gives.
    pub is_part: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    /// It is `restrict`, and no other captured pointer is made from it.
    pub exclusive: bool,
    /// It is in a `deviceptr` clause.
    pub device: bool,
    /// A visible data clause names it.
    pub named: bool,
    /// One names it with no bounds, to say that it or its target is present.
    pub is_said_present: bool,
    /// One lists it, and leaves its range to be inferred.
    pub is_listed: bool,
    /// As [`Scalar::is_missed`].
    pub is_missed: bool,
    /// The host is owed what the region assigns to it, but no assignment was seen before calls were inlined.
    pub is_owed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mapped {
    /// A visible data clause names it.
    pub named: bool,
    /// That clause has settled whether it is present: it is on this construct, or is `no_create`.
    pub settled: bool,
    /// A visible data clause names one of its members, so it may be present in pieces.
    pub in_pieces: bool,
    /// It may be in read-only memory, so only a plain write makes it copied back.
    pub constant: bool,
    /// It is a whole object, reached by its own name and not through a reference.
    pub distinct: bool,
    /// It is a Fortran dummy that is no target, so no pointer may be used to change it, or to read what is changed through it.
    pub is_unaliased: bool,
    /// It is a dummy array whose last extent is 1, as old programs write for `*`.
    pub is_open_ended: bool,
    /// A visible clause names it with no section, and so may have copied only what its declaration shows.
    pub is_copied_as_declared: bool,
    /// It is a local that no code outside the region reads afterwards.
    pub is_unread_after: bool,
    /// It is such a local, and the region itself may run again.
    pub may_repeat: bool,
    /// What OpenMP's `defaultmap` does with it, if no clause of the construct names it.
    pub action: Option<Action>,
}
