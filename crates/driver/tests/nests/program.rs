//! A generated program as plain data, before it has directives. It is one function, which `main` calls once.

pub type VarId = usize;
pub type ViewId = usize;
pub type LoopId = usize;

/// In the order of C's usual arithmetic conversions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Byte,
    Short,
    Int,
    Unsigned,
    Long,
    Size,
    Float,
    Double,
}

impl Type {
    pub fn is_real(self) -> bool {
        self >= Type::Float
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Type::Byte | Type::Unsigned | Type::Size)
    }

    pub fn name(self) -> &'static str {
        ["byte", "short", "int", "unsigned", "long", "size_t", "float", "double"][self as usize]
    }

    pub fn common(self, other: Type) -> Type {
        self.max(other).max(Type::Int)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Max,
    Min,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    Both,
}

impl Op {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "max", "min", "<", "<=", ">", ">=", "==", "!=", "&&"][self as usize]
    }

    pub fn result(self, left: Type, right: Type) -> Type {
        match self {
            Op::Max | Op::Min => Type::Double,
            Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne | Op::Both => Type::Int,
            _ => left.common(right),
        }
    }
}

#[derive(Clone)]
pub enum Expr {
    Const(i64),
    Var(VarId),
    Load(Place),
    Binary(Op, Box<[Expr; 2]>),
    Cast(Type, Box<Expr>),
    Choose(Box<[Expr; 3]>),
    /// `row * pitch + column`, computed by a callee.
    At(Box<[Expr; 3]>),
}

impl Expr {
    pub fn with(self, op: Op, other: Expr) -> Expr {
        Expr::Binary(op, Box::new([self, other]))
    }

    pub fn by(self, op: Op, constant: i64) -> Expr {
        self.with(op, Expr::Const(constant))
    }

    pub fn plus(self, amount: i64) -> Expr {
        match self {
            Expr::Const(value) => Expr::Const(value + amount),
            _ if amount == 0 => self,
            _ => self.by(if amount < 0 { Op::Sub } else { Op::Add }, amount.abs()),
        }
    }
}

/// An element of an array.
#[derive(Clone)]
pub struct Place {
    pub view: ViewId,
    /// A local pointer into the view, from which the subscript counts.
    pub cursor: Option<VarId>,
    pub subscripts: Vec<Expr>,
    pub is_affine: bool,
    pub through_callee: bool,
}

pub enum Stmt {
    /// Starts the life of a variable, which ends with the block.
    Let(VarId, Expr),
    LetArray(ViewId),
    Set(VarId, Option<Op>, Expr),
    Store(Place, Option<Op>, Expr),
    /// `spelled` does nothing but combine `term` into `var`.
    Reduce {
        var: VarId,
        op: Op,
        term: Expr,
        spelled: Box<Stmt>,
    },
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    For(Loop),
    Continue,
    Break,
    Region(Region),
}

pub struct Loop {
    pub id: LoopId,
    pub counter: VarId,
    pub first: Expr,
    pub test: Op,
    pub bound: Expr,
    pub step: i64,
    pub body: Vec<Stmt>,
    /// It repeats whole nests, and is not part of them.
    pub is_time: bool,
    pub has_break: bool,
    /// The counter's last value is used.
    pub keeps_counter: bool,
}

pub struct Region {
    pub id: usize,
    pub body: Vec<Stmt>,
}

pub struct Var {
    pub name: String,
    pub ty: Type,
    /// It is declared at the top of the function, though each value dies with the block of its `Let`.
    pub is_hoisted: bool,
    /// For a pointer, whose value is a subscript of this view.
    pub points_into: Option<ViewId>,
}

/// Memory. Element `k` starts as `(k * factor + 3) % modulus`.
pub struct Buffer {
    pub ty: Type,
    pub factor: i64,
    pub modulus: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Global,
    Pointer,
    Member,
    Local { is_hoisted: bool },
}

/// A name by which the function reaches a buffer.
pub struct View {
    pub name: String,
    pub kind: Kind,
    pub buffer: usize,
    pub offset: i64,
    /// The extents in its type, after the first, with their values.
    pub extents: Vec<(Expr, i64)>,
    /// The length that its sizes suggest. Subscripts may go further.
    pub length: i64,
    /// All its subscripts are affine and unconditional, in loops whose bounds are known before the region.
    pub has_plain_range: bool,
}

impl View {
    pub fn row(&self) -> i64 {
        self.extents.iter().map(|extent| extent.1).product()
    }

    pub fn is_local(&self) -> bool {
        matches!(self.kind, Kind::Local { .. })
    }
}

#[derive(Default)]
pub struct Program {
    pub vars: Vec<Var>,
    pub buffers: Vec<Buffer>,
    pub views: Vec<View>,
    /// Scalar arguments, with their values.
    pub parameters: Vec<(VarId, i64)>,
    /// The scalars that are printed at the end, with their first values.
    pub results: Vec<(VarId, i64)>,
    pub body: Vec<Stmt>,
    pub loops: usize,
    pub regions: usize,
    pub struct_is_pointer: bool,
}

impl Program {
    pub fn element(&self, view: ViewId) -> Type {
        self.buffers[self.views[view].buffer].ty
    }

    pub fn views_of(&self, buffer: usize) -> impl Iterator<Item = (ViewId, &View)> {
        self.views.iter().enumerate().filter(move |(_, view)| view.buffer == buffer)
    }

    /// The buffers that `main` fills and hashes.
    pub fn global_buffers(&self) -> impl Iterator<Item = usize> {
        (0..self.buffers.len()).filter(|&buffer| self.views_of(buffer).all(|(_, view)| !view.is_local()))
    }

    /// A buffer has the name of the global array that it is, if any.
    pub fn buffer_name(&self, buffer: usize) -> String {
        let global = self.views_of(buffer).find(|(_, view)| view.kind == Kind::Global);
        global.map_or_else(|| format!("buffer{buffer}"), |(_, view)| view.name.clone())
    }

    pub fn type_of(&self, expr: &Expr) -> Type {
        match expr {
            Expr::Const(_) | Expr::At(_) => Type::Int,
            Expr::Var(var) => self.vars[*var].ty,
            Expr::Load(place) => self.element(place.view),
            Expr::Binary(op, sides) => op.result(self.type_of(&sides[0]), self.type_of(&sides[1])),
            Expr::Cast(ty, _) => *ty,
            Expr::Choose(parts) => self.type_of(&parts[1]).common(self.type_of(&parts[2])),
        }
    }

    /// How the function names a view.
    pub fn path(&self, view: ViewId) -> String {
        let View { name, kind, .. } = &self.views[view];
        match kind {
            Kind::Member => format!("held{}{name}", if self.struct_is_pointer { "->" } else { "." }),
            _ => name.clone(),
        }
    }
}
