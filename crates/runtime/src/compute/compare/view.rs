//! Device memory, as one variable, pointer or descriptor sees it.

use gangway_abi::{Bounds, Form, Layout};
use smallvec::SmallVec;

use super::layout::{Layouts, Leaf, Path, UNKNOWN};
use crate::descriptor::Descriptor;
use crate::host::Span;
use crate::records;

/// An object, or an array of them.
pub struct View {
    /// The address of the lowest element, which may be outside the extent.
    lowest: usize,
    /// The memory that it speaks for.
    pub extent: Span,
    pub element: &'static Layout,
    /// From the one that varies slowest.
    axes: SmallVec<[Axis; 1]>,
}

#[derive(Clone, Copy)]
struct Axis {
    lower: i64,
    count: usize,
    /// In bytes.
    stride: isize,
}

impl View {
    pub fn of_object(address: usize, element: &'static Layout, extent: Span) -> View {
        View { lowest: address, extent, element, axes: SmallVec::new() }
    }

    /// A pointer reaches all of the extent, unless it `is_single`.
    pub fn of_pointer(address: usize, element: &'static Layout, extent: Span, is_single: bool) -> View {
        let stride = element.size as isize;
        if stride == 0 {
            return View::of_object(address, element, extent);
        }
        let index = |of: usize| (of.wrapping_sub(address) as isize).div_euclid(stride);
        let (lower, upper) = if is_single { (0, 0) } else { (index(extent.start), index(extent.end - 1)) };
        let axis = Axis { lower: lower as i64, count: (upper - lower + 1) as usize, stride };
        View { lowest: address.wrapping_add_signed(lower * stride), extent, element, axes: [axis].into() }
    }

    /// `base` is where the first element is on the device. `None` if there are no elements.
    pub fn of_descriptor(
        base: usize,
        array: &Layout,
        descriptor: Descriptor,
        all: Layouts,
        limit: Span,
    ) -> Option<View> {
        let axis = |(dimension, bounds): (usize, &Bounds)| {
            let [lower, count, stride] = descriptor.dimension(dimension);
            // The bounds of an assumed-shape dummy are its own, and not its argument's.
            let lower = if bounds.lower == Bounds::UNKNOWN { lower } else { bounds.lower };
            (count > 0).then_some(Axis { lower, count: count as usize, stride: stride as isize })
        };
        let axes: SmallVec<[Axis; 1]> =
            (0..array.rank as usize).rev().zip(records::bounds(array)).map(axis).collect::<Option<_>>()?;
        let reaches = || axes.iter().map(|axis| axis.stride.wrapping_mul(axis.count as isize - 1));
        let lowest = reaches().fold(base, |address, reach| address.wrapping_add_signed(reach.min(0)));
        let size = reaches().map(isize::unsigned_abs).fold(descriptor.element_size(), usize::saturating_add);
        let extent = Span::new(lowest, size).intersection(limit)?;
        Some(View { lowest, extent, element: all.get(array.inner), axes })
    }

    /// The element that an address is in, or after: where it starts, and how many steps that is along each axis.
    fn element_at(&self, address: usize) -> Option<(usize, SmallVec<[usize; 8]>)> {
        let mut rest = address.checked_sub(self.lowest)?;
        let step = |axis: &Axis| {
            let steps = rest.checked_div(axis.stride.unsigned_abs()).unwrap_or(0).min(axis.count - 1);
            rest -= steps * axis.stride.unsigned_abs();
            steps
        };
        let steps = self.axes.iter().map(step).collect();
        Some((address - rest, steps))
    }

    /// As [`Layouts::locate`], for a bit of the byte at `address`.
    pub fn locate(&self, layouts: Layouts, address: usize, bit: usize, mut path: Option<&mut Path>) -> Option<Leaf> {
        let (start, steps) = self.element_at(address).filter(|_| self.extent.contains(Span::new(address, 1)))?;
        if let Some(path) = &mut path {
            let index = |(axis, steps): (&Axis, usize)| {
                axis.lower + if axis.stride < 0 { axis.count - 1 - steps } else { steps } as i64
            };
            path.subscript(&Vec::from_iter(self.axes.iter().zip(steps).map(index)));
        }
        layouts.locate(self.element, 8 * (address - start) + bit, path)
    }

    /// The address and layout of each part that may hold an address. It may lie outside the extent.
    pub fn leads(&self, layouts: Layouts) -> Vec<(usize, &'static Layout)> {
        let (size, all) = (self.element.size as usize, self.extent.end.saturating_sub(self.lowest));
        let is_single = self.axes.iter().all(|axis| axis.count == 1);
        let mut parts = layouts.leads(self.element, if is_single { all } else { size });
        if is_single && self.element.form == Form::Record {
            // The rest may be the members of a derived type.
            parts.extend((size.next_multiple_of(8)..all).step_by(8).map(|offset| (offset, UNKNOWN)));
        }
        // An unset descriptor may claim any number of elements.
        let steps = |axis: &Axis| all / axis.stride.unsigned_abs().max(1) + 1;
        for axis in self.axes.iter().filter(|axis| axis.stride != 0) {
            let starts = (0..if parts.is_empty() { 0 } else { axis.count.min(steps(axis)) })
                .map(|step| step * axis.stride.unsigned_abs());
            parts = starts.flat_map(|start| parts.iter().map(move |&(at, part)| (start + at, part))).collect();
        }
        parts.into_iter().map(|(offset, part)| (self.lowest.wrapping_add(offset), part)).collect()
    }

    /// Views that agree in this have the same leads.
    pub fn pattern(&self) -> (usize, usize, usize, usize) {
        (self.lowest, self.extent.start, self.extent.end, std::ptr::from_ref(self.element) as usize)
    }
}
