//! Arrays: their shapes, how the function reaches them, and which of them overlap.

use super::{Generator, Size};
use crate::program::{Buffer, Expr, Kind, Type, VarId, View, ViewId};

#[derive(Clone)]
pub(super) struct Array {
    pub view: ViewId,
    pub axes: Vec<Size>,
    /// For a flattened array, the distance in rows of each axis after the first.
    pub pitches: Vec<Expr>,
    /// The spare elements at the end of each row.
    pub padding: i64,
}

impl Generator<'_> {
    pub(super) fn element_type(&mut self) -> Type {
        use Type::{Byte, Double, Float, Int, Long, Short, Unsigned};
        // Arrays of one type are the ones that may overlap.
        match self.program.buffers.first().map(|buffer| buffer.ty) {
            Some(ty) if self.chance(60) => ty,
            _ => self.pick(&[Byte, Short, Int, Int, Unsigned, Long, Float, Double, Double]),
        }
    }

    /// A view of a buffer of its own.
    pub(super) fn new_view(&mut self, kind: Kind, ty: Type, length: i64) -> ViewId {
        let (id, buffer) = (self.program.views.len(), self.program.buffers.len());
        self.program.buffers.push(Buffer { ty, factor: self.rng.i64(17..230), modulus: 251 });
        let name = format!("a{id}");
        let view = View { name, kind, buffer, offset: 0, extents: Vec::new(), length, has_plain_range: true };
        self.program.views.push(view);
        id
    }

    /// Subscripts in `0..size`, which may or may not repeat.
    pub(super) fn index_table(&mut self, size: i64) -> ViewId {
        let kind = self.pick(&[Kind::Pointer, Kind::Global]);
        let view = self.new_view(kind, Type::Int, size);
        self.program.buffers.last_mut().unwrap().modulus = size.max(1);
        view
    }

    pub(super) fn cursor(&mut self, view: ViewId) -> VarId {
        let var = self.var("p", Type::Long);
        self.program.vars[var].points_into = Some(view);
        var
    }

    /// A view that takes one subscript.
    pub(super) fn vector(&mut self) -> ViewId {
        let array = self.array(&[self.sizes[0].clone()], 50);
        self.arrays[array].view
    }

    /// An array with as many axes, which is an existing one `reuse` times in a hundred.
    pub(super) fn array(&mut self, axes: &[Size], reuse: u32) -> usize {
        let fits = |array: &Array| array.axes.len() == axes.len();
        let known: Vec<_> = (0..self.arrays.len()).filter(|&array| fits(&self.arrays[array])).collect();
        if !known.is_empty() && (known.len() > 3 || self.chance(reuse)) {
            return self.pick(&known);
        }
        let kind = self.pick(&[
            Kind::Pointer,
            Kind::Pointer,
            Kind::Pointer,
            Kind::Pointer,
            Kind::Pointer,
            Kind::Global,
            Kind::Global,
            Kind::Member,
        ]);
        let is_shaped = kind != Kind::Member && self.chance(if kind == Kind::Global { 85 } else { 25 });
        let padding = if axes.iter().any(|axis| axis.value == 0) { 1 } else { self.pick(&[0, 0, 0, 1, 3]) };
        let rows: Vec<_> = axes[1..].iter().map(|axis| self.row(axis, padding, kind, is_shaped)).collect();
        let length = axes[0].value * rows.iter().map(|row| row.1).product::<i64>();
        let ty = self.element_type();
        let view = self.new_view(kind, ty, length);
        let mut pitches = Vec::new();
        if is_shaped {
            self.program.views[view].extents = rows;
        } else {
            pitches.extend(rows.into_iter().map(|row| row.0));
        }
        if kind != Kind::Global && self.chance(25) {
            self.overlap(view);
        }
        self.arrays.push(Array { view, axes: axes.to_vec(), pitches, padding });
        self.arrays.len() - 1
    }

    /// The extent or pitch for an axis, and its value.
    fn row(&mut self, axis: &Size, padding: i64, kind: Kind, is_shaped: bool) -> (Expr, i64) {
        let mut value = axis.value + padding;
        if is_shaped && kind == Kind::Global {
            (Expr::Const(value), value)
        } else if self.chance(30) {
            if !is_shaped && self.chance(30) {
                value = self.pick(&[0, 1, axis.value / 2, (axis.value - 1).max(0)]);
            }
            let ty = self.program.type_of(&axis.expr);
            (self.parameter("pitch", ty, value), value)
        } else {
            (axis.expr.clone().plus(padding), value)
        }
    }

    /// Moves the newest view into the buffer of an earlier array, if one has its type.
    fn overlap(&mut self, view: ViewId) {
        let others = self.arrays.iter().map(|array| array.view);
        let others: Vec<_> =
            others.filter(|&other| self.program.element(other) == self.program.element(view)).collect();
        let Some(other) = self.rng.choice(others) else { return };
        let View { buffer, offset, length, kind, .. } = self.program.views[other];
        let distance = self.pick(&[0, 0, 0, 1, 1, 2, 5, length / 2, (length - 1).max(0), length, length + 8]);
        self.program.buffers.pop();
        self.program.views[view].buffer = buffer;
        self.program.views[view].offset = offset;
        let moved = if kind != Kind::Global && self.rng.bool() { other } else { view };
        self.program.views[moved].offset += distance;
    }
}
