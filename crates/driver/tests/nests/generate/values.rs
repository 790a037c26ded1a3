//! Expressions, whose values are small whole numbers in any type.

use super::Generator;
use crate::program::{Expr, Op, Type, VarId};

impl Generator<'_> {
    pub(super) fn load(&mut self) -> Expr {
        Expr::Load(self.place(false))
    }

    pub(super) fn value(&mut self) -> Expr {
        let mut value = if self.chance(85) { self.load() } else { self.operand() };
        for _ in 0..self.pick(&[0, 1, 1, 1, 2]) {
            let operand = self.operand();
            value = match self.rng.u32(..10) {
                0 => value.with(Op::Mul, operand),
                1..4 => value.with(Op::Add, operand.by(Op::Mul, self.rng.i64(2..=5))),
                _ => value.with(Op::Add, operand),
            };
        }
        value
    }

    fn operand(&mut self) -> Expr {
        match self.rng.u32(..10) {
            0..3 if !self.readable.is_empty() => {
                let var = *self.rng.choice(&self.readable).unwrap();
                self.low_bits(var)
            }
            3..5 if !self.open.is_empty() => self.rng.choice(&self.open).unwrap().index.clone(),
            5 => Expr::Const(self.rng.i64(1..10)),
            _ => self.load(),
        }
    }

    pub(super) fn condition(&mut self) -> Expr {
        match self.rng.u32(..10) {
            0..3 if !self.open.is_empty() => {
                let [index, other] = [(); 2].map(|()| self.rng.choice(&self.open).unwrap().index.clone());
                match self.rng.u32(..3) {
                    0 => index.by(Op::Rem, 2).by(Op::Eq, 0),
                    1 => index.by(self.pick(&[Op::Gt, Op::Ne, Op::Eq]), 1),
                    _ => index.by(Op::Mul, 2).with(Op::Gt, other.plus(1)),
                }
            }
            0..4 => {
                let value = self.pick(&[0, 1, 1]);
                self.parameter("flag", Type::Int, value).by(Op::Ne, 0)
            }
            4..6 if !self.readable.is_empty() => {
                let var = *self.rng.choice(&self.readable).unwrap();
                self.low_bits(var).by(Op::Rem, 3).by(Op::Ne, 0)
            }
            _ => self.load().by(self.pick(&[Op::Gt, Op::Lt]), self.rng.i64(40..200)),
        }
    }

    pub(super) fn converted(&self, value: Expr, ty: Type) -> Expr {
        if self.program.type_of(&value) == ty { value } else { Expr::Cast(ty, Box::new(value)) }
    }

    pub(super) fn whole(&self, value: Expr) -> Expr {
        if self.program.type_of(&value).is_real() { self.converted(value, Type::Long) } else { value }
    }

    /// A value that fits every element type.
    pub(super) fn bounded(&self, value: Expr) -> Expr {
        self.whole(value).by(Op::Rem, 251)
    }

    pub(super) fn low_bits(&self, var: VarId) -> Expr {
        self.whole(Expr::Var(var)).by(Op::And, 255)
    }
}
