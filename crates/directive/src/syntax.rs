//! A parsed directive. Expressions stay opaque text: the language's own compiler resolves them.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub kind: Kind,
    /// The argument of `wait(...)`, `cache(...)` or `routine(...)` is the first clause, of the kind of that name. A bare
    /// `wait` directive has a `Wait` clause with no arguments.
    pub clauses: Vec<Clause>,
    pub language: Language,
    pub model: Model,
}

/// What the user wrote. The others are translated to OpenACC's terms, with some clauses that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    OpenAcc,
    OpenMp,
    /// Fortran's `do concurrent`, with no directive.
    Concurrent,
}

/// The syntax that a directive was read in, and prints in. Fortran's is in lower case outside literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// C and C++.
    C,
    Fortran,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Parallel,
    Serial,
    Kernels,
    ParallelLoop,
    SerialLoop,
    KernelsLoop,
    Loop,
    Data,
    EnterData,
    ExitData,
    Update,
    HostData,
    Declare,
    Routine,
    Atomic,
    Wait,
    Cache,
    Init,
    Shutdown,
    Set,

    // Only translations have these.
    /// A block of a compute construct that has variables of its own, such as OpenMP's `task`.
    Scope,
    /// The point between the two phases of an iteration of a scan.
    Scan,
    /// More data clauses for the next directive. A loop may run it many times.
    More,
    /// Code that doesn't run where it stands, but becomes a function of its `Object`: a mapper, or a declared reduction.
    Outlined,
    /// In a declared reduction, the point at which its `Object` has been initialised and is about to be combined.
    Exchange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub modifiers: Vec<Modifier>,
    /// For `reduction`.
    pub operator: Option<Operator>,
    /// The operator as it was written: `ieor` and `.neqv.` are the same one.
    pub operator_spelling: Option<&'static str>,
    pub arguments: Vec<Argument>,
}

/// Older spellings, such as `pcopy`, parse to the clause that they stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Async,
    Attach,
    Auto,
    Bind,
    Cache,
    Capture,
    Collapse,
    Copy,
    CopyIn,
    CopyOut,
    Create,
    Default,
    DefaultAsync,
    Delete,
    Detach,
    Device,
    DeviceNum,
    DevicePtr,
    DeviceResident,
    DeviceType,
    Finalize,
    FirstPrivate,
    Gang,
    /// `host` or `self` on `update`.
    Host,
    If,
    IfPresent,
    Independent,
    Link,
    NoCreate,
    NoHost,
    NumGangs,
    NumWorkers,
    Present,
    Private,
    Read,
    Reduction,
    Routine,
    /// `self` on a compute construct.
    SelfCondition,
    Seq,
    Tile,
    Update,
    UseDevice,
    Vector,
    VectorLength,
    Wait,
    Worker,
    Write,

    // Only translations have these.
    /// The device that OpenMP's `device` names.
    OnDevice,
    /// Scalars that are in an implicit `copy`.
    ImplicitCopy,
    /// The compute construct is a league of teams, whose threads have not started.
    Teams,
    /// Each gang that reaches the loop runs all of it.
    InTeam,
    /// The construct starts threads, which the program can count.
    Threads,
    /// How many it asks for.
    NumThreads,
    /// It has only one unless this holds.
    IfParallel,
    /// The size of the chunks that are dealt to them, or a star for one chunk each.
    Schedule,
    /// The `firstprivate` variables of the compute construct that each of them copies again.
    ThreadCopies,
    /// Each iteration of the loop is a thread of the gang, and they may wait for each other. The first value bounds their number,
    /// and the second does so more loosely, in case only the device can compute the first.
    EveryThread,
    LastPrivate,
    /// Its step is in the next clause.
    Linear,
    Step,
    /// The loop's reductions are scans, which count the current iteration or leave it out.
    Inclusive,
    Exclusive,
    /// The variables in no clause are `firstprivate`: `all` of them, or those that would be so in a `task`.
    ImplicitPrivate,
    /// What is done with the variables in no clause, and the category that this holds for.
    DefaultMap,
    /// The host goes on without waiting for the directive.
    NoWait,
    /// The task before it has its dependences.
    Depends,
    /// The program counts on regions reaching all of the host's memory.
    Unified,
    /// The name of the mapper for the clause before it. As the first clause, it is for the variables in no clause.
    Mapper,
    Object,
    /// The variable that an `Outlined` construct is the reduction of.
    Combines,
    /// Where a `routine` is bound: `host`, `nohost`, and the constructs that must be around the call.
    Context,
    /// The loop's counters have their last values after it.
    LastCounters,
    /// The private variables around the loop are each thread's own.
    OwnState,
    /// The construct around the loop decides who shares it.
    Unbound,
    /// The variables of a `do concurrent` with `shared` locality: what one iteration defines, no other uses. Under
    /// `ImplicitPrivate`, those that get no copy.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Always,
    AlwaysIn,
    AlwaysOut,
    Capture,
    Force,
    ReadOnly,
    Zero,
    /// Only in translations: the data must be present already.
    Present,
    /// Only in translations: `finalize`, for one clause.
    Finalize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Multiply,
    Max,
    Min,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    /// Fortran's `.eqv.`.
    Equivalent,
    /// Only in translations: the program's own combiner.
    Declared,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// `num:`, `length:` and `queues:` say nothing more than their absence, and leave no label.
    pub label: Option<Label>,
    pub operand: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    DevNum,
    Dim,
    Static,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Expression(String),
    Variable(Variable),
    /// A word that is not evaluated: the argument of `default`, `device_type`, `bind` or `routine`.
    Name(String),
    Star,
}

/// `grid.rows[k].cells[lo:n][:]` has the base `grid.rows[k].cells` and two subscripts, and so has Fortran's
/// `grid%rows(k)%cells(lo:hi, :)`. A common block is a base with its slashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub base: String,
    pub subscripts: Vec<Subscript>,
    pub language: Language,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subscript {
    Index(String),
    /// Only in C.
    Range {
        lower: Option<String>,
        length: Option<String>,
    },
    /// Only in C, in OpenMP's `update`.
    Strided {
        lower: String,
        length: String,
        stride: String,
    },
    /// Only in Fortran.
    Triplet {
        lower: Option<String>,
        upper: Option<String>,
        stride: Option<String>,
    },
}

impl Directive {
    /// As near as can be to what the user called it.
    pub fn name(&self) -> &'static str {
        match (self.model, self.kind) {
            (Model::Concurrent, _) => "do concurrent",
            (Model::OpenMp, kind) => openmp_name(kind),
            (Model::OpenAcc, kind) => kind.name(),
        }
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    pub fn has(&self, kind: ClauseKind) -> bool {
        self.clause(kind).is_some()
    }

    /// Every argument of every clause. Markers name an operand by its position here.
    pub fn operands(&self) -> impl Iterator<Item = (&Clause, &Argument)> {
        self.clauses.iter().flat_map(|clause| clause.arguments.iter().map(move |argument| (clause, argument)))
    }
}

fn openmp_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Data | Kind::HostData => "target data",
        Kind::EnterData => "target enter data",
        Kind::ExitData => "target exit data",
        Kind::Update => "target update",
        Kind::Declare => "declare target",
        Kind::Scope => "task",
        Kind::Scan => "scan",
        _ if kind.is_compute() => "target",
        _ => kind.name(),
    }
}

impl ClauseKind {
    /// Whether its variables get private copies, other than for a reduction.
    pub fn privatises(self) -> bool {
        matches!(self, ClauseKind::Private | ClauseKind::FirstPrivate | ClauseKind::LastPrivate | ClauseKind::Linear)
    }

    pub fn makes_copies(self) -> bool {
        self.privatises() || self == ClauseKind::Reduction
    }
}

impl Clause {
    pub fn bare(kind: ClauseKind) -> Clause {
        Clause { kind, modifiers: Vec::new(), operator: None, operator_spelling: None, arguments: Vec::new() }
    }

    /// For a mark, which has the values themselves.
    pub fn with_words(kind: ClauseKind, count: usize) -> Clause {
        Clause::of(kind, vec![Operand::Expression("value".into()); count])
    }

    /// One with these arguments, which have no labels.
    pub fn of(kind: ClauseKind, operands: impl IntoIterator<Item = Operand>) -> Clause {
        Clause { arguments: operands.into_iter().map(Argument::plain).collect(), ..Clause::bare(kind) }
    }
}

impl Argument {
    pub fn plain(operand: Operand) -> Argument {
        Argument { label: None, operand }
    }
}
