//! The attach and detach actions, and their counters (sections 2.6.8 and 2.7.2).

use smallvec::SmallVec;

use super::section::Asker;
use super::{Clauses, Count, Pointer, Session};
use crate::error::Result;
use crate::event::{Details, Direction, Event};
use crate::host::{self, POINTER_SIZE, Span};
use crate::records::Text;
use crate::table::Attachment;

impl Session<'_> {
    /// The attach action, for each pointer that is present along with its target. The rest are dropped from `clauses`.
    pub fn attach(&mut self, clauses: &mut Clauses) -> Result {
        // A kernel that follows a pointer in shared memory finds its target's copy in the original's place.
        if self.task.context.shares_memory() {
            clauses.pointers.clear();
        }
        let mut result = Ok(());
        clauses.pointers.retain(|pointer| {
            self.attach_one(*pointer).unwrap_or_else(|error| {
                result = Err(error);
                false
            })
        });
        result
    }

    pub(super) fn attach_one(&mut self, Pointer { address, size, section_offset, asker }: Pointer) -> Result<bool> {
        let slot = Span::new(address, size);
        if self.table.find(slot).is_none() {
            return Ok(false);
        }
        let own = host::load_pointer(address);
        // A descriptor's base is never an end pointer.
        let target = self.target(own, section_offset, size == POINTER_SIZE);
        let target = target.map(|target| (target.translate(own), target.host.start));
        let target = target.or((asker == Asker::Assigned).then_some((own, 0)));
        // A null pointer is passed on, but leaves nothing to undo.
        if let Some(mapping) = self.table.find_mut(slot).filter(|_| asker == Asker::Attach && own == 0) {
            mapping.attached.remove(&address);
            return self.write_pointer(address, slot).map(|()| false);
        }
        if self.is_in_place(Span::new(own.wrapping_add(section_offset as usize), 1)) {
            return self.pass_on(slot, asker).map(|()| false);
        }
        let (Some((pointer, target)), Some(mapping)) = (target, self.table.find_mut(slot)) else {
            return Ok(false);
        };
        let mut value = SmallVec::from_elem(0, size);
        host::copy(value.as_mut_ptr() as usize, address, size);
        value[..POINTER_SIZE].copy_from_slice(&pointer.to_ne_bytes());
        let count = match mapping.attached.get_mut(&address) {
            Some(attachment) if attachment.value == value => {
                attachment.count += 1;
                return Ok(true);
            }
            // The same target under other bounds.
            Some(attachment) if attachment.value[..POINTER_SIZE] == value[..POINTER_SIZE] => attachment.count + 1,
            _ => 1,
        };
        mapping.attached.insert(address, Attachment { count, value: value.clone(), target });
        self.write_pointer(address, Span::new(value.as_ptr() as usize, size)).map(|()| true)
    }

    /// A pointer to managed memory is the same on both sides, so it is never attached, and kernels may change it. A
    /// region that only follows it undoes no such change, unless the host's pointer has changed too.
    fn pass_on(&mut self, slot: Span, asker: Asker) -> Result {
        let Some(mapping) = self.table.find_mut(slot) else { return Ok(()) };
        let is_known = mapping.passed_on.get_mut().get(&slot.start).is_some_and(|old| host::equals(slot, old));
        if is_known && matches!(asker, Asker::Implicit | Asker::Assigned) {
            return Ok(());
        }
        mapping.attached.remove(&slot.start);
        self.write_pointer(slot.start, slot)?;
        if let Some(mapping) = self.table.find_mut(slot) {
            mapping.passed_on.get_mut().insert(slot.start, host::read(slot));
        }
        Ok(())
    }

    /// The detach action, or under `finalize` the immediate one.
    pub(super) fn detach(&mut self, address: usize, count: Count) -> Result {
        // A declared allocatable stays attached for as long as it is allocated.
        if self.table.followed.iter().any(|it| it.allocatable.descriptor.start == address) {
            return Ok(());
        }
        // A pointer that is leaving the device is left as it is: that saves a copy, and queued kernels may still use it.
        let holder = self.table.find_mut(Span::new(address, POINTER_SIZE));
        let Some(mapping) = holder.filter(|mapping| mapping.is_held()) else { return Ok(()) };
        let Some(attachment) = mapping.attached.get_mut(&address) else { return Ok(()) };
        attachment.count -= 1;
        if attachment.count > 0 && count != Count::Finalize {
            return Ok(());
        }
        let slot = Span::new(address, attachment.value.len());
        mapping.attached.remove(&address);
        self.write_pointer(address, slot)
    }

    /// The addresses of those that a directive detaches, which is asked before it changes any count. A section's pointer
    /// stays attached if there is no count on that section to give back (section 2.7.11).
    pub(super) fn to_detach(&self, pointers: &[Pointer], count: Count) -> SmallVec<[usize; 16]> {
        let is_idle = |pointer: &Pointer| {
            let target = || host::load_pointer(pointer.address).wrapping_add(pointer.section_offset as usize);
            count != Count::Structured
                && pointer.asker == Asker::Section
                && self.table.at(target()).is_some_and(|mapping| mapping.dynamic == 0 && !mapping.borrowed)
        };
        pointers.iter().filter(|pointer| !is_idle(pointer)).map(|pointer| pointer.address).collect()
    }

    /// Sets the device's copy of the pointer or descriptor at `address` to the bytes in `value`.
    pub(super) fn write_pointer(&self, address: usize, value: Span) -> Result {
        let Some(mapping) = self.table.at(address) else { return Ok(()) };
        mapping.passed_on.borrow_mut().remove(&address);
        let device = mapping.translate(address);
        let details = || Details::Data {
            implicit: true,
            name: Text::NONE,
            bytes: value.size(),
            host: address,
            device,
            is_strided: false,
        };
        let upload = || Direction::ToDevice.copy(self.task.device(), value, device, self.task.queue);
        self.during(Event::EnqueueUploadStart, details, upload)
    }
}
