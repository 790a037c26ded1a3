//! The statements of a loop's body.

use super::Generator;
use crate::program::{Expr, Kind, Loop, Op, Place, Stmt, Type, VarId};

impl Generator<'_> {
    pub(super) fn statement(&mut self) -> Vec<Stmt> {
        match self.rng.u32(..100) {
            0..47 => vec![self.store()],
            47..55 => {
                let definition = self.define();
                vec![definition, self.publish(*self.readable.last().unwrap())]
            }
            55..64 => {
                let condition = self.condition();
                let then = self.guarded(Self::statement);
                let otherwise = if self.chance(30) { self.guarded(Self::statement) } else { Vec::new() };
                vec![Stmt::If(condition, then, otherwise)]
            }
            64..84 => vec![self.reduction()],
            84..93 => self.carried_scalar(),
            93..97 => self.scratch(),
            _ => self.bump(),
        }
    }

    pub(super) fn store(&mut self) -> Stmt {
        let place = self.place(true);
        let value = self.value();
        let is_wide = !matches!(self.program.element(place.view), Type::Byte | Type::Short);
        let value = if is_wide && self.chance(40) { value } else { self.bounded(value) };
        let op = (is_wide && self.chance(25)).then_some(Op::Add);
        Stmt::Store(place, op, value)
    }

    /// Stores something that depends on `var`, so that a wrong value shows.
    pub(super) fn publish(&mut self, var: VarId) -> Stmt {
        Stmt::Store(self.place(true), None, self.low_bits(var))
    }

    pub(super) fn define(&mut self) -> Stmt {
        let value = self.value();
        let var = self.temporary("x", self.program.type_of(&value));
        self.readable.push(var);
        Stmt::Let(var, value)
    }

    /// Fills a small array, and reads it back.
    fn scratch(&mut self) -> Vec<Stmt> {
        let length = self.rng.i64(2..=4);
        let kind = self.pick(&[
            Kind::Local { is_hoisted: false },
            Kind::Local { is_hoisted: false },
            Kind::Local { is_hoisted: true },
            Kind::Global,
        ]);
        let ty = self.element_type();
        let view = self.new_view(kind, ty, length);
        let at = |subscript| Place {
            view,
            cursor: None,
            subscripts: vec![subscript],
            is_affine: true,
            through_callee: false,
        };
        let counter = self.temporary("q", Type::Int);
        let value = self.value().with(Op::Add, Expr::Var(counter));
        let fill = Loop {
            id: self.program.loops,
            counter,
            first: Expr::Const(0),
            test: Op::Lt,
            bound: Expr::Const(length),
            step: 1,
            body: vec![Stmt::Store(at(Expr::Var(counter)), None, self.bounded(value))],
            is_time: false,
            has_break: false,
            keeps_counter: false,
        };
        self.program.loops += 1;
        let mut other = at(Expr::Const(0));
        if self.chance(30) {
            other = Place { is_affine: false, ..at(self.open.last().unwrap().index.clone().by(Op::Rem, length)) };
        }
        let sum = Expr::Load(at(Expr::Const(length - 1))).with(Op::Add, Expr::Load(other));
        let used = Stmt::Store(self.place(true), None, self.bounded(sum));
        (kind != Kind::Global).then_some(Stmt::LetArray(view)).into_iter().chain([Stmt::For(fill), used]).collect()
    }

    /// Writes or reads through a pointer that moves on each time.
    fn bump(&mut self) -> Vec<Stmt> {
        // The pointer must be declared in the region.
        let outermost = usize::from(!self.in_block);
        if outermost == self.open.len() {
            return vec![self.store()];
        }
        let level = self.rng.usize(outermost..self.open.len());
        let step = self.rng.i64(1..=2);
        let start = match level.checked_sub(1) {
            Some(outer) => self.open[outer].index.clone().with(Op::Mul, self.open[level].size.expr.clone()),
            None => Expr::Const(0),
        };
        let view = self.vector();
        let cursor = self.cursor(view);
        self.open[level].before.push(Stmt::Let(cursor, start));
        let place = Place { cursor: Some(cursor), ..self.irregular(view, Expr::Const(0)) };
        let access = if self.chance(70) {
            let value = self.value();
            Stmt::Store(place, None, self.bounded(value))
        } else {
            Stmt::Store(self.place(true), None, self.bounded(Expr::Load(place)))
        };
        vec![access, Stmt::Set(cursor, Some(Op::Add), Expr::Const(step))]
    }
}
