//! Nests: each loop's counter, bounds and direction, and what goes between the levels.

use super::{Generator, Open, Size};
use crate::program::{Expr, Loop, Op, Stmt, Type, VarId};

impl Generator<'_> {
    /// Unless the nest is in a block, its loop is the last statement, and the others can run on the host.
    pub(super) fn nest(&mut self) -> Vec<Stmt> {
        let mut sizes = self.sizes.clone();
        if self.chance(25) {
            self.rng.shuffle(&mut sizes);
        }
        if self.chance(25) {
            sizes.truncate(self.rng.usize(1..=sizes.len()));
        }
        self.patterns.clear();
        self.wildness = self.pick(&[0, 15, 30, 60]);
        self.level(&sizes)
    }

    fn level(&mut self, sizes: &[Size]) -> Vec<Stmt> {
        let was_guarded = self.is_guarded;
        let keeps_counter = self.chance(4);
        let counter = self.counter(keeps_counter);
        let mut open = Open {
            counter,
            index: Expr::Var(counter),
            size: sizes[0].clone(),
            margin: if sizes[0].value > 5 { self.pick(&[0, 0, 0, 0, 1, 1, 2]) } else { 0 },
            before: Vec::new(),
            outputs: Vec::new(),
        };
        if keeps_counter {
            open.outputs.push(counter);
            if !self.open.is_empty() {
                open.before.push(Stmt::Let(counter, Expr::Const(0)));
            }
        }
        let (low, high) = self.range(&mut open);
        let (first, test, bound, step) = self.direction(&mut open, low, high);
        let has_break = self.chance(4);
        self.is_guarded |= has_break;

        self.open.push(open);
        let body = self.scoped(|this| this.body(&sizes[1..], has_break));
        let Open { before: mut block, outputs, .. } = self.open.pop().unwrap();
        self.is_guarded = was_guarded;

        let id = self.program.loops;
        self.program.loops += 1;
        let is_time = false;
        block.push(Stmt::For(Loop { id, counter, first, test, bound, step, body, is_time, has_break, keeps_counter }));
        for var in outputs {
            if !self.open.is_empty() || self.in_block && self.chance(15) {
                block.push(self.publish(var));
            }
            self.readable.push(var);
        }
        block
    }

    fn counter(&mut self, is_kept: bool) -> VarId {
        let (stem, ty) = (["i", "j", "k"][self.open.len()], self.counter_type());
        if is_kept {
            return if self.open.is_empty() { self.result(stem, ty, 0) } else { self.temporary(stem, ty) };
        }
        let id = self.var(stem, ty);
        let var = &mut self.program.vars[id];
        var.is_hoisted = self.hoists_counters;
        // Nests share the counters that are declared at the top, as they do in C89.
        var.name = if var.is_hoisted { format!("{stem}_{}", ty.name()) } else { stem.to_owned() };
        id
    }

    /// The half-open range of the index.
    fn range(&mut self, open: &mut Open) -> (Expr, Expr) {
        let (low, high) = (Expr::Const(open.margin), open.size.expr.clone().plus(-open.margin));
        if let Some(outer) = self.open.last() {
            let (edge, fits) = (outer.index.clone(), outer.size.value <= open.size.value);
            if self.chance(12) {
                open.margin = 0;
                let edge = edge.plus(self.rng.i64(0..=1));
                return if fits && self.rng.bool() { (low, edge) } else { (edge, high) };
            }
        } else if !self.readable.is_empty() && self.chance(15) {
            let (earlier, count) = (self.rng.choice(&self.readable).copied().unwrap(), self.temporary("m", Type::Int));
            open.before.push(Stmt::Let(count, self.low_bits(earlier).with(Op::Rem, open.size.expr.clone().plus(1))));
            open.margin = 0;
            self.is_guarded |= self.in_block;
            return (low, Expr::Var(count));
        }
        (low, high)
    }

    /// The counter's first value, test, bound and step.
    fn direction(&mut self, open: &mut Open, low: Expr, high: Expr) -> (Expr, Op, Expr, i64) {
        let step = self.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 2, 3]);
        let is_unsigned = self.program.vars[open.counter].ty.is_unsigned();
        match self.rng.u32(..20) {
            0..11 => (low, Op::Lt, high, step),
            11..14 => (low, Op::Le, high.plus(-1), step),
            14..16 => (low, Op::Ne, high, 1),
            16..19 if !is_unsigned => (high.plus(-1), Op::Ge, low, -step),
            _ => {
                open.index = Expr::Var(open.counter).plus(-1);
                (high, self.pick(&[Op::Gt, Op::Gt, Op::Ne]), low, -1)
            }
        }
    }

    fn body(&mut self, inner: &[Size], has_break: bool) -> Vec<Stmt> {
        let mut body = Vec::new();
        if self.chance(5) {
            body.push(Stmt::If(self.condition(), vec![Stmt::Continue], Vec::new()));
            self.is_guarded = true;
        }
        if inner.is_empty() {
            for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
                body.extend(self.statement());
            }
            if let Some((var, op)) = self.wanted.take() {
                body.push(self.reduce_into(var, op));
            }
        } else {
            if self.chance(20) {
                body.extend(self.statement());
            }
            body.extend(self.level(inner));
            match self.rng.u32(..100) {
                0..10 => body.extend(self.statement()),
                10..16 => body.extend(self.level(inner)),
                _ => {}
            }
        }
        if has_break {
            let is_rare = self.load();
            let leave = Stmt::If(is_rare.by(Op::Gt, 220), vec![Stmt::Break], Vec::new());
            body.insert(if self.rng.bool() { 0 } else { body.len() }, leave);
        }
        body
    }
}
