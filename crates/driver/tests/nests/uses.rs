//! What a piece of a program mentions, whether or not it runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::program::{Expr, Loop, Op, Place, Stmt, VarId, ViewId};

#[derive(Default)]
pub struct Uses<'a> {
    pub declared: BTreeSet<VarId>,
    pub declared_arrays: BTreeSet<ViewId>,
    pub read: BTreeSet<VarId>,
    written: BTreeSet<VarId>,
    reduced: BTreeMap<VarId, Op>,
    pub views: BTreeSet<ViewId>,
    pub has_irregular_subscript: bool,
    /// Outer ones first.
    pub loops: Vec<&'a Loop>,
}

impl<'a> Uses<'a> {
    pub fn of_block(block: &'a [Stmt]) -> Self {
        let mut uses = Uses::default();
        uses.block(block);
        uses
    }

    pub fn of_loop(it: &'a Loop) -> Self {
        let mut uses = Uses::default();
        uses.for_loop(it);
        uses
    }

    pub fn of_exprs<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Self {
        let mut uses = Uses::default();
        exprs.into_iter().for_each(|expr| uses.expr(expr));
        uses
    }

    /// The scalars from outside that are accumulated into with one operator, and not otherwise touched.
    pub fn reductions(&self) -> impl Iterator<Item = (VarId, Op)> {
        let is_pure = |var: &VarId| [&self.declared, &self.read, &self.written].iter().all(|set| !set.contains(var));
        self.reduced.iter().map(|(&var, &op)| (var, op)).filter(move |(var, _)| is_pure(var))
    }

    /// Whether a scalar from outside changes, other than by a reduction.
    pub fn carries_scalar(&self) -> bool {
        let mut changed = self.written.iter().chain(self.reduced.keys());
        changed.any(|var| !self.declared.contains(var) && self.reductions().all(|(reduced, _)| reduced != *var))
    }

    fn block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Let(var, value) => {
                    self.declared.insert(*var);
                    self.expr(value);
                }
                Stmt::LetArray(view) => _ = self.declared_arrays.insert(*view),
                Stmt::Set(var, _, value) => {
                    self.written.insert(*var);
                    self.expr(value);
                }
                Stmt::Store(place, _, value) => {
                    self.place(place);
                    self.expr(value);
                }
                Stmt::Reduce { var, op, term, .. } => {
                    if self.reduced.insert(*var, *op).is_some_and(|other| other != *op) {
                        self.written.insert(*var);
                    }
                    self.expr(term);
                }
                Stmt::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.block(then);
                    self.block(otherwise);
                }
                Stmt::While(condition, body) => {
                    self.expr(condition);
                    self.block(body);
                }
                Stmt::For(it) => self.for_loop(it),
                Stmt::Region(region) => self.block(&region.body),
                Stmt::Continue | Stmt::Break => {}
            }
        }
    }

    fn for_loop(&mut self, it: &'a Loop) {
        self.loops.push(it);
        (if it.keeps_counter { &mut self.written } else { &mut self.declared }).insert(it.counter);
        self.expr(&it.first);
        self.expr(&it.bound);
        self.block(&it.body);
    }

    fn place(&mut self, place: &Place) {
        self.views.insert(place.view);
        self.read.extend(place.cursor);
        self.has_irregular_subscript |= !place.is_affine;
        place.subscripts.iter().for_each(|subscript| self.expr(subscript));
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Const(_) => {}
            Expr::Var(var) => _ = self.read.insert(*var),
            Expr::Load(place) => self.place(place),
            Expr::Binary(_, sides) => sides.iter().for_each(|side| self.expr(side)),
            Expr::Cast(_, inner) => self.expr(inner),
            Expr::Choose(parts) | Expr::At(parts) => parts.iter().for_each(|part| self.expr(part)),
        }
    }
}
