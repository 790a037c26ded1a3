//! Draws a program at random. Nothing here knows which loops are independent, or makes sure that the program is
//! defined: the simulation finds out both.

mod arrays;
mod loops;
mod regions;
mod scalars;
mod statements;
mod subscripts;
mod values;

use fastrand::Rng;

use crate::program::{Expr, Op, Program, Stmt, Type, Var, VarId};

/// A number that loops run up to and arrays are shaped by.
#[derive(Clone)]
struct Size {
    expr: Expr,
    value: i64,
}

/// A loop whose body is being drawn.
struct Open {
    counter: VarId,
    /// The counter as subscripts use it, which stays within `0..size`.
    index: Expr,
    size: Size,
    /// How far the index stays from each end.
    margin: i64,
    before: Vec<Stmt>,
    /// The scalars that it changes, for use after it.
    outputs: Vec<VarId>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    program: Program,
    /// One for each level of the deepest nest.
    sizes: Vec<Size>,
    arrays: Vec<arrays::Array>,
    open: Vec<Open>,
    /// How the current nest has subscripted each array.
    patterns: Vec<subscripts::Pattern>,
    /// The percentage of the current nest's subscripts that stray from the plain form.
    wildness: u32,
    /// The scalars in scope that values may use.
    readable: Vec<VarId>,
    /// The results that are reduced into, which later loops may take up again.
    accumulators: Vec<(VarId, Op)>,
    /// A reduction that a `while` is waiting for.
    wanted: Option<(VarId, Op)>,
    /// Whether the code being drawn may be skipped, for a reason that loop bounds at the region's start don't show.
    is_guarded: bool,
    /// Whether the code around the current nest is in the region too.
    in_block: bool,
    hoists_counters: bool,
}

pub fn generate(rng: &mut Rng) -> Program {
    let mut generator = Generator {
        program: Program { struct_is_pointer: rng.bool(), ..Program::default() },
        hoists_counters: rng.u32(..4) == 0,
        rng,
        sizes: Vec::new(),
        arrays: Vec::new(),
        open: Vec::new(),
        patterns: Vec::new(),
        wildness: 0,
        readable: Vec::new(),
        accumulators: Vec::new(),
        wanted: None,
        is_guarded: false,
        in_block: false,
    };
    generator.draw_sizes();
    let body = generator.function();
    Program { body, ..generator.program }
}

impl Generator<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn counter_type(&mut self) -> Type {
        self.pick(&[Type::Int, Type::Int, Type::Int, Type::Int, Type::Long, Type::Unsigned, Type::Size])
    }

    fn var(&mut self, stem: &str, ty: Type) -> VarId {
        let id = self.program.vars.len();
        self.program.vars.push(Var { name: format!("{stem}{id}"), ty, is_hoisted: false, points_into: None });
        id
    }

    fn temporary(&mut self, stem: &str, ty: Type) -> VarId {
        let var = self.var(stem, ty);
        self.program.vars[var].is_hoisted = self.chance(30);
        var
    }

    /// A value that the compiler can't see.
    fn parameter(&mut self, stem: &str, ty: Type, value: i64) -> Expr {
        let var = self.var(stem, ty);
        self.program.parameters.push((var, value));
        Expr::Var(var)
    }

    fn result(&mut self, stem: &str, ty: Type, first: i64) -> VarId {
        let var = self.var(stem, ty);
        self.program.results.push((var, first));
        var
    }

    /// Draws code that may not run.
    fn guarded<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> T {
        let was_guarded = std::mem::replace(&mut self.is_guarded, true);
        let drawn = self.scoped(draw);
        self.is_guarded = was_guarded;
        drawn
    }

    /// Draws a block, whose variables end with it.
    fn scoped<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.readable.len();
        let drawn = draw(self);
        let inner = self.readable.split_off(known);
        self.readable.extend(inner.into_iter().filter(|&var| self.program.results.iter().any(|it| it.0 == var)));
        drawn
    }

    fn draw_sizes(&mut self) {
        // Some sizes exceed a gang's 128 lanes, so that one loop spans gangs.
        let mut limits =
            self.pick::<&[i64]>(&[&[40], &[400], &[24, 24], &[24, 24], &[200, 5], &[9, 9, 9], &[40, 4, 4]]).to_vec();
        self.rng.shuffle(&mut limits);
        let ty = self.counter_type();
        for limit in limits {
            let value = if self.chance(6) { self.rng.i64(0..=2) } else { self.rng.i64(limit / 5 + 3..=limit) };
            let expr = if self.chance(25) { Expr::Const(value) } else { self.parameter("n", ty, value) };
            let square = self.sizes.last().cloned().filter(|last| last.value <= limit && self.chance(30));
            self.sizes.push(square.unwrap_or(Size { expr, value }));
        }
    }
}
