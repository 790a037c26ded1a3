//! The code around nests: regions, and the conditions and time loops inside and outside them.

use super::Generator;
use crate::program::{Expr, Loop, Op, Region, Stmt, Type};

type Draw<'a> = fn(&mut Generator<'a>) -> Vec<Stmt>;

impl<'a> Generator<'a> {
    pub(super) fn function(&mut self) -> Vec<Stmt> {
        let draw: Draw = |this| {
            let count = this.pick(&[1, 1, 1, 1, 2]);
            (0..count).flat_map(|_| this.region()).collect()
        };
        if self.chance(10) { self.time_loop(draw) } else { draw(self) }
    }

    fn region(&mut self) -> Vec<Stmt> {
        self.in_block = self.chance(50);
        let (mut host, body) = if self.in_block {
            (Vec::new(), self.scoped(Self::block))
        } else {
            let mut before = self.nest();
            let nest = before.split_off(before.len() - 1);
            (before, nest)
        };
        self.in_block = false;
        host.push(Stmt::Region(Region { id: self.program.regions, body }));
        self.program.regions += 1;
        host
    }

    fn block(&mut self) -> Vec<Stmt> {
        match self.rng.u32(..10) {
            0..2 => self.time_loop(Self::nests),
            2 => [self.nest(), self.time_loop(Self::nests)].into_iter().flatten().collect(),
            _ => self.nests(),
        }
    }

    fn nests(&mut self) -> Vec<Stmt> {
        let mut block = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 2, 2, 3]) {
            if self.chance(15) {
                let condition = self.condition();
                let then = self.guarded(Self::nest);
                let otherwise = if self.chance(25) { self.guarded(Self::nest) } else { Vec::new() };
                block.push(Stmt::If(condition, then, otherwise));
            } else {
                block.extend(self.nest());
            }
            if self.chance(12) {
                block.push(self.define());
            }
        }
        block
    }

    fn time_loop(&mut self, draw: Draw<'a>) -> Vec<Stmt> {
        let trips = self.pick(&[0, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4]);
        let bound = if self.rng.bool() { Expr::Const(trips) } else { self.parameter("steps", Type::Int, trips) };
        if self.wanted.is_none() && self.chance(40) {
            return self.until_converged(bound, draw);
        }
        let counter = self.temporary("t", Type::Int);
        let body = self.scoped(|this| {
            this.readable.push(counter);
            draw(this)
        });
        self.program.loops += 1;
        vec![Stmt::For(Loop {
            id: self.program.loops - 1,
            counter,
            first: Expr::Const(0),
            test: Op::Lt,
            bound,
            step: 1,
            body,
            is_time: true,
            has_break: false,
            keeps_counter: false,
        })]
    }

    fn until_converged(&mut self, bound: Expr, draw: Draw<'a>) -> Vec<Stmt> {
        let (ty, op) = (self.pick(&[Type::Double, Type::Long]), self.pick(&[Op::Max, Op::Add]));
        let (error, sweeps) = (self.result("error", ty, 1000), self.result("sweeps", Type::Int, 0));
        self.wanted = Some((error, op));
        let mut body = vec![Stmt::Set(error, None, Expr::Const(0))];
        body.extend(if self.in_block { self.guarded(draw) } else { self.scoped(draw) });
        body.push(Stmt::Set(sweeps, Some(Op::Add), Expr::Const(1)));
        let is_large = Expr::Var(error).by(Op::Gt, self.pick(&[0, 100, 240, 900]));
        vec![Stmt::While(is_large.with(Op::Both, Expr::Var(sweeps).with(Op::Lt, bound)), body)]
    }
}
