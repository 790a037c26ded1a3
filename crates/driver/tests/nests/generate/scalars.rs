//! Scalars that live across iterations: reductions, and what only looks like them.

use super::Generator;
use crate::program::{Expr, Op, Stmt, Type, VarId};

impl Generator<'_> {
    /// A scalar that starts before one of the open loops, and is used after it.
    fn carried(&mut self, stem: &str, ty: Type, first: i64) -> VarId {
        let level = if self.rng.bool() { 0 } else { self.rng.usize(..self.open.len()).max(1).min(self.open.len() - 1) };
        let var = if level == 0 { self.result(stem, ty, first) } else { self.temporary(stem, ty) };
        if level > 0 {
            self.open[level].before.push(Stmt::Let(var, Expr::Const(first)));
        } else if self.chance(30) {
            self.open[0].before.push(Stmt::Set(var, None, Expr::Const(first + 1)));
        }
        self.open[level].outputs.push(var);
        var
    }

    pub(super) fn reduction(&mut self) -> Stmt {
        use Type::{Double, Float, Int, Long, Size, Unsigned};
        if !self.accumulators.is_empty() && self.chance(20) {
            let (var, op) = *self.rng.choice(&self.accumulators).unwrap();
            return self.reduce_into(var, op);
        }
        let op = self.pick(&[
            Op::Add,
            Op::Add,
            Op::Add,
            Op::Add,
            Op::Mul,
            Op::And,
            Op::Or,
            Op::Xor,
            Op::Max,
            Op::Max,
            Op::Min,
        ]);
        let (ty, first) = match op {
            Op::Add | Op::Mul => (self.pick(&[Int, Long, Unsigned, Size, Double, Double]), self.pick(&[1, 3, 7])),
            Op::Max => (self.pick(&[Int, Long, Unsigned, Float, Double]), self.pick(&[0, 150, -2000])),
            Op::Min => (self.pick(&[Int, Long, Unsigned, Float, Double]), self.pick(&[20, 100_000])),
            _ => (self.pick(&[Int, Long, Unsigned]), if op == Op::And { 0x7fff_fffd } else { 0x1001 }),
        };
        let var = self.carried("r", ty, first);
        if self.program.results.iter().any(|result| result.0 == var) {
            self.accumulators.push((var, op));
        }
        self.reduce_into(var, op)
    }

    pub(super) fn reduce_into(&mut self, var: VarId, op: Op) -> Stmt {
        let ty = self.program.vars[var].ty;
        if op == Op::Add && self.chance(15) {
            let (condition, term) = (self.condition(), Expr::Const(1));
            let spelled = Box::new(Stmt::Set(var, Some(op), term.clone()));
            return Stmt::If(condition, vec![Stmt::Reduce { var, op, term, spelled }], Vec::new());
        }
        let term = self.term(ty, op);
        let spelled = Box::new(self.spell(var, op, term.clone()));
        Stmt::Reduce { var, op, term, spelled }
    }

    fn term(&mut self, ty: Type, op: Op) -> Expr {
        if op == Op::Add && self.chance(8) {
            return self.condition();
        }
        if op == Op::Mul && !ty.is_unsigned() {
            return Expr::Choose(Box::new([self.condition(), Expr::Const(-1), Expr::Const(1)]));
        }
        let value = self.value();
        match op {
            Op::Add if ty.is_real() => value,
            Op::Add | Op::Xor => self.whole(value),
            Op::Mul => self.converted(value, ty).by(Op::Or, 1),
            Op::Or => self.whole(value).by(Op::And, 0x3f5),
            Op::And => self.whole(value).by(Op::Or, 0x7fff_f0f0),
            // Negative terms show an identity that is wrongly zero.
            _ if !ty.is_unsigned() && self.chance(30) => self.converted(value, ty).plus(-1000),
            _ => self.converted(value, ty),
        }
    }

    fn spell(&mut self, var: VarId, op: Op, term: Expr) -> Stmt {
        let old = Expr::Var(var);
        let (left, right) = if self.rng.bool() { (old.clone(), term.clone()) } else { (term.clone(), old.clone()) };
        if !matches!(op, Op::Max | Op::Min) {
            return match self.rng.u32(..10) {
                0..3 => Stmt::Set(var, None, left.with(op, right)),
                3 if op == Op::Add => Stmt::Set(var, Some(Op::Sub), term),
                _ => Stmt::Set(var, Some(op), term),
            };
        }
        let beats = self.pick(if op == Op::Max { &[Op::Gt, Op::Gt, Op::Ge] } else { &[Op::Lt, Op::Lt, Op::Le] });
        if self.program.vars[var].ty == Type::Double && self.rng.bool() {
            Stmt::Set(var, None, left.with(op, right))
        } else if self.rng.bool() {
            Stmt::Set(var, None, Expr::Choose(Box::new([left.clone().with(beats, right.clone()), left, right])))
        } else {
            Stmt::If(term.clone().with(beats, old), vec![Stmt::Set(var, None, term)], Vec::new())
        }
    }

    /// A scalar that ties the iterations to their order.
    pub(super) fn carried_scalar(&mut self) -> Vec<Stmt> {
        let ty = self.pick(&[Type::Int, Type::Long, Type::Unsigned]);
        let var = self.carried("c", ty, 1);
        let old = Expr::Var(var);
        let value = |this: &mut Self| {
            let value = this.value();
            this.bounded(value)
        };
        let when = |condition, stmt| Stmt::If(condition, vec![stmt], Vec::new());
        match self.rng.u32(..12) {
            // Last values.
            0 | 1 => vec![Stmt::Set(var, None, value(self))],
            2 => vec![when(self.condition(), Stmt::Set(var, None, self.guarded(value)))],
            // The previous iteration's value.
            3 => vec![self.publish(var), Stmt::Set(var, None, value(self))],
            // Recurrences.
            4 => vec![Stmt::Set(var, None, old.by(Op::Mul, 3).with(Op::Add, value(self)).by(Op::Rem, 1009))],
            5 => vec![Stmt::Set(var, None, value(self).with(Op::Sub, old))],
            // A prefix sum or a running maximum.
            6 | 7 => {
                let op = self.pick(&[Op::Add, Op::Add, Op::Max]);
                vec![self.reduce_into(var, op), self.publish(var)]
            }
            // Two operators, and a sum that starts again.
            8 => vec![self.reduce_into(var, Op::Add), self.reduce_into(var, Op::Xor)],
            9 => vec![when(self.condition(), Stmt::Set(var, None, Expr::Const(0))), self.reduce_into(var, Op::Add)],
            // The place of a maximum.
            10 => {
                let (candidate, place) = (value(self), self.carried("where", Type::Long, 0));
                let index = self.open.last().unwrap().index.clone();
                let update = vec![Stmt::Set(var, None, candidate.clone()), Stmt::Set(place, None, index)];
                vec![Stmt::If(candidate.with(self.pick(&[Op::Gt, Op::Ge]), old), update, Vec::new())]
            }
            // A count that is also a subscript.
            _ => {
                let view = self.vector();
                let store = Stmt::Store(self.irregular(view, old), None, self.guarded(value));
                let append = vec![store, Stmt::Set(var, Some(Op::Add), Expr::Const(1))];
                if self.rng.bool() { append } else { vec![Stmt::If(self.condition(), append, Vec::new())] }
            }
        }
    }
}
