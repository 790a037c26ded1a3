//! Elements of arrays. A nest tends to subscript an array again in the way that it did before, with one detail
//! changed, because that is where a dependence is nearly there or nearly not.

use super::arrays::Array;
use super::{Generator, Size};
use crate::program::{Expr, Op, Place, Stmt, Type, VarId, ViewId};
use crate::uses::Uses;

/// How a subscript follows from a loop's index.
#[derive(Clone)]
enum Form {
    Shifted,
    Reversed,
    Interleaved,
    Halves,
    /// By a distance that is known only at run time.
    Displaced(Expr),
    Strided {
        start: Expr,
        stride: Expr,
        wraps: bool,
    },
    Skewed,
    Indirect(ViewId),
    Halved,
}

#[derive(Clone)]
pub(super) struct Pattern {
    array: usize,
    /// The counters of the loops that were open.
    counters: Vec<VarId>,
    /// For each axis, the level of the loop that it follows, if any.
    axes: Vec<Option<(usize, Form)>>,
}

impl Generator<'_> {
    pub(super) fn place(&mut self, writes: bool) -> Place {
        let counters: Vec<_> = self.open.iter().map(|open| open.counter).collect();
        let mut known = self.patterns.clone();
        known.retain(|pattern| pattern.counters == counters);
        if !known.is_empty() && self.chance(if writes { 15 } else { 40 }) {
            let pattern = self.pick(&known);
            let varied = self.chance(self.wildness + 25).then(|| self.rng.usize(..pattern.axes.len()));
            return self.follow(&pattern, varied);
        }
        let pattern = self.pattern(counters, writes);
        let varied = self.chance(self.wildness).then(|| self.rng.usize(..pattern.axes.len()));
        self.patterns.push(pattern.clone());
        self.follow(&pattern, varied)
    }

    /// An element whose subscript is not affine.
    pub(super) fn irregular(&mut self, view: ViewId, subscript: Expr) -> Place {
        self.program.views[view].has_plain_range = false;
        Place { view, cursor: None, subscripts: vec![subscript], is_affine: false, through_callee: false }
    }

    fn pattern(&mut self, counters: Vec<VarId>, writes: bool) -> Pattern {
        let mut levels: Vec<_> = (0..self.open.len()).collect();
        while !levels.is_empty() && self.chance(if writes { 8 } else { 20 } / if levels.len() == 1 { 4 } else { 1 }) {
            levels.remove(self.rng.usize(..levels.len()));
        }
        if self.chance(20) {
            self.rng.shuffle(&mut levels);
        }
        let mut sizes: Vec<Size> = levels.iter().map(|&level| self.open[level].size.clone()).collect();
        // A row or column of a larger array.
        let mut levels: Vec<_> = levels.into_iter().map(Some).collect();
        if levels.is_empty() || levels.len() < self.sizes.len() && self.chance(15) {
            let axis = self.rng.usize(..=levels.len());
            levels.insert(axis, None);
            sizes.insert(axis, self.sizes[axis].clone());
        }
        let array = self.array(&sizes, if counters.is_empty() { 80 } else { 35 });
        let mut axes = Vec::new();
        for (axis, level) in levels.into_iter().enumerate() {
            let level = level.filter(|_| axis == 0 || sizes[axis].value <= self.arrays[array].axes[axis].value);
            axes.push(level.map(|level| (level, self.form(level, axis == 0))));
        }
        Pattern { array, counters, axes }
    }

    /// Only the first axis can grow to suit its subscripts.
    fn form(&mut self, level: usize, can_grow: bool) -> Form {
        if !self.chance(self.wildness) {
            return Form::Shifted;
        }
        let size = self.open[level].size.value;
        match self.rng.u32(..if can_grow { 18 } else { 5 }) {
            0..3 => Form::Reversed,
            3 => Form::Indirect(self.index_table(size)),
            4 => self.pick(&[Form::Halved, Form::Shifted]),
            5..8 => Form::Interleaved,
            8..10 => Form::Halves,
            10..13 => {
                let distance = self.pick(&[0, 1, 2, size / 2, (size - 1).max(0), size]);
                Form::Displaced(self.parameter("distance", Type::Int, distance))
            }
            13..17 => {
                let (ty, stride) = (self.pick(&[Type::Int, Type::Long]), self.pick(&[-2, -1, 0, 0, 1, 1, 2, 3]));
                let start = if stride < 0 { self.parameter("start", ty, -stride * size) } else { Expr::Const(0) };
                let wraps = stride < 0 && self.program.vars[self.open[level].counter].ty.is_unsigned();
                Form::Strided { start, stride: self.parameter("stride", ty, stride), wraps }
            }
            _ => Form::Skewed,
        }
    }

    fn follow(&mut self, pattern: &Pattern, varied: Option<usize>) -> Place {
        let array = self.arrays[pattern.array].clone();
        let mut subscripts = Vec::new();
        let mut is_affine = true;
        for (axis, source) in pattern.axes.iter().enumerate() {
            let is_varied = varied == Some(axis);
            subscripts.push(match source {
                Some((level, form)) => {
                    is_affine &= !matches!(form, Form::Indirect(_) | Form::Halved | Form::Strided { wraps: true, .. });
                    self.subscript(*level, form, is_varied, (axis > 0).then_some(&array))
                }
                None => Expr::Const((is_varied && array.axes[axis].value > 1).into()),
            });
        }
        let view = &mut self.program.views[array.view];
        view.has_plain_range &= is_affine && !self.is_guarded;
        let mut place = Place { view: array.view, cursor: None, subscripts, is_affine, through_callee: false };
        if view.extents.is_empty() {
            self.flatten(&mut place, &array.pitches);
            place.through_callee = self.chance(8);
        }
        place
    }

    /// `row_of` is the array, if the subscript is not its first.
    fn subscript(&mut self, level: usize, form: &Form, is_varied: bool, row_of: Option<&Array>) -> Expr {
        let open = &self.open[level];
        let (index, size, margin) = (open.index.clone(), open.size.clone(), open.margin);
        match form {
            Form::Shifted if is_varied => {
                // A flattened row may be overrun, which leads into the next.
                let room = row_of.map_or(3, |array| array.padding + i64::from(!array.pitches.is_empty()));
                let is_far = row_of.is_none() && self.chance(15);
                index.plus(if is_far { self.pick(&[4, 8, 32, 128]) } else { self.rng.i64(-margin..=margin + room) })
            }
            Form::Reversed if !is_varied => size.expr.plus(-1).with(Op::Sub, index),
            Form::Interleaved => index.by(Op::Mul, 2).plus(if is_varied { self.pick(&[1, 1, 1, 2, 3]) } else { 0 }),
            Form::Halves if is_varied => index.with(Op::Add, size.expr).plus(self.pick(&[0, 0, 0, -1])),
            Form::Displaced(distance) if is_varied => index.with(Op::Add, distance.clone()),
            Form::Strided { start, stride, .. } => {
                let product = index.with(Op::Mul, stride.clone());
                let sum = if matches!(start, Expr::Const(0)) { product } else { start.clone().with(Op::Add, product) };
                sum.plus(is_varied.into())
            }
            Form::Skewed => index.with(Op::Add, self.open.last().unwrap().index.clone()).plus(is_varied.into()),
            Form::Indirect(table) if !is_varied => {
                self.program.views[*table].has_plain_range &= !self.is_guarded;
                let subscripts = vec![index];
                Expr::Load(Place { view: *table, cursor: None, subscripts, is_affine: true, through_callee: false })
            }
            Form::Halved => index.by(Op::Div, 2),
            _ => index,
        }
    }

    /// Leaves one subscript, which may count from a pointer to the row.
    fn flatten(&mut self, place: &mut Place, pitches: &[Expr]) {
        let mut subscripts = std::mem::take(&mut place.subscripts).into_iter();
        let mut flat = subscripts.next().unwrap();
        for (axis, (column, pitch)) in subscripts.zip(pitches.iter().cloned()).enumerate() {
            let is_invariant =
                matches!(&self.open[..], [_, .., inner] if !Uses::of_exprs([&flat]).read.contains(&inner.counter));
            flat = match self.rng.u32(..10) {
                0 if is_invariant && axis + 1 == pitches.len() => {
                    let cursor = self.cursor(place.view);
                    self.open.last_mut().unwrap().before.push(Stmt::Let(cursor, flat.with(Op::Mul, pitch)));
                    place.cursor = Some(cursor);
                    column
                }
                1 => Expr::At(Box::new([flat, pitch, column])),
                2 => column.with(Op::Add, pitch.with(Op::Mul, flat)),
                _ => flat.with(Op::Mul, pitch).with(Op::Add, column),
            };
        }
        place.subscripts.push(flat);
    }
}
