//! Where the pointers of a [`Usage`](gangway_abi::Usage) are, and OpenMP's mapping of a derived type with its allocatable components
//! (OpenMP 5.1, section 2.21.7.1).

use gangway_abi::{Action, Link};
use num_integer::gcd;

use super::{Asker, Clauses, Pointer};
use crate::descriptor::{DerivedType, Descriptor};
use crate::host::{POINTER_SIZE, Span};

/// The address of each pointer that a link stands for, in the object at `address`, which has the bytes of `extent`.
/// `element` is the size of a Fortran array's elements, or zero.
pub fn slots(
    link: &Link,
    address: usize,
    extent: Span,
    element: usize,
) -> impl ExactSizeIterator<Item = usize> + use<> {
    let first = address.wrapping_add_signed(link.offset as isize);
    let (first, step, count) = match (link.count, gcd(link.step as usize, element)) {
        (0, 0) => (first, 0, 0),
        (0, step) => {
            let skipped = (first.wrapping_sub(extent.start) as isize).rem_euclid(step as isize) as usize;
            (extent.start + skipped, step, (extent.size() + step).saturating_sub(skipped + POINTER_SIZE) / step)
        }
        (count, _) => (first, link.step as usize, count as usize),
    };
    (0..count).map(move |index| first + index * step)
}

impl Clauses {
    /// Gives the allocated components of each element of the last piece, at any depth, that piece's action.
    pub(super) fn add_components(&mut self, ty: DerivedType) {
        let mut pending = Vec::from_iter(self.pieces.last().map(|piece| (piece.clone(), ty)));
        while let Some((parent, ty)) = pending.pop() {
            let is_update = matches!(parent.action, Action::UpdateDevice | Action::UpdateSelf);
            let (offsets, mut records) = (ty.allocatables(), Vec::new());
            if offsets.is_empty() {
                continue;
            }
            _ = parent.for_each_run(&mut |run| {
                records.extend((run.start..run.end).step_by(ty.size()));
                Ok(())
            });
            let slots = records.into_iter().flat_map(|record| offsets.iter().map(move |offset| record + offset));
            for descriptor in slots.filter_map(Descriptor::of_component) {
                // One that isn't allocated is sent too, as the device's copy of its parent may start undefined.
                let (address, size) = (descriptor.0, descriptor.span().size());
                let asker = if descriptor.base() == 0 { Asker::Attach } else { Asker::Section };
                self.pointers.extend((!is_update).then_some(Pointer { address, size, section_offset: 0, asker }));
                let Some(mut piece) = descriptor.elements(parent.name, parent.action) else { continue };
                piece.flags = parent.flags;
                pending.extend(descriptor.derived_type().map(|ty| (piece.clone(), ty)));
                self.pieces.push(piece);
            }
        }
    }
}
