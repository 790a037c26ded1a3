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
    /// A block of a compute construct that has private variables: OpenMP's `parallel`, as a team of one thread.
    Scope,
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
    /// Scalars that are in an implicit `copy`. With no list, all are.
    ImplicitCopy,
    /// The compute construct is a league of teams, whose threads have not started.
    Teams,
    /// Each gang that reaches the loop runs all of it.
    InTeam,
    /// The loop starts threads, which the program can count.
    Threads,
    /// The private variables around the loop are each thread's own.
    OwnState,
    /// The construct around the loop decides who shares it.
    Unbound,
    /// The variables of a `do concurrent` with `shared` locality: what one iteration defines, no other uses.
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
        Kind::Scope => "parallel",
        _ if kind.is_compute() => "target",
        _ => kind.name(),
    }
}

impl Clause {
    pub fn bare(kind: ClauseKind) -> Clause {
        Clause { kind, modifiers: Vec::new(), operator: None, operator_spelling: None, arguments: Vec::new() }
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
